//! The stated limits. `docs/limits.md` lists them for users.

pub const MAX_NODES: usize = 2_000_000_000;
pub const MAX_LENGTH: usize = 100_000;
pub const MAX_THREADS: usize = 1024;
/// The largest weight may be at most ten to this power times the smallest.
pub const MAX_WEIGHT_DECADES: f64 = 400.0;
