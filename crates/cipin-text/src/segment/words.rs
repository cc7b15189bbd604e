//! Where a segmenter's words become the ids of terms.

use std::ops::Range;

use super::jieba::codes::STOP;
use crate::chars::is_term;
use crate::filter::Rules;
use crate::terms::ids::ShortText;
use crate::terms::ngram::Ngrams;
use crate::{Error, MAX_WORD_BYTES, TermIds};

/// The ids are passed on when there are so many.
const BATCH: usize = 4 << 10;

/// One thread's buffers for [`Words`].
#[derive(Default)]
pub(crate) struct Buffers {
    /// Only the first `len` are words. The rest are room for more.
    ids: Vec<u32>,
    len: usize,
    /// The words whose ids are still to be looked up, with their places in `ids`. Their slots are on their way from
    /// memory meanwhile.
    waiting: Vec<(ShortText, usize)>,
    ngrams: Ngrams,
    long_word: Option<Error>,
}

/// Takes a [`Segmenter`](crate::Segmenter)'s tokens.
pub struct Words<'a> {
    pub(crate) text: &'a str,
    pub(crate) rules: &'a Rules,
    pub(crate) terms: &'a mut TermIds,
    pub(crate) buffers: &'a mut Buffers,
    pub(crate) each: &'a mut dyn FnMut(&[u32], &mut TermIds),
}

impl Words<'_> {
    /// Adds the token at these bytes of the text, with its part of speech or `""`. Only one with a letter or a digit
    /// becomes a word.
    pub fn push(&mut self, range: Range<usize>, tag: &str) {
        match &self.text[range.clone()] {
            word if is_term(word) => self.push_word(self.text, range, tag),
            "" | " " => {}
            _ => self.push_stop(),
        }
    }

    #[inline]
    pub(crate) fn needs_tags(&self) -> bool {
        self.rules.needs_tags()
    }

    /// Whether n-grams will be made, so that the places where they stop must be kept.
    #[inline]
    pub(crate) fn keeps_stops(&self) -> bool {
        self.rules.ngram.1 > 1
    }

    /// Adds a range of `text` that is known to have a letter or a digit.
    #[inline(always)]
    pub(crate) fn push_word(&mut self, text: &str, range: Range<usize>, tag: &str) {
        let id = if self.needs_tags() && !self.rules.wants(tag) {
            STOP
        } else if let Some(short) = ShortText::new(text, range.clone()) {
            self.terms.expect_word(short, self.rules);
            self.buffers.waiting.push((short, self.buffers.len));
            u32::MAX
        } else if range.len() > MAX_WORD_BYTES {
            self.refuse(&text[range])
        } else {
            self.terms.of_word(&text[range], self.rules)
        };
        self.push_id(id);
    }

    #[cold]
    fn refuse(&mut self, word: &str) -> u32 {
        if self.rules.filter.keeps_word(word) {
            self.buffers.long_word.get_or_insert(Error::LongWord {
                start: word.chars().take(20).collect(),
                bytes: word.len(),
            });
        }
        STOP
    }

    /// Marks a place that no n-gram crosses.
    #[inline]
    pub(crate) fn push_stop(&mut self) {
        self.push_id(STOP);
    }

    #[inline(always)]
    fn push_id(&mut self, id: u32) {
        self.push_ids_until(std::iter::once(id), |_| false);
    }

    /// Adds ids of the dictionary up to the first for which `ends` holds, and returns how many that was.
    #[inline(always)]
    pub(crate) fn push_ids_until(
        &mut self,
        ids: impl ExactSizeIterator<Item = u32>,
        ends: impl Fn(u32) -> bool,
    ) -> usize {
        let least = self.least_id();
        let Buffers { ids: all, len, .. } = self.buffers;
        if all.len() < *len + ids.len() {
            all.resize(2 * (*len + ids.len()), 0);
        }
        let (room, mut kept, mut taken) = (&mut all[*len..], 0, 0);
        for id in ids.take_while(|&id| !ends(id)) {
            // One token in seven is punctuation. Writing it, to be overwritten, costs less than a branch on that.
            room[kept] = id;
            kept += usize::from(id >= least);
            taken += 1;
        }
        *len += kept;
        if *len >= BATCH {
            self.pass_on();
        }
        taken
    }

    /// The ids below this one are left out.
    #[inline]
    fn least_id(&self) -> u32 {
        if self.keeps_stops() { STOP } else { STOP + 1 }
    }

    fn pass_on(&mut self) {
        let least = self.least_id();
        let Buffers {
            ids,
            len,
            waiting,
            ngrams,
            ..
        } = self.buffers;
        let mut ids = &mut ids[..std::mem::take(len)];
        for (word, place) in waiting.drain(..) {
            ids[place] = self.terms.of_short_word(word, self.rules);
        }
        if !self.rules.filter.keeps_all() || self.rules.needs_tags() {
            // In one loop, each store's place would wait for a load from the large table.
            for id in &mut *ids {
                let is_dropped = self.rules.dropped.get(*id as usize) == Some(&true);
                *id = std::hint::select_unpredictable(is_dropped, STOP, *id);
            }
            let mut kept = 0;
            for index in 0..ids.len() {
                let id = ids[index];
                ids[kept] = id;
                kept += usize::from(id >= least);
            }
            ids = &mut ids[..kept];
        }
        let terms = if self.rules.ngram.1 > 1 {
            ngrams.join(ids, self.rules.ngram, self.terms)
        } else {
            ids
        };
        (self.each)(terms, self.terms);
    }

    /// Passes on the last of the words, unless one was too long.
    pub(crate) fn finish(mut self) -> Result<(), Error> {
        if let Some(error) = self.buffers.long_word.take() {
            self.buffers.len = 0;
            self.buffers.waiting.clear();
            return Err(error);
        }
        self.pass_on();
        Ok(())
    }
}
