//! One term's totals and postings.

use std::ops::RangeInclusive;

use cipin_writable::Text;

use crate::result::{DocumentCursor, Lists, TermCursor, each_counted_row};
use crate::{Absence, DocumentRow, Result, ResultFolder, TermCounts};

/// Finds single terms in a result, and reads only the row groups that may hold them.
#[derive(Clone, Copy)]
pub struct Lookup<'a>(pub &'a ResultFolder);

impl Lookup<'_> {
    /// Why each of `words` would be missing, if it is. A result that cannot cut text knows no reason.
    pub fn absences(&self, words: &[impl AsRef<str>]) -> Result<Vec<Absence>> {
        let Some(analyzer) = (!words.is_empty())
            .then(|| self.0.analyzer().ok())
            .flatten()
        else {
            return Ok(vec![Absence::Unseen; words.len()]);
        };
        Ok(Absence::of_each(&analyzer, words.iter())?
            .into_iter()
            .map(|(_, absence)| absence)
            .collect())
    }

    /// The terms that each of `words` stands for. A word is one term or none, as in [`term`](Self::term). But unless it is
    /// a term, one with `*` is a pattern, and gives all that it matches, the most frequent first.
    ///
    /// This reads all the terms, which for many words is quicker than asking for each.
    pub fn terms(&self, words: &[impl AsRef<str>]) -> Result<Vec<Vec<TermCounts>>> {
        let speller = self.0.speller()?;
        let spellings: Vec<_> = words
            .iter()
            .map(|word| [word.as_ref().to_owned(), speller.counts_as(word.as_ref())])
            .collect();
        let mut exact: foldhash::HashMap<&str, Option<TermCounts>> = spellings
            .iter()
            .flatten()
            .map(|term| (term.as_str(), None))
            .collect();
        let pattern = |(place, word): (usize, &str)| {
            (
                place,
                word.split('*')
                    .map(|part| speller.normalize(part))
                    .collect::<Vec<_>>(),
            )
        };
        let patterns: Vec<_> = words
            .iter()
            .map(AsRef::as_ref)
            .enumerate()
            .filter(|(_, word)| word.contains('*'))
            .map(pattern)
            .collect();
        let mut found = vec![Vec::new(); words.len()];
        for part in 0..self.0.parts() {
            let mut cursor = TermCursor::open(self.0, part, None)?;
            while let Some(row) = cursor.next()? {
                if let Some(counts) = exact.get_mut(row.term) {
                    *counts = Some(row.to_counts());
                }
                patterns
                    .iter()
                    .filter(|(_, parts)| fits(row.term, parts))
                    .for_each(|&(place, _)| found[place].push(row.to_counts()));
            }
        }
        for (terms, spellings) in found.iter_mut().zip(&spellings) {
            match spellings
                .iter()
                .find_map(|term| exact[term.as_str()].clone())
            {
                Some(term) => *terms = vec![term],
                None => terms.sort_by(|a, b| b.count().cmp(&a.count()).then(a.term.cmp(&b.term))),
            }
        }
        Ok(found)
    }

    /// How many different terms of the result are among `words`. It holds little, since a list may have a million.
    pub fn count_present<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Result<u64> {
        let speller = self.0.speller()?;
        let spell = |word| Text::from(speller.counts_as(word));
        let (wanted, mut present): (foldhash::HashSet<_>, _) =
            (words.into_iter().map(spell).collect(), 0);
        for part in 0..self.0.parts() {
            let mut cursor = TermCursor::open(self.0, part, None)?;
            while let Some(row) = cursor.next()? {
                present += u64::from(wanted.contains(&Text::from(row.term)));
            }
        }
        Ok(present)
    }

    /// [`terms`](Self::terms) for one word, which without `*` is quicker.
    pub fn matches(&self, word: &str) -> Result<Vec<TermCounts>> {
        match word.contains('*') {
            true => Ok(self.terms(&[word])?.concat()),
            false => Ok(Vec::from_iter(self.term(word)?)),
        }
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
        self.each_counted_posting(term, limit, |tf, _, document| each(tf, document))
    }

    /// The same, with the unweighted count after the tf. A result of format 1 may not know that.
    pub fn each_counted_posting(
        &self,
        term: &str,
        limit: usize,
        mut each: impl FnMut(u32, Option<u32>, DocumentRow) -> Result,
    ) -> Result {
        let (mut left, lists) = (
            limit,
            Lists {
                tfs: true,
                counts: self.0.manifest().knows_counts(),
                fields: false,
            },
        );
        for part in 0..self.0.parts() {
            each_counted_row(self.0, part, Some(&[term]), lists, &mut |counted| {
                let row = counted.row;
                let docs = &row.docs[..if row.term == term {
                    row.docs.len().min(left)
                } else {
                    0
                }];
                left -= docs.len();
                self.select_documents(docs, |place, document| {
                    each(
                        row.tfs[place] as u32,
                        counted.counts.get(place).map(|&count| count as u32),
                        document,
                    )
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

/// Whether a term is `parts` in order, with any characters between them. There are at least two.
fn fits(term: &str, parts: &[String]) -> bool {
    let [first, middle @ .., last] = parts else {
        return false;
    };
    let inside = term
        .strip_prefix(first)
        .and_then(|rest| rest.strip_suffix(last));
    inside
        .and_then(|inside| {
            middle
                .iter()
                .try_fold(inside, |rest, part| Some(rest.split_once(part)?.1))
        })
        .is_some()
}
