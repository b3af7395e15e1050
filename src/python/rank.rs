//! The best nodes for each of many seed sets.

use std::num::NonZeroUsize;

use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::graph::CoreGraph;
use super::walks::{Sets, in_precision, with_sets};
use crate::decide::rank::{Ranking, Request, rank as select};

#[pymodule]
pub mod rank {
    #[pymodule_export]
    use super::top_nodes;
}

/// The tuple (offsets, nodes, scores).
#[pyfunction]
fn top_nodes(
    graph: &CoreGraph,
    sets: Sets<'_>,
    length: usize,
    top: NonZeroUsize,
    per_degree: bool,
    options: &Bound<'_, PyAny>,
) -> PyResult<Py<PyAny>> {
    let (py, request) = (options.py(), Request { length, top: top.get(), per_degree });
    let Ranking { offsets, nodes, scores } = in_precision!(options, T => {
        with_sets(graph, &sets, options, |sets, settings, job| {
            select::<T>(&graph.0, sets, request, settings, job)
        })
    })?;
    (offsets.into_pyarray(py), nodes.into_pyarray(py), scores.into_pyarray(py)).into_py_any(py)
}
