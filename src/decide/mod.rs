//! From the kernel's scores to answers.

pub mod blend;
pub mod classify;
pub mod explain;
pub mod folds;
pub mod lengths;
pub mod rank;
pub mod verdict;
