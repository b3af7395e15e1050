//! The primitives of the models. `dwalks.model.network` says what each returns.

use numpy::{
    Element, IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3, PyReadwriteArray2,
    PyReadwriteArray3, PyUntypedArrayMethods,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use rayon::prelude::*;

use super::Array;
use super::graph::CoreGraph;
use super::walks::{in_precision, run};
use crate::error::Result;
use crate::graph::{Arcs, Graph, mix, reach};
use crate::kernel::{self, Real, SeedSets};
use crate::primitives::{self as core, FewRows, Recurrence, Sharpening};
use crate::refuse;
use crate::runtime::memory;

#[pymodule]
pub mod primitives {
    #[pymodule_export]
    use super::{
        Forest, add_means, degrees, derive, extend, hops, means, neighbours, order, propagate,
        require_memory, sharpen, softmax, text_keys, thread_count, triangles, visits, weight_scale,
    };
}

type Any<'py> = Bound<'py, PyAny>;

fn side(graph: &CoreGraph, reverse: bool) -> &Arcs {
    if reverse { graph.0.incoming() } else { graph.0.outgoing() }
}

fn checked_rows(graph: &Graph, rows: &PyReadonlyArray1<i64>) -> Result<Vec<u32>> {
    let check = |&row: &i64| graph.row(row as usize).map(|_| row as u32);
    rows.as_array().iter().map(check).collect()
}

#[pyfunction]
fn derive(
    graph: &CoreGraph,
    undirected: bool,
    power: f64,
    options: &Any,
) -> PyResult<Option<CoreGraph>> {
    Ok(run(options, |_, job| graph.0.derive(undirected, power, job))?.map(CoreGraph))
}

/// The node in each row, and the row of each node.
#[pyfunction]
fn order<'py>(py: Python<'py>, graph: &CoreGraph) -> [Array<'py, u32>; 2] {
    [graph.0.nodes(), graph.0.rows()].map(|all| all.to_vec().into_pyarray(py))
}

/// Each row's number of arcs, or their total weight, or one over either unless it is 0.
#[pyfunction]
fn degrees<'py>(
    graph: &CoreGraph,
    reverse: bool,
    weighted: bool,
    inverse: bool,
    options: &Any<'py>,
) -> PyResult<Any<'py>> {
    let arcs = side(graph, reverse);
    let degree = |row: usize| match weighted {
        true if !reverse => graph.0.degrees()[row],
        true => arcs.span(row).map(|arc| arcs.weight(arc)).sum(),
        false => arcs.span(row).len() as f64,
    };
    let rows = (0..arcs.row_count()).into_par_iter().with_min_len(1 << 14);
    in_precision!(options, T => {
        let value = |degree: T| if inverse && degree > 0.0 { degree.recip() } else { degree };
        let all: Vec<T> = run(options, |_, _| Ok(rows.map(|row| value(degree(row) as T)).collect()))?;
        Ok(all.into_pyarray(options.py()).into_any())
    })
}

/// For each arc of these rows: the index of its row among them, its other end, and its weight.
#[pyfunction]
fn neighbours<'py>(
    graph: &CoreGraph,
    rows: PyReadonlyArray1<'py, i64>,
    reverse: bool,
) -> PyResult<(Array<'py, i64>, Array<'py, i64>, Array<'py, f64>)> {
    let (py, arcs) = (rows.py(), side(graph, reverse));
    let (owners, ends, weights): (Vec<_>, Vec<_>, Vec<_>) = (0..)
        .zip(checked_rows(&graph.0, &rows)?)
        .flat_map(|(owner, row)| arcs.span(row as usize).map(move |arc| (owner, arc)))
        .map(|(owner, arc)| (owner, i64::from(arcs.targets()[arc]), arcs.weight(arc)))
        .collect();
    Ok((owners.into_pyarray(py), ends.into_pyarray(py), weights.into_pyarray(py)))
}

