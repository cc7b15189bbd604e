//! `cipin._native`. The Python package gives it a friendly face; settings cross as JSON.

mod arrow;
mod count;
mod errors;
mod input;
mod job;
mod keywords;
mod neighbours;
mod result;
mod string;
mod table;
mod text;

// It has no code, and is linked only for the features that it turns on.
use cipin_features as _;
use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::count::{add, count, merge};
    #[pymodule_export]
    use crate::errors::{InputError, ResultError};
    #[pymodule_export]
    use crate::input::{PendingInput, has_matches, read};
    #[pymodule_export]
    use crate::neighbours::{context, discover, pairs};
    #[pymodule_export]
    use crate::result::{ResultFolder, rank_and_column};
    #[pymodule_export]
    use crate::table::table;
    #[pymodule_export]
    use crate::text::{Analyzer, Vocabulary, names_words, word_lists};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    // An error that comes from a `Value` has no line and column, which would mean nothing to the caller.
    let value = serde_json::from_str(json).and_then(serde_json::from_value);
    value.map_err(|error| pyo3::exceptions::PyValueError::new_err(error.to_string()))
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("settings are plain data")
}
