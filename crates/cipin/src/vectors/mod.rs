//! The document-term matrix of a result.

pub(crate) mod columns;
pub(crate) mod pruning;
pub(crate) mod transpose;
pub(crate) mod vocabulary;
pub(crate) mod weighting;

use std::io::Write;

use cipin_mapreduce::{Location, Runner};

use self::columns::Columns;
use self::pruning::Pruning;
use self::transpose::{Band, Transposition};
use self::weighting::{Weigher, Weighting};
use crate::output::matrix::{libsvm, npz, parquet};
use crate::output::new_file::NewFile;
use crate::{Error, Result, ResultFolder};

/// A matrix in compressed sparse rows, as SciPy has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub columns: usize,
    /// Where each row begins in `indices` and `data`, and then where the last ends.
    pub indptr: Vec<i64>,
    /// The columns, ascending within each row.
    pub indices: Vec<i32>,
    pub data: Vec<f64>,
}

impl Matrix {
    pub(crate) fn new(columns: usize) -> Self {
        Self { columns, indptr: vec![0], indices: Vec::new(), data: Vec::new() }
    }

    pub(crate) fn append(&mut self, below: Self) {
        self.indptr.extend(below.indptr[1..].iter().map(|end| self.data.len() as i64 + end));
        self.indices.extend(below.indices);
        self.data.extend(below.data);
    }

    /// Each row's columns and weights.
    pub fn rows(&self) -> impl Iterator<Item = (&[i32], &[f64])> {
        self.indptr
            .windows(2)
            .map(|ends| ends[0] as usize..ends[1] as usize)
            .map(|row| (&self.indices[row.clone()], &self.data[row]))
    }
}

/// How to make a result's matrix. Row i is doc i, and the columns are in term order.
#[derive(Clone, Default)]
pub struct Vectors<'a> {
    pub weighting: Weighting,
    pub pruning: Pruning,
    /// Take the rows from this other text, with the result's own columns and IDF. See [`ResultFolder::count_like`].
    pub text: Option<&'a ResultFolder>,
    pub runner: Runner,
}

/// The size of a matrix that was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub rows: u64,
    pub columns: u32,
    pub entries: u64,
}

/// A matrix whose columns are known, and whose rows can be streamed.
pub(crate) struct Rows<'a> {
    pub corpus: &'a ResultFolder,
    pub text: &'a ResultFolder,
    columns: Columns,
    weigher: Weigher,
    pub runner: &'a Runner,
}

impl<'a> Rows<'a> {
    fn new(corpus: &'a ResultFolder, vectors: &'a Vectors, mut each_term: impl FnMut(&str) -> Result) -> Result<Self> {
        vectors.text.iter().try_for_each(|text| corpus.check_alike(text))?;
        let weigher = Weigher::new(vectors.weighting, corpus.manifest().documents, corpus.manifest().length())?;
        // A term whose IDF is 0 keeps its column, but a sparse matrix does not store its zeros.
        let columns = Columns::new(corpus, vectors.text, &vectors.pruning, |term, df| {
            each_term(term).map(|()| weigher.idf(df) != 0.0)
        })?;
        Ok(Self { corpus, text: vectors.text.unwrap_or(corpus), columns, weigher, runner: &vectors.runner })
    }

    pub fn shape(&self) -> Shape {
        Shape { rows: self.text.manifest().documents, columns: self.columns.len, entries: self.columns.postings }
    }

    /// Renders each band with its rows on several threads, and gives the outcomes to `consume` in order.
    pub fn stream<T>(
        &self,
        render: impl Fn(&Band, Matrix) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result + Send,
    ) -> Result {
        let weigh = |band: Band| {
            let terms: Vec<_> = band.terms.iter().map(|term| (term.column as i32, self.weigher.idf(term.df))).collect();
            let mut matrix = Matrix::new(self.columns.len as usize);
            matrix.indices.reserve(band.postings());
            matrix.data.reserve(band.postings());
            for (document, row) in band.rows() {
                matrix.indices.extend(row.iter().map(|&(term, _)| terms[term as usize].0));
                self.weigher.weigh(
                    row.iter().map(|&(term, tf)| (tf, terms[term as usize].1)),
                    document.length,
                    &mut matrix.data,
                );
                matrix.indptr.push(matrix.data.len() as i64);
            }
            render(&band, matrix)
        };
        Transposition { text: self.text, columns: &self.columns, with_terms: false, runner: self.runner }
            .run(weigh, consume)
    }
}

impl ResultFolder {
    /// The matrix in memory, and the terms of its columns.
    pub fn matrix(&self, vectors: &Vectors) -> Result<(Matrix, Vec<String>)> {
        let mut terms = Vec::new();
        let rows = Rows::new(self, vectors, |term| {
            terms.push(term.into());
            Ok(())
        })?;
        let mut matrix = Matrix::new(terms.len());
        matrix.indices.reserve(rows.shape().entries as usize);
        matrix.data.reserve(rows.shape().entries as usize);
        let append = |band| {
            matrix.append(band);
            Ok(())
        };
        rows.stream(|_, band| Ok(band), append)?;
        Ok((matrix, terms))
    }

    /// Streams the matrix to a `.npz`, `.libsvm` or `.parquet` file, and its terms to the same name plus `.terms.txt`.
    pub fn write_vectors(&self, vectors: &Vectors, output: impl Into<Location>, overwrite: bool) -> Result<Shape> {
        let output = output.into();
        let write = match &*output.path().extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "npz" => npz::write,
            "libsvm" | "svm" => libsvm::write,
            "parquet" => parquet::write,
            _ => {
                return Err(Error::Usage(format!(
                    "{output} must end in .npz, .libsvm or .parquet, which chooses the format"
                )));
            }
        };
        let mut file = NewFile::begin(&output, overwrite)?;
        let runner = Runner { temp_dir: vectors.runner.temp_dir.clone().or(file.scratch()), ..vectors.runner.clone() };
        let (vectors, mut terms) = (Vectors { runner, ..vectors.clone() }, file.beside(".terms.txt")?);
        let rows = Rows::new(self, &vectors, |term| {
            Ok([term, "\n"].iter().try_for_each(|part| terms.write_all(part.as_bytes()))?)
        })?;
        let others = write(&rows, &mut file)?;
        vectors.runner.progress.check()?;
        // The matrix comes last, so that it never stands beside another matrix's terms for long.
        others.into_iter().chain([terms, file]).try_for_each(NewFile::publish)?;
        Ok(rows.shape())
    }
}
