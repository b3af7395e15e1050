//! Text ids, which become Python strings only on demand.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::Array;
use super::arrow::ArrowTexts;
use super::call::Control;
use crate::ids::{ABSENT, TextIds, Texts};

#[pymodule]
pub mod ids {
    #[pymodule_export]
    use super::{ArrowTexts, PyTextIds};
}

type Parts<'py> = (PyReadonlyArray1<'py, u8>, PyReadonlyArray1<'py, u64>);

#[pyclass(frozen, name = "TextIds", module = "dwalks._core.ids")]
pub struct PyTextIds(pub TextIds);

impl From<Texts> for PyTextIds {
    fn from(texts: Texts) -> Self {
        Self(TextIds::new(texts))
    }
}

/// A column of text: Python strings, or the arrays of `to_arrays`.
fn column(values: &Bound<'_, PyAny>) -> PyResult<Texts> {
    if let Ok((text, offsets)) = values.extract::<Parts>() {
        return Ok(Texts::from_parts(text.to_vec()?, offsets.to_vec()?)?);
    }
    let mut texts = Texts::default();
    for value in values.try_iter()? {
        texts.push(value?.cast::<PyString>()?.to_str()?.as_bytes());
    }
    Ok(texts)
}

fn to_list<'py, 'a>(
    py: Python<'py>,
    texts: impl ExactSizeIterator<Item = &'a [u8]>,
) -> PyResult<Bound<'py, PyList>> {
    let strings = texts.map(|text| PyString::from_bytes(py, text));
    PyList::new(py, strings.collect::<PyResult<Vec<_>>>()?)
}

#[pymethods]
impl PyTextIds {
    #[new]
    fn new(ids: &Bound<'_, PyAny>) -> PyResult<Self> {
        let texts = column(ids)?;
        Control::default().run(ids.py(), |job| TextIds::distinct(&texts, job).map(Self))
    }

    #[staticmethod]
    fn from_arrays(
        text: PyReadonlyArray1<'_, u8>,
        offsets: PyReadonlyArray1<'_, u64>,
    ) -> PyResult<Self> {
        Ok(Texts::from_parts(text.to_vec()?, offsets.to_vec()?)?.into())
    }

    fn to_arrays<'py>(&self, py: Python<'py>) -> (Array<'py, u8>, Array<'py, u64>) {
        let texts = self.0.texts();
        (PyArray1::from_slice(py, texts.bytes()), PyArray1::from_slice(py, texts.offsets()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py>> {
        Ok((py.get_type::<Self>().getattr("from_arrays")?, self.to_arrays(py)))
    }

    fn __len__(&self) -> usize {
        self.0.texts().len()
    }

    fn find<'py>(&self, py: Python<'py>, ids: &Bound<'py, PyAny>) -> PyResult<Array<'py, i64>> {
        let ids = column(ids)?;
        let positions = py.detach(|| self.0.find(ids.iter()))?;
        let widen = |position| if position == ABSENT { -1 } else { i64::from(position) };
        Ok(PyArray1::from_iter(py, positions.into_iter().map(widen)))
    }

    fn take<'py>(
        &self,
        py: Python<'py>,
        positions: PyReadonlyArray1<'py, i64>,
    ) -> PyResult<Bound<'py, PyList>> {
        let (texts, positions) = (self.0.texts(), positions.to_vec()?);
        texts.check(&positions)?;
        to_list(py, positions.iter().map(|&position| texts.get(position as usize)))
    }

    /// The ids at these positions, still without a Python string.
    fn pick(&self, positions: PyReadonlyArray1<'_, i64>) -> PyResult<Self> {
        Ok(self.0.texts().pick(positions.as_slice()?)?.into())
    }

    fn to_arrow(&self, positions: PyReadonlyArray1<'_, i64>) -> PyResult<ArrowTexts> {
        ArrowTexts::new(self.0.texts().pick(positions.as_slice()?)?)
    }

    fn to_list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        to_list(py, self.0.texts().iter())
    }
}
