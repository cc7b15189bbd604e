//! What may be a word, and how much like one it is.

use cipin_text::{Analyzer, is_han};
use cipin_writable::Text;
use foldhash::{HashMap, HashSet};

use super::NewWord;
use crate::neighbours::CutCorpus;

pub(super) const LEAST_COHESION: f64 = 0.1;
pub(super) const LEAST_FREEDOM: f64 = 0.5;

const MOST_CHARACTERS: usize = 8;

/// Particles, pronouns, prepositions, conjunctions, and the commonest adverbs and auxiliaries, in both scripts.
const FUNCTION_CHARACTERS: &str = "的了着过得之吗呢吧啊呀嘛哦啦么我你您他她它们这那其该各每某此是在于把被让给对从向为以将由跟比离到\
    和与及或而且但并则就才都也还又再很太挺更最较不没有已要等个说著過嗎麼們這該於讓給對從為將離與並則還較沒個說";

/// A run that ends with one of these says where, when or which way.
const LOOSE_ENDINGS: [&str; 10] = [
    "里", "时", "后", "前", "内", "完", "来", "去", "时候", "左右",
];

/// A run with a numeral that ends with a unit is a date or a quantity.
const NUMERALS: &str = "一二两俩三四五六七八九十百千万亿几半";
const UNITS: &str = "年月日天时钟次届元";

pub(super) struct Judge<'a> {
    analyzer: &'a Analyzer,
    /// The user's words that jieba's dictionary does not hold.
    listed: HashSet<String>,
    /// By rank, whether a word may be in a run.
    pub joins: Vec<bool>,
    /// How often each character occurs in the ranked words.
    characters: HashMap<char, u64>,
    words: u64,
}

impl<'a> Judge<'a> {
    pub fn new(corpus: &'a CutCorpus, ranked: &[(Text, u64)]) -> Self {
        let (analyzer, content_words) = (&corpus.analyzer, corpus.analyzer.content_words());
        let settings = analyzer.settings();
        let listed = (settings.dict.iter().map(|entry| &entry.word))
            .chain(settings.lexicon.iter().map(|entry| &entry.word))
            .chain(settings.synonyms.iter().flatten());
        let joins = |word: &str| {
            let is_function_word = match word.chars().count() {
                1 => FUNCTION_CHARACTERS.contains(word),
                // The stop list has some nouns and verbs, and those may be a part of a word.
                _ => {
                    !content_words.contains(word)
                        && !analyzer
                            .dictionary_tag(word)
                            .is_some_and(|tag| tag.starts_with(['n', 'v']))
                }
            };
            let is_latin = word.chars().all(|c| c.is_ascii_alphanumeric())
                && word.contains(char::is_alphabetic);
            (word.chars().all(is_han) || is_latin) && !is_function_word
        };
        let mut characters = HashMap::default();
        for (word, count) in ranked {
            word.chars()
                .for_each(|c| *characters.entry(c).or_default() += count);
        }
        Self {
            analyzer,
            listed: listed.map(|word| analyzer.normalize(word)).collect(),
            joins: ranked.iter().map(|(word, _)| joins(word)).collect(),
            characters,
            words: corpus.units(),
        }
    }

    pub fn may_be_new(&self, word: &str, cut: &[String]) -> bool {
        let is_known =
            |word: &str| self.analyzer.dictionary_tag(word).is_some() || self.listed.contains(word);
        let (first, last) = (cut[0].as_str(), cut[cut.len() - 1].as_str());
        // jieba's guesses often take in a function word.
        let is_function = |c| FUNCTION_CHARACTERS.contains(c);
        let has_loose_end = first.starts_with(is_function) && !is_known(first)
            || last.ends_with(is_function) && !is_known(last)
            || LOOSE_ENDINGS.contains(&last);
        let is_quantity =
            word.contains(|c| NUMERALS.contains(c)) && word.ends_with(|c| UNITS.contains(c));
        // A run that ends with an adjective or with `很…`, as 味道不错 does, is a clause.
        let is_clause = last.chars().nth(1).is_some()
            && self.analyzer.dictionary_tag(last) == Some("a")
            || cut.iter().any(|term| {
                term.starts_with(['很', '太', '这'])
                    && self
                        .analyzer
                        .dictionary_tag(term)
                        .is_none_or(|tag| !tag.starts_with('n'))
            });
        let has_a_words_form =
            (2..=MOST_CHARACTERS).contains(&word.chars().count()) && word.contains(is_han);
        has_a_words_form && !(has_loose_end || is_quantity || is_clause || is_known(word))
    }

    /// `halves` are the counts on both sides of each joint. A word that jieba has guessed has none, and there the
    /// characters beside each other stand in.
    pub fn cohesion(&self, word: &str, count: u64, mut halves: Vec<[u64; 2]>) -> f64 {
        if halves.is_empty() {
            let counts: Vec<_> = word.chars().map(|c| self.characters[&c]).collect();
            halves.extend(counts.array_windows::<2>());
        }
        let share = |count: u64| count as f64 / (self.words + 1) as f64;
        let npmi =
            |[a, b]: [u64; 2]| (share(count) / (share(a) * share(b))).ln() / -share(count).ln();
        halves.into_iter().map(npmi).fold(1.0, f64::min)
    }
}

/// A word that is mostly part of a longer one is still a word, so freedom soon stops adding. Few words are long.
pub(super) fn score(
    NewWord {
        word,
        count,
        cohesion,
        freedom,
        ..
    }: &NewWord,
) -> f64 {
    let length_factor = 0.8f64.powi(word.chars().count().saturating_sub(4) as i32);
    cohesion.powf(1.5) * (1.0 - (-freedom).exp()) * (*count as f64).ln() * length_factor
}
