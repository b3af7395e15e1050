//! Text files to ids, edges, labels and sets.

pub mod archive;
pub mod ids;
mod index;
