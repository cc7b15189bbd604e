//! Finding where some terms are in the original text.
//!
//! The quick cut keeps no places. So this searches for the terms' spellings, and cuts only the sentences that have one,
//! word by word.

use std::collections::VecDeque;
use std::ops::Range;

use super::field::Field;
use super::origins::Origins;
use super::{Buffers, Pipeline, REMEMBERED_BYTES};
use crate::finder::Finder;
use crate::lexicon::overlay::overlay;
use crate::markup::Piece;
use crate::{Analyzer, Error, MAX_NGRAM, TermIds, Words};

/// One thread's buffers for finding terms. It finds exactly those that a [`Cutter`](crate::Cutter) gives.
pub struct Locator {
    analyzer: Analyzer,
    terms: Vec<String>,
    /// A sentence without any of these has none of the terms. A stem's spellings are not known.
    spellings: Option<Finder>,
    ids: TermIds,
    buffers: Buffers,
}

/// A term's place among those wanted, and its bytes in a text.
type Occurrence = (usize, Range<usize>);

impl Locator {
    pub(crate) fn new(analyzer: &Analyzer, terms: Vec<String>) -> Result<Self, Error> {
        let mut spellings: Vec<String> = terms.clone();
        let is_wanted = |word: &&String| {
            terms
                .iter()
                .any(|term| term.contains(&analyzer.counts_as(word)))
        };
        spellings.extend(
            analyzer
                .settings()
                .synonyms
                .iter()
                .flatten()
                .filter(is_wanted)
                .map(|word| analyzer.normalize(word)),
        );
        let words: Vec<_> = spellings.iter().flat_map(|term| term.split(' ')).collect();
        Ok(Self {
            spellings: Finder::new(&words)?.filter(|_| analyzer.settings().stem.is_none()),
            analyzer: analyzer.clone(),
            terms,
            ids: analyzer.term_ids()?,
            buffers: Buffers::default(),
        })
    }

    /// Each occurrence in one field, in order: the term's place among those wanted, and its bytes in `original`.
    pub fn find(&mut self, original: &str) -> Result<Vec<Occurrence>, Error> {
        if self.ids.bytes() > REMEMBERED_BYTES {
            self.ids.clear();
        }
        let pipeline = self.analyzer.pipeline()?;
        let (text, removals) = remove(pipeline, original);
        let mut each = |_: &[u32], _: &mut TermIds| {};
        let mut search = Search {
            pipeline,
            spellings: self.spellings.as_ref(),
            normalized: String::new(),
            found: Found {
                wanted: self
                    .terms
                    .iter()
                    .map(|term| self.ids.of_term(term))
                    .collect(),
                shortest: pipeline.rules.ngram.0,
                starts: VecDeque::new(),
                occurrences: Vec::new(),
            },
            field: Field::begin(pipeline, &mut self.buffers, &mut self.ids, &mut each),
        };
        search.go_through(&text);
        let Search {
            mut field, found, ..
        } = search;
        field.words().finish()?;

        let trace = |(term, range)| {
            let range = removals
                .iter()
                .rev()
                .fold(range, |range, origins| origins.of(range));
            (
                term,
                original.floor_char_boundary(range.start)..original.ceil_char_boundary(range.end),
            )
        };
        Ok(found.occurrences.into_iter().map(trace).collect())
    }
}

/// The text without the matches of the patterns to remove, and what each pattern that matched has left.
fn remove<'a>(pipeline: &Pipeline, text: &'a str) -> (std::borrow::Cow<'a, str>, Vec<Origins>) {
    let mut removals = Vec::new();
    let shorter = pipeline.without_removed(text, |pattern, before| {
        let (mut left, mut at) = (Origins::default(), 0);
        for gone in pattern
            .find_iter(before)
            .map(|found| found.range())
            .chain(std::iter::once(before.len()..before.len()))
        {
            left.push(gone.start - at, at..gone.start);
            at = gone.end;
        }
        removals.push(left);
    });
    (shorter, removals)
}

struct Search<'a> {
    pipeline: &'a Pipeline,
    spellings: Option<&'a Finder>,
    normalized: String,
    field: Field<'a>,
    found: Found,
}

impl Search<'_> {
    fn go_through(&mut self, text: &str) {
        let (mut untagged, mut origins) = (String::new(), Origins::default());
        for piece in self.pipeline.markup.pieces(text) {
            match piece {
                Piece::Text(range) => {
                    untagged += &text[range.clone()];
                    origins.push(range.len(), range);
                }
                Piece::Break(range) => {
                    untagged.push('\n');
                    origins.push(1, range);
                }
                Piece::Term(range) => {
                    self.search(
                        &std::mem::take(&mut untagged),
                        &std::mem::take(&mut origins),
                    );
                    self.field.push_term(&text[range.clone()]);
                    self.found.take_word(&mut self.field.words(), range);
                }
            }
        }
        self.search(&untagged, &origins);
    }

    fn search(&mut self, untagged: &str, origins: &Origins) {
        let mut start = 0;
        while start < untagged.len() {
            let end = start + self.pipeline.stretch_len(&untagged[start..]);
            if self.may_hold(&untagged[start..end]) {
                let stops = untagged[start..end]
                    .match_indices('。')
                    .map(|(at, _)| at)
                    .filter(|_| self.pipeline.ends_at_full_stops());
                let ends: Vec<_> = stops.map(|at| start + at).chain([end]).collect();
                for end in ends {
                    if self.may_hold(&untagged[start..end]) {
                        self.cut(&untagged[start..end], |range| {
                            origins.of(start + range.start..start + range.end)
                        });
                    }
                    start = end;
                }
            }
            start = end;
        }
    }

    /// If it does not, no n-gram may reach across it either.
    fn may_hold(&mut self, raw: &str) -> bool {
        let Some(spellings) = self.spellings else {
            return true;
        };
        let normalized = self.pipeline.normalizer.apply(raw, &mut self.normalized);
        let may_hold = spellings.occurs_in(normalized) || normalized.trim().is_empty();
        if !may_hold {
            self.field.words().push_stop();
        }
        may_hold
    }

    fn cut(&mut self, sentence: &str, in_text: impl Fn(Range<usize>) -> Range<usize>) {
        let (found, normalizer) = (&mut self.found, &self.pipeline.normalizer);
        self.field.normalize(sentence, |words, segment| {
            let origins = Origins::of_normalized(sentence, words.text, normalizer);
            overlay(words, segment, |words, range| {
                found.take_word(words, in_text(origins.of(range)))
            });
        });
    }
}

struct Found {
    /// The id of each term.
    wanted: Vec<u32>,
    /// The words in the shortest term.
    shortest: usize,
    /// Where the last words began, the latest first.
    starts: VecDeque<usize>,
    occurrences: Vec<Occurrence>,
}

impl Found {
    /// Looks at the terms that end with the word just pushed, which lies at `range`. They come shortest first.
    fn take_word(&mut self, words: &mut Words, range: Range<usize>) {
        self.starts.truncate(MAX_NGRAM);
        self.starts.push_front(range.start);
        words.pass_on_to(&mut |ids, _| {
            for (id, &start) in ids.iter().zip(self.starts.iter().skip(self.shortest - 1)) {
                let term = self.wanted.iter().position(|wanted| wanted == id);
                self.occurrences
                    .extend(term.map(|term| (term, start..range.end)));
            }
        });
    }
}
