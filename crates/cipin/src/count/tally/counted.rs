//! What a tally has counted, by document or by term.

use cipin_corpus::Options;
use cipin_writable::Text;

use super::Posting;
use super::slots::Names;

/// A finished [`Tally`](super::Tally), with the names and dfs that its table held.
pub(crate) struct Counted {
    pub(super) weights: Vec<u32>,
    pub(super) names: Names,
    pub(super) dfs: Vec<u32>,
    pub(super) counts: Vec<Vec<u32>>,
    pub(super) entries: Vec<Posting>,
    pub(super) ends: Vec<u32>,
}

impl Counted {
    pub fn documents(&self) -> usize {
        self.ends.len()
    }

    /// Each term with its df, by number.
    pub fn terms(&self) -> impl Iterator<Item = (Text, u32)> {
        self.dfs
            .iter()
            .enumerate()
            .map(|(number, &df)| (self.names.get(number), df))
    }

    /// Each document's entries, in the order its terms first came.
    pub fn rows(&self) -> impl Iterator<Item = &[Posting]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts
            .zip(&self.ends)
            .map(|(start, &end)| &self.entries[start as usize..end as usize])
    }

    /// Gives each term with its count in each field and its postings.
    pub fn invert<E>(
        mut self,
        mut each: impl FnMut(Text, &[u64], &[Posting]) -> Result<(), E>,
    ) -> Result<(), E> {
        // For each term, where its next posting goes, and its last document.
        let mut next: Vec<_> = self
            .dfs
            .iter()
            .scan(0, |at, df| Some((std::mem::replace(at, *at + df), 0)))
            .collect();
        let mut postings = vec![Posting::default(); self.entries.len()];
        for (row, doc) in self.rows().zip(0..) {
            for entry in row {
                let (at, last) = &mut next[entry.id as usize];
                postings[*at as usize] = Posting {
                    id: doc - *last,
                    tf: entry.tf,
                };
                (*at, *last) = (*at + 1, doc);
            }
        }
        self.entries = Vec::new();

        let (mut counts, mut later) = (vec![0; self.weights.len()], &postings[..]);
        for (number, (term, df)) in self.terms().enumerate() {
            let postings;
            (postings, later) = later.split_at(df as usize);
            let mut tf: u64 = postings.iter().map(|posting| u64::from(posting.tf)).sum();
            for ((count, of_field), &weight) in
                counts.iter_mut().zip(&self.counts).zip(&self.weights)
            {
                *count = of_field.get(number).copied().unwrap_or(0).into();
                tf -= *count * u64::from(weight);
            }
            counts[Options::BODY] = tf / u64::from(self.weights[Options::BODY]);
            each(term, &counts, postings)?;
        }
        Ok(())
    }
}
