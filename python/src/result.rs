//! Counting, and reading results.

use std::io::Read as _;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Mutex;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use cipin::corpus::{self, Options};
use cipin::{
    Cloud, Condition, Contrast, Count, HtmlReport, Keywords, Lookup, Pruning, Rank, Runner,
    TemporaryResult, Top, Vectors,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyIterator};

use crate::errors::OrRaise;
use crate::job::{self, Feed, Limits};
use crate::text::{Analyzer, Csr, csr};
use crate::{from_json, to_json};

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
        Self::new(paths.into_iter().map(Into::into).collect(), None, options)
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

#[pyfunction]
pub fn count(
    py: Python,
    source: &PendingInput,
    output: PathBuf,
    analyzer: &Analyzer,
    weights: Vec<(String, u32)>,
    overwrite: bool,
    limits: Limits,
) -> PyResult<ResultFolder> {
    let count = Count {
        input: source.options.clone(),
        analyzer: analyzer.0.clone(),
        weights,
        overwrite,
        runner: limits.runner()?,
    };
    let (sources, feed) = source.take()?;
    job::run(py, &count.runner.progress, feed, || {
        count.run(sources, output)
    })
    .map(ResultFolder::stored)
}

#[pyfunction]
pub fn add(
    py: Python,
    result: &ResultFolder,
    source: &PendingInput,
    limits: Limits,
) -> PyResult<ResultFolder> {
    let ((sources, feed), runner) = (source.take()?, limits.runner()?);
    let added = job::run(py, &runner.progress, feed, || {
        cipin::add(result, sources, &source.options, &runner)
    })?;
    Ok(ResultFolder::stored(added.result))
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

/// The new result, and the files that it holds more than once.
#[pyfunction]
pub fn merge(
    py: Python,
    results: Vec<PyRef<ResultFolder>>,
    output: PathBuf,
    overwrite: bool,
    limits: Limits,
) -> PyResult<(ResultFolder, Vec<String>)> {
    let results: Vec<&cipin::ResultFolder> = results.iter().map(|result| &***result).collect();
    let runner = limits.runner()?;
    job::run(py, &runner.progress, None, || {
        let shared = cipin::shared_files(&results)?;
        let merged = cipin::merge(&results, output, overwrite, &runner)?;
        Ok((ResultFolder::stored(merged), shared))
    })
}

pub fn conditions(texts: &[String]) -> PyResult<Vec<Condition>> {
    texts.iter().map(|text| text.parse().or_raise()).collect()
}

/// The bounds as JSON, the stop words, the least length, and the kinds to drop as JSON.
#[derive(FromPyObject)]
struct PruningArgs(String, Vec<String>, usize, String);

/// A term with its df, tf and counts.
type TermRow = (String, u64, u64, Vec<u64>);

/// Docs, ids, terms, tfs and scores.
type KeywordColumns = (Vec<u64>, Vec<String>, Vec<String>, Vec<u64>, Vec<f64>);

/// A doc, tf, id, title and count, and the term.
type PostingRow = (u64, u32, String, String, Option<u32>, String);

/// A group, term, tf and score; the count and rate in the group and in the others; and the log ratio.
type ContrastRow = (
    String,
    String,
    u64,
    f64,
    Option<u64>,
    Option<f64>,
    Option<u64>,
    Option<f64>,
    Option<f64>,
);

/// A stored result, or a temporary one of some of its documents.
#[pyclass(frozen, module = "cipin._native")]
pub struct ResultFolder(Box<dyn Deref<Target = cipin::ResultFolder> + Send + Sync>);

impl Deref for ResultFolder {
    type Target = cipin::ResultFolder;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl ResultFolder {
    fn stored(result: cipin::ResultFolder) -> Self {
        Self(Box::new(Box::new(result)))
    }
    fn pruning(
        &self,
        PruningArgs(bounds, stop_words, min_length, kinds): PruningArgs,
    ) -> PyResult<Pruning> {
        Ok(Pruning {
            filter: self
                .0
                .filter(&stop_words, min_length)
                .or_raise()?
                .dropping(&from_json::<Vec<_>>(&kinds)?),
            ..from_json(&bounds)?
        })
    }

    /// `rank` is what to rank by, the field and the label.
    fn ranking(
        &self,
        n: usize,
        rank: [Option<String>; 3],
        content_words: bool,
        pruning: PruningArgs,
    ) -> PyResult<Top> {
        let [by, field, label] = rank;
        let by = Rank::new(by.as_deref(), field.as_deref(), label.is_some()).or_raise()?;
        Ok(Top {
            n,
            by,
            label,
            filter: self.pruning(pruning)?.filter,
            content_words,
        })
    }

    /// Counts any new text, and then runs `work` with its result.
    fn with_text<T: Send>(
        &self,
        py: Python,
        text: Option<&PendingInput>,
        limits: Limits,
        work: impl FnOnce(Option<&cipin::ResultFolder>, Runner) -> cipin::Result<T> + Send,
    ) -> PyResult<T> {
        let ((sources, feed), runner) = (
            text.map(PendingInput::take)
                .transpose()?
                .unwrap_or_default(),
            limits.runner()?,
        );
        job::run(py, &runner.progress, feed, || {
            let text = text
                .map(|text| {
                    TemporaryResult::count_like(&self.0, sources, text.options.clone(), &runner)
                })
                .transpose()?;
            work(text.as_deref(), runner.clone())
        })
    }
}

#[pymethods]
impl ResultFolder {
    #[new]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| cipin::ResultFolder::open(path))
            .map(Self::stored)
            .or_raise()
    }

    fn subset(&self, py: Python, texts: Vec<String>, limits: Limits) -> PyResult<Self> {
        let (conditions, runner) = (conditions(&texts)?, limits.runner()?);
        let subset = job::run(py, &runner.progress, None, || {
            TemporaryResult::subset(self, &conditions, &runner)
        })?;
        Ok(Self(Box::new(subset)))
    }

    fn path(&self) -> String {
        self.0.location().to_string()
    }

    fn manifest(&self) -> String {
        to_json(self.0.manifest())
    }

    fn analyzer(&self) -> PyResult<Analyzer> {
        self.0.analyzer().map(Analyzer).or_raise()
    }

    fn read(&self, py: Python, name: &str) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        py.detach(|| Ok::<_, cipin::Error>(self.0.file(name)?.read_to_end(&mut bytes)?))
            .or_raise()?;
        Ok(bytes)
    }

    fn top(
        &self,
        py: Python,
        n: usize,
        rank: [Option<String>; 3],
        content_words: bool,
        pruning: PruningArgs,
    ) -> PyResult<Vec<TermRow>> {
        let top = self.ranking(n, rank, content_words, pruning)?;
        Ok(py
            .detach(|| self.0.top(&top))
            .or_raise()?
            .into_iter()
            .map(|row| (row.term, row.df, row.tf, row.counts))
            .collect())
    }

    fn cloud(
        &self,
        py: Python,
        n: usize,
        rank: [Option<String>; 3],
        pruning: PruningArgs,
        output: Option<PathBuf>,
        overwrite: bool,
    ) -> PyResult<String> {
        let cloud = Cloud(self.ranking(n, rank, true, pruning)?);
        py.detach(|| match output {
            Some(output) => cloud.write(self, output, overwrite),
            None => cloud.svg(self),
        })
        .or_raise()
    }

    fn report(
        &self,
        py: Python,
        output: (PathBuf, bool),
        by: Option<String>,
        lang: Option<String>,
        pruning: PruningArgs,
        limits: Limits,
    ) -> PyResult<()> {
        let (output, overwrite) = output;
        let report = HtmlReport {
            filter: self.pruning(pruning)?.filter,
            by,
            lang: from_json(&to_json(&lang))?,
            overwrite,
            runner: limits.runner()?,
        };
        job::run(py, &report.runner.progress, None, || {
            report.write(self, output)
        })
    }

    /// The postings of a word, or of all the terms that fit a pattern.
    fn postings(&self, py: Python, word: &str) -> PyResult<Vec<PostingRow>> {
        let (lookup, mut postings) = (Lookup(self), Vec::new());
        py.detach(|| {
            lookup.matches(word)?.iter().try_for_each(|found| {
                lookup.each_counted_posting(&found.term, usize::MAX, |tf, count, row| {
                    postings.push((
                        row.doc,
                        tf,
                        row.id.into(),
                        row.title.into(),
                        count,
                        found.term.clone(),
                    ));
                    Ok(())
                })
            })
        })
        .or_raise()?;
        Ok(postings)
    }

    fn vectors<'py>(
        &self,
        py: Python<'py>,
        weighting: &str,
        pruning: PruningArgs,
        text: Option<&PendingInput>,
        limits: Limits,
    ) -> PyResult<(Csr<'py>, Vec<String>)> {
        let (weighting, pruning) = (from_json(weighting)?, self.pruning(pruning)?);
        let (matrix, terms) = self.with_text(py, text, limits, |text, runner| {
            Vectors {
                weighting,
                pruning,
                text,
                runner,
            }
            .matrix(&self.0)
        })?;
        Ok((csr(py, matrix), terms))
    }

    fn keywords(
        &self,
        py: Python,
        n: usize,

        pruning: PruningArgs,
        text: Option<&PendingInput>,
        limits: Limits,
    ) -> PyResult<KeywordColumns> {
        let (pruning, mut columns) = (self.pruning(pruning)?, KeywordColumns::default());
        let mut push = |doc, id: &str, best: &[cipin::Keyword]| {
            columns.extend(best.iter().map(|keyword| {
                (
                    doc,
                    id.to_string(),
                    keyword.term.to_string(),
                    keyword.tf,
                    keyword.score,
                )
            }));
            Ok(())
        };
        self.with_text(py, text, limits, |text, runner| {
            let keywords = Keywords {
                n,
                pruning,
                text,
                runner,
            };
            keywords.by_document(self, &mut push)
        })?;
        Ok(columns)
    }

    fn keywords_by(
        &self,
        py: Python,
        n: usize,
        column: &str,
        pruning: PruningArgs,
        limits: Limits,
    ) -> PyResult<Vec<ContrastRow>> {
        let keywords = Keywords {
            n,
            pruning: self.pruning(pruning)?,
            text: None,
            runner: limits.runner()?,
        };
        let groups = job::run(py, &keywords.runner.progress, None, || {
            keywords.by(self, column)
        })?;
        let row = |group: &String, contrast: &Contrast| {
            let (keyword, [own, others]) = (
                &contrast.keyword,
                contrast.sides.map_or([None; 2], |sides| sides.map(Some)),
            );
            (
                group.clone(),
                keyword.term.to_string(),
                keyword.tf,
                keyword.score,
                own.map(|side| side.count),
                own.map(|side| side.rate()),
                others.map(|side| side.count),
                others.map(|side| side.rate()),
                contrast.log_ratio(),
            )
        };
        Ok(groups
            .iter()
            .flat_map(|(group, best)| best.iter().map(move |contrast| row(group, contrast)))
            .collect())
    }
}
