//! Graphs from and to NumPy arrays.

use std::borrow::Cow;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::iter::Either;
use rayon::prelude::*;

use super::Array;
use super::call::Control;
use crate::graph::edges::{self, EdgeList};
use crate::graph::{Csr, Graph, check_size};

#[pymodule]
pub mod graph {
    #[pymodule_export]
    use super::CoreGraph;
}

#[derive(FromPyObject)]
enum Indices<'py> {
    Narrow(PyReadonlyArray1<'py, i32>),
    Wide(PyReadonlyArray1<'py, i64>),
}

/// Unlike the array, it can be passed to other threads.
type IndexSlice<'a> = Either<&'a [i32], &'a [i64]>;

impl Indices<'_> {
    fn as_slice(&self) -> PyResult<IndexSlice<'_>> {
        Ok(match self {
            Self::Narrow(array) => Either::Left(array.as_slice()?),
            Self::Wide(array) => Either::Right(array.as_slice()?),
        })
    }
}

/// An index that is negative or too large stays out of range.
fn to_nodes(indices: IndexSlice<'_>) -> Cow<'_, [u32]> {
    let narrow = |&index: &i64| index.try_into().unwrap_or(u32::MAX);
    indices
        .either(|all| bytemuck::cast_slice(all).into(), |all| all.par_iter().map(narrow).collect())
}

fn to_offsets(indices: IndexSlice<'_>) -> Vec<u64> {
    indices.either(
        |all| all.par_iter().map(|&offset| offset as u64).collect(),
        |all| all.par_iter().map(|&offset| offset as u64).collect(),
    )
}

#[derive(FromPyObject)]
enum Weights<'py> {
    Single(PyReadonlyArray1<'py, f32>),
    Double(Option<PyReadonlyArray1<'py, f64>>),
}

type Matrix<'py> = (Array<'py, u64>, Array<'py, u32>, Option<Array<'py, f64>>);

#[pyclass(frozen, module = "dwalks._core.graph")]
pub struct CoreGraph(pub Graph);

#[pymethods]
impl CoreGraph {
    /// Refuses so many nodes before anything is allocated for them.
    #[staticmethod]
    fn check_size(node_count: usize) -> PyResult<()> {
        Ok(check_size(node_count, 0)?)
    }

    /// With `by_column`, the arrays are those of a CSC matrix.
    #[staticmethod]
    #[pyo3(signature = (offsets, targets, weights, directed, by_column = false))]
    fn from_csr(
        py: Python<'_>,
        offsets: Indices<'_>,
        targets: Indices<'_>,
        weights: Weights<'_>,
        directed: bool,
        by_column: bool,
    ) -> PyResult<Self> {
        let (offsets, targets) = (offsets.as_slice()?, targets.as_slice()?);
        let weights = match &weights {
            Weights::Single(all) => Either::Left(Some(all.as_slice()?)),
            Weights::Double(all) => {
                Either::Right(all.as_ref().map(|all| all.as_slice()).transpose()?)
            }
        };
        Control::default().run(py, |job| {
            let (offsets, targets) = (to_offsets(offsets), &to_nodes(targets));
            let graph = match weights {
                Either::Left(all) => {
                    Graph::from_matrix(Csr::new(offsets, targets, all)?, directed, by_column, job)
                }
                Either::Right(all) => {
                    Graph::from_matrix(Csr::new(offsets, targets, all)?, directed, by_column, job)
                }
            };
            graph.map(Self)
        })
    }

    #[staticmethod]
    fn from_edges(
        py: Python<'_>,
        node_count: usize,
        sources: Indices<'_>,
        targets: Indices<'_>,
        weights: Option<PyReadonlyArray1<'_, f64>>,
        directed: bool,
    ) -> PyResult<Self> {
        let (sources, targets) = (sources.as_slice()?, targets.as_slice()?);
        let weights = weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
        Control::default().run(py, |job| {
            let list = EdgeList { sources: to_nodes(sources), targets: to_nodes(targets), weights };
            let csr = edges::to_csr(node_count, list, directed, job)?;
            Graph::with_symmetry(csr, !directed, job).map(Self)
        })
    }

    fn to_csr<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let csr = Control::default().run(py, |job| self.0.to_csr(job))?;
        let weights = csr.weights.map(|all| all.into_owned().into_pyarray(py));
        Ok((csr.offsets.into_pyarray(py), csr.targets.into_owned().into_pyarray(py), weights))
    }

    fn count_loops(&self, py: Python<'_>) -> PyResult<usize> {
        Control::default().run(py, |_| Ok(self.0.looped_rows().count()))
    }

    #[getter]
    fn node_count(&self) -> usize {
        self.0.node_count()
    }

    #[getter]
    fn arc_count(&self) -> usize {
        self.0.arc_count()
    }

    #[getter]
    fn nbytes(&self) -> usize {
        self.0.bytes()
    }

    #[getter]
    fn symmetric(&self) -> bool {
        self.0.is_symmetric()
    }

    #[getter]
    fn weighted(&self) -> bool {
        self.0.outgoing().single_weights().is_some()
    }
}
