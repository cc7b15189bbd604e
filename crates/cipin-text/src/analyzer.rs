use std::sync::{Arc, OnceLock};

use crate::cutter::Pipeline;
use crate::filter::Stemming;
use crate::normalize::Normalizer;
use crate::{
    ContentWords, Cutter, Error, Kind, Locator, Segmenter, Settings, SettingsError, TermFilter,
    TermIds, built_in_stop_words, lexicon,
};

/// Turns text into terms. It is immutable, and cheap to clone.
#[derive(Clone)]
pub struct Analyzer(Arc<Parts>);

struct Parts {
    settings: Arc<Settings>,
    normalizer: Normalizer,
    stemming: Stemming,
    custom: Option<Arc<dyn Segmenter>>,
    /// A large user dictionary takes time and memory, so it is built only when some text is cut.
    pipeline: OnceLock<Result<Pipeline, Error>>,
    synonyms: OnceLock<foldhash::HashMap<String, String>>,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::new(Settings::default()).expect("the default settings are sound")
    }
}

impl Analyzer {
    /// An analyzer with a built-in segmenter.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        if let Kind::Custom(name) = settings.name {
            return Err(SettingsError::NotBuiltIn(name).into());
        }
        Self::build(settings, None)
    }

    /// An analyzer with a segmenter of your own. `name` goes into results, so put a version in it too.
    pub fn with_segmenter(
        settings: Settings,
        name: &str,
        segmenter: impl Segmenter + 'static,
    ) -> Result<Self, Error> {
        Self::build(
            Settings {
                name: Kind::Custom(name.into()),
                ..settings
            },
            Some(Arc::new(segmenter)),
        )
    }

    /// An analyzer with other settings. They may name this one's own segmenter, and then it has that too.
    pub fn with_settings(&self, settings: &Settings) -> Result<Self, Error> {
        if settings == self.settings() {
            Ok(self.clone())
        } else if settings.name == self.settings().name {
            Self::build(settings.clone(), self.0.custom.clone())
        } else {
            Self::new(settings.clone())
        }
    }

    fn build(mut settings: Settings, custom: Option<Arc<dyn Segmenter>>) -> Result<Self, Error> {
        settings.check()?;
        // Equal settings must compare equal, however the lists were ordered.
        for list in [&mut settings.stop_words, &mut settings.tags] {
            list.sort();
            list.dedup();
        }
        settings.drop.sort();
        settings.drop.dedup();
        let (normalizer, stemming) = (
            Normalizer::new(&settings),
            Stemming::new(settings.stem.as_deref())?,
        );
        Ok(Self(Arc::new(Parts {
            settings: settings.into(),
            normalizer,
            stemming,
            custom,
            pipeline: OnceLock::new(),
            synonyms: OnceLock::new(),
        })))
    }

    pub(crate) fn pipeline(&self) -> Result<&Pipeline, Error> {
        let Parts {
            settings,
            normalizer,
            stemming,
            custom,
            pipeline,
            ..
        } = &*self.0;
        let pipeline =
            pipeline.get_or_init(|| Pipeline::new(settings, normalizer, stemming, custom.clone()));
        pipeline.as_ref().map_err(Error::clone)
    }

    /// What it was built from, with the lists in a fixed order.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The same, to keep without copying the word lists.
    pub fn shared_settings(&self) -> Arc<Settings> {
        self.0.settings.clone()
    }

    /// About how much memory its word lists take at the most, once it cuts text.
    pub fn bytes(&self) -> usize {
        /// User words go into a copy of jieba's dictionary.
        const DICTIONARY: usize = 16 << 20;
        let Settings {
            dict,
            stop_words,
            lexicon,
            synonyms,
            ..
        } = self.settings();
        let listed = lexicon
            .iter()
            .map(|entry| &entry.word)
            .chain(synonyms.iter().flatten());
        let entries: usize = dict
            .iter()
            .map(|entry| &entry.word)
            .chain(listed)
            .map(|word| 100 + 12 * word.len())
            .sum();
        self.settings().bytes()
            + entries
            + 100 * stop_words.len()
            + if dict.is_empty() { 0 } else { DICTIONARY }
    }

    /// Buffers for one thread to cut texts with.
    pub fn cutter(&self) -> Cutter {
        Cutter::new(self.clone())
    }

    /// Buffers for one thread to find where these terms are in texts.
    pub fn locator(&self, terms: Vec<String>) -> Result<Locator, Error> {
        Locator::new(self, terms)
    }

    /// The part of speech of a normalized word, if jieba's dictionary has it, or it is one of the user's Han words.
    pub fn dictionary_tag(&self, word: &str) -> Option<&str> {
        self.pipeline().ok()?.rules.dictionary.tag_of(word)
    }

    /// An empty numbering for [`Cutter::cut_to_ids`].
    pub fn term_ids(&self) -> Result<TermIds, Error> {
        Ok(TermIds::new(self.pipeline()?.rules.dictionary.clone()))
    }

    /// The terms of one text. For many texts, a [`Cutter`] is faster.
    pub fn terms(&self, text: &str) -> Result<Vec<String>, Error> {
        let mut all = Vec::new();
        self.cutter()
            .cut(text, |terms| all.extend(terms.iter().map(String::from)))?;
        Ok(all)
    }

    /// `word` as it would be in normalized text.
    pub fn normalize(&self, word: &str) -> String {
        self.0.normalizer.word(word)
    }

    /// How `word` is spelled as a term: normalized and stemmed, but not segmented.
    pub fn spell(&self, word: &str) -> String {
        self.normalize(word)
            .split(' ')
            .map(|word| self.0.stemming.stem(word))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The term that `word` counts as: its own spelling, or that of its first synonym.
    pub fn counts_as(&self, word: &str) -> String {
        let synonyms = self
            .0
            .synonyms
            .get_or_init(|| lexicon::synonyms(self.settings(), &self.0.normalizer));
        self.spell(
            synonyms
                .get(&self.normalize(word))
                .map_or(word, String::as_str),
        )
    }

    /// A filter for terms that this analyzer has already made.
    pub fn filter(&self, stop_words: &[String], min_length: usize) -> TermFilter {
        let stop_words = stop_words.iter().map(|word| self.spell(word)).collect();
        TermFilter {
            stop_words,
            min_length,
            max_length: None,
            kinds: Vec::new(),
            ngrams: self.settings().ngram.1 > 1,
        }
    }

    /// The content words among terms that this analyzer has made.
    pub fn content_words(&self) -> ContentWords {
        let stop_words = ["zh", "en"]
            .into_iter()
            .flat_map(built_in_stop_words)
            .flatten();
        ContentWords {
            stop_words: stop_words.map(|word| self.spell(&word)).collect(),
        }
    }
}
