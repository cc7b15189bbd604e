//! The analyzer, and the vectorizers' vocabulary.

use std::path::PathBuf;

use cipin::text::Settings;
use cipin::{Matrix, Pruning, Runner, Tallied, Weighting, WordLists};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::job::{self, Limits};
use crate::string::Text;
use crate::{from_json, to_json};

/// Below this many bytes, starting a thread to watch for Ctrl-C would take longer than the work.
const QUICK: usize = 256 << 10;

/// The data, indices, indptr and number of columns of a CSR matrix. NumPy takes the buffers over without a copy.
pub type Csr<'py> = (
    Bound<'py, PyArray1<f64>>,
    Bound<'py, PyArray1<i32>>,
    Bound<'py, PyArray1<i64>>,
    usize,
);

pub fn csr(py: Python, matrix: Matrix) -> Csr {
    (
        matrix.data.into_pyarray(py),
        matrix.indices.into_pyarray(py),
        matrix.indptr.into_pyarray(py),
        matrix.columns,
    )
}

/// Reads lists, each of which is its kind, its files, and the text of one more. Gives them as the JSON of some settings,
/// and any warnings.
#[pyfunction]
pub fn word_lists(given: Vec<(String, Vec<PathBuf>, String)>) -> PyResult<(String, Vec<String>)> {
    let mut lists = WordLists::default();
    for (name, files, text) in given {
        let kind = from_json(&to_json(&name))?;
        lists
            .add(kind, &files, None)
            .and_then(|()| lists.add_text(kind, &name, &text))
            .or_raise()?;
    }
    let warnings = std::mem::take(&mut lists.warnings);
    Ok((to_json(&lists.into_settings()), warnings))
}

#[pyclass(frozen, module = "cipin._native")]
pub struct Analyzer(pub cipin::text::Analyzer);

#[pymethods]
impl Analyzer {
    /// `version` is that of the analyzer that was pickled.
    #[new]
    #[pyo3(signature = (settings, version = None))]
    fn new(settings: &str, version: Option<&str>) -> PyResult<Self> {
        let settings: Settings = from_json(settings)?;
        if let Some(version) = version.filter(|version| *version != settings.version()) {
            return Err(PyValueError::new_err(format!(
                "this was pickled with analyzer version {version}, and this cipin has {}: build or fit it again",
                settings.version()
            )));
        }
        cipin::text::Analyzer::new(settings).map(Self).or_raise()
    }

    fn __getnewargs__(&self) -> (String, &str) {
        (self.settings(), self.0.settings().version())
    }

    fn settings(&self) -> String {
        to_json(self.0.settings())
    }

    fn terms(&self, py: Python, text: Text) -> PyResult<Vec<String>> {
        py.detach(|| self.0.terms(text.as_ref())).or_raise()
    }

    fn spell(&self, word: &str) -> String {
        self.0.spell(word)
    }
}

#[pyclass(frozen, module = "cipin._native")]
pub struct Vocabulary(cipin::Vocabulary);

/// Texts with their analyzer, or the terms that a Python function has made of them.
#[derive(FromPyObject)]
enum Documents {
    Texts(Vec<Text>, Py<Analyzer>),
    Terms(Vec<Vec<Text>>),
}

impl Documents {
    /// Stemming a stem can shorten it again, so with a stemmer the given terms must be stems already.
    fn spell(&self, term: String) -> String {
        match self {
            Self::Texts(_, analyzer) => analyzer.get().0.normalize(&term),
            Self::Terms(_) => term,
        }
    }
}

fn with_tallied<T: Send>(
    py: Python,
    documents: &Documents,
    limits: &Limits,
    work: impl FnOnce(Tallied) -> cipin::Result<T> + Send,
) -> PyResult<T> {
    let runner: Runner = limits.runner()?;
    let job = || {
        work(match documents {
            Documents::Texts(texts, analyzer) => Tallied::new(texts, &analyzer.get().0, &runner)?,
            Documents::Terms(terms) => Tallied::of_terms(terms, &runner)?,
        })
    };
    let is_quick = match documents {
        Documents::Texts(texts, _) => {
            texts
                .iter()
                .map(|text| text.as_ref().len() + 64)
                .sum::<usize>()
                < QUICK
        }
        Documents::Terms(terms) => terms.len() == 1,
    };
    if is_quick {
        py.detach(job).or_raise()
    } else {
        job::run(py, &runner.progress, None, job)
    }
}

#[pymethods]
impl Vocabulary {
    #[new]
    fn new(state: &str) -> PyResult<Self> {
        serde_json::from_str(state)
            .map(Self)
            .map_err(|error| PyValueError::new_err(error.to_string()))
    }

    fn __getnewargs__(&self) -> (String,) {
        (to_json(&self.0),)
    }

    /// Fits a vocabulary, or takes the given terms, and gives the texts' matrix if that is wanted.
    /// `weights` are the weighting, and whether it is.
    #[staticmethod]
    fn fit<'py>(
        py: Python<'py>,
        documents: Documents,
        pruning: &str,
        terms: Option<Vec<String>>,
        weights: (&str, bool),
        limits: Limits,
    ) -> PyResult<(Self, Option<Csr<'py>>)> {
        let (weighting, wants_matrix) = weights;
        let (pruning, weighting): (Pruning, Weighting) =
            (from_json(pruning)?, from_json(weighting)?);
        let (vocabulary, matrix) = with_tallied(py, &documents, &limits, |texts| {
            let (texts, spell) = (texts.binary(weighting.binary), |term| documents.spell(term));
            let vocabulary = match terms {
                Some(terms) => cipin::Vocabulary::fixed(&texts, terms.into_iter().map(spell))?,
                None => cipin::Vocabulary::fit(&texts, &pruning)?,
            };
            let matrix = wants_matrix
                .then(|| vocabulary.transform(&texts, weighting))
                .transpose()?;
            Ok((vocabulary, matrix))
        })?;
        Ok((Self(vocabulary), matrix.map(|matrix| csr(py, matrix))))
    }

    fn transform<'py>(
        &self,
        py: Python<'py>,
        documents: Documents,
        weighting: &str,
        limits: Limits,
    ) -> PyResult<Csr<'py>> {
        let weighting = from_json(weighting)?;
        Ok(csr(
            py,
            with_tallied(py, &documents, &limits, |texts| {
                self.0.transform(&texts, weighting)
            })?,
        ))
    }

    fn unseen(&self) -> Vec<&str> {
        self.0.unseen().collect()
    }

    fn __len__(&self) -> usize {
        self.0.terms().len()
    }

    fn terms(&self) -> Vec<&str> {
        self.0.terms().iter().map(|term| term.as_str()).collect()
    }

    fn idf<'py>(&self, py: Python<'py>, weighting: &str) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(self
            .0
            .idf(from_json(weighting)?)
            .or_raise()?
            .into_pyarray(py))
    }
}

#[pyfunction]
pub fn names_words(header: Vec<String>) -> bool {
    cipin::text::WordList::names_words(header)
}
