//! A corpus as the input of a job.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cipin_corpus::{
    Consumer, Corpus, Document, FileRead, Line, Note, Notice, Options, Reader, Source, Split,
};
use cipin_mapreduce::{Counters, Feed, FileWriter, Input, Location, Output, Plan, Result};

/// Each map task's counter of the lines that its split adds to the later splits of the same file.
const LINES: &str = "lines before later splits";

/// The documents of any corpus that `cipin count` reads, as an [`Input`] for a job of your own.
pub struct Documents {
    reader: Reader,
    locations: Vec<Location>,
    listing: Mutex<Listing>,
    output: Option<Location>,
    notes: Option<Output<FileWriter>>,
}

/// Listing waits until it is needed, because a worker on a cluster builds the job too, and needs none.
enum Listing {
    Waiting(Vec<Source>),
    Done(cipin_corpus::Result<Corpus>),
}

impl Documents {
    /// The folder of a job's output where [`Note`]s go, as JSON Lines.
    pub(crate) const NOTES: &str = "_notes";

    /// `sources` may be paths.
    pub fn new(
        sources: impl IntoIterator<Item: Into<Source>>,
        options: Options,
    ) -> crate::Result<Self> {
        let sources: Vec<Source> = sources.into_iter().map(Into::into).collect();
        let locations = sources
            .iter()
            .filter_map(Source::location)
            .cloned()
            .collect();
        let listing = Listing::Waiting(sources).into();
        Ok(Self {
            reader: Reader::new(options)?,
            locations,
            listing,
            output: None,
            notes: None,
        })
    }

    /// Keeps the notes for the caller to sum up, and leaves `output` out of the input.
    pub(crate) fn for_result(self, output: &Location) -> Self {
        Self {
            output: Some(output.clone()),
            notes: Some(Output::new(Self::NOTES, Ok)),
            ..self
        }
    }

    pub(crate) fn options(&self) -> &Options {
        self.reader.options()
    }

    /// Lists the inputs, and says how much memory that takes.
    pub(crate) fn listing_bytes(&self) -> usize {
        if let Listing::Done(Ok(corpus)) = &*self.listed() {
            corpus.bytes()
        } else {
            0
        }
    }

    fn listed(&self) -> MutexGuard<'_, Listing> {
        let mut listing = self.listing.lock().unwrap_or_else(PoisonError::into_inner);
        if let Listing::Waiting(sources) = &mut *listing {
            *listing = Listing::Done(Corpus::list(
                std::mem::take(sources),
                &self.reader,
                self.output.as_ref(),
            ));
        }
        listing
    }
}

impl Input for Documents {
    type Split = Split;
    type Record = Document;

    fn size(&self) -> Option<u64> {
        if let Listing::Done(Ok(corpus)) = &*self.listed() {
            corpus.size()
        } else {
            None
        }
    }

    fn locations(&self) -> Vec<Location> {
        self.locations.clone()
    }

    fn splits(&self, plan: &Plan, each: &mut dyn FnMut(Split) -> Result) -> Result {
        let Listing::Done(corpus) =
            std::mem::replace(&mut *self.listed(), Listing::Waiting(Vec::new()))
        else {
            unreachable!("`listed` has listed it")
        };
        Ok(corpus?.splits(&self.reader, &RunnersPlan(plan), each)?)
    }

    fn share_before(&self, split: &Split) -> f64 {
        split.share_before()
    }

    fn read(&self, split: Split, feed: &mut impl Feed<Document>) -> Result {
        let lines = split.read(
            &self.reader,
            &mut Feeder {
                feed,
                notes: self.notes.as_ref(),
            },
        )?;
        feed.task().count(LINES, lines);
        Ok(())
    }
}

struct RunnersPlan<'a>(&'a Plan);

impl cipin_corpus::Plan for RunnersPlan<'_> {
    fn split_size(&self, remaining: u64) -> u64 {
        self.0.split_size(remaining)
    }

    fn carry(&self) -> Option<usize> {
        self.0.carry()
    }

    fn check(&self) -> Result {
        Ok(self.0.progress().check()?)
    }
}

struct Feeder<'a, F> {
    feed: &'a mut F,
    notes: Option<&'a Output<FileWriter>>,
}

impl<F: Feed<Document>> Consumer for Feeder<'_, F> {
    fn document(&mut self, document: &Document) -> Result {
        self.feed.record(document)
    }

    fn note(&mut self, note: Note) -> Result {
        let task = self.feed.task();
        match (self.notes, note) {
            (Some(notes), note) => {
                let file = task.to(notes)?;
                serde_json::to_writer(&mut *file, &note)?;
                file.write_all(b"\n")?;
            }
            (None, Note::Read(read)) => {
                let FileRead {
                    file,
                    encoding,
                    repairs,
                    ..
                } = *read;
                repairs.check(&file, &encoding.unwrap_or_default())?;
                task.count("invalid byte sequences", repairs.invalid);
            }
            (None, Note::Notice(Notice::Skipped { .. }, _)) => task.count("records skipped", 1),
            (None, Note::Notice(..)) => task.count("files passed over", 1),
        }
        Ok(())
    }

    fn advance(&mut self, bytes: u64) -> Result {
        self.feed.task().advance(bytes)
    }
}

/// Turns a [`Line`] of a split into the line of its file.
pub(crate) struct LineNumbers {
    /// For each split, and for the one after the last, the sum of the earlier splits' lines.
    before: Vec<u64>,
}

impl LineNumbers {
    pub fn new(maps: &[Counters]) -> Self {
        let mut numbers = Self { before: vec![0] };
        maps.iter().for_each(|map| numbers.push(map.get(LINES)));
        numbers
    }

    /// Adds the next split, which has so many lines.
    pub fn push(&mut self, lines: u64) {
        self.before.push(self.before[self.splits()] + lines);
    }

    pub fn splits(&self) -> usize {
        self.before.len() - 1
    }

    pub fn of(&self, split: usize, line: Line) -> u64 {
        line.number + self.before[split] - self.before[split - line.splits_before as usize]
    }
}
