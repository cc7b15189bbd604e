//! Numbering the terms that pruning keeps.

use cipin_writable::Writable;

use super::pruning::{Candidate, Pruning, Selector};
use crate::result::MergedTerms;
use crate::{Mismatch, Result, ResultFolder, TermRow};

/// For each term of some text's result, its column and its df in the corpus that gives the vocabulary.
///
/// A map from terms would not fit in memory for millions of them. But a part's postings come in the order of its
/// terms, so each part needs only a list, which takes about two bytes a term.
#[derive(Default)]
pub(crate) struct Columns {
    pub len: u32,
    /// The postings of the terms that have a column.
    pub postings: u64,
    /// For each term, its df or else 0, and after a df the gap since the part's last column.
    parts: Vec<Vec<u8>>,
    /// The last column of each part so far.
    last: Vec<u32>,
}

fn candidate(row: TermRow) -> Candidate {
    Candidate {
        term: row.term,
        df: row.df(),
        count: row.counts().sum(),
        tf: row.tf(),
    }
}

impl Columns {
    /// `each` gets every kept term of `corpus` with its df, in column order, and says whether its postings are wanted.
    pub fn new(
        corpus: &ResultFolder,
        text: Option<&ResultFolder>,
        pruning: &Pruning,
        mut each: impl FnMut(&str, u64) -> Result<bool>,
    ) -> Result<Self> {
        let content_words = pruning
            .content_words
            .then(|| corpus.content_words())
            .transpose()?;
        let is_candidate = |term: &str| {
            content_words
                .as_ref()
                .is_none_or(|words| words.contains(term))
        };
        let scan = |each: &mut dyn FnMut(Candidate)| {
            corpus.each_term(|row| {
                if is_candidate(row.term) {
                    each(candidate(row));
                }
                Ok(())
            })
        };
        let mut selector = Selector::new(pruning, corpus.manifest().documents, scan)?;
        let parts = text.unwrap_or(corpus).parts();
        let mut columns = Self {
            len: 0,
            postings: 0,
            parts: vec![Vec::new(); parts],
            last: vec![0; parts],
        };
        let mut text = text.map(MergedTerms::open).transpose()?;
        if let Some(text) = &mut text {
            text.next()?;
        }
        corpus.each_term(|row| {
            let is_kept = is_candidate(row.term) && selector.keeps(candidate(row));
            let df = if is_kept && each(row.term, row.df())? {
                row.df()
            } else {
                0
            };
            match &mut text {
                None => columns.assign(row, df),
                // Both lists are sorted, so the text's terms up to this one are either it or not in the corpus.
                Some(text) => {
                    while let Some(own) = text.current().filter(|own| own.term <= row.term) {
                        columns.assign(own, if own.term == row.term { df } else { 0 });
                        text.next()?;
                    }
                }
            }
            columns.len += u32::from(is_kept);
            if columns.len > i32::MAX as u32 {
                Err(Mismatch::ManyColumns.into())
            } else {
                Ok(())
            }
        })?;
        Ok(columns)
    }

    /// Gives a term the next column, or none if `df` is 0.
    fn assign(&mut self, row: TermRow, df: u64) {
        let list = &mut self.parts[row.part];
        df.write(list);
        if df > 0 {
            let gap = self.len - std::mem::replace(&mut self.last[row.part], self.len);
            gap.write(list);
            self.postings += row.df();
        }
    }

    /// Each part's list, for a worker to make [`of_one_part`](Self::of_one_part) from.
    pub fn lists(&self) -> &[Vec<u8>] {
        &self.parts
    }

    /// Columns that know only this part's terms.
    pub fn of_one_part(part: usize, list: Vec<u8>) -> Self {
        let mut parts = vec![Vec::new(); part];
        parts.push(list);
        Self {
            parts,
            ..Self::default()
        }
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
