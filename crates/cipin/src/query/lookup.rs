//! One term's totals and postings.

use std::ops::RangeInclusive;

use crate::result::{DocumentCursor, TermCursor, each_postings_row};
use crate::{DocumentRow, Result, ResultFolder, TermCounts};

/// Finds single terms in a result, and reads only the row groups that may hold them.
#[derive(Clone, Copy)]
pub struct Lookup<'a>(pub &'a ResultFolder);

impl Lookup<'_> {
    /// Looks a word up as it is spelled, and failing that as the analyzer would spell it.
    pub fn term(&self, word: &str) -> Result<Option<TermCounts>> {
        let spelled = self.0.speller()?.spell(word);
        for term in std::iter::once(word).chain((spelled != word).then_some(&*spelled)) {
            for part in 0..self.0.parts() {
                let mut cursor = TermCursor::open(self.0, part, Some(term))?;
                while let Some(row) = cursor.next()?.filter(|row| row.term <= term) {
                    if row.term == term {
                        return Ok(Some(row.to_counts()));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Gives a term's first `limit` postings, by doc: its tf, and the document.
    pub fn each_posting(
        &self,
        term: &str,
        limit: usize,
        mut each: impl FnMut(u32, DocumentRow) -> Result,
    ) -> Result {
        let mut left = limit;
        for part in 0..self.0.parts() {
            each_postings_row(self.0, part, Some(term), |row| {
                let docs = &row.docs[..if row.term == term {
                    row.docs.len().min(left)
                } else {
                    0
                }];
                left -= docs.len();
                self.select_documents(docs, |place, document| {
                    each(row.tfs[place] as u32, document)
                })
            })?;
            if left < limit {
                break;
            }
        }
        Ok(())
    }

    /// Gives the documents of `docs`, which must ascend, each with its place in that list.
    pub(crate) fn select_documents(
        &self,
        docs: &[i64],
        mut each: impl FnMut(usize, DocumentRow) -> Result,
    ) -> Result {
        if docs.is_empty() {
            return Ok(());
        }
        let is_wanted = |range: RangeInclusive<i64>| {
            docs.get(docs.partition_point(|doc| doc < range.start()))
                .is_some_and(|doc| range.contains(doc))
        };
        let (mut cursor, mut place) = (
            DocumentCursor::open(self.0, 0..self.0.parts(), is_wanted)?,
            0,
        );
        while place < docs.len()
            && let Some(row) = cursor.next()?
        {
            if row.doc == docs[place] as u64 {
                each(place, row)?;
                place += 1;
            }
        }
        Ok(())
    }
}
