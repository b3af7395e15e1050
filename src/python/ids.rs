//! Ids from Python objects and dataframe buffers. They become Python strings only on demand.

use ndarray::aview1;
use numpy::{Element, IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString};
use rayon::prelude::*;

use super::Array;
use super::call::Control;
use crate::error::{Error, Result};
use crate::ids::{ABSENT, Cells, TextIds, Texts};
use crate::runtime::memory;

#[pymodule]
pub mod ids {
    #[pymodule_export]
    use super::{PyTextIds, first_seen, number, pack, recode, unpack};
}

/// The ids that are looked up at once.
const PART: usize = 1 << 12;

type Arrays<'py> = (Array<'py, u8>, Array<'py, u64>);

#[derive(FromPyObject)]
enum Column<'py> {
    Texts(PyReadonlyArray1<'py, u8>, PyReadonlyArray1<'py, u64>),
    Integers(PyReadonlyArray1<'py, i64>),
}

impl Column<'_> {
    fn cells(&self) -> PyResult<Cells<'_>> {
        Ok(match self {
            Self::Texts(bytes, offsets) => Cells::Texts(bytes.as_slice()?, offsets.as_slice()?),
            Self::Integers(all) => Cells::Integers(all.as_slice()?),
        })
    }
}

/// An absent id becomes -1.
fn signed(py: Python<'_>, positions: Vec<u32>) -> Array<'_, i32> {
    bytemuck::cast_vec(positions).into_pyarray(py)
}

#[pyclass(frozen, name = "TextIds", module = "dwalks._core.ids")]
pub struct PyTextIds(pub TextIds);

#[pymethods]
impl PyTextIds {
    /// Texts are checked to be UTF-8.
    #[new]
    fn new(ids: Column<'_>) -> PyResult<Self> {
        Ok(Self(TextIds::new(match ids.cells()? {
            Cells::Texts(bytes, offsets) => Texts::from_parts(bytes.into(), offsets.into())?,
            integers => integers.iter(0..usize::MAX).collect(),
        })))
    }

    /// Read-only views of the bytes and the offsets.
    fn to_arrays<'py>(this: &Bound<'py, Self>) -> Arrays<'py> {
        fn view<'py, T: Element>(all: &[T], owner: &Bound<'py, PyTextIds>) -> Array<'py, T> {
            // SAFETY: the array keeps its owner alive, which is frozen and so never moves its texts.
            let array =
                unsafe { PyArray1::borrow_from_array(&aview1(all), owner.clone().into_any()) };
            array.readwrite().make_nonwriteable();
            array
        }
        let texts = this.get().0.texts();
        (view(texts.bytes(), this), view(texts.offsets(), this))
    }

    fn __len__(&self) -> usize {
        self.0.texts().len()
    }

    fn find<'py>(&self, py: Python<'py>, ids: Column<'_>) -> PyResult<Array<'py, i32>> {
        let ids = ids.cells()?;
        let find = |part: usize| {
            let (part, mut found) =
                (Vec::from_iter(ids.iter(part * PART..(part + 1) * PART)), vec![]);
            self.0.find(&part, &mut found).map(|()| found)
        };
        // The first part builds the table, and spares a small call the threads.
        let mut positions = py.detach(|| find(0))?;
        if ids.count() > PART {
            let parts = (1..ids.count().div_ceil(PART)).into_par_iter().map(find);
            let parts: Vec<_> = Control::default().run(py, |_| parts.collect::<Result<_>>())?;
            parts.iter().for_each(|found| positions.extend(found));
        }
        Ok(signed(py, positions))
    }

    /// The ids at these positions, still without a Python string.
    fn pick(&self, positions: PyReadonlyArray1<'_, i64>) -> PyResult<Self> {
        Ok(Self(TextIds::new(self.0.texts().pick(positions.as_slice()?)?)))
    }
}

/// If the items are all strings, None or NaN: the strings end to end, and which items they are.
#[pyfunction]
fn pack<'py>(items: &Bound<'py, PyAny>) -> PyResult<Option<(Arrays<'py>, Array<'py, bool>)>> {
    let (py, mut texts, mut present) = (items.py(), Texts::default(), Vec::new());
    let mut push = |item: &Bound<'py, PyAny>| {
        let text = item.cast_exact::<PyString>().ok().and_then(|string| string.to_str().ok());
        present.push(text.inspect(|text| texts.push(text.as_bytes())).is_some());
        let is_nan = || item.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan());
        text.is_some() || item.is_none() || is_nan()
    };
    if let Ok(array) = items.extract::<PyReadonlyArray1<'_, Py<PyAny>>>() {
        if !array.as_array().iter().all(|item| push(item.bind(py))) {
            return Ok(None);
        }
    } else {
        for item in items.try_iter()? {
            if !push(&item?) {
                return Ok(None);
            }
        }
    }
    let (bytes, offsets) = texts.into_parts();
    Ok(Some(((bytes.into_pyarray(py), offsets.into_pyarray(py)), present.into_pyarray(py))))
}

/// The texts at these positions, as Python strings.
#[pyfunction]
fn unpack<'py>(
    texts: Column<'_>,
    positions: PyReadonlyArray1<'py, i64>,
) -> PyResult<Array<'py, Py<PyAny>>> {
    let (py, texts, mut strings) = (positions.py(), texts.cells()?, Vec::new());
    for group in positions.as_slice()?.chunks(64) {
        // Finding the texts before any is read lets their cache misses overlap.
        let group: Option<Vec<_>> = group.iter().map(|&at| texts.get(at as usize)).collect();
        let group = group.ok_or_else(|| Error::Input("a position has no text".into()))?;
        group.iter().for_each(|text| memory::prefetch(text, 0));
        for text in group {
            strings.push(PyString::from_bytes(py, text)?.into_any().unbind());
        }
    }
    Ok(strings.into_pyarray(py))
}

/// The distinct ids of these columns, read row by row, and each cell's position among them.
#[pyfunction]
fn number<'py>(
    py: Python<'py>,
    columns: Vec<Column<'_>>,
) -> PyResult<(PyTextIds, Vec<Array<'py, i32>>)> {
    let columns = columns.iter().map(Column::cells).collect::<PyResult<Vec<_>>>()?;
    let (ids, positions) = Control::default().run(py, |job| crate::ids::number(&columns, job))?;
    Ok((PyTextIds(ids), positions.into_iter().map(|all| signed(py, all)).collect()))
}

/// The codes from 0 to `count` - 1 that these columns hold, in the order first seen, row by row.
#[pyfunction]
fn first_seen<'py>(
    py: Python<'py>,
    columns: Vec<PyReadonlyArray1<'_, i32>>,
    count: usize,
) -> PyResult<Array<'py, i32>> {
    let columns = columns.iter().map(|codes| Ok(bytemuck::cast_slice(codes.as_slice()?)));
    let columns = columns.collect::<PyResult<Vec<_>>>()?;
    Ok(signed(py, py.detach(|| crate::ids::first_seen(&columns, count))))
}

/// `new[codes]`, but -1 stays -1.
#[pyfunction]
fn recode<'py>(
    codes: PyReadonlyArray1<'py, i32>,
    new: PyReadonlyArray1<'_, i32>,
) -> PyResult<Array<'py, i32>> {
    let (py, codes, new) = (codes.py(), codes.as_slice()?, new.as_slice()?);
    let recode = |&code: &i32| new.get(code as usize).map_or(ABSENT, |&new| new as u32);
    let recoded = codes.par_iter().with_min_len(PART).map(recode);
    Ok(signed(py, Control::default().run(py, |_| Ok(recoded.collect()))?))
}
