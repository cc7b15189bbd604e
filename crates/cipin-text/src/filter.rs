//! Which words are kept.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::built_in_stop_words;
use crate::chars::is_letter;

/// Drops stop words and words of the wrong length. Get one from [`Analyzer::filter`](crate::Analyzer::filter).
#[derive(Clone, Debug, Default)]
pub struct TermFilter {
    pub(crate) stop_words: HashSet<String>,
    pub(crate) min_length: usize,
    pub(crate) max_length: Option<usize>,
    pub(crate) ngrams: bool,
}

impl TermFilter {
    pub(crate) fn keeps_all(&self) -> bool {
        self.stop_words.is_empty() && self.min_length <= 1 && self.max_length.is_none()
    }

    #[inline]
    pub(crate) fn keeps_word(&self, word: &str) -> bool {
        (self.min_length <= 1 || word.chars().nth(self.min_length - 1).is_some())
            && self.max_length.is_none_or(|max| word.chars().nth(max).is_none())
            && !self.stop_words.contains(word)
    }

    /// An n-gram goes with any of its words, as it would if the corpus were counted again with this filter.
    pub fn keeps(&self, term: &str) -> bool {
        self.keeps_all()
            || if self.ngrams { term.split(' ').all(|word| self.keeps_word(word)) } else { self.keeps_word(term) }
    }
}

/// Whether a term is neither a built-in stop word, nor one character long, nor a number.
pub fn is_content_word(term: &str) -> bool {
    static STOP_WORDS: LazyLock<HashSet<String>> =
        LazyLock::new(|| ["zh", "en"].into_iter().flat_map(built_in_stop_words).flatten().collect());
    let is_stop_word = |word: &str| STOP_WORDS.contains(&word.to_lowercase());
    term.chars().nth(1).is_some() && term.chars().any(is_letter) && !term.split(' ').any(is_stop_word)
}
