//! The questions that read a corpus themselves: new words, pairs and contexts.

use cipin::{Absence, Context, Discover, NewWord, Occurrence, Pair, Pairs, Reading, losses};
use pyo3::prelude::*;

use crate::errors::{OrRaise, spell};
use crate::input::PendingInput;
use crate::job::{self, Limits};
use crate::text::Analyzer;
use crate::{from_json, to_json};

/// A table's rows, and what to warn of.
type Rows<R> = PyResult<(Vec<R>, Vec<String>)>;

fn warnings(reading: &Reading, absent: &[(String, Absence)]) -> Vec<String> {
    let explain = |(word, absence): &(String, Absence)| {
        let (cause, advice) = absence.explain(word);
        let advice = advice.and_then(|advice| {
            Some(format!(
                ". {} Analyzer({})",
                advice.action,
                spell(advice.option, &advice.value)?
            ))
        });
        cause + &advice.unwrap_or_default()
    };
    let mut warnings = losses(&reading.inputs, &reading.notices);
    warnings.extend(absent.iter().map(explain));
    warnings
}

#[pyfunction]
pub fn discover(
    py: Python,
    source: &PendingInput,
    analyzer: &Analyzer,
    bounds: (usize, u64),
    output: Option<(std::path::PathBuf, bool)>,
    limits: Limits,
) -> Rows<(String, u64, u64, String, f64, f64, f64)> {
    let ((n, min_count), (sources, feed)) = (bounds, source.take()?);
    let discover = Discover {
        n,
        min_count,
        input: source.options.clone(),
        analyzer: analyzer.0.clone(),
        runner: limits.runner()?,
    };
    let found = job::run(py, &discover.runner.progress, feed, || match output {
        Some((output, overwrite)) => discover.write(sources, output, overwrite),
        None => discover.run(sources),
    })?;
    let row = |NewWord {
                   word,
                   count,
                   df,
                   cut,
                   cohesion,
                   freedom,
                   score,
               }| (word, count, df, cut.join(" "), cohesion, freedom, score);
    Ok((
        found.words.into_iter().map(row).collect(),
        warnings(&found.reading, &[]),
    ))
}

/// The arguments of `cipin.pairs`, which come as a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct PairsArgs {
    n: usize,
    window: String,
    with: Vec<String>,
    by: String,
    min_count: Option<u64>,
}

#[pyfunction]
pub fn pairs(
    py: Python,
    source: &PendingInput,
    analyzer: &Analyzer,
    args: PairsArgs,
    limits: Limits,
) -> Rows<(String, String, u64, f64, f64, f64)> {
    let pairs = Pairs {
        n: args.n,
        window: args.window.parse().or_raise()?,
        with: args.with,
        by: from_json(&to_json(&args.by))?,
        min_count: args.min_count,
        input: source.options.clone(),
        analyzer: analyzer.0.clone(),
        runner: limits.runner()?,
    };
    let (sources, feed) = source.take()?;
    let found = job::run(py, &pairs.runner.progress, feed, || pairs.run(sources))?;
    let mut warnings = warnings(&found.reading, &found.absent);
    warnings.extend(found.clipping());
    let row = |Pair {
                   source,
                   target,
                   weight,
                   pmi,
                   log_dice,
                   likelihood,
               }| (source, target, weight, pmi, log_dice, likelihood);
    Ok((found.pairs.into_iter().map(row).collect(), warnings))
}

#[pyfunction]
pub fn context(
    py: Python,
    source: &PendingInput,
    analyzer: &Analyzer,
    words: Vec<String>,
    bounds: (usize, Option<usize>),
    limits: Limits,
) -> Rows<(String, String, String, String)> {
    let ((width, n), (sources, feed), mut rows) = (bounds, source.take()?, Vec::new());
    let context = Context {
        words,
        width,
        n,
        input: source.options.clone(),
        analyzer: analyzer.0.clone(),
        runner: limits.runner()?,
    };
    let searched = job::run(py, &context.runner.progress, feed, || {
        context.run(sources, |occurrences| {
            rows.extend(occurrences.into_iter().map(
                |Occurrence {
                     id,
                     left,
                     word,
                     right,
                 }| (id, left, word, right),
            ));
            Ok(())
        })
    })?;
    Ok((rows, warnings(&searched.reading, &searched.absent)))
}
