use cipin::Error;
use pyo3::exceptions::{PyFileExistsError, PyFileNotFoundError, PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::{PyErr, PyResult, create_exception};

create_exception!(cipin, InputError, PyValueError, "The input has a bad record, or cannot be read with these options.");
create_exception!(cipin, ResultError, PyValueError, "A result is damaged, or cannot be used as was asked.");

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Into<Error>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception(error.into()))
    }
}

fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Usage(_) => PyValueError::new_err(message),
        Error::Input(_) | Error::Text(_) => InputError::new_err(message),
        Error::OutputExists { .. } => PyFileExistsError::new_err(message),
        Error::NotAResult(_) => PyFileNotFoundError::new_err(message),
        Error::Damaged { .. } | Error::Incompatible(_) => ResultError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(message),
        Error::Io(error) => error.into(),
        _ => PyRuntimeError::new_err(message),
    }
}
