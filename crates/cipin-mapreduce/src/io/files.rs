//! Inputs that cut files by position: lines of text, and SequenceFiles.

use std::io::{self, BufRead, BufReader};
use std::marker::PhantomData;
use std::ops::Range;

use cipin_storage::Kind;
use cipin_writable::{Writable, seq};
use serde::{Deserialize, Serialize};

use crate::{Feed, Input, Location, Plan, Result};

/// A range of a file. A record that begins in it belongs to it.
#[derive(Serialize, Deserialize)]
pub struct FileSplit {
    location: Location,
    range: Range<u64>,
}

/// Files and folders. As in Hadoop, names in a folder that begin with `_` or `.` are left out.
struct Files(Vec<Location>);

impl Files {
    fn new(paths: impl IntoIterator<Item: Into<Location>>) -> Self {
        Self(paths.into_iter().map(Into::into).collect())
    }

    fn list(&self) -> io::Result<Vec<(Location, u64)>> {
        fn add(location: Location, kind: Kind, files: &mut Vec<(Location, u64)>) -> io::Result<()> {
            let is_hidden = |entry: &Location| {
                entry.path().file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]))
            };
            match kind {
                Kind::File(size) => files.push((location, size)),
                Kind::Stream => {
                    return Err(io::Error::other(format!("{location} is a pipe, which cannot be cut into splits")));
                }
                Kind::Folder => {
                    for (entry, kind) in location.list()?.into_iter().filter(|(entry, _)| !is_hidden(entry)) {
                        add(entry, kind?, files)?;
                    }
                }
            }
            Ok(())
        }
        let mut files = Vec::new();
        self.0.iter().try_for_each(|location| add(location.resolve()?, location.kind()?, &mut files))?;
        Ok(files)
    }

    fn size(&self) -> Option<u64> {
        Some(self.list().ok()?.iter().map(|(_, size)| size).sum())
    }

    fn splits(&self, plan: &Plan, each: &mut dyn FnMut(FileSplit) -> Result) -> Result {
        let files = self.list()?;
        let mut remaining = files.iter().map(|(_, size)| size).sum();
        for (location, size) in files {
            let mut start = 0;
            while start < size {
                let end = size.min(start + plan.split_size(remaining));
                each(FileSplit { location: location.clone(), range: start..end })?;
                (start, remaining) = (end, remaining - (end - start));
            }
        }
        Ok(())
    }
}

/// Like Hadoop's TextInputFormat: each line of some uncompressed UTF-8 files, without its LF or CR LF.
pub struct Lines(Files);

impl Lines {
    pub fn new(paths: impl IntoIterator<Item: Into<Location>>) -> Self {
        Self(Files::new(paths))
    }
}

impl Input for Lines {
    type Split = FileSplit;
    type Record = str;

    fn size(&self) -> Option<u64> {
        self.0.size()
    }

    fn locations(&self) -> Vec<Location> {
        self.0.0.clone()
    }

    fn splits(&self, plan: &Plan, each: &mut dyn FnMut(FileSplit) -> Result) -> Result {
        self.0.splits(plan, each)
    }

    fn read(&self, FileSplit { location, range }: FileSplit, feed: &mut impl Feed<str>) -> Result {
        let (file, mut at) = (location.open()?, range.start.saturating_sub(1));
        let mut lines = BufReader::with_capacity(128 << 10, file.range(at..file.size().max(range.end)));
        if range.start > 0 {
            at += lines.skip_until(b'\n')? as u64;
        }
        let mut line = Vec::new();
        while at < range.end {
            line.clear();
            lines.read_until(b'\n', &mut line)?;
            let text = str::from_utf8(&line).map_err(|_| format!("{location}: the line at byte {at} is not UTF-8"))?;
            let text = text.strip_prefix('\u{feff}').filter(|_| at == 0).unwrap_or(text);
            feed.record(text.trim_end_matches(['\n', '\r']))?;
            at += line.len() as u64;
        }
        feed.task().advance(range.end - range.start)
    }
}

/// The records of some SequenceFiles, such as an earlier job's output.
pub struct SequenceFiles<K, V>(Files, PhantomData<fn() -> (K, V)>);

impl<K, V> SequenceFiles<K, V> {
    pub fn new(paths: impl IntoIterator<Item: Into<Location>>) -> Self {
        Self(Files::new(paths), PhantomData)
    }
}

impl<K: Writable, V: Writable> Input for SequenceFiles<K, V> {
    type Split = FileSplit;
    type Record = (K, V);

    fn size(&self) -> Option<u64> {
        self.0.size()
    }

    fn locations(&self) -> Vec<Location> {
        self.0.0.clone()
    }

    fn splits(&self, plan: &Plan, each: &mut dyn FnMut(FileSplit) -> Result) -> Result {
        self.0.splits(plan, each)
    }

    fn read(&self, FileSplit { location, range }: FileSplit, feed: &mut impl Feed<(K, V)>) -> Result {
        let named = |error| format!("{location}: {error}");
        let mut reader = seq::Reader::split(location.open()?, range.clone()).map_err(named)?;
        while let Some(record) = reader.read().map_err(named)? {
            feed.record(&record)?;
        }
        feed.task().advance(range.end - range.start)
    }
}
