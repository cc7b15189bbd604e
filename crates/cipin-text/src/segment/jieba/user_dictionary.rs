//! Adding the user's Han words to the dictionary, with the frequencies that jieba's `add_word` would give them.

use std::borrow::Cow;

use foldhash::HashMap;

use super::codes::{self, Code, NOTHING};
use super::dictionary::{Dictionary, NO_ENTRY};
use super::{tables, trie};
use crate::UserWord;

/// The longest word whose length fits in a [`Step`](super::lattice::Step).
const LONGEST: usize = u8::MAX as usize;

/// Whether a normalized word can join the dictionary.
pub(super) fn can_hold(word: &str) -> bool {
    word.chars().all(codes::has_code) && word.len() <= 3 * LONGEST
}

/// jieba's dictionary with `words`, each normalized and beside its entry. `None` means that they are too many.
pub(super) fn build<'a>(words: impl Iterator<Item = (String, &'a UserWord)>) -> Option<Dictionary> {
    // All the words' codes lie end to end, since there may be millions.
    let (mut codes, mut entries) = (Vec::new(), Vec::new());
    for (word, entry) in words {
        let start = codes.len();
        codes.extend(word.chars().map(tables::code));
        entries.push((start as u32..codes.len() as u32, entry));
    }
    let words = || {
        entries
            .iter()
            .map(|(range, entry)| (&codes[range.start as usize..range.end as usize], *entry))
    };

    let mut draft = Draft::with_ids(words().map(|(word, _)| word))?;
    for (word, entry) in words() {
        draft.add(word, entry)?;
    }
    // A frequency can be too low for the word ever to be chosen. It is then raised to the least that works.
    for (word, _) in words() {
        let id = trie::find(&draft.dictionary.nodes, word);
        if draft.frequencies[id as usize] > 0 && draft.cut(word).len() > 1 {
            draft.set_frequency(id, draft.suggested_frequency(word, id));
        }
    }
    Some(draft.finish())
}

/// A dictionary whose frequencies are still changing, so that it has no scores yet.
struct Draft {
    dictionary: Dictionary,
    frequencies: Vec<u32>,
    total: u64,
    tag_places: HashMap<String, u16>,
}

impl Draft {
    /// Gives each new word an id, but no entry yet.
    fn with_ids<'a>(words: impl Iterator<Item = &'a [Code]>) -> Option<Self> {
        let mut dictionary = Dictionary::clone(&Dictionary::built_in());
        let mut new: Vec<_> = words
            .filter(|word| trie::find(&dictionary.nodes, word) == NOTHING)
            .map(|word| (word, 0))
            .collect();
        new.sort_unstable();
        new.dedup();
        let end = dictionary.end() as usize + new.len();
        if end > trie::MOST as usize {
            return None;
        }
        new.iter_mut()
            .zip(dictionary.end()..)
            .for_each(|((_, id), next)| *id = next);
        dictionary.nodes = trie::with_words(dictionary.nodes.into_owned(), &new)?.into();
        let spell =
            |(word, _): &(&[Code], u32)| word.iter().map(|&code| tables::character(code)).collect();
        dictionary.added = new.iter().map(spell).collect();
        dictionary.tags.to_mut().resize(end, NO_ENTRY);
        let frequencies = [tables::frequencies(), &vec![0; new.len()]].concat();
        Some(Self {
            dictionary,
            frequencies,
            total: tables::TOTAL,
            tag_places: HashMap::default(),
        })
    }

    /// A word that already has an entry keeps its tag, unless the user gives one.
    fn add(&mut self, word: &[Code], entry: &UserWord) -> Option<()> {
        let id = trie::find(&self.dictionary.nodes, word);
        self.set_frequency(
            id,
            entry
                .frequency
                .unwrap_or_else(|| self.suggested_frequency(word, id)),
        );
        if entry.tag.is_some() || self.dictionary.tags[id as usize] == NO_ENTRY {
            let name = entry.tag.as_deref().unwrap_or(UserWord::TAG);
            if !self.tag_places.contains_key(name) {
                self.tag_places.insert(
                    name.into(),
                    self.dictionary.tag_names.len().try_into().ok()?,
                );
                self.dictionary.tag_names.push(Cow::Owned(name.into()));
            }
            self.dictionary.tags.to_mut()[id as usize] = self.tag_places[name];
        }
        Some(())
    }

    fn set_frequency(&mut self, id: u32, frequency: u32) {
        let old = std::mem::replace(&mut self.frequencies[id as usize], frequency);
        self.total = self.total + u64::from(frequency) - u64::from(old);
    }

    /// A word without an entry counts as seen once.
    fn frequency_or_one(&self, id: u32) -> u32 {
        if self.dictionary.tags[id as usize] == NO_ENTRY {
            1
        } else {
            self.frequencies[id as usize]
        }
    }

    /// The least frequency at which a word is likelier than the pieces that it is cut into now.
    fn suggested_frequency(&self, word: &[Code], id: u32) -> u32 {
        let log_total = (self.total as f64).ln();
        let add_piece = |sum, piece| sum + f64::from(self.frequency_or_one(piece)).ln() - log_total;
        let log_probability = self.cut(word).into_iter().fold(0.0, add_piece);
        ((log_probability + log_total).exp() as u32)
            .saturating_add(1)
            .max(self.frequency_or_one(id))
    }

    /// The ids of a word's likeliest pieces. This is the plain form of `route.rs`, for scores that keep changing.
    fn cut(&self, word: &[Code]) -> Vec<u32> {
        let log_total = (self.total as f64).ln();
        // For each place: the score of the rest, and the length and id of the piece that begins there.
        let mut best = vec![(0.0, 0, NOTHING); word.len() + 1];
        for at in (0..word.len()).rev() {
            let mut choice = None;
            for (id, len) in trie::prefixes(&self.dictionary.nodes, &word[at..]).zip(1..) {
                let frequency = self.frequencies[id as usize];
                let score = f64::from(frequency).ln() - log_total + best[at + len].0;
                if frequency > 0 && choice.is_none_or(|(other, _, _)| score >= other) {
                    choice = Some((score, len, id));
                }
            }
            let character = trie::find(&self.dictionary.nodes, &word[at..=at]);
            best[at] = choice.unwrap_or((-log_total + best[at + 1].0, 1, character));
        }
        let starts = std::iter::successors(Some(0), |&at| {
            Some(at + best[at].1).filter(|&next| next < word.len())
        });
        starts.map(|at| best[at].2).collect()
    }

    fn finish(self) -> Dictionary {
        let log_total = (self.total as f64).ln();
        let mut scores = Vec::with_capacity(self.frequencies.len());
        for (id, &frequency) in self.frequencies.iter().enumerate() {
            // The words are sorted by frequency, so most have the score of the one before.
            let is_same = id > codes::FIRST_PLAIN as usize && self.frequencies[id - 1] == frequency;
            scores.push(if is_same {
                scores[id - 1]
            } else {
                codes::score(id, frequency, log_total, tables::LATIN)
            });
        }
        Dictionary {
            scores: scores.into(),
            unknown: -log_total,
            ..self.dictionary
        }
    }
}
