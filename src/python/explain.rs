//! The seeds and the walks behind one node's class.

use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::Array;
use super::graph::CoreGraph;
use super::walks::{Sets, with_sets};
use crate::decide::explain::{self as rule, Evidence, Nearest, Question, Shares, Walk};

#[pymodule]
pub mod explain {
    #[pymodule_export]
    use super::{evidence, nearest};

    #[pymodule_export]
    const MAX_WALKS: usize = crate::limits::MAX_WALKS;
}

type PyShares<'py> = (Array<'py, u32>, Array<'py, f64>);
type PyEvidence<'py> = (f64, PyShares<'py>, PyShares<'py>, Vec<(Vec<u32>, f64, f64)>);

#[pyfunction]
fn evidence<'py>(
    graph: &CoreGraph,
    sets: Sets<'_>,
    returned: Vec<Option<f64>>,
    node: usize,
    length: usize,
    walks: usize,
    options: &Bound<'py, PyAny>,
) -> PyResult<Vec<PyEvidence<'py>>> {
    let question = Question { node, length, walks, returned: &returned };
    let found = with_sets(graph, &sets, options, |sets, settings, job| {
        rule::explain(&graph.0, sets, &question, settings, job)
    })?;
    let py = options.py();
    let arrays = |(seeds, fractions): Shares| (seeds.into_pyarray(py), fractions.into_pyarray(py));
    let tuple = |Walk { nodes, probability, fraction }| (nodes, probability, fraction);
    let convert = |Evidence { betweenness, starts, ends, walks }| {
        (betweenness, arrays(starts), arrays(ends), walks.into_iter().map(tuple).collect())
    };
    Ok(found.into_iter().map(convert).collect())
}

#[pyfunction]
fn nearest(
    graph: &CoreGraph,
    sets: Sets<'_>,
    node: usize,
    options: &Bound<'_, PyAny>,
) -> PyResult<(Option<Vec<u32>>, bool, bool)> {
    let Nearest { walk, from_seed, to_seed } =
        with_sets(graph, &sets, options, |sets, _, job| rule::nearest(&graph.0, sets, node, job))?;
    Ok((walk, from_seed, to_seed))
}
