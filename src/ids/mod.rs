//! Node ids, and the map from each to its position.

mod index;
pub mod integers;
mod interner;
pub mod numbering;
mod texts;

pub use index::ABSENT;
pub use interner::{Interner, TextIds};
pub use texts::Texts;
