//! Which words are kept.

pub(crate) mod kinds;
mod rules;

use foldhash::HashSet;

pub(crate) use self::rules::{Rules, Stemming};

use crate::TermKind;
use crate::chars::is_letter;

/// Drops stop words, and words of the wrong length or kind. Get one from [`Analyzer::filter`](crate::Analyzer::filter).
#[derive(Clone, Debug, Default)]
pub struct TermFilter {
    pub(crate) stop_words: HashSet<String>,
    pub(crate) min_length: usize,
    pub(crate) max_length: Option<usize>,
    pub(crate) kinds: Vec<TermKind>,
    pub(crate) ngrams: bool,
}

impl TermFilter {
    /// The same filter, which also drops these kinds.
    pub fn dropping(mut self, kinds: &[TermKind]) -> Self {
        self.kinds.extend(kinds);
        self
    }

    /// How many stop words it has, the least length that it keeps, and the kinds that it drops.
    pub fn summary(&self) -> (usize, usize, &[TermKind]) {
        (self.stop_words.len(), self.min_length, &self.kinds)
    }

    pub(crate) fn keeps_all(&self) -> bool {
        self.kinds.is_empty()
            && self.stop_words.is_empty()
            && self.min_length <= 1
            && self.max_length.is_none()
    }

    #[inline]
    pub(crate) fn keeps_word(&self, word: &str) -> bool {
        (self.min_length <= 1 || word.chars().nth(self.min_length - 1).is_some())
            && self
                .max_length
                .is_none_or(|max| word.chars().nth(max).is_none())
            && !self.stop_words.contains(word)
            && (self.kinds.is_empty()
                || TermKind::of(word).is_none_or(|kind| !self.kinds.contains(&kind)))
    }

    /// An n-gram goes with any of its words, as it would in a count with this filter.
    pub fn keeps(&self, term: &str) -> bool {
        self.keeps_all()
            || if self.ngrams {
                term.split(' ').all(|word| self.keeps_word(word))
            } else {
                self.keeps_word(term)
            }
    }
}

/// Knows the terms that are neither built-in stop words, one character long, numbers, addresses, stickers nor mentions.
/// Get one from [`Analyzer::content_words`](crate::Analyzer::content_words).
pub struct ContentWords {
    pub(crate) stop_words: HashSet<String>,
}

impl ContentWords {
    /// Whether `term` is a content word.
    pub fn contains(&self, term: &str) -> bool {
        let is_markup = |word: &str| {
            matches!(
                TermKind::of(word),
                Some(TermKind::Stickers | TermKind::Mentions | TermKind::Urls)
            )
        };
        let is_stop_word =
            |word: &str| self.stop_words.contains(&word.to_lowercase()) || is_markup(word);
        term.chars().nth(1).is_some()
            && term.chars().any(is_letter)
            && !term.split(' ').any(is_stop_word)
    }
}
