use std::str::FromStr;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::{Error, LexiconWord, MAX_NGRAM, Match, SettingsError, TermKind, UserWord};

/// Which segmenter finds the words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// jieba's cut of Chinese, and whole words of other scripts.
    Jieba,
    /// Unicode words, and one term for each Han character.
    Standard,
    /// What lies between spaces.
    Whitespace,
    /// `word/tag`.
    Tagged,
    /// A [`Segmenter`](crate::Segmenter) of the user's, by its name.
    #[strum(transparent)]
    Custom(String),
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut built_in =
            [Self::Jieba, Self::Standard, Self::Whitespace, Self::Tagged].into_iter();
        Ok(built_in
            .find(|kind| kind.to_string() == name)
            .ok_or_else(|| SettingsError::UnknownAnalyzer(name.into()))?)
    }
}

/// Everything that decides what the terms of a text are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The segmenter.
    pub name: Kind,
    /// Whether jieba guesses words that are not in its dictionary.
    pub hmm: bool,
    /// Leave capitals as they are.
    pub keep_case: bool,
    /// Turn Traditional characters into Simplified ones.
    pub simplify: bool,
    /// The language of a Snowball stemmer, such as `english`.
    pub stem: Option<String>,
    /// The fewest characters that a word may have.
    pub min_length: usize,
    /// The most characters that a word may have.
    pub max_length: Option<usize>,
    /// Keep only words whose part of speech begins with one of these. `=n` is `n` alone. Empty keeps all.
    pub tags: Vec<String>,
    /// The fewest and the most words in a term.
    pub ngram: (usize, usize),
    /// Words to add to jieba's dictionary.
    pub dict: Vec<UserWord>,
    /// Words to drop.
    pub stop_words: Vec<String>,
    /// Read HTML tags, stickers and mentions as any other text. Settings that were stored without this one have it on.
    #[serde(default = "on")]
    pub keep_markup: bool,
    /// Make each emoji a term.
    pub emoji: bool,
    /// Kinds of words to drop.
    pub drop: Vec<TermKind>,
    /// Regular expressions, whose matches are taken out of the text before all else.
    pub remove: Vec<String>,
    /// Words that are counted wherever they occur.
    pub lexicon: Vec<LexiconWord>,
    /// Groups of words that match as the lexicon's do, and count as the first of their group.
    pub synonyms: Vec<Vec<String>>,
    /// Where the words of those two match.
    pub r#match: Match,
}

fn on() -> bool {
    true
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
            keep_markup: false,
            emoji: false,
            drop: Vec::new(),
            remove: Vec::new(),
            lexicon: Vec::new(),
            synonyms: Vec::new(),
            r#match: Match::Auto,
        }
    }
}

impl Settings {
    /// Tagged text implies the tagged analyzer, unless the user has asked for one that cannot have been the default.
    pub fn for_tagged_text(&self) -> Option<Self> {
        // The fields are named one by one, since a clone of the whole would copy the dictionary.
        matches!(self.name, Kind::Jieba | Kind::Tagged).then(|| Self {
            name: Kind::Tagged,
            dict: Vec::new(),
            hmm: true,
            stem: self.stem.clone(),
            tags: self.tags.clone(),
            stop_words: self.stop_words.clone(),
            drop: self.drop.clone(),
            remove: self.remove.clone(),
            lexicon: self.lexicon.clone(),
            synonyms: self.synonyms.clone(),
            ..*self
        })
    }

    /// Whether each word of a text is one of its terms, with none dropped and none joined.
    pub fn keeps_every_word(&self) -> bool {
        let has_lists =
            !self.stop_words.is_empty() || !self.tags.is_empty() || !self.drop.is_empty();
        !has_lists && self.min_length <= 1 && self.max_length.is_none() && self.ngram == (1, 1)
    }

    /// About how much memory the word lists take.
    pub fn bytes(&self) -> usize {
        let text = |text: &String| text.len().next_multiple_of(16);
        let entries = self.dict.iter().map(|entry| {
            size_of::<UserWord>() + text(&entry.word) + entry.tag.as_ref().map_or(0, text)
        });
        let listed = self
            .lexicon
            .iter()
            .flat_map(|entry| [&entry.word].into_iter().chain(&entry.category));
        let others = self
            .stop_words
            .iter()
            .chain(self.synonyms.iter().flatten())
            .chain(listed);
        entries.sum::<usize>()
            + others
                .map(|word| size_of::<String>() + text(word))
                .sum::<usize>()
    }

    /// The patterns of `remove`. In them `^`, `$` and `.` know lines, however those end.
    pub(crate) fn patterns(&self) -> Result<Vec<Regex>, Error> {
        let compile = |pattern: &String| {
            let regex = RegexBuilder::new(pattern)
                .multi_line(true)
                .crlf(true)
                .build();
            regex.map_err(|error| SettingsError::BadPattern(error.to_string()).into())
        };
        self.remove.iter().map(compile).collect()
    }

    /// Refuses settings that could have no effect, since the user would go on believing that they had.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let (low, high) = self.ngram;
        let error = if low == 0 || low > high || high > MAX_NGRAM {
            SettingsError::NgramRange(low, high)
        } else if let Some(most) = self
            .max_length
            .filter(|&most| most < self.min_length.max(1))
        {
            SettingsError::NoLengthLeft(most)
        } else if !self.dict.is_empty() && self.name != Kind::Jieba {
            SettingsError::DictionaryUnused(self.name.clone())
        } else if !self.tags.is_empty() && matches!(self.name, Kind::Standard | Kind::Whitespace) {
            SettingsError::TagsUnknown(self.name.clone())
        } else if self.r#match != Match::Auto && self.lexicon.is_empty() && self.synonyms.is_empty()
        {
            SettingsError::NothingToMatch
        } else {
            return self.patterns().map(drop);
        };
        Err(error.into())
    }
}
