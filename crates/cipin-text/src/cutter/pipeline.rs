//! An analyzer's stages, made ready.

use std::borrow::Cow;
use std::sync::Arc;

use regex::Regex;

use crate::filter::{Rules, Stemming};
use crate::lexicon::Lexicon;
use crate::markup::Markup;
use crate::normalize::Normalizer;
use crate::segment::jieba::{Dictionary, Jieba};
use crate::segment::simple::{Standard, Whitespace};
use crate::{Error, Kind, Segmenter, Settings, TermFilter};

/// A long text is cut in stretches of about this size, which keeps the buffers small and in the cache.
const STRETCH: usize = 16 << 10;
pub(super) const LONGEST_STRETCH: usize = 256 << 10;

pub(crate) struct Pipeline {
    pub(super) removed: Vec<Regex>,
    pub(super) markup: Markup,
    pub(super) normalizer: Normalizer,
    pub(super) segmenting: Segmenting,
    pub(super) lexicon: Option<Lexicon>,
    pub rules: Rules,
    /// Where no word can go on.
    stretch_ends: &'static [char],
}

pub(super) enum Segmenting {
    Jieba(Jieba),
    /// Case is what tells the tag in `北京/ns大雪` from the letters in `TCP/IP协议`, so this one must see it.
    Tagged,
    Other(Arc<dyn Segmenter>),
}

impl Pipeline {
    pub fn new(
        settings: &Settings,
        normalizer: &Normalizer,
        stemming: &Stemming,
        custom: Option<Arc<dyn Segmenter>>,
    ) -> Result<Self, Error> {
        let filter = TermFilter {
            stop_words: settings
                .stop_words
                .iter()
                .map(|word| normalizer.word(word))
                .collect(),
            min_length: settings.min_length,
            max_length: settings.max_length,
            kinds: settings.drop.clone(),
            ngrams: false,
        };
        let (stemming, tags) = (stemming.clone(), settings.tags.clone());
        let mut rules = Rules {
            filter,
            stemming,
            tags,
            ngram: settings.ngram,
            dictionary: Dictionary::built_in(),
            has_jiebas_tags: settings.name == Kind::Jieba,
            dropped: Vec::new(),
        };
        let (segmenting, stretch_ends): (_, &[char]) = match (custom, &settings.name) {
            (Some(custom), _) => (Segmenting::Other(custom), &['\n']),
            (None, Kind::Jieba) => {
                let jieba = Jieba::new(settings, normalizer)?;
                rules.dictionary = jieba.dictionary.clone();
                rules.decide_by_id(|id| jieba.tag(id));
                (Segmenting::Jieba(jieba), &['\n', '。'])
            }
            (None, Kind::Standard) => {
                rules.decide_by_id(|_| "".into());
                (
                    Segmenting::Other(Arc::new(Standard(rules.dictionary.clone()))),
                    &['\n', '。'],
                )
            }
            (None, Kind::Tagged) => (Segmenting::Tagged, &['\n', ' ']),
            (None, _) => (Segmenting::Other(Arc::new(Whitespace)), &['\n', ' ']),
        };
        Ok(Self {
            removed: settings.patterns()?,
            markup: Markup::new(settings),
            lexicon: Lexicon::new(settings, normalizer, &rules.dictionary)?,
            normalizer: normalizer.clone(),
            segmenting,
            rules,
            stretch_ends,
        })
    }

    /// `each` gets every pattern that matches, and the text as that pattern found it.
    pub(super) fn without_removed<'a>(
        &self,
        text: &'a str,
        mut each: impl FnMut(&Regex, &str),
    ) -> Cow<'a, str> {
        let mut text = Cow::from(text);
        for pattern in &self.removed {
            if let Cow::Owned(shorter) = pattern.replace_all(&text, "") {
                each(pattern, &text);
                text = shorter.into();
            }
        }
        text
    }

    /// Whether the text comes with spaces between its words.
    pub(super) fn is_cut(&self) -> bool {
        self.stretch_ends.contains(&' ')
    }

    /// Whether the text before a `。` is cut as it would be with what follows.
    pub(super) fn ends_at_full_stops(&self) -> bool {
        self.stretch_ends.contains(&'。')
    }

    pub(super) fn stretch_len(&self, text: &str) -> usize {
        let from = text.ceil_char_boundary(STRETCH.min(text.len()));
        let (near, far) = text[from..]
            .split_at(text[from..].ceil_char_boundary(LONGEST_STRETCH.min(text.len() - from)));
        // A space may be inside a user word, so it is the last resort, for a huge text on one line.
        let last_resort = || far.find([' ', '\r', '\n']).map(|at| near.len() + at);
        near.find(self.stretch_ends)
            .or_else(last_resort)
            .map_or(text.len(), |at| from + at)
    }
}
