//! Taking a text through the stages: normalization, a segmenter, filters and n-grams.

use std::sync::Arc;

use crate::filter::{Rules, Stemming};
use crate::normalize::Normalizer;
use crate::segment::jieba::{self, Dictionary, Jieba};
use crate::segment::simple::{Standard, Whitespace};
use crate::segment::tagged::Tagged;
use crate::segment::words;
use crate::terms::ngram::Ngrams;
use crate::{Analyzer, Error, Kind, Segmenter, Settings, TermFilter, TermIds, Terms, Words};

/// A long text is cut in stretches of about this size, which keeps the buffers small and in the cache.
const STRETCH: usize = 16 << 10;
const LONGEST_STRETCH: usize = 256 << 10;

/// A cutter that gives text forgets the words that it has met when they take this much memory.
const REMEMBERED_BYTES: usize = 8 << 20;

/// The stages of an analyzer, made ready.
pub(crate) struct Pipeline {
    pub dictionary: Arc<Dictionary>,
    normalizer: Normalizer,
    segmenting: Segmenting,
    rules: Rules,
    /// Where no word can go on.
    stretch_ends: &'static [char],
}

enum Segmenting {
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
            ngrams: false,
        };
        let (stemming, tags) = (stemming.clone(), settings.tags.clone());
        let mut rules = Rules {
            filter,
            stemming,
            tags,
            ngram: settings.ngram,
            dropped: Vec::new(),
        };
        let mut dictionary = Dictionary::built_in();
        let (segmenting, stretch_ends): (_, &[char]) = match (custom, &settings.name) {
            (Some(custom), _) => (Segmenting::Other(custom), &['\n']),
            (None, Kind::Jieba) => {
                let jieba = Jieba::new(settings, normalizer)?;
                dictionary = jieba.dictionary.clone();
                rules.decide_by_id(&dictionary, |id| jieba.tag(id));
                (Segmenting::Jieba(jieba), &['\n', '。'])
            }
            (None, Kind::Standard) => {
                rules.decide_by_id(&dictionary, |_| "".into());
                (
                    Segmenting::Other(Arc::new(Standard(dictionary.clone()))),
                    &['\n', '。'],
                )
            }
            (None, Kind::Tagged) => (Segmenting::Tagged, &['\n', ' ']),
            (None, _) => (Segmenting::Other(Arc::new(Whitespace)), &['\n', ' ']),
        };
        Ok(Self {
            dictionary,
            normalizer: normalizer.clone(),
            segmenting,
            rules,
            stretch_ends,
        })
    }

    fn stretch_len(&self, text: &str) -> usize {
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

/// One thread's buffers for an [`Analyzer`].
pub struct Cutter {
    analyzer: Analyzer,
    normalized: String,
    jieba: jieba::Buffers,
    words: words::Buffers,
    /// For [`cut`](Self::cut), which gives text.
    own: Option<(TermIds, Terms)>,
}

impl Clone for Cutter {
    fn clone(&self) -> Self {
        self.analyzer.cutter()
    }
}

impl Cutter {
    pub(crate) fn new(analyzer: Analyzer) -> Self {
        let (normalized, jieba, words) = Default::default();
        Self {
            analyzer,
            normalized,
            jieba,
            words,
            own: None,
        }
    }

    /// Gives the terms of one field to `each`: all at once if the text is short, and otherwise in several calls.
    pub fn cut(&mut self, text: &str, mut each: impl FnMut(&Terms)) -> Result<(), Error> {
        let (mut ids, mut terms) = match self.own.take() {
            Some(own) => own,
            None => (self.analyzer.term_ids()?, Terms::default()),
        };
        let done = self.cut_to_ids(text, &mut ids, &mut |batch, ids| {
            terms.fill(batch, ids);
            each(&terms);
            if ids.bytes() > REMEMBERED_BYTES {
                ids.clear();
            }
        });
        self.own = Some((ids, terms));
        done
    }

    /// Gives the terms of one field one by one, and stops at the first error.
    pub fn each_term<E: From<Error>>(
        &mut self,
        text: &str,
        mut each: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut done = Ok(());
        self.cut(text, |terms| {
            if done.is_ok() {
                done = terms.iter().try_for_each(&mut each);
            }
        })?;
        done
    }

    /// Gives the terms of one field as their ids, which is the fastest way. `each` may clear the numbering.
    ///
    /// `ids` must come from this cutter's analyzer. A tagged analyzer can also use those of the one that
    /// [`Settings::for_tagged_text`] made it from.
    pub fn cut_to_ids(
        &mut self,
        mut text: &str,
        ids: &mut TermIds,
        each: &mut dyn FnMut(&[u32], &mut TermIds),
    ) -> Result<(), Error> {
        let pipeline = self.analyzer.pipeline()?;
        let Pipeline {
            normalizer,
            segmenting,
            rules,
            ..
        } = pipeline;
        let is_huge = text.len() > 16 * LONGEST_STRETCH;
        Ngrams::begin_field(ids);
        while !text.is_empty() {
            let stretch;
            (stretch, text) = text.split_at(pipeline.stretch_len(text));
            let mut words = Words {
                text: "",
                rules,
                terms: ids,
                buffers: &mut self.words,
                each,
            };
            match segmenting {
                Segmenting::Jieba(jieba)
                    if jieba.try_cut_raw(stretch, &mut self.jieba, &mut words) => {}
                Segmenting::Jieba(jieba) => jieba.cut(
                    normalizer.apply(stretch, &mut self.normalized),
                    &mut self.jieba,
                    &mut words,
                ),
                Segmenting::Tagged => {
                    let mut with_case = String::new();
                    normalizer.fold(stretch, &mut with_case);
                    self.normalized.clone_from(&with_case);
                    normalizer.fold_ascii_case(&mut self.normalized);
                    words.text = &self.normalized;
                    Tagged.cut(&with_case, &mut words);
                }
                Segmenting::Other(segmenter) => {
                    words.text = normalizer.apply(stretch, &mut self.normalized);
                    segmenter.cut(words.text, &mut words);
                }
            }
            words.finish()?;
        }
        // One huge text must not leave huge buffers behind.
        if is_huge {
            (self.normalized, self.jieba) = Default::default();
        }
        Ok(())
    }
}