#[pyfunction]
fn hops<'py>(
    graph: &CoreGraph,
    rows: PyReadonlyArray1<i64>,
    options: &Any<'py>,
) -> PyResult<Any<'py>> {
    let (graph, rows) = (&graph.0, checked_rows(&graph.0, &rows)?);
    let hops = run(options, |_, job| reach::hops(graph.outgoing(), graph.incoming(), &rows, job))?;
    Ok(bytemuck::cast_vec::<u32, i32>(hops).into_pyarray(options.py()).into_any())
}

/// `factors` are by row: before the steps, in each step, and after them.
#[pyfunction]
fn propagate(
    graph: &CoreGraph,
    table: &Any,
    coefficients: Vec<f64>,
    momentum: f64,
    factors: &Any,
    reverse: bool,
    options: &Any,
) -> PyResult<Py<PyAny>> {
    in_precision!(options, T => {
        type Column<'py> = PyReadonlyArray1<'py, T>;
        let table: PyReadonlyArray2<T> = table.extract()?;
        let (before, inverse, after): (Option<Column>, Column, Option<Column>) = factors.extract()?;
        let recurrence = Recurrence {
            coefficients: &coefficients,
            momentum,
            before: before.as_ref().map(|all| all.as_slice()).transpose()?,
            after: after.as_ref().map(|all| all.as_slice()).transpose()?,
            inverse_degrees: inverse.as_slice()?,
            reverse,
        };
        let table = table.as_array();
        run(options, |settings, job| core::propagate(&graph.0, table, recurrence, settings.level, job))?
            .into_pyarray(options.py())
            .into_py_any(options.py())
    })
}

/// `few` has the graph, whether to take its arcs in, the rows, and every row's inverse degree.
fn with_few_rows<T: Real + Element, R: Send>(
    few: &Any,
    shape: &[usize],
    options: &Any,
    work: impl FnOnce(&FewRows<T>) -> Result<R> + Send,
) -> PyResult<R> {
    let (graph, reverse, rows, inverses): (PyRef<CoreGraph>, _, _, PyReadonlyArray1<T>) =
        few.extract()?;
    let (arcs, rows) = (side(&graph, reverse), &checked_rows(&graph.0, &rows)?);
    let inverse_degrees = inverses.as_slice()?;
    run(options, |settings, _| {
        if shape[0] != arcs.row_count() || shape[1] == 0 {
            refuse!("the table must have a row for each node, and a column");
        }
        work(&FewRows { arcs, rows, inverse_degrees, level: settings.level })
    })
}

#[pyfunction]
fn means<'py>(few: &Any, table: &Any, options: &Any<'py>) -> PyResult<Any<'py>> {
    in_precision!(options, T => {
        let table: PyReadonlyArray2<T> = table.extract()?;
        let (shape, cells) = (table.shape(), table.as_slice()?);
        let means = with_few_rows(few, shape, options, |few| core::means(few, cells, shape[1]))?;
        Ok(means.into_pyarray(options.py()).into_any())
    })
}

#[pyfunction]
fn add_means(few: &Any, values: &Any, table: &Any, options: &Any) -> PyResult<()> {
    in_precision!(options, T => {
        let (values, mut table): (PyReadonlyArray2<T>, PyReadwriteArray2<T>) =
            (values.extract()?, table.extract()?);
        let (shape, values) = (table.shape().to_vec(), values.as_slice()?);
        let cells = table.as_slice_mut()?;
        with_few_rows(few, &shape, options, |few| {
            core::add_means(few, values, cells, shape[1]);
            Ok(())
        })
    })
}

#[pyfunction]
fn visits(
    graph: &CoreGraph,
    sets: Vec<PyReadonlyArray1<i64>>,
    length: usize,
    options: &Any,
) -> PyResult<Py<PyAny>> {
    let sets = sets.iter().map(|rows| checked_rows(&graph.0, rows)).collect::<Result<_>>()?;
    in_precision!(options, T => {
        run(options, |settings, job| kernel::visits::<T>(&graph.0, &SeedSets::from_rows(sets), length, settings, job))?
            .into_pyarray(options.py())
            .into_py_any(options.py())
    })
}

#[pyfunction]
fn triangles<'py>(graph: &CoreGraph, options: &Any<'py>) -> PyResult<Array<'py, u64>> {
    Ok(run(options, |_, job| core::triangles(&graph.0, job))?.into_pyarray(options.py()))
}

