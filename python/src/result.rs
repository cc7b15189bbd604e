//! Reading a result.

use std::io::Read as _;
use std::ops::Deref;
use std::path::PathBuf;

use cipin::{
    Cloud, Condition, Contrast, HtmlReport, Keywords, Lookup, Pruning, Rank, Runner, Summary,
    TemporaryResult, Top, Vectors,
};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::{OrRaise, spell};
use crate::input::PendingInput;
use crate::job::{self, Limits};
use crate::text::{Analyzer, Csr, csr};
use crate::{from_json, to_json};

pub fn conditions(texts: &[String]) -> PyResult<Vec<Condition>> {
    texts.iter().map(|text| text.parse().or_raise()).collect()
}

#[pyfunction]
pub fn rank_and_column(words: Vec<String>) -> PyResult<(Option<String>, Option<String>)> {
    let (rank, column) = Rank::and_column(&words).or_raise()?;
    Ok((rank.map(Into::into), column.map(Into::into)))
}

/// The bounds as JSON, the stop words, the least length, and the kinds to drop as JSON.
#[derive(FromPyObject)]
struct PruningArgs(String, Vec<String>, usize, String);

/// A term with its df, tf and counts.
type TermRow = (String, u64, u64, Vec<u64>);

/// A group, and a term with its count, df, tf and rate there.
type GroupRow = (Option<String>, String, u64, u64, u64, Option<f64>);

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
    pub fn stored(result: cipin::ResultFolder) -> Self {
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

    fn summary(&self, py: Python) -> PyResult<String> {
        let manifest = self.0.manifest();
        let summary = Summary::new(spell).inputs(&manifest.inputs, &manifest.notices);
        Ok(py.detach(|| summary.totals(self)).or_raise()?.to_string())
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

    fn top_by_group(
        &self,
        py: Python,
        n: usize,
        column: &str,
        rank: [Option<String>; 3],
        content_words: bool,
        pruning: PruningArgs,
    ) -> PyResult<Vec<GroupRow>> {
        let top = self.ranking(n, rank, content_words, pruning)?;
        let mut rows = Vec::new();
        for (value, terms) in py.detach(|| top.by_group(self, column)).or_raise()? {
            rows.extend(
                terms
                    .into_iter()
                    .map(|row| (value.clone(), row.term, row.count, row.df, row.tf, row.rate)),
            );
        }
        Ok(rows)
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

    fn keywords<'py>(
        &self,
        py: Python<'py>,
        n: usize,
        pruning: PruningArgs,
        text: Option<&PendingInput>,
        limits: Limits,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let pruning = self.pruning(pruning)?;
        let batches = self.with_text(py, text, limits, |text, runner| {
            crate::keywords::by_document(
                &Keywords {
                    n,
                    pruning,
                    text,
                    runner,
                },
                self,
            )
        })?;
        crate::arrow::capsule(py, batches)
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
