//! Where work runs: threads, memory, progress and cancellation.

mod job;
pub mod memory;
pub mod parts;
mod pool;

pub use job::{Job, supervise};
