//! Discriminative random walks on a frozen CSR graph.
//!
//! Data flows one way: `read` → `graph` → `kernel` → `decide` → `write`. Only `python` knows of
//! Python.

pub mod decide;
pub mod error;
pub mod escape;
pub mod graph;
pub mod kernel;
pub mod limits;
pub mod read;
pub mod runtime;
pub mod write;

#[cfg(feature = "python")]
mod python;
