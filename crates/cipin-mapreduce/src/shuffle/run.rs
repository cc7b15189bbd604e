//! Runs: sorted keys with their values, in a temporary file.
//!
//! A run is a series of groups: a key's item, an item for each of its values, and a zero. An item is its length
//! plus one, as a VLong, and then a Writable's bytes. So a key is stored once, and values can be read one at a time.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use std::path::Path;
use std::sync::Arc;

use cipin_writable::Writable;

use crate::{Progress, Result};

/// The bytes that a reader asks the disk for at a time.
pub(crate) const READ_BUFFER: usize = 64 << 10;

/// A range of a [`Spill`]. The file lives as long as any of its runs.
#[derive(Clone)]
pub(crate) struct Run {
    file: Arc<File>,
    range: Range<u64>,
}

impl Run {
    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// Moves up to `limit` bytes from the front of the run to the end of `out`.
    pub fn take(&mut self, limit: usize, out: &mut Vec<u8>) -> io::Result<usize> {
        let (old, len) = (out.len(), self.size().min(limit as u64) as usize);
        out.resize(old + len, 0);
        cipin_storage::read_exact_at(&self.file, &mut out[old..], self.range.start)?;
        self.range.start += len as u64;
        Ok(len)
    }
}

/// One worker's runs, end to end in a single file, so that a job needs few file handles.
/// The file has no name, so not even a killed process leaves it behind.
pub(crate) struct Spill {
    writer: BufWriter<Arc<File>>,
    folder: String,
    pending: Range<u64>,
}

impl Spill {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let name = folder.display().to_string();
        let file = tempfile::tempfile_in(folder).map_err(|error| explain(&name, error))?;
        Ok(Self {
            writer: BufWriter::with_capacity(4 * READ_BUFFER, Arc::new(file)),
            folder: name,
            pending: 0..0,
        })
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.pending.end += bytes.len() as u64;
        self.writer
            .write_all(bytes)
            .map_err(|error| explain(&self.folder, error))
    }

    /// Everything written since the last run.
    pub fn end_run(&mut self) -> io::Result<Run> {
        self.writer
            .flush()
            .map_err(|error| explain(&self.folder, error))?;
        let range = self.pending.clone();
        self.pending.start = range.end;
        Ok(Run {
            file: self.writer.get_ref().clone(),
            range,
        })
    }
}

fn explain(folder: &str, error: io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!("cannot write temporary files in {folder}: {error}"),
    )
}

pub(crate) const END_OF_GROUP: [u8; 1] = [0];

#[inline]
pub(crate) fn write_item(item: &impl Writable, out: &mut Vec<u8>) {
    // Most items are short, so one byte is kept for the length, and widened only when that was too few.
    let start = out.len();
    out.push(0);
    item.write(out);
    match out.len() - start {
        short @ ..128 => out[start] = short as u8,
        long => drop(out.splice(start..=start, (long as u64).to_bytes())),
    }
}

/// Splits the next item off `bytes`, which this process wrote.
#[inline]
pub(crate) fn split_item<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = u64::read(bytes).ok()?.checked_sub(1)?;
    bytes.split_off(..len as usize)
}

pub(crate) struct RunReader {
    run: Run,
    buffer: Vec<u8>,
    position: usize,
    progress: Progress,
}

impl RunReader {
    pub fn new(run: Run, progress: Progress) -> Self {
        Self {
            run,
            buffer: Vec::new(),
            position: 0,
            progress,
        }
    }

    /// The next key, or `None` at the end of the run.
    #[inline]
    pub fn key<K: Writable>(&mut self) -> Result<Option<K>> {
        if self.position == self.buffer.len() && self.run.size() == 0 {
            self.buffer = Vec::new();
            self.position = 0;
            return Ok(None);
        }
        Ok(Some(self.item()?.ok_or("a run has a group without a key")?))
    }

    /// The next value, or `None` at the end of the group.
    #[inline]
    pub fn item<T: Writable>(&mut self) -> Result<Option<T>> {
        const LONGEST_VLONG: usize = 9;
        self.fill(LONGEST_VLONG)?;
        let mut rest = &self.buffer[self.position..];
        let len = u64::read(&mut rest)? as usize;
        self.position = self.buffer.len() - rest.len();
        let Some(len) = len.checked_sub(1) else {
            return Ok(None);
        };
        self.fill(len)?;
        let bytes = self.buffer[self.position..]
            .get(..len)
            .ok_or("a run ends in the middle of a value")?;
        self.position += len;
        Ok(Some(T::from_bytes(bytes)?))
    }

    #[inline]
    fn fill(&mut self, wanted: usize) -> Result {
        if self.buffer.len() - self.position >= wanted {
            Ok(())
        } else {
            self.refill(wanted)
        }
    }

    #[cold]
    fn refill(&mut self, wanted: usize) -> Result {
        let size = wanted.max(READ_BUFFER);
        self.buffer.drain(..self.position);
        self.position = 0;
        // One large value must not leave a large buffer in each of hundreds of readers.
        self.buffer.shrink_to(size);
        let read = self.run.take(size - self.buffer.len(), &mut self.buffer)?;
        self.progress.advance(read as u64);
        Ok(self.progress.check()?)
    }
}
