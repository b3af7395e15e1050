//! Splitting and scanning text, as Python directs.

use bumpalo::Bump;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::Array;
use super::call::Control;
use super::graph::CoreGraph;
use super::ids::PyTextIds;
use crate::graph::Graph;
use crate::graph::edges::{self, EdgeList};
use crate::read::{Dialect, Layout, Splitter};
use crate::runtime::memory;

#[pymodule]
pub mod read {
    #[pymodule_export]
    use super::{Scanner, drop_lighter, require_memory, split_rows};
}

/// The fields of a `dwalks.inputs.tables.dialect.Row`.
type Row<'py> = (Vec<Bound<'py, PyString>>, usize, u64, usize, usize, bool, bool);

/// The first rows, up to a number of rows and of cells or to a fault, which the scan will meet again.
#[pyfunction]
fn split_rows<'py>(
    py: Python<'py>,
    text: &[u8],
    dialect: Dialect,
    rows: usize,
    cells: usize,
) -> PyResult<Vec<Row<'py>>> {
    let arena = Bump::new();
    let (mut row, mut found, mut cell_count) = (Splitter::new(text, dialect, &arena)?, vec![], 0);
    while found.len() < rows && (cell_count < cells || found.len() < 3) {
        if !row.advance().unwrap_or(false) {
            break;
        }
        let texts = row.cells.iter().take(cells).map(|cell| PyString::from_bytes(py, cell));
        let texts = texts.collect::<PyResult<_>>()?;
        found.push((texts, row.width, row.line, row.start, row.end(), row.is_marked, row.is_torn));
        cell_count += row.width;
    }
    Ok(found)
}

#[pyclass(module = "dwalks._core.read")]
struct Scanner(crate::read::Scanner);

#[pymethods]
impl Scanner {
    #[new]
    fn new(layout: Layout, lines_before: u64) -> Self {
        Self(crate::read::Scanner::new(layout, lines_before))
    }

    fn feed(&mut self, py: Python<'_>, piece: &[u8], control: Control) -> PyResult<()> {
        control.run(py, |_| self.0.feed(piece))
    }

    /// The ids, the numbers of pairs and of lines, and whether there were decimal commas.
    fn finish(
        &mut self,
        py: Python<'_>,
        control: Control,
    ) -> PyResult<(PyTextIds, usize, u64, bool)> {
        let has_commas = control.run(py, |_| self.0.finish())?;
        let ids = PyTextIds(std::mem::take(&mut self.0.ids));
        Ok((ids, self.0.codes[0].len(), self.0.line_count, has_commas))
    }

    fn codes<'py>(&self, py: Python<'py>, side: usize) -> Array<'py, i32> {
        PyArray1::from_slice(py, bytemuck::cast_slice(&self.0.codes[side]))
    }

    fn lines<'py>(&self, py: Python<'py>) -> Array<'py, i64> {
        PyArray1::from_slice(py, bytemuck::cast_slice(&self.0.lines))
    }

    fn take_numbers<'py>(&mut self, py: Python<'py>) -> Array<'py, f64> {
        PyArray1::from_vec(py, std::mem::take(&mut self.0.numbers))
    }

    /// Gives up the pairs as edges and the numbers as their weights, which spares a copy of both.
    fn take_graph(
        &mut self,
        py: Python<'_>,
        node_count: usize,
        directed: bool,
        control: Control,
    ) -> PyResult<CoreGraph> {
        let [sources, targets] = std::mem::take(&mut self.0.codes);
        let weights = Some(std::mem::take(&mut self.0.numbers));
        let weights = weights.filter(|all| all.iter().any(|&weight| weight != 1.0));
        control.run(py, |job| {
            let list = EdgeList { sources, targets, weights };
            let csr = edges::to_csr(node_count, list, directed, job)?;
            Graph::with_symmetry(csr, !directed, job).map(CoreGraph)
        })
    }
}

#[pyfunction]
fn drop_lighter(
    py: Python<'_>,
    graph: &CoreGraph,
    min_weight: f64,
    control: Control,
) -> PyResult<CoreGraph> {
    control.run(py, |job| {
        let mut csr = graph.0.to_csr(job)?;
        edges::drop_lighter(&mut csr, min_weight, job)?;
        Graph::new(csr, job).map(CoreGraph)
    })
}

/// Refuses `what` unless the machine has that many bytes to spare, and lets us allocate them.
#[pyfunction]
fn require_memory(py: Python<'_>, bytes: usize, what: &str) -> PyResult<()> {
    // In the pool, since its threads count against a limit on address space.
    Control::default().run(py, |_| {
        memory::require(bytes, None, what)?;
        memory::zeros::<u8>(bytes).map(|room| drop(std::hint::black_box(room)))
    })
}
