//! The one primitive: a graph and K seed sets in, n × K betweenness out.
//!
//! | paper | here |
//! |---|---|
//! | a_t / degree | the *forward* value of layer t |
//! | h_t = b_1 + … + b_t | the *backward* value of layer t |
//! | Σ a_t · h_(L-t) / degree | `Visits` |
//! | Z | `Column::returned` |
//!
//! Both values obey one recurrence: a row is the weighted sum of its neighbours' rows in the layer
//! before, over its degree; then the set's own seeds are overwritten, forward with 0 and backward
//! with 1. That is the mask M.
//!
//! `plan` cuts the sets into tiles, as `layout` finds best. `lattice` takes one tile through the layers,
//! by `push` while they are sparse and by `pull` after that. `visits` is what it hands over.
//! `probe` takes the same steps for the sake of a few rows, and `trace` takes them from a single
//! node, to explain its betweenness. `spread` takes them from weighted members, for a ranking.

mod betweenness;
pub(crate) mod gather;
pub(crate) mod lanes;
mod lattice;
mod layers;
mod layout;
mod plan;
mod plane;
mod probe;
mod pull;
mod push;
mod seeds;
mod spread;
mod storage;
mod tile;
mod trace;
mod visits;

pub use betweenness::{betweenness, redo_lost, visits};
pub use lanes::{Real, instruction_set, instruction_sets};
pub use layout::stay_local;
pub use plan::{Plan, Settings};
pub use probe::{Choices, Probe};
pub use seeds::SeedSets;
pub use spread::{Pair, Source, Spread};
pub use trace::{Traffic, trace};
pub use visits::{Column, Visits};
