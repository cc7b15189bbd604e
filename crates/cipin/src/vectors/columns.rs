//! Numbering the terms that pruning keeps.

use cipin_writable::Writable;

use super::pruning::{Candidate, Pruning, Selector};
use crate::result::TermRow;
use crate::{Error, Result, ResultFolder};

/// For each term of some text's result, its column and its df in the corpus that gives the vocabulary.
///
/// A map from terms would not fit in memory for millions of them. But a part's postings come in the order of its
/// terms, so each part needs only a list, which takes about two bytes a term.
pub(crate) struct Columns {
    pub len: u32,
    /// The postings of the terms that have a column.
    pub postings: u64,
    /// For each term, its df or else 0, and after a df the gap since the part's last column.
    parts: Vec<Vec<u8>>,
}

fn candidate(row: TermRow) -> Candidate {
    Candidate { term: row.term, df: row.df(), count: row.counts().sum(), tf: row.tf() }
}

impl Columns {
    /// `each` gets every kept term of `corpus` with its df, in column order, and says whether its postings are wanted.
    pub fn new(
        corpus: &ResultFolder,
        text: Option<&ResultFolder>,
        pruning: &Pruning,
        mut each: impl FnMut(&str, u64) -> Result<bool>,
    ) -> Result<Self> {
        let scan = |each: &mut dyn FnMut(Candidate)| {
            corpus.each_term(|row| {
                each(candidate(row));
                Ok(())
            })
        };
        let mut selector = Selector::new(pruning, corpus.manifest().documents, scan)?;
        let parts = text.unwrap_or(corpus).parts();
        let (mut columns, mut last) = (Self { len: 0, postings: 0, parts: vec![Vec::new(); parts] }, vec![0; parts]);
        let mut assign = |columns: &mut Self, row: TermRow, df: u64| {
            df.write(&mut columns.parts[row.part]);
            if df > 0 {
                (columns.len - std::mem::replace(&mut last[row.part], columns.len)).write(&mut columns.parts[row.part]);
                columns.postings += row.df();
            }
        };
        let mut text = text.map(ResultFolder::merged_terms).transpose()?;
        text.iter_mut().try_for_each(|text| text.next().map(drop))?;
        corpus.each_term(|row| {
            let is_kept = selector.keeps(candidate(row));
            let df = if is_kept && each(row.term, row.df())? { row.df() } else { 0 };
            match &mut text {
                None => assign(&mut columns, row, df),
                Some(text) => {
                    while let Some(own) = text.current().filter(|own| own.term <= row.term) {
                        assign(&mut columns, own, if own.term == row.term { df } else { 0 });
                        text.next()?;
                    }
                }
            }
            columns.len += u32::from(is_kept);
            match columns.len {
                0x8000_0000.. => {
                    Err(Error::Incompatible("a matrix has fewer than 2^31 columns: prune with --min-df".into()))
                }
                _ => Ok(()),
            }
        })?;
        Ok(columns)
    }

    pub fn bytes(&self) -> usize {
        self.parts.iter().map(Vec::len).sum()
    }

    /// The column and df of each term of a part, in order. Terms past the corpus's last have none either.
    pub fn of_part(&self, part: usize) -> impl FnMut() -> Option<(u32, u64)> {
        let (mut bytes, mut column) = (&self.parts[part][..], 0);
        move || {
            let df = u64::read(&mut bytes).ok().filter(|&df| df > 0)?;
            column += u32::read(&mut bytes).ok()?;
            Some((column, df))
        }
    }
}
