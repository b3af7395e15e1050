//! Texts for any library that takes Arrow's C data interface.

use arrow_buffer::Buffer;
use arrow_data::ArrayData;
use arrow_data::ffi::FFI_ArrowArray;
use arrow_schema::DataType;
use arrow_schema::ffi::FFI_ArrowSchema;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::ids::Texts;

#[pyclass(frozen, module = "dwalks._core.ids")]
pub struct ArrowTexts(ArrayData);

impl ArrowTexts {
    pub fn new(texts: Texts) -> PyResult<Self> {
        let array = ArrayData::builder(DataType::LargeUtf8).len(texts.len());
        let (bytes, offsets) = texts.into_parts();
        let array = array.buffers(vec![Buffer::from_vec(offsets), Buffer::from_vec(bytes)]);
        array.build().map(Self).map_err(to_python)
    }
}

#[pymethods]
impl ArrowTexts {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        // The interface lets a producer keep to its own type.
        drop(requested_schema);
        let schema = FFI_ArrowSchema::try_from(self.0.data_type()).map_err(to_python)?;
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, FFI_ArrowArray::new(&self.0), c"arrow_array")?,
        ))
    }
}

fn to_python(error: arrow_schema::ArrowError) -> PyErr {
    PyValueError::new_err(error.to_string())
}
