//! Listing a corpus, and cutting it into splits.

use std::io::Read;
use std::sync::Arc;

use arrow_array::RecordBatchReader;
use cipin_storage::{FileReader, Kind, Location};

use crate::decode::blocks::Blocks;
use crate::format::binary::parquet;
use crate::format::{Cell, Dialect, Layout, Value};
use crate::list::folder::Walk;
use crate::list::names::{display, folder_name};
use crate::record::rows::Rows;
use crate::split::read::open;
use crate::split::unpack::{container, decompress, unreadable};
use crate::split::{EachItem, Origin, SplitItem};
use crate::{Cause, Error, Reader, Result, Split};

/// Opening a file and finding its encoding cost as much as counting this many bytes.
const FILE_COST: u64 = 4 << 10;

/// A record as pairs of a column and its text.
type Pairs = Vec<(String, String)>;

/// One input of a corpus.
pub enum Source {
    /// A file, a folder, an archive or a pipe. `-` is standard input.
    Path(Location),
    /// Records from the program's memory, as pairs of a column and its text.
    Records(Box<dyn Iterator<Item = Result<Pairs, Cause>> + Send>),
    /// An Arrow table.
    Table(Box<dyn RecordBatchReader + Send>),
}

impl<P: Into<Location>> From<P> for Source {
    fn from(path: P) -> Self {
        Self::Path(path.into())
    }
}

impl Source {
    /// Where it is, unless only this process can read it.
    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::Path(location) if location.path() != "-" => Some(location),
            _ => None,
        }
    }

    /// What messages and results call it.
    pub fn name(&self) -> String {
        match self {
            Self::Path(location) if location.path() == "-" => "<stdin>".into(),
            Self::Path(location) => display(location),
            Self::Records(_) => "<records>".into(),
            Self::Table(_) => "<table>".into(),
        }
    }
}

enum Entry {
    Listed(SplitItem),
    /// An input that can be read only once, and whose size is unknown.
    Once(Origin, Source),
}

/// The files of some inputs, in order.
pub struct Corpus {
    entries: Vec<Entry>,
}

impl Corpus {
    /// Lists the inputs. The folder `output` is left out, should it lie inside one of them.
    pub fn list(sources: Vec<Source>, reader: &Reader, output: Option<&Location>) -> Result<Self> {
        let output = output.map(Location::resolve).transpose()?;
        let mut entries = Vec::new();
        for (input, source) in sources.into_iter().enumerate() {
            let mut origin =
                Origin { input, name: source.name().into(), within: 0, label: "".into(), is_named: true, depth: 0 };
            match source.location() {
                Some(location) => match location.kind()? {
                    Kind::File(size) => {
                        let folder = location.with_path(location.path().parent().unwrap_or(location.path()));
                        origin.label = folder_name(&folder).into();
                        entries.push(Entry::Listed(SplitItem::File { origin, location: location.clone(), size }));
                    }
                    Kind::Folder => {
                        let mut walk =
                            Walk { reader, input, output: output.as_ref(), above: Vec::new(), items: Vec::new() };
                        walk.folder(location, "")?;
                        entries.extend(walk.items.into_iter().map(Entry::Listed));
                    }
                    Kind::Stream => entries.push(Entry::Once(origin, source)),
                },
                None => entries.push(Entry::Once(origin, source)),
            }
        }
        Ok(Self { entries })
    }

    /// The bytes of all files as they are stored, unless an input is a stream.
    pub fn size(&self) -> Option<u64> {
        let size = |entry: &Entry| match entry {
            Entry::Listed(SplitItem::File { size, .. }) => Some(*size),
            Entry::Listed(_) => Some(0),
            Entry::Once(..) => None,
        };
        self.entries.iter().map(size).sum()
    }

    /// Gives the splits in order. `split_size` says how many bytes one should cover when so many remain.
    ///
    /// A file that cannot be cut by position is read here, and shared out in splits that `carry` up to so many bytes.
    /// With `None`, as on a cluster, such a file is one split.
    pub fn splits(
        self,
        reader: &Reader,
        split_size: &dyn Fn(u64) -> u64,
        carry: Option<usize>,
        each: &mut dyn FnMut(Split) -> Result<(), Cause>,
    ) -> Result {
        let cost =
            |entry: &Entry| if let Entry::Listed(SplitItem::File { size, .. }) = entry { size + FILE_COST } else { 0 };
        let remaining = self.entries.iter().map(cost).sum();
        let mut planner = Planner {
            reader,
            split_size,
            carry,
            each,
            remaining,
            split: Split::default(),
            cost: 0,
            held: 0,
            carried: 0,
        };
        let planned = self.entries.into_iter().try_for_each(|entry| match entry {
            Entry::Listed(SplitItem::File { origin, location, size }) => planner.file(origin, location, size),
            Entry::Listed(item) => planner.add(item, 0, 0),
            Entry::Once(origin, source) => planner.once(&origin, source),
        });
        // A bad record in what is gathered comes before whatever stopped the planning, and should be the error.
        planner.close().and(planned)
    }
}

struct Planner<'a> {
    reader: &'a Reader,
    split_size: &'a dyn Fn(u64) -> u64,
    carry: Option<usize>,
    each: &'a mut dyn FnMut(Split) -> Result<(), Cause>,
    /// The cost of all that is not in a closed split.
    remaining: u64,
    split: Split,
    cost: u64,
    /// The bytes that the open split carries.
    held: usize,
    /// The bytes that all closed splits carried.
    carried: usize,
}

