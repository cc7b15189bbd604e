//! A table of words, as Arrow or as a file.

use std::path::PathBuf;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::OrRaise;
use crate::job::{self, Limits};
use crate::result::{ResultFolder, conditions};

/// The arguments of `Result.table`, which come as a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TableArgs {
    words: Vec<String>,
    each_word: bool,
    by: Vec<String>,
    value: String,
    per: Option<f64>,
    conditions: Vec<String>,
    limits: Limits,
}

impl TableArgs {
    fn resolve(self) -> PyResult<cipin::Table> {
        Ok(cipin::Table {
            words: self.words,
            each_word: self.each_word,
            by: self.by,
            value: self.value.parse().or_raise()?,
            per: self.per,
            conditions: conditions(&self.conditions)?,
            runner: self.limits.runner()?,
        })
    }
}

/// The rows as an Arrow stream, unless they were written to `output`; and the lexicon's words that are in no column.
#[pyfunction]
pub fn table<'py>(
    py: Python<'py>,
    result: &ResultFolder,
    args: TableArgs,
    output: Option<PathBuf>,
    overwrite: bool,
) -> PyResult<(Option<Bound<'py, PyCapsule>>, Vec<String>)> {
    let table = args.resolve()?;
    let (stream, dropped) = job::run(py, &table.runner.progress, None, || {
        let rows = table.rows(result)?;
        let dropped = rows.dropped().to_vec();
        if let Some(output) = output {
            return rows.write(output, overwrite).map(|_| (None, dropped));
        }
        let mut batches = Vec::<RecordBatch>::new();
        rows.each_batch(|batch| {
            batches.push(batch);
            Ok(())
        })?;
        let reader = RecordBatchIterator::new(batches.into_iter().map(Ok), rows.schema());
        Ok((Some(FFI_ArrowArrayStream::new(Box::new(reader))), dropped))
    })?;
    let capsule = |stream| PyCapsule::new_with_value(py, stream, c"arrow_array_stream");
    Ok((stream.map(capsule).transpose()?, dropped))
}
