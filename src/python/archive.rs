//! Members of zip archives.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use super::Array;
use super::call::Control;
use crate::read::archive::Member;

#[pymodule]
pub mod archive {
    #[pymodule_export]
    use super::unpack;
}

/// Takes each member's bytes, whether they are deflated, and its size and CRC.
#[pyfunction]
fn unpack<'py>(
    py: Python<'py>,
    members: Vec<(PyReadonlyArray1<'py, u8>, bool, usize, u32)>,
) -> PyResult<Vec<Option<Array<'py, u8>>>> {
    let mut listed = Vec::new();
    for &(ref bytes, is_deflated, size, crc) in &members {
        listed.push(Member { bytes: bytes.as_slice()?, is_deflated, size, crc });
    }
    let contents = Control::default().run(py, |job| crate::read::archive::unpack(&listed, job))?;
    Ok(contents.into_iter().map(|bytes| Some(bytes?.into_pyarray(py))).collect())
}
