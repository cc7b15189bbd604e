//! Laying a lexicon's matches over the words of any segmenter.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Lexicon, Rule};
use crate::Words;
use crate::finder::{keep_leftmost, stands_alone};

/// A segmenter's words, held back until the matches are known.
#[derive(Default)]
pub(crate) struct Recording {
    /// Each word's bytes in the normalized text, and its tag. An empty range is a place that no n-gram crosses.
    tokens: Vec<(Range<usize>, String)>,
    end: usize,
}

impl Recording {
    pub fn push(&mut self, range: Range<usize>, tag: &str) {
        self.end = range.end;
        self.tokens.push((range, tag.into()));
    }

    /// Adds a word whose place is not known. Only punctuation can lie between the last word and it.
    pub fn push_next(&mut self, text: &str, word: &str, tag: &str) {
        let rest = &text[self.end..];
        let skipped = if rest.starts_with(word) {
            Some(0)
        } else {
            rest.find(word)
        };
        let start = self.end + skipped.expect("a segmenter gives the text's own words");
        self.push(start..start + word.len(), tag);
    }

    pub fn push_stop(&mut self) {
        self.push(self.end..self.end, "");
    }

    /// The first word that ends after a place.
    fn word_after(&self, at: usize) -> Option<&Range<usize>> {
        let later = &self.tokens[self.tokens.partition_point(|(range, _)| range.end <= at)..];
        later
            .iter()
            .map(|(range, _)| range)
            .find(|range| !range.is_empty())
    }
}

/// Gives `words` what `segment` finds in `words.text`, with any lexicon's matches in place of the words that they cover.
/// `given` is told where each word was.
pub(crate) fn overlay(
    words: &mut Words,
    segment: impl FnOnce(&mut Words),
    mut given: impl FnMut(&mut Words, Range<usize>),
) {
    let (text, lexicon, recording) = (words.text, words.lexicon, words.record(segment));
    let matches = lexicon.iter().flat_map(|lexicon| {
        let found = lexicon.matches(text, &recording).into_iter();
        found.map(|(range, entry)| (range, &lexicon.entries[entry]))
    });
    let (mut matches, mut taken) = (matches.peekable(), 0);
    for (token, tag) in &recording.tokens {
        if token.is_empty() && token.start >= taken {
            words.push_stop();
        }
        let mut start = token.start.max(taken);
        while let Some((found, entry)) =
            matches.next_if(|(found, _)| found.start < token.end && !token.is_empty())
        {
            if start < found.start {
                words.push_piece(start..found.start, tag);
                given(words, start..found.start);
            }
            words.push_listed(entry, (found == *token).then_some(tag));
            (taken, start) = (found.end, start.max(found.end));
            given(words, found);
        }
        if start < token.end {
            if start == token.start {
                words.push_word(text, token.clone(), tag);
            } else {
                words.push_piece(start..token.end, tag);
            }
            given(words, start..token.end);
        }
    }
}

impl Lexicon {
    /// Each match with its entry's number, in order.
    fn matches(&self, text: &str, recording: &Recording) -> Vec<(Range<usize>, usize)> {
        let mut found = self.han.find_all(text);
        let others = self.others.iter().flat_map(|others| others.find_all(text));
        found.extend(others.map(|(range, word)| (range, self.han_count + word)));
        found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));

        let is_between_words =
            |at: usize| recording.word_after(at).is_none_or(|word| word.start >= at);
        keep_leftmost(&mut found, |range, entry| {
            let (rule, second) = (
                self.entries[entry].rule,
                text.ceil_char_boundary(range.start + 1),
            );
            // In tagged text, a match may be a tag and touch no word.
            recording
                .word_after(range.start)
                .is_some_and(|word| word.start < range.end)
                && rule.allows([range.start, second, range.end], is_between_words)
                && (rule != Rule::Alone || stands_alone(text, range))
        });
        found
    }
}
