//! jieba's cut of Han text, with the words of other scripts left whole.
//!
//! ```text
//! text ─encode─▶ codes ─lattice─▶ dictionary words ─route─▶ the likeliest ─hmm─▶ guessed words ─emit─▶ ids
//! ```
//!
//! The cut is exactly that of jieba-rs, which the tests use as their oracle. But a word comes out as its id in the
//! dictionary, so nothing later has to hash it.

pub(crate) mod codes;
mod dictionary;
mod emit;
mod encode;
mod hmm;
mod lattice;
pub(crate) mod listed;
mod other_words;
mod route;
pub(crate) mod script;
mod tables;
mod tagger;
mod trie;
mod user_dictionary;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use self::dictionary::Dictionary;
use self::emit::{Routed, Walker};
use self::encode::{Batch, Encoder};
use self::lattice::Step;
use self::other_words::OtherWords;
use self::route::Router;
use crate::chars::is_term;
use crate::lexicon::Lexicon;
use crate::lexicon::overlay::overlay;
use crate::normalize::Normalizer;
use crate::{Breaks, Error, Settings, SettingsError, UserWord, Words};

pub(crate) struct Jieba {
    pub dictionary: Arc<Dictionary>,
    other_words: Option<OtherWords>,
    normalizer: Normalizer,
    has_hmm: bool,
}

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Buffers {
    batch: Batch,
    gaps: String,
    /// It is large, and only text that is cut needs it.
    router: Option<Box<Router>>,
    steps: Vec<Step>,
    walker: Walker,
}

impl Jieba {
    pub fn new(settings: &Settings, normalizer: &Normalizer) -> Result<Self, Error> {
        let normalized = settings
            .dict
            .iter()
            .map(|entry| (normalizer.word(&entry.word), entry));
        let mut others = Vec::new();
        let mut han = normalized
            .filter(|(word, entry)| {
                let is_han = !word.is_empty() && user_dictionary::can_hold(word);
                if !is_han && is_term(word) && entry.frequency != Some(0) {
                    others.push(UserWord {
                        word: word.clone(),
                        ..(*entry).clone()
                    });
                }
                is_han
            })
            .peekable();
        let too_many = || SettingsError::TooLarge("the user dictionary has too many words".into());
        let dictionary = match han.peek() {
            Some(_) => Arc::new(user_dictionary::build(han).ok_or_else(too_many)?),
            None => Dictionary::built_in(),
        };
        Ok(Self {
            dictionary,
            other_words: OtherWords::new(others)?,
            normalizer: normalizer.clone(),
            has_hmm: settings.hmm,
        })
    }

    /// The part of speech of a word of the dictionary.
    pub fn tag(&self, id: u32) -> Cow<'_, str> {
        self.dictionary.tag(id).map_or_else(
            || tagger::guess(self.dictionary.spelling(id)).into(),
            Cow::from,
        )
    }

    /// Cuts text that has not been normalized, which saves a pass over it. `false` means that it has given no word,
    /// because this text must be normalized first.
    pub fn try_cut_raw(&self, raw: &str, buffers: &mut Buffers, words: &mut Words) -> bool {
        if self.other_words.is_some() || !self.normalizer.keeps_prose() || raw.is_ascii() {
            return false;
        }
        let mut gaps = std::mem::take(&mut buffers.gaps);
        let is_encoded = self.encoder(buffers, words).encode_raw(raw, &mut gaps)
            && words
                .lexicon
                .is_none_or(|lexicon| !lexicon.may_have_other(&gaps));
        if is_encoded {
            self.cut_batch(&gaps, buffers, words);
        }
        buffers.gaps = gaps;
        is_encoded
    }

    /// Cuts normalized text.
    pub fn cut<'a>(&self, text: &'a str, buffers: &mut Buffers, words: &mut Words<'a>) {
        let Some(lexicon) = words.lexicon else {
            return self.cut_with_other_words(text, buffers, words);
        };
        // A batch can match only Han words, and only between the user's other words. The few sentences that have more
        // take the general way.
        let mut at = 0;
        for place in self.other_matches(lexicon, text) {
            if place < at {
                continue;
            }
            let start = text[at..place].rfind('。').map_or(at, |stop| at + stop);
            let end = text[place..]
                .match_indices('。')
                .find(|&(len, _)| len > 0)
                .map_or(text.len(), |(len, _)| place + len);
            self.cut_range(text, at..start, buffers, words);
            words.text = &text[start..end];
            overlay(
                words,
                |words| self.cut_with_other_words(words.text, buffers, words),
                |_, _| {},
            );
            at = end;
        }
        self.cut_range(text, at..text.len(), buffers, words);
    }

    /// Where a listed word or a user word occurs that is not all Han, in order.
    fn other_matches(&self, lexicon: &Lexicon, text: &str) -> Vec<usize> {
        let finders = lexicon
            .others()
            .into_iter()
            .chain(self.other_words.as_ref().map(|words| &words.finder));
        let mut places: Vec<_> = finders
            .flat_map(|finder| finder.find_all(text))
            .map(|(range, _)| range.start)
            .collect();
        places.sort_unstable();
        places
    }

    fn cut_with_other_words(&self, text: &str, buffers: &mut Buffers, words: &mut Words) {
        let mut at = 0;
        for (found, tag) in self
            .other_words
            .iter()
            .flat_map(|other_words| other_words.find(text))
        {
            self.cut_range(text, at..found.start, buffers, words);
            at = found.end;
            words.push_word(text, found, tag);
        }
        self.cut_range(text, at..text.len(), buffers, words);
    }

    fn cut_range(
        &self,
        text: &str,
        Range { mut start, end }: Range<usize>,
        buffers: &mut Buffers,
        words: &mut Words,
    ) {
        while start < end {
            start = self.encoder(buffers, words).encode(&text[..end], start, "");
            self.cut_batch(text, buffers, words);
        }
    }

    /// Begins a new batch.
    fn encoder<'a>(&'a self, Buffers { batch, .. }: &'a mut Buffers, words: &Words) -> Encoder<'a> {
        batch.codes.clear();
        batch.tokens.clear();
        Encoder {
            batch,
            dictionary: &self.dictionary,
            normalizer: &self.normalizer,
            keeps_punctuation: words.keeps_stops(),
            keeps_spaces: words.buffers.breaks == Breaks::Gaps,
        }
    }

    /// `text` is what the batch's tokens are ranges of.
    fn cut_batch(&self, text: &str, buffers: &mut Buffers, words: &mut Words) {
        let Buffers {
            batch: Batch { codes, tokens },
            router,
            steps,
            walker,
            ..
        } = buffers;
        let (dictionary, len) = (&*self.dictionary, codes.len());
        codes.push(codes::END);
        steps.resize(steps.len().max(len + 1), Step::default());
        steps[len] = Step::default();
        router
            .get_or_insert_default()
            .route(dictionary, codes, &mut steps[..len]);
        walker.walk(
            Routed {
                dictionary,
                codes,
                steps: &mut steps[..=len],
                tokens,
                text,
                lexicon: words.lexicon,
            },
            self.has_hmm,
            words,
        );
    }
}
