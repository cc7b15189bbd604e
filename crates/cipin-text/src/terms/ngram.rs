//! Joining neighbouring words, by their ids.

use crate::TermIds;
use crate::segment::jieba::codes::STOP;

/// The table of n-grams is far larger than the cache. Asking for a slot so many words early lets the misses overlap.
const AHEAD: usize = 16;

#[derive(Default)]
pub(crate) struct Ngrams {
    /// For each length, the n-gram that ends before the first word, and then the one that ends at each word.
    /// It is [`STOP`] where there is none.
    by_length: Vec<Vec<u32>>,
    terms: Vec<u32>,
}

impl Ngrams {
    /// No n-gram goes on from an earlier field.
    pub fn begin_field(ids: &mut TermIds) {
        ids.open_ngrams.fill(STOP);
    }

    /// The n-grams that end at each of `words`, shortest first.
    pub fn join(
        &mut self,
        words: &[u32],
        (low, high): (usize, usize),
        ids: &mut TermIds,
    ) -> &[u32] {
        self.by_length.resize_with(high, Vec::new);
        for length in 0..high {
            let (shorter, own) = self.by_length.split_at_mut(length);
            let own = &mut own[0];
            own.clear();
            own.push(ids.open_ngrams[length]);
            match shorter.last() {
                None => own.extend_from_slice(words),
                Some(shorter) => lengthen(shorter, words, ids, own),
            }
            ids.open_ngrams[length] = own[words.len()];
        }
        let wanted = &self.by_length[low - 1..];
        self.terms
            .resize(self.terms.len().max(words.len() * wanted.len()), STOP);
        let mut len = 0;
        for end in 1..=words.len() {
            for ngrams in wanted {
                self.terms[len] = ngrams[end];
                len += usize::from(ngrams[end] != STOP);
            }
        }
        &self.terms[..len]
    }
}

/// Joins each word to the n-gram that ends before it.
fn lengthen(before: &[u32], words: &[u32], ids: &mut TermIds, out: &mut Vec<u32>) {
    for (at, (&term, &word)) in before.iter().zip(words).enumerate() {
        if let Some(&later) = words.get(at + AHEAD) {
            ids.expect_joined(before[at + AHEAD], later);
        }
        out.push(if term == STOP || word == STOP {
            STOP
        } else {
            ids.joined(term, word)
        });
    }
}
