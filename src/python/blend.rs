//! Classes without a fixed length, and the parts of cross-validation.

use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;

use super::Array;
use super::graph::CoreGraph;
use super::walks::{Sets, in_precision, verdict_to_python, with_sets};
use crate::decide::blend::{self as rule, Blended, Tuning};
use crate::decide::folds::Folds;
use crate::decide::lengths::{self, Choices};

#[pymodule]
pub mod blend {
    #[pymodule_export]
    use super::{choices, classify, deal};
}

/// The lengths, the steps of diffusion, the number of hidden seeds, and the weights.
type Chosen = (Vec<usize>, usize, usize, Vec<(&'static str, f64)>);
type Codes<'py> = Bound<'py, PyArray2<i32>>;

#[pyfunction]
fn classify(
    graph: &CoreGraph,
    sets: Sets<'_>,
    priors: Vec<f64>,
    random_state: u64,
    options: &Bound<'_, PyAny>,
) -> PyResult<(Py<PyAny>, Chosen)> {
    in_precision!(options, T => {
        let Blended { verdict, tuning } = with_sets(graph, &sets, options, |sets, settings, job| {
            rule::classify::<T>(&graph.0, sets, &priors, random_state, settings, job)
        })?;
        let Tuning { lengths, diffusion_steps, hidden_seeds, weights } = tuning;
        Ok((verdict_to_python(options.py(), verdict)?, (lengths, diffusion_steps, hidden_seeds, weights)))
    })
}

#[pyfunction]
fn choices<'py>(
    graph: &CoreGraph,
    sets: Sets<'_>,
    priors: Vec<f64>,
    nodes: Vec<Vec<usize>>,
    lengths: Vec<usize>,
    options: &Bound<'py, PyAny>,
) -> PyResult<(Vec<Codes<'py>>, Vec<Vec<f64>>)> {
    let Choices { classes, returned } = in_precision!(options, T => with_sets(graph, &sets, options, |sets, settings, job| {
        lengths::choices::<T>(&graph.0, sets, &priors, &nodes, &lengths, settings, job)
    }))?;
    Ok((classes.into_iter().map(|all| all.into_pyarray(options.py())).collect(), returned))
}

#[pyfunction]
fn deal<'py>(
    graph: &CoreGraph,
    sets: Sets<'_>,
    parts: std::num::NonZeroUsize,
    random_state: u64,
    options: &Bound<'py, PyAny>,
) -> PyResult<Array<'py, i32>> {
    let parts = with_sets(graph, &sets, options, |sets, _, _| {
        Ok(Folds::deal(&graph.0, sets, parts.get(), random_state).by_node(&graph.0, sets))
    })?;
    Ok(parts.into_pyarray(options.py()))
}
