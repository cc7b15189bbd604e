use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_NGRAM, UserWord};

/// Which segmenter finds the words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Jieba,
    /// Unicode words, and one term for each Han character.
    Standard,
    Whitespace,
    /// `word/tag`.
    Tagged,
    /// A [`Segmenter`](crate::Segmenter) of the user's, by its name.
    Custom(String),
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known =
            [Self::Jieba, Self::Standard, Self::Whitespace, Self::Tagged].into_iter().find(|k| k.to_string() == name);
        known.ok_or_else(|| {
            Error::Settings(format!("no analyzer is named {name:?}: use jieba, standard, whitespace or tagged"))
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Jieba => "jieba",
            Self::Standard => "standard",
            Self::Whitespace => "whitespace",
            Self::Tagged => "tagged",
            Self::Custom(name) => name,
        })
    }
}

/// Everything that decides what the terms of a text are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub name: Kind,
    /// Whether jieba guesses words that are not in its dictionary.
    pub hmm: bool,
    pub keep_case: bool,
    /// Turn Traditional characters into Simplified ones.
    pub simplify: bool,
    /// The language of a Snowball stemmer, such as `english`.
    pub stem: Option<String>,
    /// The fewest characters that a word may have.
    pub min_length: usize,
    pub max_length: Option<usize>,
    /// Keep only words whose part of speech begins with one of these. `=n` is `n` alone. Empty keeps all.
    pub tags: Vec<String>,
    /// The fewest and the most words in a term.
    pub ngram: (usize, usize),
    pub dict: Vec<UserWord>,
    pub stop_words: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: Kind::Jieba,
            hmm: true,
            keep_case: false,
            simplify: false,
            stem: None,
            min_length: 1,
            max_length: None,
            tags: Vec::new(),
            ngram: (1, 1),
            dict: Vec::new(),
            stop_words: Vec::new(),
        }
    }
}

impl Settings {
    /// The analyzer's version for these settings. It changes whenever they could give other terms, and results of
    /// different versions do not mix.
    pub fn version(&self) -> &'static str {
        // Version 1 gave a new Han word no tag, so `tags` always dropped it.
        let has_untagged = self.dict.iter().any(|entry| entry.tag.is_none());
        if has_untagged && !self.tags.is_empty() { "2 (jieba-rs 0.12.1)" } else { "1 (jieba-rs 0.12.1)" }
    }

    /// Tagged text implies the tagged analyzer, unless the user has asked for one that cannot have been the default.
    pub fn for_tagged_text(&self) -> Option<Self> {
        matches!(self.name, Kind::Jieba | Kind::Tagged).then(|| Self {
            name: Kind::Tagged,
            dict: Vec::new(),
            hmm: true,
            ..self.clone()
        })
    }

    /// Refuses settings that could have no effect, since the user would go on believing that they had.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let (name, (low, high)) = (&self.name, self.ngram);
        let problem = if low == 0 || low > high || high > MAX_NGRAM {
            format!("an n-gram range runs from 1 to {MAX_NGRAM} with the smaller number first, not {low}-{high}")
        } else if self.max_length.is_some_and(|max| max < self.min_length.max(1)) {
            "--max-length is below --min-length, so no word would be left".into()
        } else if !self.dict.is_empty() && *name != Kind::Jieba {
            format!("a user dictionary works with the jieba analyzer, not with {name}")
        } else if !self.tags.is_empty() && matches!(name, Kind::Standard | Kind::Whitespace) {
            format!("--tags works with the jieba and tagged analyzers; {name} knows no parts of speech")
        } else {
            return Ok(());
        };
        Err(Error::Settings(problem))
    }
}
