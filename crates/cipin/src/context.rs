//! Where some words are used: each occurrence, with the text around it.

use cipin_corpus::{
    Cause, Consumer, Corpus, Document, Line, Note, Options, Plan, Reader, Source, Split,
};
use cipin_mapreduce::{Progress, Runner, pool};
use cipin_text::{Analyzer, Locator};

use crate::budget::job_runner;
use crate::input::analyzers::{Analyzers, ByKind, options_for, reject};
use crate::input::documents::LineNumbers;
use crate::input::notes::Notes;
use crate::result::NoticeLog;
use crate::{Absence, Error, Reading, Result, Usage};

/// Small splits give the first occurrences soon, and leave little to wait for when the reader has had enough.
const SPLIT: u64 = 512 << 10;

/// The most characters on each side.
const WIDEST: usize = 1000;

/// Finds exactly the occurrences that a count with the same options would count.
#[derive(Clone)]
pub struct Context {
    /// Each is normalized as text is.
    pub words: Vec<String>,
    /// The characters to give on each side.
    pub width: usize,
    /// Stop after so many occurrences.
    pub n: Option<usize>,
    /// How to read the corpus.
    pub input: Options,
    /// How to find its terms.
    pub analyzer: Analyzer,
    /// It gives the threads, and can cancel the search.
    pub runner: Runner,
}

impl Default for Context {
    fn default() -> Self {
        let (words, n, input, analyzer, runner) = Default::default();
        Self {
            words,
            width: 20,
            n,
            input,
            analyzer,
            runner,
        }
    }
}

/// A word in its field, in the original characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// Its document's, as in a result.
    pub id: String,
    /// What comes before it.
    pub left: String,
    /// As it is written there.
    pub word: String,
    /// What comes after it.
    pub right: String,
}

/// What is known once the search has ended.
pub struct Searched {
    /// The words that were not found, and why. A search that stopped early names none.
    pub absent: Vec<(String, Absence)>,
    /// How the corpus was read, as far as it was.
    pub reading: Reading,
}

impl Context {
    /// Reads `sources`, which may be paths, and gives the occurrences in order, some at a time.
    pub fn run(
        &self,
        sources: impl IntoIterator<Item: Into<Source>>,
        mut each: impl FnMut(Vec<Occurrence>) -> Result + Send,
    ) -> Result<Searched> {
        if self.words.is_empty() || self.width > WIDEST {
            return Err(Usage::Context(WIDEST).into());
        }
        let sources: Vec<Source> = sources.into_iter().map(Into::into).collect();
        let mut notes = Notes::new(
            sources.iter().map(Source::name).collect(),
            &self.input,
            NoticeLog::default(),
        );
        let (reader, analyzers) = (
            Reader::new(options_for(&self.analyzer, &self.input))?,
            Analyzers::new(&self.analyzer)?,
        );
        let corpus = Corpus::list(sources, &reader, None)?;
        let threads = job_runner(&self.runner, corpus.bytes() + self.analyzer.bytes())?.workers();
        let terms: Vec<_> = self
            .words
            .iter()
            .map(|word| self.analyzer.counts_as(word))
            .collect();

        let (mut lines, mut unseen, mut room) = (
            LineNumbers::new(&[]),
            terms.clone(),
            self.n.unwrap_or(usize::MAX),
        );
        let searched = pool::in_order(
            threads,
            |submit| {
                Ok(
                    corpus.splits(&reader, &SmallSplits(&self.runner.progress), &mut |split| {
                        Ok(submit(split)?)
                    })?,
                )
            },
            |locators: &mut Option<ByKind<_>>, split: Split| {
                let locators = locators.get_or_insert_with(|| {
                    analyzers.map(|analyzer| analyzer.locator(terms.clone()))
                });
                let mut search = SplitSearch {
                    context: self,
                    locators,
                    found: Found::default(),
                };
                search.found.lines = split.read(&reader, &mut search)?;
                Ok(search.found)
            },
            |found: Found| {
                let in_file = |line| lines.of(lines.splits(), line);
                found
                    .notes
                    .into_iter()
                    .try_for_each(|note| notes.add(note, in_file))?;
                let mut occurrences = Vec::new();
                for (term, line, mut occurrence) in found.occurrences.into_iter().take(room) {
                    unseen.retain(|unseen| *unseen != terms[term]);
                    occurrence
                        .id
                        .extend(line.map(|line| format!(":{}", in_file(line))));
                    occurrences.push(occurrence);
                }
                lines.push(found.lines);
                room -= occurrences.len();
                each(occurrences)?;
                if room == 0 {
                    Err(Error::Cancelled)
                } else {
                    Ok(())
                }
            },
        );
        match searched {
            Err(Error::Cancelled) if room == 0 => unseen.clear(),
            searched => searched?,
        }
        let absent = self
            .words
            .iter()
            .zip(&terms)
            .filter(|(_, term)| unseen.contains(term));
        Ok(Searched {
            absent: Absence::of_each(&self.analyzer, absent.map(|(word, _)| word))?,
            reading: notes.finish()?,
        })
    }
}

struct SmallSplits<'a>(&'a Progress);

impl Plan for SmallSplits<'_> {
    fn split_size(&self, _: u64) -> u64 {
        SPLIT
    }

    fn carry(&self) -> Option<usize> {
        Some(SPLIT as usize)
    }

    fn check(&self) -> Result<(), Cause> {
        Ok(self.0.check()?)
    }
}

/// What one split holds.
#[derive(Default)]
struct Found {
    /// Each with its term's place, and with the line that its id still lacks.
    occurrences: Vec<(usize, Option<Line>, Occurrence)>,
    notes: Vec<Note>,
    lines: u64,
}

struct SplitSearch<'a> {
    context: &'a Context,
    locators: &'a mut ByKind<Result<Locator, cipin_text::Error>>,
    found: Found,
}

impl Consumer for SplitSearch<'_> {
    fn document(&mut self, document: &Document) -> Result<(), Cause> {
        let Context {
            width, n, runner, ..
        } = self.context;
        runner.progress.check()?;
        let locator = self
            .locators
            .for_document(document)?
            .as_mut()
            .map_err(|error| error.clone())?;
        // A document may be refused and skipped, so all its fields are searched before any occurrence is kept.
        let places = document
            .fields
            .iter()
            .map(|text| locator.find(text))
            .collect::<Result<Vec<_>, _>>()
            .map_err(reject)?;
        let (id, line) = if document.id.is_empty() {
            (&*document.source, document.line)
        } else {
            (&*document.id, None)
        };
        for (text, places) in document.fields.iter().zip(places) {
            let room = n.map_or(usize::MAX, |n| n - self.found.occurrences.len());
            for (term, range) in places.into_iter().take(room) {
                let (before, after) = (&text[..range.start], &text[range.end..]);
                let left_len: usize = before.chars().rev().take(*width).map(char::len_utf8).sum();
                let right_len = after.chars().take(*width).map(char::len_utf8).sum();
                let (left, right) = (
                    before[before.len() - left_len..].into(),
                    after[..right_len].into(),
                );
                self.found.occurrences.push((
                    term,
                    line,
                    Occurrence {
                        id: id.into(),
                        left,
                        word: text[range].into(),
                        right,
                    },
                ));
            }
        }
        Ok(())
    }

    fn note(&mut self, note: Note) -> Result<(), Cause> {
        self.found.notes.push(note);
        Ok(())
    }

    fn advance(&mut self, _: u64) -> Result<(), Cause> {
        Ok(())
    }
}
