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

/// The user words as JSON, the stop words, and any warnings. `lines` are a dictionary's, given in place of a file.
#[pyfunction]
pub fn word_lists(
    dicts: Vec<PathBuf>,
    lines: &str,
    stop_lists: Vec<PathBuf>,
) -> PyResult<(String, Vec<String>, Vec<String>)> {
    let mut lists = WordLists::read(&dicts, &stop_lists, None).or_raise()?;
    lists.add_dictionary("user_dict", lines);
    Ok((to_json(&lists.dict), lists.stop_words, lists.warnings))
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

fn with_tallied<T: Send>(
    py: Python,
    texts: &[Text],
    analyzer: &Analyzer,
    limits: &Limits,
    work: impl FnOnce(Tallied) -> cipin::Result<T> + Send,
) -> PyResult<T> {
    let runner: Runner = limits.runner()?;
    let job = || work(Tallied::new(texts, &analyzer.0, &runner)?);
    let is_quick = texts
        .iter()
        .map(|text| text.as_ref().len() + 64)
        .sum::<usize>()
        < QUICK;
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
        texts: Vec<Text>,
        analyzer: &Analyzer,
        pruning: &str,
        terms: Option<Vec<String>>,
        weights: (&str, bool),
        limits: Limits,
    ) -> PyResult<(Self, Option<Csr<'py>>)> {
        let (weighting, wants_matrix) = weights;
        let (pruning, weighting): (Pruning, Weighting) =
            (from_json(pruning)?, from_json(weighting)?);
        let (vocabulary, matrix) = with_tallied(py, &texts, analyzer, &limits, |texts| {
            // Stemming a stem can shorten it again, so with a stemmer the given terms must be stems already.
            let (texts, spell) = (texts.binary(weighting.binary), |term: String| {
                analyzer.0.normalize(&term)
            });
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
        texts: Vec<Text>,
        analyzer: &Analyzer,
        weighting: &str,
        limits: Limits,
    ) -> PyResult<Csr<'py>> {
        let weighting = from_json(weighting)?;
        Ok(csr(
            py,
            with_tallied(py, &texts, analyzer, &limits, |texts| {
                self.0.transform(&texts, weighting)
            })?,
        ))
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
