//! Inputs that cut files by position: lines of text, and SequenceFiles.

use std::io::{self, BufRead, BufReader};
use std::marker::PhantomData;
use std::ops::Range;

use cipin_storage::{Found, Kind, Stamp, Walk};
use cipin_writable::{Writable, seq};
use serde::{Deserialize, Serialize};

use crate::{Feed, Input, Location, Plan, Result};

/// A range of a file. A record that begins in it belongs to it.
#[derive(Serialize, Deserialize)]
pub struct FileSplit {
    location: Location,
    /// All the splits of a file must be of one version of it.
    stamp: Stamp,
    range: Range<u64>,
}

/// Files and folders. As in Hadoop, names in a folder that begin with `_` or `.` are left out.
struct Files(Vec<Location>);

impl Files {
    fn new(paths: impl IntoIterator<Item: Into<Location>>) -> Self {
        Self(paths.into_iter().map(Into::into).collect())
    }

    fn list(&self) -> io::Result<Vec<(Location, Stamp)>> {
        let mut files = Vec::new();
        for top in &self.0 {
            let top = Found::at(&top.resolve()?);
            let (mut walk, mut next) = (Walk::default(), Some(top));
            while let Some(Found {
                location,
                kind,
                stamp,
                ..
            }) = next
            {
                match kind? {
                    Kind::File(_) => files.push((location, stamp)),
                    Kind::Folder => drop(walk.enter(&location)?),
                    Kind::Stream => {
                        return Err(io::Error::other(format!(
                            "{location} is a pipe, which cannot be cut into splits"
                        )));
                    }
                }
                next = walk
                    .find(|found| !matches!(found.name().as_encoded_bytes(), [b'_' | b'.', ..]));
            }
        }
        Ok(files)
    }

    fn size(&self) -> Option<u64> {
        Some(
            self.list()
                .ok()?
                .iter()
                .map(|(_, stamp)| stamp.size())
                .sum(),
        )
    }

    fn splits(&self, plan: &Plan, each: &mut dyn FnMut(FileSplit) -> Result) -> Result {
        let files = self.list()?;
        let mut remaining = files.iter().map(|(_, stamp)| stamp.size()).sum();
        for (location, stamp) in files {
            let size = stamp.size();
            let stamp = if plan.carry().is_some() {
                stamp
            } else {
                stamp.for_any_machine()
            };
            let mut start = 0;
            while start < size {
                let end = size.min(start + plan.split_size(remaining));
                each(FileSplit {
                    location: location.clone(),
                    stamp,
                    range: start..end,
                })?;
                (start, remaining) = (end, remaining - (end - start));
            }
        }
        Ok(())
    }
}

/// Like Hadoop's TextInputFormat: each line of some uncompressed UTF-8 files, without its LF or CR LF.
pub struct Lines(Files);

impl Lines {
    /// `paths` are files or folders.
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

    fn read(
        &self,
        FileSplit {
            location,
            stamp,
            range,
        }: FileSplit,
        feed: &mut impl Feed<str>,
    ) -> Result {
        let file = location.open()?.unchanged_since(stamp)?;
        // Reading begins one byte early, to see whether a line begins just where the range does.
        let mut at = range.start.saturating_sub(1);
        let mut lines =
            BufReader::with_capacity(128 << 10, file.range(at..file.size().max(range.end)));
        if range.start > 0 {
            at += lines.skip_until(b'\n')? as u64;
        }
        let mut line = Vec::new();
        while at < range.end {
            line.clear();
            lines.read_until(b'\n', &mut line)?;
            let text = str::from_utf8(&line)
                .map_err(|_| format!("{location}: the line at byte {at} is not UTF-8. For compressed files and other encodings, read `cipin::Documents`"))?;
            let text = text
                .strip_prefix('\u{feff}')
                .filter(|_| at == 0)
                .unwrap_or(text);
            feed.record(text.trim_end_matches(['\n', '\r']))?;
            at += line.len() as u64;
        }
        feed.task().advance(range.end - range.start)
    }
}

/// The records of some SequenceFiles, such as an earlier job's output.
pub struct SequenceFiles<K, V>(Files, PhantomData<fn() -> (K, V)>);

impl<K, V> SequenceFiles<K, V> {
    /// `paths` are files or folders.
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

    fn read(
        &self,
        FileSplit {
            location,
            stamp,
            range,
        }: FileSplit,
        feed: &mut impl Feed<(K, V)>,
    ) -> Result {
        let named = |error| format!("{location}: {error}");
        let file = location.open()?.unchanged_since(stamp)?;
        let mut reader = seq::Reader::split(file, range.clone()).map_err(named)?;
        while let Some(record) = reader.read().map_err(named)? {
            feed.record(&record)?;
        }
        feed.task().advance(range.end - range.start)
    }
}
