//! Where work runs: threads, memory, progress and cancellation.

mod job;
pub mod memory;
mod pool;

pub use job::{Job, supervise};
