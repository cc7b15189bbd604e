//! Writing a result.

use std::path::PathBuf;

use cipin::{Count, doubts, losses};
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::input::PendingInput;
use crate::job::{self, Limits};
use crate::result::ResultFolder;
use crate::text::Analyzer;

/// A new result, and what to warn of.
type Written = PyResult<(ResultFolder, Vec<String>)>;

/// `warnings` are those about the reading. Any doubts about the result itself come after them.
fn counted(result: cipin::ResultFolder, mut warnings: Vec<String>) -> Written {
    warnings.extend(doubts(&result).or_raise()?);
    Ok((ResultFolder::stored(result), warnings))
}

#[pyfunction]
pub fn count(
    py: Python,
    source: &PendingInput,
    output: PathBuf,
    analyzer: &Analyzer,
    weights: Vec<(String, u32)>,
    overwrite: bool,
    limits: Limits,
) -> Written {
    let count = Count {
        input: source.options.clone(),
        analyzer: analyzer.0.clone(),
        weights,
        overwrite,
        runner: limits.runner()?,
    };
    let (sources, feed) = source.take()?;
    let result = job::run(py, &count.runner.progress, feed, || {
        count.run(sources, output)
    })?;
    let warnings = losses(&result.manifest().inputs, &result.manifest().notices);
    counted(result, warnings)
}

#[pyfunction]
pub fn add(py: Python, result: &ResultFolder, source: &PendingInput, limits: Limits) -> Written {
    let ((sources, feed), runner) = (source.take()?, limits.runner()?);
    let added = job::run(py, &runner.progress, feed, || {
        cipin::add(result, sources, &source.options, &runner)
    })?;
    counted(added.result, losses(&added.inputs, &added.notices))
}

#[pyfunction]
pub fn merge(
    py: Python,
    results: Vec<PyRef<ResultFolder>>,
    output: PathBuf,
    overwrite: bool,
    limits: Limits,
) -> Written {
    let results: Vec<&cipin::ResultFolder> = results.iter().map(|result| &***result).collect();
    let runner = limits.runner()?;
    job::run(py, &runner.progress, None, || {
        let shared = cipin::shared_files(&results)?;
        let merged = cipin::merge(&results, output, overwrite, &runner)?;
        let first = &shared[..shared.len().min(10)];
        let twice = (!first.is_empty())
            .then(|| format!("the results hold the same files, which now count twice: {first:?}"));
        Ok((ResultFolder::stored(merged), Vec::from_iter(twice)))
    })
}
