//! Where a segmenter's words become the ids of terms.

use std::ops::Range;

use super::jieba::codes::STOP;
use crate::chars::{is_han, is_term};
use crate::filter::Rules;
use crate::lexicon::overlay::Recording;
use crate::lexicon::{Entry, Lexicon};
use crate::terms::ids::ShortText;
use crate::terms::ngram::Ngrams;
use crate::{Breaks, Error, MAX_WORD_BYTES, TermIds, UserWord};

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
    /// While there is one, the words go into it.
    recording: Option<Recording>,
    /// The words of the text so far, before filters and n-grams.
    pub count: usize,
    pub breaks: Breaks,
}

/// Takes a [`Segmenter`](crate::Segmenter)'s tokens.
pub struct Words<'a> {
    pub(crate) text: &'a str,
    pub(crate) rules: &'a Rules,
    pub(crate) lexicon: Option<&'a Lexicon>,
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

    /// Takes down what `segment` pushes, as ranges of the text.
    pub(crate) fn record(&mut self, segment: impl FnOnce(&mut Words)) -> Recording {
        let lexicon = self.lexicon.take();
        self.buffers.recording = Some(Recording::default());
        segment(self);
        self.lexicon = lexicon;
        self.buffers.recording.take().unwrap_or_default()
    }

    /// Adds a lexicon's match. `own_tag` is the segmenter's, if that found the same word.
    pub(crate) fn push_listed(&mut self, entry: &Entry, own_tag: Option<&str>) {
        let tag = match own_tag {
            _ if !self.needs_tags() => "",
            Some(tag) if !self.rules.has_jiebas_tags => tag,
            _ => self
                .rules
                .dictionary
                .tag_of(entry.term())
                .unwrap_or(UserWord::TAG),
        };
        self.buffers.count += entry.words - 1;
        self.push_word(entry.term(), 0..entry.term().len(), tag);
    }

    /// Adds what a match has left of a word with this tag.
    pub(crate) fn push_piece(&mut self, range: Range<usize>, tag: &str) {
        let piece = &self.text[range.clone()];
        if self.needs_tags() && self.rules.has_jiebas_tags && piece.chars().all(is_han) {
            self.push(range, &self.rules.dictionary.tag_or_guess(piece));
        } else {
            self.push(range, tag);
        }
    }

    #[inline]
    pub(crate) fn needs_tags(&self) -> bool {
        self.rules.needs_tags()
    }

    /// Whether the places that no n-gram crosses must be kept.
    #[inline]
    pub(crate) fn keeps_stops(&self) -> bool {
        self.rules.ngram.1 > 1 || self.buffers.breaks == Breaks::Gaps
    }

    /// Adds a range of `text` that is known to have a letter or a digit.
    #[inline(always)]
    pub(crate) fn push_word(&mut self, text: &str, range: Range<usize>, tag: &str) {
        if self.buffers.recording.is_some() {
            return self.record_word(text, range, tag);
        }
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
        self.buffers.count += usize::from(id == STOP);
        self.push_id(id);
    }

    #[cold]
    fn record_word(&mut self, text: &str, range: Range<usize>, tag: &str) {
        let tag = if self.needs_tags() { tag } else { "" };
        match &mut self.buffers.recording {
            Some(recording) if text.as_ptr() == self.text.as_ptr() => recording.push(range, tag),
            Some(recording) => recording.push_next(self.text, &text[range], tag),
            None => {}
        }
    }

    #[cold]
    fn record_id(&mut self, id: u32) {
        let dictionary = &self.rules.dictionary;
        if id > STOP {
            let word = dictionary.spelling(id);
            let tag = self.needs_tags().then(|| dictionary.tag_or_guess(word));
            self.record_word(word, 0..word.len(), &tag.unwrap_or_default());
        } else if id == STOP
            && let Some(recording) = &mut self.buffers.recording
        {
            recording.push_stop();
        }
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
        if self.buffers.recording.is_some() {
            return ids
                .take_while(|&id| !ends(id))
                .map(|id| self.record_id(id))
                .count();
        }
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

    pub(crate) fn end_sentence(&mut self) {
        self.pass_on();
        (self.each)(&[TermIds::BREAK], self.terms);
    }

    /// Gives the terms so far to another receiver than the usual one.
    pub(crate) fn pass_on_to(&mut self, each: &mut dyn FnMut(&[u32], &mut TermIds)) {
        Words {
            each,
            terms: self.terms,
            buffers: self.buffers,
            ..*self
        }
        .pass_on();
    }

    fn pass_on(&mut self) {
        let least = self.least_id();
        let Buffers {
            ids,
            len,
            waiting,
            ngrams,
            count,
            ..
        } = self.buffers;
        let mut ids = &mut ids[..std::mem::take(len)];
        *count += if least > STOP {
            ids.len()
        } else {
            ids.iter().filter(|&&id| id != STOP).count()
        };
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
