//! Words that are counted wherever they occur: those of lexicons and synonyms, and stop entries that would be cut apart.
//!
//! The segmenter cuts the text as usual. Each match then becomes one word, and what it leaves of the words at its ends
//! become words too. [`overlay`] does that for any segmenter, and `jieba/listed.rs` does it faster for Chinese words.

pub(crate) mod overlay;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::chars::{is_han, is_term};
use crate::finder::Finder;
use crate::normalize::Normalizer;
use crate::segment::jieba::Dictionary;
use crate::segment::jieba::listed::HanWords;
use crate::{Error, Kind, Settings, SettingsError, version};

/// An entry of a lexicon. A word with several categories has an entry for each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LexiconWord {
    /// As the user wrote it.
    pub word: String,
    /// What it is added up under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
}

/// Where a listed word matches.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Match {
    /// Anywhere, unless the word is short: one Han character must be a whole word, two must not break into a word from outside
    /// it, and no Latin word or number is broken.
    #[default]
    Auto,
    /// A plain search.
    Anywhere,
    /// Only from the start of a word to the end of one.
    Whole,
}

impl Match {
    /// Every way's name.
    pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;
}

/// What [`Match`] asks of one word.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    Anywhere,
    /// Anywhere that breaks no Latin word or number.
    Alone,
    /// Whole, or inside one word.
    Pair,
    Whole,
}

impl Rule {
    fn new(way: Match, word: &str) -> Self {
        match (way, word.chars().all(is_han).then(|| word.chars().count())) {
            (Match::Anywhere, _) | (Match::Auto, Some(3..)) => Self::Anywhere,
            (Match::Auto, None) => Self::Alone,
            (Match::Auto, Some(2)) => Self::Pair,
            _ => Self::Whole,
        }
    }

    /// Whether the segmenter's cut allows a match. `second` is where its second character is.
    #[inline]
    pub fn allows(
        self,
        [start, second, end]: [usize; 3],
        is_between_words: impl Fn(usize) -> bool,
    ) -> bool {
        let is_whole = || is_between_words(start) && is_between_words(end);
        match self {
            Self::Anywhere | Self::Alone => true,
            Self::Pair => !is_between_words(second) || is_whole(),
            Self::Whole => is_whole(),
        }
    }
}

pub(crate) struct Entry {
    /// Normalized.
    pub word: Box<str>,
    /// What it counts as, if not as itself.
    synonym: Option<Box<str>>,
    pub rule: Rule,
    /// The words that it adds to a text's length. A stop entry adds those that it is made of.
    pub words: usize,
}

impl Entry {
    pub fn term(&self) -> &str {
        self.synonym.as_ref().unwrap_or(&self.word)
    }

    /// Typesetters may or may not put a space between Han and Latin, so `NFC 支付` counts as `NFC支付`, and the other
    /// way round. These are the spellings with all such spaces, and with none.
    fn other_spacings(&self) -> Vec<Self> {
        let is_joint = |a: char, b: char| {
            is_han(a) && b.is_ascii_alphanumeric() || a.is_ascii_alphanumeric() && is_han(b)
        };
        let (mut tight, mut spaced, mut last) = (String::new(), String::new(), ' ');
        for c in self.word.chars() {
            if is_joint(last, c) {
                tight.truncate(tight.trim_end().len());
                spaced.truncate(spaced.trim_end().len());
                spaced.push(' ');
            }
            tight.push(c);
            spaced.push(c);
            last = if c == ' ' { last } else { c };
        }
        let others = [tight, spaced]
            .into_iter()
            .filter(|word| **word != *self.word);
        // The space may be a true one, as in `方案A 股东大会`, so these must be whole words.
        let rule = if self.rule == Rule::Anywhere {
            self.rule
        } else {
            Rule::Whole
        };
        others
            .map(|word| Self {
                rule: if word.len() > self.word.len() {
                    rule
                } else {
                    self.rule
                },
                word: word.into(),
                synonym: Some(self.term().into()),
                ..*self
            })
            .collect()
    }
}

