//! The parts of speech of Han words. For a word that the dictionary lacks, jieba-rs makes the guess.

use std::sync::LazyLock;

use foldhash::HashMap;
use jieba_rs::{HmmModel, Jieba};

use super::codes::COMMON_HAN;
use super::dictionary::Dictionary;

/// jieba-rs guesses tags only for words that it has cut itself. This one has no dictionary, and an HMM that never cuts.
static GUESSER: LazyLock<Jieba> = LazyLock::new(|| {
    // The states are begin, end, middle and single. A text must start at begin, and nothing may follow end.
    let start_and_transitions = "0 -1e9 -1e9 -1e9\n-1e9 0 0 -1e9\n-1e9 -1e9 -1e9 -1e9\n-1e9 0 0 -1e9\n-1e9 -1e9 -1e9 -1e9\n";
    let emissions = COMMON_HAN
        .map(|c| format!("{c}:0"))
        .collect::<Vec<_>>()
        .join(",")
        + "\n";
    let model = [start_and_transitions, &emissions.repeat(4)].concat();
    let mut jieba = Jieba::empty();
    jieba.set_hmm_model(HmmModel::load(&mut model.as_bytes()).expect("the model is well formed"));
    jieba
});

pub(super) fn guess(word: &str) -> String {
    GUESSER
        .tag(word, true)
        .first()
        .map_or("x", |tagged| tagged.tag)
        .into()
}

/// One thread's recent guesses.
#[derive(Default)]
pub(super) struct Guesses(HashMap<String, String>);

impl Guesses {
    pub fn tag<'a>(&'a mut self, dictionary: &'a Dictionary, word: &str) -> &'a str {
        const KEPT: usize = 20_000;
        if let Some(known) = dictionary.tag_of(word) {
            return known;
        }
        if self.0.len() == KEPT {
            self.0.clear();
        }
        self.0.entry(word.into()).or_insert_with(|| guess(word))
    }
}
