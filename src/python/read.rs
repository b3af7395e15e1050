//! Reading text files, and the choice of columns that Parquet files share with them.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::Array;
use super::call::Control;
use super::graph::CoreGraph;
use super::ids::PyTextIds;
use crate::graph::{Graph, edges};
use crate::read::columns::{Column, Columns, Picks};
use crate::read::{EdgeFile, FirstRow, PairFormat, Source, TextOptions};

#[pymodule]
pub mod read {
    #[pymodule_export]
    use super::{choose_columns, drop_lighter, read_edges, read_pairs};
}

/// Read from the attributes of a `dwalks.inputs.source.Reading`.
#[derive(FromPyObject)]
struct Reading {
    first: Option<String>,
    second: Option<String>,
    weight: Option<String>,
    sep: Option<String>,
    header: Option<bool>,
    decimal: Option<char>,
    encoding: Option<String>,
}

impl From<Reading> for TextOptions {
    fn from(reading: Reading) -> Self {
        let Reading { first, second, weight, sep, header, decimal, encoding } = reading;
        let picks = Picks { first, second, weight };
        Self { picks, separator: sep, header, decimal, encoding, block_bytes: None }
    }
}

/// A path, or bytes and whether standard input has more.
fn to_source(source: &Bound<'_, PyAny>) -> PyResult<Source> {
    Ok(match source.extract::<(Bound<'_, PyBytes>, bool)>() {
        Ok((start, true)) => Source::Stdin(start.as_bytes().to_vec()),
        Ok((all, false)) => Source::Bytes(all.as_bytes().to_vec()),
        Err(_) => Source::Path(source.extract()?),
    })
}

#[pyfunction]
fn read_edges(
    source: &Bound<'_, PyAny>,
    reading: Reading,
    directed: Option<bool>,
    min_weight: Option<f64>,
    control: Control,
) -> PyResult<(CoreGraph, PyTextIds, String, Vec<String>)> {
    let (py, source) = (source.py(), to_source(source)?);
    control.run(py, |job| {
        let EdgeFile { ids, list, direction, description, warnings } =
            crate::read::read_edges(source, &reading.into(), job)?;
        let directed = direction.is_kept(directed);
        let mut csr = edges::to_csr(ids.len(), list, directed, job)?;
        if let Some(min_weight) = min_weight {
            edges::drop_lighter(&mut csr, min_weight, job)?;
        }
        Ok((
            CoreGraph(Graph::with_symmetry(csr, !directed, job)?),
            ids.into(),
            description,
            warnings,
        ))
    })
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

/// Distinct texts, and which of them each pair has.
type Coded<'py> = (PyTextIds, Array<'py, u32>);
type Pairs<'py> = (Coded<'py>, Coded<'py>, Array<'py, u64>, &'static str, bool, String);

#[pyfunction]
fn read_pairs<'py>(
    source: &Bound<'py, PyAny>,
    reading: Reading,
    format: &str,
) -> PyResult<Pairs<'py>> {
    let (py, source) = (source.py(), to_source(source)?);
    let format = match format {
        "gmt" => PairFormat::Gmt,
        "sets" => PairFormat::Sets,
        _ => PairFormat::Labels,
    };
    let file = Control::default()
        .run(py, |job| crate::read::read_pairs(source, format, &reading.into(), job))?;
    let first_row = match file.first_row {
        FirstRow::LikelyHeader => "likely header",
        FirstRow::LikelyData => "likely data",
        FirstRow::Header | FirstRow::Data => "data",
    };
    Ok((
        (file.nodes.into(), file.node_codes.into_pyarray(py)),
        (file.classes.into(), file.class_codes.into_pyarray(py)),
        file.lines.into_pyarray(py),
        first_row,
        file.is_gmt,
        file.description,
    ))
}

#[pyfunction]
fn choose_columns(
    columns: Vec<(String, Vec<String>)>,
    reading: Reading,
    roles: [String; 2],
) -> PyResult<(usize, usize, Option<usize>, String)> {
    let column = |(name, values)| Column { name: Some(name), values };
    let columns = Columns::new(columns.into_iter().map(column).collect());
    let picks = TextOptions::from(reading).picks;
    let choice =
        if roles[0] == "source" { columns.for_edges(&picks) } else { columns.for_labels(&picks) }?;
    let description = columns.describe(choice, [&roles[0], &roles[1]]);
    Ok((choice.first, choice.second, choice.weight, description))
}
