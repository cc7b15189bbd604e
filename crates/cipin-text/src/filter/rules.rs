//! What becomes of a word once it is found: it is dropped, or stemmed, or kept as it is.

use std::borrow::Cow;
use std::sync::Arc;

use frostem::{Algorithm, Stemmer};

use crate::chars::{is_number, is_word_char};
use crate::segment::jieba::Dictionary;
use crate::segment::jieba::codes::FIRST_PLAIN;
use crate::{Error, SettingsError, TermFilter};

#[derive(Clone, Default)]
pub(crate) struct Stemming(Option<Arc<Stemmer>>);

impl Stemming {
    pub fn new(language: Option<&str>) -> Result<Self, Error> {
        let Some(language) = language else {
            return Ok(Self(None));
        };
        let algorithm = Algorithm::from_name(language).map_err(|_| {
            let names: Vec<_> = Algorithm::all()
                .iter()
                .map(|algorithm| algorithm.name())
                .collect();
            SettingsError::UnknownStemmer(language.into(), names.join(", "))
        })?;
        Ok(Self(Some(Stemmer::new(algorithm).into())))
    }

    pub fn stem<'a>(&self, word: &'a str) -> Cow<'a, str> {
        // URLs, codes and Han words have no stem.
        let is_plain = || {
            word.chars()
                .all(|c| is_word_char(c) && !is_number(c) || matches!(c, '\'' | '-'))
        };
        let stem = self
            .0
            .as_ref()
            .filter(|_| is_plain())
            .map(|stemmer| stemmer.stem(word));
        stem.filter(|stem| !stem.is_empty()).unwrap_or(word.into())
    }
}

pub(crate) struct Rules {
    pub filter: TermFilter,
    pub stemming: Stemming,
    pub tags: Vec<String>,
    pub ngram: (usize, usize),
    pub dictionary: Arc<Dictionary>,
    /// Whether the tags are the dictionary's, and not the text's or another segmenter's.
    pub has_jiebas_tags: bool,
    /// For a segmenter that gives the dictionary's ids: by id, whether the filter or the tags drop a word.
    pub dropped: Vec<bool>,
}

impl Rules {
    /// Whether every word is its own term.
    #[inline]
    pub fn change_no_word(&self) -> bool {
        self.filter.keeps_all() && self.stemming.0.is_none()
    }

    #[inline]
    pub fn needs_tags(&self) -> bool {
        !self.tags.is_empty()
    }

    pub fn wants(&self, tag: &str) -> bool {
        self.tags
            .iter()
            .any(|wanted| match wanted.strip_prefix('=') {
                Some(exact) => tag.eq_ignore_ascii_case(exact),
                None => tag
                    .get(..wanted.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(wanted)),
            })
    }

    /// Decides on every word of a dictionary, so that cutting needs only a look by id.
    pub fn decide_by_id<'a>(&mut self, tag: impl Fn(u32) -> Cow<'a, str>) {
        let dictionary = &self.dictionary;
        if self.filter.keeps_all() && !self.needs_tags() {
            return;
        }
        let mut dropped = vec![false; dictionary.end() as usize];
        let by_length = TermFilter {
            stop_words: Default::default(),
            kinds: Vec::new(),
            ..self.filter
        };
        if !by_length.keeps_all() || self.needs_tags() {
            for id in FIRST_PLAIN..dictionary.end() {
                dropped[id as usize] = !by_length.keeps_word(dictionary.spelling(id))
                    || self.needs_tags() && !self.wants(&tag(id));
            }
        }
        for id in self
            .filter
            .stop_words
            .iter()
            .filter_map(|word| dictionary.find(word))
        {
            dropped[id as usize] = true;
        }
        self.dropped = dropped;
    }
}
