//! One term's totals and postings.

use std::ops::RangeInclusive;

use cipin_text::Kind;

use crate::result::{DocumentCursor, TermCursor, each_postings_row};
use crate::{DocumentRow, Result, ResultFolder, TermCounts};

/// Finds single terms in a result, and reads only the row groups that may hold them.
#[derive(Clone, Copy)]
pub struct Lookup<'a>(pub &'a ResultFolder);

/// Why a word is no term of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Absence {
    /// It would be a term, but is in no document.
    Unseen,
    /// The analyzer cuts it into these. A lexicon would keep it whole.
    CutApart(Vec<String>),
    /// The analyzer makes no term of it, as of a stop word.
    Dropped,
}

impl Lookup<'_> {
    /// Why each of `words` would be missing, if it is. A result that cannot cut text knows no reason.
    pub fn absences(&self, words: &[impl AsRef<str>]) -> Result<Vec<Absence>> {
        let Ok(analyzer) = self.0.analyzer() else {
            return Ok(vec![Absence::Unseen; words.len()]);
        };
        let absence = |word: &str| {
            let (mut cutter, mut terms) = (analyzer.cutter(), Vec::new());
            cutter.cut(word, |own| terms.extend(own.iter().map(String::from)))?;
            // A word's part of speech depends on the text around it, which tagged text does not even have here.
            let may_be_term = terms.contains(&analyzer.counts_as(word))
                || cutter.words() == 1
                    && analyzer.settings().name == Kind::Tagged
                    && !analyzer.settings().tags.is_empty();
            Ok(match cutter.words() {
                _ if may_be_term => Absence::Unseen,
                2.. if !terms.is_empty() => Absence::CutApart(terms),
                _ => Absence::Dropped,
            })
        };
        words.iter().map(|word| absence(word.as_ref())).collect()
    }

    /// Which of `words` are terms of the result. It reads all the terms, which for many words is quicker than asking for each.
    pub fn occur<'w>(&self, words: impl Iterator<Item = &'w str>) -> Result<Vec<bool>> {
        let speller = self.0.speller()?;
        let terms: Vec<_> = words.map(|word| speller.counts_as(word)).collect();
        let mut missing: foldhash::HashSet<_> = terms.iter().map(String::as_str).collect();
        self.0.each_term(|row| {
            missing.remove(row.term);
            Ok(())
        })?;
        Ok(terms
            .iter()
            .map(|term| !missing.contains(term.as_str()))
            .collect())
    }
    /// Looks a word up as it is spelled, and failing that as the analyzer would spell it.
    pub fn term(&self, word: &str) -> Result<Option<TermCounts>> {
        let spelled = self.0.speller()?.counts_as(word);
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