#[pyfunction]
fn extend(graph: &CoreGraph, table: &Any, options: &Any) -> PyResult<()> {
    in_precision!(options, T => {
        let mut table: PyReadwriteArray3<T> = table.extract()?;
        let ((rows, runs, width), cells) = (table.as_array().dim(), table.as_slice_mut()?);
        run(options, |_, job| {
            if rows != graph.0.node_count() {
                refuse!("extend takes a row for each node");
            }
            let part = |run: usize| run * width..(run + 1) * width;
            (0..runs).try_for_each(|run| core::extend(&graph.0, cells, part(run), job))
        })
    })
}

#[pyfunction]
fn softmax(table: &Any, offsets: &Any, options: &Any) -> PyResult<()> {
    in_precision!(options, T => {
        let mut table: PyReadwriteArray3<T> = table.extract()?;
        let (offsets, cells): (Vec<T>, _) = (offsets.extract()?, table.as_slice_mut()?);
        run(options, |settings, _| {
            core::softmax(cells, &offsets, settings.level);
            Ok(())
        })
    })
}

/// `by_column` has the fields of a `Sharpening`. The result is flat.
#[pyfunction]
fn sharpen<'py>(table: &Any, by_column: &Any, options: &Any<'py>) -> PyResult<Any<'py>> {
    in_precision!(options, T => {
        let table: PyReadonlyArray3<T> = table.extract()?;
        let (classes, cells) = (table.shape()[2], table.as_slice()?);
        let [scales, smoothing, powers, offsets]: [Vec<T>; 4] = by_column.extract()?;
        let how = Sharpening { scales, smoothing, powers, offsets };
        let sharp = run(options, |settings, _| core::sharpen(cells, classes, &how, settings.level))?;
        Ok(sharp.into_pyarray(options.py()).into_any())
    })
}

#[pyclass(frozen, module = "dwalks._core.primitives")]
struct Forest(core::Forest);

#[pymethods]
impl Forest {
    #[new]
    fn new(py: Python<'_>, text: &str) -> PyResult<Self> {
        Ok(Self(py.detach(|| core::Forest::parse(text))?))
    }

    fn scores<'py>(&self, table: PyReadonlyArray2<'py, f64>, outputs: usize) -> PyResult<Any<'py>> {
        let (py, table) = (table.py(), table.as_array());
        Ok(py.detach(|| self.0.scores(table, outputs))?.into_pyarray(py).into_any())
    }
}

/// A number for each text: the one that it spells in the usual way, or else its hash.
#[pyfunction]
fn text_keys<'py>(
    text: PyReadonlyArray1<'py, u8>,
    offsets: PyReadonlyArray1<'py, u64>,
) -> PyResult<Array<'py, u64>> {
    let key = |bytes: &[u8]| {
        let number = str::from_utf8(bytes).ok().and_then(|text| text.parse::<i64>().ok());
        match number.filter(|&number| itoa::Buffer::new().format(number).as_bytes() == bytes) {
            Some(number) => number as u64,
            None => bytes.iter().fold(u64::MAX, |hash, &byte| mix(hash ^ u64::from(byte))),
        }
    };
    let (py, text) = (text.py(), text.as_slice()?);
    let spans = offsets.as_slice()?.windows(2).map(|span| span[0] as usize..span[1] as usize);
    Ok(spans
        .map(|span| key(text.get(span).unwrap_or_default()))
        .collect::<Vec<_>>()
        .into_pyarray(py))
}

/// What a stored weight of 1 is in the caller's units, and the highest power that `derive` takes.
#[pyfunction]
fn weight_scale(graph: &CoreGraph) -> (f64, f64) {
    (graph.0.scale().to_caller(1.0), graph.0.highest_power())
}

#[pyfunction]
fn thread_count(options: &Any) -> PyResult<usize> {
    run(options, |_, _| Ok(rayon::current_num_threads()))
}

#[pyfunction]
fn require_memory(needed: usize, limit: Option<usize>) -> PyResult<()> {
    Ok(memory::require(needed, limit, "this job")?)
}
