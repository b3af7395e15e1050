//! Betweenness, and what the published rule needs at a fixed length.

use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::call::Control;
use super::graph::CoreGraph;
use crate::error::Result;
use crate::graph::reach;
use crate::kernel::{self, Choices, Plan, Probe, SeedSets, Settings};
use crate::runtime::Job;

#[pymodule]
pub mod walks {
    #[pymodule_export]
    use super::{betweenness, choices, instruction_sets, shortest_walks, visits_by_node};
}

/// Read from the attributes of a `dwalks.inputs.sets.SeedSets`.
#[derive(FromPyObject)]
pub struct Sets<'py> {
    pub offsets: PyReadonlyArray1<'py, i64>,
    pub members: PyReadonlyArray1<'py, i64>,
}

/// Runs `work` on checked seed sets, under a `dwalks.options.Options`.
pub fn with_sets<T: Send>(
    graph: &CoreGraph,
    sets: &Sets<'_>,
    options: &Bound<'_, PyAny>,
    work: impl FnOnce(&SeedSets, Settings, &Job) -> Result<T> + Send,
) -> PyResult<T> {
    let (offsets, members) = (sets.offsets.as_slice()?, sets.members.as_slice()?);
    run(options, |settings, job| work(&SeedSets::new(&graph.0, offsets, members)?, settings, job))
}

/// Runs `work` under a `dwalks.options.Options`.
pub fn run<T: Send>(
    options: &Bound<'_, PyAny>,
    work: impl FnOnce(Settings, &Job) -> Result<T> + Send,
) -> PyResult<T> {
    let instructions: Option<String> = options.getattr("instructions")?.extract()?;
    let settings = Settings {
        max_memory: options.getattr("max_memory")?.extract()?,
        level: kernel::instruction_set(instructions.as_deref())?,
        narrow: false,
        column_bytes: 0,
    };
    options.extract::<Control>()?.run(options.py(), |job| work(settings, job))
}

/// Evaluates `$body` with `$real` as the number type that `$options` asks for.
macro_rules! in_precision {
    ($options:expr, $real:ident => $body:expr) => {
        if $options.getattr("double")?.is_truthy()? {
            type $real = f64;
            $body
        } else {
            type $real = f32;
            $body
        }
    };
}

pub(super) use in_precision;

#[pyfunction]
fn betweenness(
    graph: &CoreGraph,
    sets: Sets<'_>,
    length: usize,
    options: &Bound<'_, PyAny>,
) -> PyResult<Py<PyAny>> {
    in_precision!(options, T => {
        let table = with_sets(graph, &sets, options, |sets, settings, job| {
            kernel::betweenness::<T>(&graph.0, sets, length, settings, job)
        })?;
        table.into_pyarray(options.py()).into_py_any(options.py())
    })
}

/// The table ends in `spare_rows` of zeros, and comes with each set's Z, scale and doubt. It is None
/// if the precision is too low for the graph's weights, or for the walks of a set.
#[pyfunction]
fn visits_by_node(
    graph: &CoreGraph,
    sets: Sets<'_>,
    length: usize,
    spare_rows: usize,
    reserved: usize,
    options: &Bound<'_, PyAny>,
) -> PyResult<Py<PyAny>> {
    in_precision!(options, T => {
        let found = with_sets(graph, &sets, options, |sets, settings, job| {
            if !Plan::<T>::suits(&graph.0) {
                return Ok(None);
            }
            let plan = Plan::<T>::new(&graph.0, sets, length, settings, reserved)?;
            let (table, totals) = plan.table::<T>(spare_rows, |visits, _, _| visits, job)?;
            let lost: Vec<usize> = (0..sets.len()).filter(|&set| totals[set].lost).collect();
            let is_spoilt = reach::any_walk_within(&graph.0, &sets.select(&lost), length, job)?;
            let totals: Vec<_> = totals.iter().map(|set| (set.returned, set.scale, set.doubt)).collect();
            Ok((!is_spoilt).then_some((table, totals)))
        })?;
        let py = options.py();
        found.map(|(table, totals)| (table.into_pyarray(py), totals)).into_py_any(py)
    })
}

/// For each of `nodes`, which must be in no set, the steps of the shortest D-walk through it, or -1.
#[pyfunction]
fn shortest_walks<'py>(
    graph: &CoreGraph,
    sets: Sets<'_>,
    nodes: PyReadonlyArray1<i64>,
    options: &Bound<'py, PyAny>,
) -> PyResult<super::Array<'py, i32>> {
    let nodes = nodes.as_slice()?;
    let steps = with_sets(graph, &sets, options, |sets, _, job| {
        let rows: Result<Vec<_>> = nodes.iter().map(|&node| graph.0.row(node as usize)).collect();
        reach::shortest_walks(&graph.0, sets, &rows?, job)
    })?;
    Ok(bytemuck::cast_vec(steps).into_pyarray(options.py()))
}

type Codes<'py> = Bound<'py, PyArray2<i32>>;

#[pyfunction]
fn choices<'py>(
    graph: &CoreGraph,
    sets: Sets<'_>,
    priors: Vec<f64>,
    nodes: Vec<Vec<usize>>,
    lengths: Vec<usize>,
    options: &Bound<'py, PyAny>,
) -> PyResult<(Vec<Codes<'py>>, Vec<Vec<f64>>)> {
    let rows = |nodes: &Vec<usize>| nodes.iter().map(|&node| graph.0.row(node)).collect();
    let groups = &nodes.iter().map(rows).collect::<Result<Vec<_>>>()?;
    let Choices { leaders, returned, .. } = in_precision!(options, T => with_sets(graph, &sets, options, |sets, settings, job| {
        Probe { graph: &graph.0, sets, priors: &priors, groups, lengths: &lengths }.choices::<T>(settings, job)
    }))?;
    let classes =
        leaders.iter().map(|all| all.mapv(|(_, class)| class.0).into_pyarray(options.py()));
    Ok((classes.collect(), returned))
}

#[pyfunction]
fn instruction_sets() -> Vec<&'static str> {
    kernel::instruction_sets().into_iter().map(|(name, _)| name).collect()
}
