//! A table of words, as Arrow or as a file.

use std::path::PathBuf;

use arrow_array::RecordBatch;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::arrow::capsule;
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
    let (batches, dropped) = job::run(py, &table.runner.progress, None, || {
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
        Ok((Some(batches), dropped))
    })?;
    Ok((
        batches.map(|batches| capsule(py, batches)).transpose()?,
        dropped,
    ))
}
