//! Reading a corpus from start to end, on this thread.

use crate::{
    Cause, Consumer, Corpus, Document, Error, Note, Notice, Options, Plan, Reader, Result, Source,
};

/// What [`read_in_order`] gives.
pub enum Item<'a> {
    /// Its line is its file's.
    Document(&'a Document),
    /// Something was repaired or left out.
    Notice(Notice),
}

/// Gives the documents of a corpus as a count sees them, up to `most` of them.
pub fn read_in_order(
    sources: Vec<Source>,
    options: Options,
    most: u64,
    each: &mut dyn FnMut(Item) -> Result<(), Cause>,
) -> Result {
    let reader = Reader::new(options)?;
    let mut giver = Giver { each, left: most };
    let done = Corpus::list(sources, &reader, None)?.splits(&reader, &WholeFiles, &mut |split| {
        Ok(split.read(&reader, &mut giver).map(drop)?)
    });
    match done {
        Err(Error::Stopped(cause)) => match cause
            .downcast::<Error>()
            .map_or_else(Error::Stopped, |own| *own)
        {
            Error::Stopped(cause) if cause.is::<Enough>() => Ok(()),
            error => Err(error),
        },
        done => done,
    }
}

#[derive(Debug, thiserror::Error)]
#[error("enough documents were read")]
struct Enough;

/// No file is cut into ranges, so each knows its own line numbers.
struct WholeFiles;

impl Plan for WholeFiles {
    fn split_size(&self, _: u64) -> u64 {
        u64::MAX
    }

    fn carry(&self) -> Option<usize> {
        Some(1 << 20)
    }
}

struct Giver<'a> {
    each: &'a mut dyn FnMut(Item) -> Result<(), Cause>,
    left: u64,
}

impl Consumer for Giver<'_> {
    fn document(&mut self, document: &Document) -> Result<(), Cause> {
        self.left = self.left.checked_sub(1).ok_or(Enough)?;
        (self.each)(Item::Document(document))
    }

    fn note(&mut self, note: Note) -> Result<(), Cause> {
        let notices = match note {
            Note::Read(file) => file.notices()?,
            Note::Notice(notice, _) => vec![notice],
        };
        notices
            .into_iter()
            .map(Item::Notice)
            .try_for_each(&mut self.each)
    }

    fn advance(&mut self, _: u64) -> Result<(), Cause> {
        Ok(())
    }
}
