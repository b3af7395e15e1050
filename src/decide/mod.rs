//! From the kernel's scores to answers.

pub mod explain;
pub mod rank;
