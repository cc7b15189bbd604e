use std::borrow::Cow;
use std::sync::Arc;

use frostem::{Algorithm, Stemmer};

use crate::chars::is_word_char;
use crate::ngram::Ngrams;
use crate::normalize::Normalizer;
use crate::segment::{self, Words};
use crate::terms::Span;
use crate::{
    ContentWords, Error, Kind, MAX_WORD_BYTES, Segmenter, Settings, TermFilter, Terms,
    built_in_stop_words,
};

/// A long text is cut in stretches of about this size, which keeps the buffers small and in the cache.
const STRETCH: usize = 16 << 10;
const LONGEST_STRETCH: usize = 256 << 10;

/// Turns text into terms. It is immutable, and cheap to clone.
#[derive(Clone)]
pub struct Analyzer(Arc<Parts>);

struct Parts {
    settings: Settings,
    normalizer: Normalizer,
    segmenter: Arc<dyn Segmenter>,
    filter: TermFilter,
    stemmer: Option<Stemmer>,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::new(Settings::default()).expect("the default settings are sound")
    }
}

impl Analyzer {
    /// An analyzer with a built-in segmenter.
    pub fn new(settings: Settings) -> Result<Self, Error> {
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

    fn build(mut settings: Settings, segmenter: Option<Arc<dyn Segmenter>>) -> Result<Self, Error> {
        settings.check()?;
        // Equal settings must compare equal, however the lists were ordered.
        for list in [&mut settings.stop_words, &mut settings.tags] {
            list.sort();
            list.dedup();
        }
        let normalizer = Normalizer::new(&settings);
        let segmenter = segmenter.map_or_else(|| segment::built_in(&settings, &normalizer), Ok)?;
        let stemmer = settings.stem.as_deref().map(stemmer).transpose()?;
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
        Ok(Self(Arc::new(Parts {
            settings,
            normalizer,
            segmenter,
            filter,
            stemmer,
        })))
    }

    /// What it was built from, with the lists in a fixed order.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Buffers for one thread to cut texts with.
    pub fn cutter(&self) -> Cutter {
        Cutter {
            analyzer: self.clone(),
            words: Terms::default(),
            ngrams: Ngrams::default(),
        }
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
            .map(|word| self.stem(word))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// A filter for terms that this analyzer has already made.
    pub fn filter(&self, stop_words: &[String], min_length: usize) -> TermFilter {
        let stop_words = stop_words.iter().map(|word| self.spell(word)).collect();
        TermFilter {
            stop_words,
            min_length,
            max_length: None,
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

    fn stem<'a>(&self, word: &'a str) -> Cow<'a, str> {
        // URLs, codes and Han words have no stem.
        let is_plain = || {
            word.chars()
                .all(|c| is_word_char(c) && !crate::chars::is_number(c) || matches!(c, '\'' | '-'))
        };
        let stem = self
            .0
            .stemmer
            .as_ref()
            .filter(|_| is_plain())
            .map(|stemmer| stemmer.stem(word));
        stem.filter(|stem| !stem.is_empty()).unwrap_or(word.into())
    }
}

fn stemmer(language: &str) -> Result<Stemmer, Error> {
    Algorithm::from_name(language)
        .map(Stemmer::new)
        .map_err(|_| {
            let names: Vec<_> = Algorithm::all()
                .iter()
                .map(|algorithm| algorithm.name())
                .collect();
            crate::SettingsError::UnknownStemmer(language.into(), names.join(", ")).into()
        })
}

/// One thread's buffers for an [`Analyzer`].
pub struct Cutter {
    analyzer: Analyzer,
    words: Terms,
    ngrams: Ngrams,
}

impl Clone for Cutter {
    fn clone(&self) -> Self {
        self.analyzer.cutter()
    }
}

impl Cutter {
    /// Gives the terms of one field to `each`: all at once if the text is short, and otherwise in several calls.
    pub fn cut(&mut self, mut text: &str, mut each: impl FnMut(&Terms)) -> Result<(), Error> {
        self.ngrams.begin_field();
        while !text.is_empty() {
            let stretch;
            (stretch, text) = text.split_at(self.stretch_len(text));
            each(self.cut_stretch(stretch)?);
        }
        Ok(())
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

    /// A stretch ends where no word can go on: at the end of a line or of a sentence.
    fn stretch_len(&self, text: &str) -> usize {
        let from = text.ceil_char_boundary(STRETCH.min(text.len()));
        let marks: &[char] = match self.analyzer.settings().name {
            Kind::Jieba | Kind::Standard => &['\n', '。'],
            Kind::Whitespace | Kind::Tagged => &['\n', ' '],
            Kind::Custom(_) => &['\n'],
        };
        let (near, far) = text[from..]
            .split_at(text[from..].ceil_char_boundary(LONGEST_STRETCH.min(text.len() - from)));
        // A space may be inside a user word, so it is the last resort, for a huge text on one line.
        let last_resort = || far.find([' ', '\r', '\n']).map(|at| near.len() + at);
        near.find(marks)
            .or_else(last_resort)
            .map_or(text.len(), |at| from + at)
    }

    fn cut_stretch(&mut self, stretch: &str) -> Result<&Terms, Error> {
        let Parts {
            settings,
            normalizer,
            segmenter,
            filter,
            stemmer,
        } = &*self.analyzer.0;
        let Terms { text, spans } = &mut self.words;
        let joins = settings.ngram.1 > 1;

        normalizer.fold(stretch, text);
        // Case is what tells the tag in `北京/ns大雪` from the letters in `TCP/IP协议`.
        let needs_case = settings.name == Kind::Tagged;
        if !needs_case {
            normalizer.fold_ascii_case(text);
        }
        let mut words = Words {
            text,
            spans,
            len: 0,
            tags: &settings.tags,
            joins,
        };
        segmenter.cut(text, &mut words);
        let len = words.len;
        spans.truncate(len);
        if needs_case {
            normalizer.fold_ascii_case(text);
        }

        if !filter.keeps_all() {
            spans.retain_mut(|span| {
                span.len *= u32::from(filter.keeps_word(&text[span.range()]));
                joins || span.len > 0
            });
        }
        if text.len() > MAX_WORD_BYTES
            && let Some(long) = spans.iter().find(|span| span.len as usize > MAX_WORD_BYTES)
        {
            return Err(Error::LongWord {
                start: text[long.range()].chars().take(20).collect(),
                bytes: long.len as usize,
            });
        }
        if stemmer.is_some() {
            stem_all(&self.analyzer, text, spans);
        }

        if joins {
            self.ngrams.join(&self.words, settings.ngram);
        }
        let terms = if joins {
            &mut self.ngrams.terms
        } else {
            &mut self.words
        };
        terms.text.push_str(Terms::PADDING);
        Ok(terms)
    }
}

fn stem_all(analyzer: &Analyzer, text: &mut String, spans: &mut [Span]) {
    for span in spans {
        if let Cow::Owned(stem) = analyzer.stem(&text[span.range()]) {
            *span = Terms::append(text, &stem);
        }
    }
}
