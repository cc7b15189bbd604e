//! The analyzer's version. A mended fault raises it only for the settings that the fault touched, so that most results
//! and pickles of an earlier cipin go on cutting new text.

use foldhash::{HashMap, HashSet};

use crate::normalize::Normalizer;
use crate::segment::jieba::Dictionary;
use crate::{Analyzer, Kind, Settings, UserWord, built_in_stop_words};

impl Settings {
    /// The analyzer's version for these settings. It changes whenever they could give other terms, and results of
    /// different versions do not mix.
    pub fn version(&self) -> &'static str {
        let needs_tags = !self.tags.is_empty();
        if needs_tags && replaces_a_tag(self) || stop_phrases(self).next().is_some() {
            // Until version 3, a word's first tag stayed, and a stop entry that was cut apart had no effect.
            "3 (jieba-rs 0.12.1)"
        } else if needs_tags && self.dict.iter().any(|entry| entry.tag.is_none()) {
            // Version 1 gave a new Han word no tag, so `tags` always dropped it.
            "2 (jieba-rs 0.12.1)"
        } else {
            "1 (jieba-rs 0.12.1)"
        }
    }
}

fn replaces_a_tag(settings: &Settings) -> bool {
    let (normalizer, dictionary) = (Normalizer::new(settings), Dictionary::built_in());
    let mut tags = HashMap::default();
    settings.dict.iter().any(|entry| {
        let word = normalizer.word(&entry.word);
        let first = dictionary
            .tag_of(&word)
            .or(entry.tag.as_deref())
            .unwrap_or(UserWord::TAG);
        let first = *tags.entry(word).or_insert(first);
        entry.tag.as_deref().is_some_and(|tag| tag != first)
    })
}

/// The stop entries that the segmenter cuts into several words, each with how many. The built-in lists have none:
/// their entries are function words, and their pieces are better judged alone.
pub(crate) fn stop_phrases(settings: &Settings) -> impl Iterator<Item = (&str, usize)> {
    let can_be_cut = !settings.stop_words.is_empty() && !matches!(settings.name, Kind::Custom(_));
    let built_in = ["zh", "en"]
        .into_iter()
        .filter(|_| can_be_cut)
        .flat_map(built_in_stop_words)
        .flatten();
    let user_words = settings
        .dict
        .iter()
        .filter(|_| can_be_cut)
        .map(|entry| entry.word.clone());
    let whole: HashSet<_> = built_in.chain(user_words).collect();
    let mut entries: Vec<_> = settings
        .stop_words
        .iter()
        .filter(|entry| can_be_cut && !whole.contains(*entry))
        .collect();

    let plain = || Settings {
        name: settings.name.clone(),
        hmm: settings.hmm,
        keep_case: settings.keep_case,
        simplify: settings.simplify,
        ..Settings::default()
    };
    let mut cutter = (!entries.is_empty())
        .then(|| Analyzer::new(plain()).ok())
        .flatten()
        .map(|analyzer| analyzer.cutter());
    entries.dedup();
    entries.into_iter().filter_map(move |entry| {
        let cutter = cutter.as_mut()?;
        cutter.cut(entry, |_| {}).ok()?;
        (cutter.words() > 1).then(|| (entry.as_str(), cutter.words()))
    })
}
