//! A sparse matrix, and the one way to add rows to it.

use super::weighting::Weigher;

/// A matrix in compressed sparse rows, as SciPy has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// How many it has.
    pub columns: usize,
    /// Where each row begins in `indices` and `data`, and then where the last ends.
    pub indptr: Vec<i64>,
    /// The columns, ascending within each row.
    pub indices: Vec<i32>,
    /// The weight at each of those.
    pub data: Vec<f64>,
}

/// What a row needs to know of a term.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub index: i32,
    pub idf: f64,
}

impl Matrix {
    /// A matrix without rows, with room for so many weights.
    pub(crate) fn new(columns: usize, room: usize) -> Self {
        Self {
            columns,
            indptr: vec![0],
            indices: Vec::with_capacity(room),
            data: Vec::with_capacity(room),
        }
    }

    /// Adds a document's row from its terms and their tfs, in column order. `length` is its own, before any pruning.
    #[inline]
    pub(crate) fn push_row(
        &mut self,
        weigher: &Weigher,
        terms: impl Iterator<Item = (Column, u32)> + Clone,
        length: u64,
    ) {
        self.indices
            .extend(terms.clone().map(|(column, _)| column.index));
        weigher.weigh(
            terms.map(|(column, tf)| (tf, column.idf)),
            length,
            &mut self.data,
        );
        self.indptr.push(self.data.len() as i64);
    }

    pub(crate) fn append(&mut self, below: Self) {
        self.indptr.extend(
            below.indptr[1..]
                .iter()
                .map(|end| self.data.len() as i64 + end),
        );
        self.indices.extend(below.indices);
        self.data.extend(below.data);
    }

    /// Each row's columns and weights.
    pub fn rows(&self) -> impl Iterator<Item = (&[i32], &[f64])> {
        let ranges = self
            .indptr
            .windows(2)
            .map(|ends| ends[0] as usize..ends[1] as usize);
        ranges.map(|row| (&self.indices[row.clone()], &self.data[row]))
    }
}
