//! The documents that Python hands over.

use std::path::PathBuf;
use std::sync::Mutex;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use cipin::corpus::{self, Options};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyIterator};

use crate::errors::OrRaise;
use crate::from_json;
use crate::job::{self, Feed};

type Sources = (Vec<corpus::Source>, Option<Feed>);

/// Documents to read once, with the options for reading them.
#[pyclass(frozen, module = "cipin._native")]
pub struct PendingInput {
    sources: Mutex<Option<Sources>>,
    pub options: Options,
}

impl PendingInput {
    fn new(sources: Vec<corpus::Source>, feed: Option<Feed>, options: &str) -> PyResult<Self> {
        Ok(Self {
            sources: Mutex::new(Some((sources, feed))),
            options: from_json(options)?,
        })
    }

    pub fn take(&self) -> PyResult<Sources> {
        self.sources
            .lock()
            .ok()
            .and_then(|mut sources| sources.take())
            .ok_or_else(|| PyValueError::new_err("the source has been read"))
    }
}

#[pymethods]
impl PendingInput {
    #[staticmethod]
    fn paths(paths: Vec<PathBuf>, options: &str) -> PyResult<Self> {
        Self::new(
            cipin::expand_wildcards(paths)
                .into_iter()
                .map(Into::into)
                .collect(),
            None,
            options,
        )
    }

    #[staticmethod]
    fn records(batches: Py<PyIterator>, options: &str) -> PyResult<Self> {
        let (feed, source) = Feed::new(batches);
        Self::new(vec![source], Some(feed), options)
    }

    #[staticmethod]
    fn table(stream: &Bound<PyCapsule>, options: &str) -> PyResult<Self> {
        let pointer = stream.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: by Arrow's protocol, a capsule of this name holds an ArrowArrayStream for its reader to move out.
        let batches =
            unsafe { RecordBatchStreamReader::from_raw(pointer.as_ptr().cast()) }.or_raise()?;
        Self::new(
            vec![corpus::Source::Table(Box::new(batches))],
            None,
            options,
        )
    }
}

/// The columns' names, the documents' cells, and the notices.
type Read = (Vec<String>, Vec<Vec<String>>, Vec<String>);

#[pyfunction]
pub fn read(py: Python, source: &PendingInput, most: Option<u64>) -> PyResult<Read> {
    let (sources, feed) = source.take()?;
    let (options, progress) = (source.options.clone(), cipin::Progress::default());
    job::run(py, &progress, feed, || {
        let (columns, mut rows, mut notices) =
            (corpus::Document::columns(&options), Vec::new(), Vec::new());
        corpus::read_in_order(sources, options, most.unwrap_or(u64::MAX), &mut |item| {
            match item {
                corpus::Item::Document(document) => rows.push(document.cells()),
                corpus::Item::Notice(notice) => notices.push(notice.to_string()),
            }
            Ok(progress.check()?)
        })?;
        Ok((columns, rows, notices))
    })
}

/// Whether a path with wildcards stands for any file.
#[pyfunction]
pub fn has_matches(pattern: PathBuf) -> bool {
    cipin::expand_wildcards([pattern.clone()]) != [pattern]
}