pub(crate) struct Lexicon {
    /// The Han words come first.
    pub entries: Vec<Entry>,
    pub han: HanWords,
    han_count: usize,
    others: Option<Finder>,
    /// A run of ASCII characters from each of the others, if each has one.
    ascii_parts: Option<Finder>,
}

impl Lexicon {
    pub fn new(
        settings: &Settings,
        normalizer: &Normalizer,
        dictionary: &Dictionary,
    ) -> Result<Option<Self>, Error> {
        let synonyms = synonyms(settings, normalizer);
        let written = settings
            .lexicon
            .iter()
            .map(|entry| &entry.word)
            .chain(settings.synonyms.iter().flatten());
        let listed = written.map(|word| (normalizer.word(word), settings.r#match, 1));
        let phrases = version::stop_phrases(settings)
            .map(|(phrase, words)| (normalizer.word(phrase), Match::Whole, words));

        let (mut entries, mut seen) = (Vec::new(), HashSet::default());
        for (word, way, words) in listed.chain(phrases) {
            if is_term(&word) && seen.insert(word.clone()) {
                let synonym = synonyms.get(&word).map(|first| first.as_str().into());
                entries.push(Entry {
                    synonym,
                    rule: Rule::new(way, &word),
                    words,
                    word: word.into(),
                });
            }
        }
        // In text that is cut already, a space is a cut.
        if !matches!(settings.name, Kind::Whitespace | Kind::Tagged) {
            let listed = entries.iter().filter(|entry| entry.words == 1);
            let others: Vec<_> = listed.flat_map(Entry::other_spacings).collect();
            entries.extend(
                others
                    .into_iter()
                    .filter(|other| seen.insert(other.word.to_string())),
            );
        }
        if entries.is_empty() {
            return Ok(None);
        }
        entries.sort_by_cached_key(|entry| !HanWords::can_hold(&entry.word));
        let han_count = entries.partition_point(|entry| HanWords::can_hold(&entry.word));
        let han = HanWords::new(&entries[..han_count], dictionary);
        let others: Vec<_> = entries[han_count..]
            .iter()
            .map(|entry| &*entry.word)
            .collect();
        let ascii_parts: Option<Vec<_>> =
            others.iter().map(|word| longest_ascii_run(word)).collect();
        Ok(Some(Self {
            han: han
                .ok_or_else(|| SettingsError::TooLarge("the lexicon has too many words".into()))?,
            han_count,
            others: Finder::new(&others)?,
            ascii_parts: Finder::new(&ascii_parts.unwrap_or_default())?,
            entries,
        }))
    }

    /// Whether a word that is not all Han may be in a text. `gaps` are all that the text has between Han characters.
    pub fn may_have_other(&self, gaps: &str) -> bool {
        self.others.is_some()
            && self
                .ascii_parts
                .as_ref()
                .is_none_or(|parts| parts.occurs_in(gaps))
    }

    pub fn others(&self) -> Option<&Finder> {
        self.others.as_ref()
    }
}

fn longest_ascii_run(word: &str) -> Option<&str> {
    // The full-width forms of these signs are punctuation to a batch, and so are in no gap.
    word.split(|c: char| !c.is_ascii_graphic() || ";:!?()".contains(c))
        .max_by_key(|run| run.len())
        .filter(|run| !run.is_empty())
}

/// For each synonym but the first of its group, that first one. A word that is in two groups belongs to the earlier.
pub(crate) fn synonyms(settings: &Settings, normalizer: &Normalizer) -> HashMap<String, String> {
    let mut firsts = HashMap::<String, String>::default();
    for group in settings.synonyms.iter().filter(|group| !group.is_empty()) {
        let first = normalizer.word(&group[0]);
        let first = firsts.get(&first).cloned().unwrap_or(first);
        for word in group {
            firsts
                .entry(normalizer.word(word))
                .or_insert_with(|| first.clone());
        }
    }
    firsts.retain(|word, first| word != first);
    firsts
}
