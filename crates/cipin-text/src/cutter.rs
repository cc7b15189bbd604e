//! Taking a text through the stages: patterns, markup, normalization, a segmenter, a lexicon, filters and n-grams.

use std::borrow::Cow;
use std::sync::Arc;

use regex::Regex;

use crate::filter::{Rules, Stemming};
use crate::lexicon::Lexicon;
use crate::markup::{Mark, Markup};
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
    removed: Vec<Regex>,
    markup: Markup,
    normalizer: Normalizer,
    segmenting: Segmenting,
    lexicon: Option<Lexicon>,
    pub rules: Rules,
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

    fn without_removed<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::from(text);
        for pattern in &self.removed {
            if let Cow::Owned(shorter) = pattern.replace_all(&text, "") {
                text = shorter.into();
            }
        }
        text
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
    buffers: Buffers,
    /// For [`cut`](Self::cut), which gives text.
    own: Option<(TermIds, Terms)>,
}

#[derive(Default)]
struct Buffers {
    normalized: String,
    jieba: jieba::Buffers,
    words: words::Buffers,
}

impl Clone for Cutter {
    fn clone(&self) -> Self {
        self.analyzer.cutter()
    }
}

impl Cutter {
    pub(crate) fn new(analyzer: Analyzer) -> Self {
        Self {
            analyzer,
            buffers: Buffers::default(),
            own: None,
        }
    }

    /// How many words the last text had, before filters and n-grams.
    pub fn words(&self) -> usize {
        self.buffers.words.count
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
        text: &str,
        ids: &mut TermIds,
        each: &mut dyn FnMut(&[u32], &mut TermIds),
    ) -> Result<(), Error> {
        let pipeline = self.analyzer.pipeline()?;
        let text = pipeline.without_removed(text);
        Ngrams::begin_field(ids);
        self.buffers.words.count = 0;
        let mut field = Field {
            pipeline,
            buffers: &mut self.buffers,
            ids,
            each,
        };

        // `untagged` gathers the text between tags, since a word may run across one.
        let (mut at, mut untagged) = (0, String::new());
        for (range, mark) in pipeline.markup.find(&text) {
            untagged += &text[at.min(range.start)..range.start];
            at = range.end;
            match mark {
                Mark::Inline => {}
                Mark::Break => untagged.push('\n'),
                Mark::Term => {
                    field.cut(&untagged);
                    untagged.clear();
                    field.push_term(&pipeline.normalizer.word(&text[range]));
                    at = text.len() - pipeline.markup.after_term(&text[at..]).len();
                }
            }
        }
        if untagged.is_empty() {
            field.cut(&text[at..]);
        } else {
            field.cut(&(untagged + &text[at..]));
        }
        field.words().finish()?;

        // One huge text must not leave huge buffers behind.
        if text.len() > 16 * LONGEST_STRETCH {
            (self.buffers.normalized, self.buffers.jieba) = Default::default();
        }
        Ok(())
    }
}

/// A field that is being cut.
struct Field<'a> {
    pipeline: &'a Pipeline,
    buffers: &'a mut Buffers,
    ids: &'a mut TermIds,
    each: &'a mut dyn FnMut(&[u32], &mut TermIds),
}

impl Field<'_> {
    fn words(&mut self) -> Words<'_> {
        self.parts().0
    }

    /// The receiver of words, and the buffers that its text may lie in.
    fn parts(&mut self) -> (Words<'_>, &mut String, &mut jieba::Buffers) {
        let (
            Pipeline { rules, lexicon, .. },
            Buffers {
                normalized,
                jieba,
                words,
            },
        ) = (self.pipeline, &mut *self.buffers);
        let words = Words {
            text: "",
            rules,
            lexicon: lexicon.as_ref(),
            terms: self.ids,
            buffers: words,
            each: self.each,
        };
        (words, normalized, jieba)
    }

    fn push_term(&mut self, term: &str) {
        self.words().push_word(term, 0..term.len(), "x");
    }

    /// Cuts text that has no markup.
    fn cut(&mut self, mut text: &str) {
        let pipeline @ Pipeline {
            normalizer,
            segmenting,
            ..
        } = self.pipeline;
        while !text.is_empty() {
            let stretch;
            (stretch, text) = text.split_at(pipeline.stretch_len(text));
            let (mut words, normalized, buffers) = self.parts();
            match segmenting {
                Segmenting::Jieba(jieba) if jieba.try_cut_raw(stretch, buffers, &mut words) => {}
                Segmenting::Jieba(jieba) => {
                    jieba.cut(normalizer.apply(stretch, normalized), buffers, &mut words)
                }
                Segmenting::Tagged => {
                    let mut with_case = String::new();
                    normalizer.fold(stretch, &mut with_case);
                    normalized.clone_from(&with_case);
                    normalizer.fold_ascii_case(normalized);
                    words.text = normalized;
                    with_lexicon(&mut words, |words| Tagged.cut(&with_case, words));
                }
                Segmenting::Other(segmenter) => {
                    words.text = normalizer.apply(stretch, normalized);
                    with_lexicon(&mut words, |words| segmenter.cut(words.text, words));
                }
            }
        }
    }
}

fn with_lexicon(words: &mut Words, segment: impl FnOnce(&mut Words)) {
    match words.lexicon {
        Some(lexicon) => lexicon.overlay(words, segment),
        None => segment(words),
    }
}
