//! The document-term matrix of a result.

pub(crate) mod columns;
pub(crate) mod matrix;
pub(crate) mod pruning;
pub(crate) mod transpose;
pub(crate) mod vocabulary;
pub(crate) mod weighting;

use cipin_mapreduce::Runner;

use self::columns::Columns;
use self::matrix::{Column, Matrix};
use self::pruning::Pruning;
use self::transpose::{Band, BandTerm, Transposition, Wanted};
use self::weighting::{Weigher, Weighting};
use crate::result::check_alike;
use crate::{Result, ResultFolder};

/// How to make a result's matrix. Row i is doc i, and the columns are in term order.
#[derive(Clone, Default)]
pub struct Vectors<'a> {
    /// How a tf becomes a weight.
    pub weighting: Weighting,
    /// Which terms become columns.
    pub pruning: Pruning,
    /// Take the rows from this other text, with the result's own columns and IDF.
    /// See [`TemporaryResult::count_like`](crate::TemporaryResult::count_like).
    pub text: Option<&'a ResultFolder>,
    /// Its `memory` is the budget of the whole process. Only [`write`](Self::write) uses its engine.
    pub runner: Runner,
}

impl Vectors<'_> {
    /// The matrix in memory, and the terms of its columns.
    pub fn matrix(&self, result: &ResultFolder) -> Result<(Matrix, Vec<String>)> {
        let mut terms = Vec::new();
        let rows = MatrixRows::new(result, self, |term| {
            terms.push(term.into());
            Ok(())
        })?;
        let mut matrix = Matrix::new(terms.len(), rows.shape().entries as usize);
        let append = |band| {
            matrix.append(band);
            Ok(())
        };
        rows.stream(|_, band| Ok(band), append)?;
        Ok((matrix, terms))
    }
}

/// The size of a matrix that was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// One for each document.
    pub rows: u64,
    /// One for each term that was kept.
    pub columns: u32,
    /// The weights that are stored.
    pub entries: u64,
}

/// A matrix whose columns are known, and whose rows can be streamed.
pub(crate) struct MatrixRows<'a> {
    pub corpus: &'a ResultFolder,
    pub text: &'a ResultFolder,
    pub runner: &'a Runner,
    pub columns: Columns,
    pub weigher: Weigher,
}

impl<'a> MatrixRows<'a> {
    /// `each_term` gets the term of each column.
    pub fn new(
        corpus: &'a ResultFolder,
        vectors: &'a Vectors,
        mut each_term: impl FnMut(&str) -> Result,
    ) -> Result<Self> {
        vectors
            .text
            .iter()
            .try_for_each(|text| check_alike(corpus, text))?;
        let weigher = Weigher::new(
            vectors.weighting,
            corpus.manifest().documents,
            corpus.manifest().length(),
        )?;
        // A term whose IDF is 0 keeps its column, but a sparse matrix does not store its zeros.
        let columns = Columns::new(corpus, vectors.text, &vectors.pruning, |term, df| {
            each_term(term).map(|()| weigher.idf(df) != 0.0)
        })?;
        Ok(Self {
            corpus,
            text: vectors.text.unwrap_or(corpus),
            columns,
            weigher,
            runner: &vectors.runner,
        })
    }

    pub fn shape(&self) -> Shape {
        Shape {
            rows: self.text.manifest().documents,
            columns: self.columns.len,
            entries: self.columns.postings,
        }
    }

    /// Renders each band with its rows on several threads, and gives the outcomes to `consume` in order.
    pub fn stream<T>(
        &self,
        render: impl Fn(&Band, Matrix) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result + Send,
    ) -> Result {
        let transposition = Transposition {
            text: self.text,
            wanted: Wanted::Tfs {
                columns: &self.columns,
                with_terms: false,
            },
            runner: self.runner,
        };
        transposition.run(
            |band| render(&band, weigh(&band, &self.weigher, self.columns.len)),
            consume,
        )
    }
}

/// A band's rows, in a matrix of so many columns.
pub(crate) fn weigh(band: &Band, weigher: &Weigher, width: u32) -> Matrix {
    let column = |term: &BandTerm| Column {
        index: term.column as i32,
        idf: weigher.idf(term.df),
    };
    let columns: Vec<_> = band.terms.iter().map(column).collect();
    let mut matrix = Matrix::new(width as usize, band.postings());
    for (document, row) in band.rows() {
        let terms = row.iter().map(|&(place, tf)| (columns[place as usize], tf));
        matrix.push_row(weigher, terms, document.length);
    }
    matrix
}
