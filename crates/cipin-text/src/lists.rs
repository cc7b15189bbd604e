//! User dictionaries and stop lists, as people write them.

use serde::{Deserialize, Serialize};

use crate::chars::{is_han, is_term};

/// An entry of a user dictionary.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserWord {
    pub word: String,
    /// As in jieba, 0 takes a Han word out of the dictionary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frequency: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
}

/// A dictionary file in jieba's format: on each line a word, then perhaps a frequency, then perhaps a tag.
#[derive(Debug, Default)]
pub struct Dictionary {
    pub words: Vec<UserWord>,
    /// The number of each line that can have no effect, and why.
    pub unusable: Vec<(usize, String)>,
}

impl Dictionary {
    pub fn parse(text: &str) -> Self {
        let mut dictionary = Self::default();
        for (number, line) in lines(text) {
            let entry = parse_entry(line);
            if is_term(&entry.word) {
                dictionary.words.push(entry);
            } else {
                dictionary
                    .unusable
                    .push((number, format!("{:?} has no letter or digit, so it cannot be a term", entry.word)));
            }
        }
        dictionary
    }
}

fn parse_entry(line: &str) -> UserWord {
    let is_tag = |tag: &str| tag.bytes().all(|b| b.is_ascii_alphabetic());
    let is_number = |number: &str| number.bytes().all(|b| b.is_ascii_digit());
    let last = |text| str::rsplit_once(text, char::is_whitespace).map(|(rest, last)| (rest.trim_end(), last));
    let (mut word, mut entry) = (line, UserWord::default());
    if let Some((rest, tag)) = last(word).filter(|(_, tag)| is_tag(tag)) {
        // jieba takes any last word in small letters for a tag, and so loses half of `machine learning`.
        let after_tab = word[rest.len()..].contains('\t');
        let after_number = last(rest).is_some_and(|(_, number)| is_number(number));
        let after_han = rest.ends_with(is_han);
        if after_tab || is_known_tag(tag) || (after_number || after_han) && !tag.contains(char::is_uppercase) {
            (word, entry.tag) = (rest, Some(tag.into()));
        }
    }
    if let Some((rest, number)) = last(word).filter(|(_, number)| is_number(number)) {
        (word, entry.frequency) = (rest, Some(number.parse().unwrap_or(u32::MAX)));
    }
    UserWord { word: word.into(), ..entry }
}

/// The tags of jieba's own dictionary that are not also English words.
fn is_known_tag(tag: &str) -> bool {
    const TAGS: &str = "b d eng f i j l m n ng nr nrfg nrt ns nt nx nz q r s t v vd vg vi vn x z";
    TAGS.split(' ').any(|known| known == tag)
}

/// One word a line. There are no comments, because `#` is a stop word in the lists that people use.
pub fn parse_stop_words(text: &str) -> Vec<String> {
    lines(text).map(|(_, word)| word.into()).collect()
}

/// NLTK's list for `zh` or `en`.
pub fn built_in_stop_words(language: &str) -> Option<Vec<String>> {
    let words = stop_words::lookup(language).filter(|_| matches!(language, "zh" | "en"))?;
    Some(words.iter().map(|word| word.trim().into()).collect())
}

/// The lines that are not blank, trimmed and numbered, whatever ends them.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let trimmed = lines.map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}