impl Planner<'_> {
    fn close(&mut self) -> Result {
        self.remaining = self.remaining.saturating_sub(std::mem::take(&mut self.cost));
        self.carried += std::mem::take(&mut self.held);
        let split = std::mem::take(&mut self.split);
        if split.items.is_empty() { Ok(()) } else { (self.each)(split).map_err(Error::Stopped) }
    }

    /// Adds an item that stands for `size` bytes of input.
    fn add(&mut self, item: SplitItem, size: u64, cost: u64) -> Result {
        let is_carried = !matches!(item, SplitItem::File { .. } | SplitItem::Range { .. } | SplitItem::Note(_));
        self.held += if is_carried { item.bytes() } else { 0 };
        self.cost += cost;
        self.split.items.push((item, size));
        // The first splits are small, so that no thread waits long for its first one.
        let most_held = self.carry.unwrap_or(usize::MAX).min((self.carried / 3).max(256 << 10));
        if self.cost >= (self.split_size)(self.remaining) || self.held >= most_held { self.close() } else { Ok(()) }
    }

    fn file(&mut self, origin: Origin, location: Location, size: u64) -> Result {
        // A worker elsewhere has a working folder of its own.
        let location = if self.carry.is_none() { location.resolve()? } else { location };
        let split_size = (self.split_size)(self.remaining);
        // A compressed file holds a few times its size.
        let is_small = size.saturating_mul(4) <= split_size;
        // A file that cannot be opened fails in the task that reads it, in its turn.
        let file = if is_small { None } else { open(&location, size).ok() };
        let probed = file.as_ref().and_then(|file| self.probe(&origin, file));
        match (file, probed) {
            (Some(file), Some((dialect, start))) if size > split_size => {
                self.ranges(&origin, &location, &file, dialect, start)
            }
            (Some(file), None) if self.carry.is_some() => {
                let (reader, mut counted) = (self.reader, file.bytes_read());
                let stream = Box::new(file.clone());
                reader.unpack(&origin, stream, Some(file.clone()), &mut |item| {
                    let read = file.bytes_read().min(size).max(counted);
                    let size = read - std::mem::replace(&mut counted, read);
                    self.add(item, size, size)
                })
            }
            _ => self.add(SplitItem::File { origin, location, size }, size, size + FILE_COST),
        }
    }

    /// The dialect of a file that can be cut by position, and where its first record is.
    fn probe(&self, origin: &Origin, file: &FileReader) -> Option<(Dialect, u64)> {
        let mut blocks = Blocks::new(Box::new(file.range(0..file.size())));
        if decompress(&mut blocks) || container(&mut blocks).is_some() {
            return None;
        }
        let dialect = self.reader.sniffer().dialect(&mut blocks, origin).ok()?.ok()?;
        (dialect.layout.is_splittable() && !dialect.decoding.is_transcoded).then_some((dialect, blocks.position))
    }

    fn ranges(
        &mut self,
        origin: &Origin,
        location: &Location,
        file: &FileReader,
        dialect: Dialect,
        mut start: u64,
    ) -> Result {
        self.close()?;
        let dialect = Arc::new(dialect);
        for splits_before in 0.. {
            let from = start + (self.split_size)(self.remaining);
            let end = next_boundary(file, dialect.layout, from).map_err(|error| unreadable(origin, error))?;
            let (origin, location, dialect) = (origin.clone(), location.clone(), dialect.clone());
            self.add(
                SplitItem::Range { origin, location, dialect, range: start..end, splits_before },
                end - start,
                end - start,
            )?;
            self.close()?;
            start = end;
            if end == file.size() {
                break;
            }
        }
        Ok(())
    }

    fn once(&mut self, origin: &Origin, source: Source) -> Result {
        if self.carry.is_none() {
            return Err(origin.unsuitable("only this machine can read it. For a cluster, save it as a file on HDFS"));
        }
        let reader = self.reader;
        let out: &mut EachItem = &mut |item| {
            let size = item.bytes() as u64;
            self.add(item, size, 0)
        };
        match source {
            Source::Path(location) if location.path() == "-" => {
                reader.unpack(origin, Box::new(std::io::stdin().lock()), None, out)
            }
            Source::Path(location) => reader.unpack(origin, location.stream()?, None, out),
            Source::Table(batches) => {
                Rows::gather(origin, None, reader, out, |rows| parquet::read_batches(batches, rows))
            }
            Source::Records(records) => Rows::gather(origin, None, reader, out, |rows| read_records(records, rows)),
        }
    }
}

fn read_records(records: impl Iterator<Item = Result<Pairs, Cause>>, rows: &mut Rows) -> Result {
    let cell = |(name, text): (String, String)| Cell { name: name.into(), value: Value::Text(text.into()) };
    for (number, record) in (1..).zip(records) {
        let built = rows.build(&record.map_err(Error::Stopped)?.into_iter().map(cell).collect::<Vec<_>>())?;
        rows.push(number, built)?;
    }
    Ok(())
}

/// The first place between two records at or after `from`, or the end of the file.
fn next_boundary(file: &FileReader, layout: Layout, mut from: u64) -> std::io::Result<u64> {
    let (mut window, mut size) = (Vec::new(), 16 << 10);
    while from < file.size() {
        window.clear();
        file.range(from..file.size().min(from + size)).read_to_end(&mut window)?;
        match layout.boundary(&window, 0) {
            Some(at) => return Ok(from + at as u64),
            None if from + size >= file.size() => break,
            None if size < 4 << 20 => size *= 4,
            None => from += size / 2,
        }
    }
    Ok(file.size())
}
