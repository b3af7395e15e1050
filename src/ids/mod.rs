//! Node ids, and the map from each to its position. An integer id is the text of its eight bytes.

mod index;
mod numbering;
mod texts;

pub use index::ABSENT;
pub use numbering::{Cells, Lookup, TextIds, first_seen, number};
pub use texts::Texts;
