//! The terms that the page can look up: as many of the most frequent as fit.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{Result, ResultFolder, TermRow};

/// A longer term is not held.
const LONGEST_TERM: usize = 100;

/// Of the stop words, and of the synonyms.
const LISTED_BYTES: usize = 100_000;

/// Where a term is shown. A term that the report's filter drops is shown only when it is asked for.
#[derive(Clone, Copy)]
pub(super) enum Shown {
    AsContentWord,
    InTable,
    WhenAsked,
}

pub(super) struct Vocabulary {
    /// Rare terms are most of a vocabulary, and mostly have the same figures. So terms are grouped by those: their
    /// count, their df, where they are shown, and their count in each field. A group's terms are joined by tabs.
    groups: BTreeMap<Vec<u64>, String>,
    /// What the groups take as JSON.
    bytes: usize,
    /// Every term that occurs at least so often is held.
    least: u64,
    figures: Vec<u64>,
}

fn group_bytes(figures: &[u64]) -> usize {
    figures
        .iter()
        .map(|figure| figure.checked_ilog10().unwrap_or(0) as usize + 2)
        .sum::<usize>()
        + 5
}

fn text_bytes(text: &str) -> usize {
    let escaped = |byte| match byte {
        b'"' | b'\\' | b'\t' => 2,
        b'<' | ..0x20 => 6,
        _ => 1,
    };
    text.bytes().map(escaped).sum()
}

impl Vocabulary {
    pub fn new() -> Self {
        Self {
            groups: BTreeMap::new(),
            bytes: 0,
            least: 1,
            figures: Vec::new(),
        }
    }

    /// `shown` is asked only about a term that is held.
    pub fn add(&mut self, row: &TermRow, fields: &[usize], shown: impl FnOnce() -> Shown) {
        let count = row.counts().sum();
        if count < self.least || row.term.chars().nth(LONGEST_TERM).is_some() {
            return;
        }
        self.figures.clear();
        self.figures.extend(
            [count, row.df(), shown() as u64]
                .into_iter()
                .chain(fields.iter().map(|&field| row.count(field))),
        );
        match self.groups.get_mut(&self.figures) {
            Some(terms) => {
                terms.extend(["\t", row.term]);
                self.bytes += text_bytes("\t");
            }
            None => {
                self.groups.insert(self.figures.clone(), row.term.into());
                self.bytes += group_bytes(&self.figures);
            }
        }
        self.bytes += text_bytes(row.term);
        self.shrink_to(super::MOST_BYTES);
    }

    /// Lets the rarest terms go, and always all of one count, so that the page can say which it lacks.
    pub fn shrink_to(&mut self, bytes: usize) {
        while let Some(rarest) = self
            .groups
            .first_entry()
            .filter(|rarest| self.bytes > bytes || rarest.key()[0] < self.least)
        {
            let (figures, terms) = rarest.remove_entry();
            self.bytes -= group_bytes(&figures) + text_bytes(&terms);
            self.least = figures[0] + 1;
        }
    }

    pub fn least(&self) -> u64 {
        self.least
    }

    /// A list for each group, the most frequent first: its figures, and then its terms.
    pub fn to_json(&self) -> Value {
        let group = |(figures, terms): (&Vec<u64>, &String)| {
            Value::from_iter(
                figures
                    .iter()
                    .map(|&figure| json!(figure))
                    .chain([json!(terms)]),
            )
        };
        self.groups.iter().rev().map(group).collect()
    }
}

/// What the page needs in order to spell a word as a term, and to say why one is missing.
pub(super) fn spelling(result: &ResultFolder) -> Result<Value> {
    let (speller, settings) = (result.speller()?, result.manifest().settings());
    let simplified: String = ('\u{3400}'..='\u{9fff}')
        .filter(|_| settings.simplify)
        .map(|c| (c, speller.normalize(c.encode_utf8(&mut [0; 4]))))
        .filter(|(c, simple)| !simple.starts_with(*c))
        .map(|(c, simple)| format!("{c}{simple}"))
        .collect();
    let stop_words = as_many_as_fit(
        settings
            .stop_words
            .iter()
            .map(|word| json!(speller.normalize(word))),
    );
    let synonyms = as_many_as_fit(
        settings
            .synonyms
            .iter()
            .flatten()
            .map(|word| json!([speller.normalize(word), speller.counts_as(word)])),
    );
    let lacks_some = stop_words.len() < settings.stop_words.len()
        || synonyms.len() < settings.synonyms.iter().flatten().count();
    Ok(json!({
        "keepsCase": settings.keep_case,
        "simplified": simplified,
        "isStemmed": settings.stem.is_some(),
        "stopWords": stop_words,
        "synonyms": synonyms,
        "lengths": [settings.min_length, settings.max_length.unwrap_or(usize::MAX >> 12)],
        "longestHeld": LONGEST_TERM,
        "hasOtherFilters": lacks_some || !settings.tags.is_empty() || !settings.drop.is_empty() || !settings.remove.is_empty(),
    }))
}

fn as_many_as_fit(items: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut bytes = 0;
    let fits = |item: &Value| {
        bytes += text_bytes(&item.to_string());
        bytes < LISTED_BYTES
    };
    items.take_while(fits).collect()
}
