use crate::{Kind, MAX_NGRAM, MAX_WORD_BYTES};

/// Why an analyzer cannot be built, or cannot cut a text.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings are at fault.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// A word is past [`MAX_WORD_BYTES`]. [`Settings::max_length`](crate::Settings::max_length) would drop it.
    #[error("the word that begins {start:?} has {bytes} bytes, and the limit is {MAX_WORD_BYTES}")]
    LongWord {
        /// Its first characters.
        start: String,
        /// Its whole length.
        bytes: usize,
    },
}

/// What is wrong with some [`Settings`](crate::Settings).
#[derive(Clone, Debug, displaydoc::Display, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// no analyzer is named {0:?}: use jieba, standard, whitespace or tagged
    UnknownAnalyzer(String),
    /// the segmenter {0:?} is not built in: only the program that has it can cut text with it
    NotBuiltIn(String),
    /// there is no stemmer for {0:?}: use one of {1}
    UnknownStemmer(String, String),
    /// an n-gram range runs from 1 to {MAX_NGRAM:?} with the smaller number first, not {0}-{1}
    NgramRange(usize, usize),
    /// the greatest length of a word, {0}, is below the least, so no word would be left
    NoLengthLeft(usize),
    /// a user dictionary works with the jieba analyzer, not with {0}
    DictionaryUnused(Kind),
    /// only the jieba and tagged analyzers give tags to choose from; {0} knows no parts of speech
    TagsUnknown(Kind),
    /// the pattern to remove is malformed: {0}
    BadPattern(String),
    /// a way to match needs a lexicon or synonyms
    NothingToMatch,
    /// the settings are too large to be used: {0}
    TooLarge(String),
}
