//! Python's strings, which may hold half an emoji where a scraper has cut a text short.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;

pub enum Text {
    Whole(PyBackedStr),
    /// Each half has become U+FFFD, which is no term.
    Mended(String),
}

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let string = object.cast::<PyString>()?;
        Ok(string.extract().map_or_else(
            |_| Self::Mended(string.to_string_lossy().into()),
            Self::Whole,
        ))
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        match self {
            Self::Whole(text) => text,
            Self::Mended(text) => text,
        }
    }
}
