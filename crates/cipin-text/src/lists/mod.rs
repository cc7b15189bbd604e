//! User dictionaries and stop lists, as people write them.

use serde::{Deserialize, Serialize};

use crate::chars::{is_han, is_term};

/// An entry of a user dictionary.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserWord {
    /// As the user wrote it.
    pub word: String,
    /// 0 takes a Han word out of the dictionary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frequency: Option<u32>,
    /// Its part of speech.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
}

impl UserWord {
    /// The tag of a new word that is given none: a proper noun.
    pub(crate) const TAG: &str = "nz";
}

/// A dictionary file in jieba's format: on each line a word, then perhaps a frequency, then perhaps a tag.
#[derive(Debug, Default)]
pub struct Dictionary {
    /// In the order of their lines.
    pub words: Vec<UserWord>,
    /// The number of each line that can have no effect, and why.
    pub unusable: Vec<(usize, String)>,
}

impl Dictionary {
    /// Reads the text of a dictionary file.
    pub fn parse(text: &str) -> Self {
        let mut dictionary = Self::default();
        for (number, line) in lines(text) {
            let entry = parse_entry(line);
            let problem = match &entry.word {
                word if !is_term(word) => "has no letter or digit, so it cannot be a term",
                word if word.contains('\t') || word.contains(" # ") => {
                    "is not a word followed by a frequency and a tag"
                }
                _ => {
                    dictionary.words.push(entry);
                    continue;
                }
            };
            dictionary
                .unusable
                .push((number, format!("{:?} {problem}", entry.word)));
        }
        dictionary
    }
}

fn parse_entry(line: &str) -> UserWord {
    // A spreadsheet saves `石墨烯,100`.
    let line = match line.split_once(',') {
        Some((word, rest)) if word.ends_with(is_han) && rest.is_ascii() => {
            format!("{word}\t{}", rest.replace(',', "\t"))
        }
        _ => line.into(),
    };
    // jieba has the frequency first, and HanLP the tag.
    let (word, last_tag) = split_tag(line.trim_end());
    let (word, frequency) = split_frequency(word);
    let (word, tag) = if last_tag.is_none() && frequency.is_some() {
        split_tag(word)
    } else {
        (word, last_tag)
    };
    UserWord {
        word: word.into(),
        frequency,
        tag: tag.map(Into::into),
    }
}

fn split_last(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once(char::is_whitespace)
        .map(|(rest, last)| (rest.trim_end(), last))
}

fn split_frequency(text: &str) -> (&str, Option<u32>) {
    // After Latin letters a fraction is a version, as in `Python 3.11`.
    let is_number = |&(rest, last): &(&str, &str)| {
        last.bytes()
            .all(|b| b.is_ascii_digit() || b == b'.' && rest.ends_with(is_han))
    };
    let split = split_last(text)
        .filter(is_number)
        .and_then(|(rest, number)| Some((rest, number.parse::<f64>().ok()?)));
    split.map_or((text, None), |(rest, number)| {
        (rest, Some(number.ceil() as u32))
    })
}

/// jieba takes any last word in small letters for a tag, and so loses half of `machine learning`.
fn split_tag(text: &str) -> (&str, Option<&str>) {
    let is_tag = |&(rest, tag): &(&str, &str)| {
        let is_likely = (rest.ends_with(is_han) || split_frequency(rest).1.is_some())
            && !tag.contains(char::is_uppercase);
        tag.bytes().all(|b| b.is_ascii_alphabetic())
            && (is_likely || is_known_tag(tag) || text[rest.len()..].contains('\t'))
    };
    split_last(text)
        .filter(is_tag)
        .map_or((text, None), |(rest, tag)| (rest, Some(tag)))
}

/// The tags of jieba's own dictionary that are not also English words.
fn is_known_tag(tag: &str) -> bool {
    const TAGS: &str = "b d eng f i j l m n ng nr nrfg nrt ns nt nx nz q r s t v vd vg vi vn x z";
    TAGS.split(' ').any(|known| known == tag)
}

/// One word a line. There are no comments, because `#` is a stop word in the lists that people use.
pub fn parse_stop_words(text: &str) -> Vec<String> {
    let words = |line: &str| {
        // A table of words has figures after a tab, and some lists put many Chinese words on a line.
        let word = line.split('\t').next().unwrap_or(line).trim();
        let parts: Vec<_> = word
            .split([',', '，', '、', ' '])
            .filter(|part| !part.is_empty())
            .map(String::from)
            .collect();
        if parts.len() > 1 && parts.iter().all(|part| part.chars().all(is_han)) {
            parts
        } else {
            vec![word.into()]
        }
    };
    lines(text).flat_map(|(_, line)| words(line)).collect()
}

/// NLTK's list for `zh` or `en`.
pub fn built_in_stop_words(language: &str) -> Option<Vec<String>> {
    let words = stop_words::lookup(language).filter(|_| matches!(language, "zh" | "en"))?;
    Some(words.iter().map(|word| word.trim().into()).collect())
}

/// The lines that are not blank, trimmed and numbered, whatever ends them.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text
        .split('\n')
        .flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let trimmed =
        lines.map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}
