//! Text files to ids, edges, labels and sets.

pub mod ids;
mod index;
