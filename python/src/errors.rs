use cipin::{Error, OptionValue};
use pyo3::exceptions::{
    PyFileExistsError, PyFileNotFoundError, PyKeyboardInterrupt, PyRuntimeError, PyValueError,
};
use pyo3::{PyErr, PyResult, create_exception};

use crate::to_json;

create_exception!(
    cipin,
    InputError,
    PyValueError,
    "The input has a bad record, or cannot be read with these options."
);
create_exception!(
    cipin,
    ResultError,
    PyValueError,
    "A result is damaged, or cannot be used as was asked."
);

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Into<Error>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception(error.into()))
    }
}

/// An option as a keyword argument.
pub fn spell(option: &str, value: &OptionValue) -> Option<String> {
    // Python reads JSON's strings and lists as they stand.
    let value = match value {
        // Only the command has this option. A Python program can read the list itself, and pass its words.
        _ if option == "list_encoding" => return None,
        OptionValue::Unstated => "...".into(),
        OptionValue::On => "True".into(),
        OptionValue::Number(number) => number.to_string(),
        OptionValue::Text(text) => to_json(text),
        OptionValue::List(items) => to_json(items),
        OptionValue::Pair(name, text) => format!("{{{}: {}}}", to_json(name), to_json(text)),
    };
    Some(format!("{option}={value}"))
}

fn exception(error: Error) -> PyErr {
    let message = error.describe(spell);
    match error {
        Error::Usage(_) => PyValueError::new_err(message),
        Error::Input(_)
        | Error::WordList(_)
        | Error::BadList(..)
        | Error::EmptyList(..)
        | Error::Text(_) => InputError::new_err(message),
        Error::OutputExists(..) => PyFileExistsError::new_err(message),
        Error::NotAResult(_) => PyFileNotFoundError::new_err(message),
        Error::Damaged(..) | Error::Incompatible(_) => ResultError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(message),
        Error::Io(error) => error.into(),
        _ => PyRuntimeError::new_err(message),
    }
}
