//! Cutting a corpus into splits.

use std::io::Read;
use std::sync::Arc;

use cipin_storage::{FileReader, Location, Stamp};

use super::unpack::Unpacker;
use super::{EachItem, SplitItem};
use crate::container::{Container, decompress};
use crate::decode::blocks::{BLOCK, Blocks};
use crate::detect;
use crate::detect::prose::SURVEYED;
use crate::format::binary::parquet;
use crate::format::{Cell, Dialect, Layout};
use crate::list::origin::Origin;
use crate::list::pipe::Pipe;
use crate::list::source::Pairs;
use crate::list::{Listed, names};
use crate::record::rows::Rows;
use crate::{Cause, Corpus, Error, Problem, Reader, Result, Source, Split};

/// Opening a file and finding its encoding cost as much as counting this many bytes.
const FILE_COST: u64 = 4 << 10;

/// A byte of a PDF or Word file takes about so many times as long as one of text.
const DOCUMENT_COST: u64 = 8;

/// How long a file takes, as bytes of text.
fn cost(size: u64, is_document: bool) -> u64 {
    FILE_COST + size * if is_document { DOCUMENT_COST } else { 1 }
}

/// How a corpus is to be cut.
pub trait Plan {
    /// How many bytes a split should cover when so many remain.
    fn split_size(&self, remaining: u64) -> u64;

    /// The bytes that a split may carry in memory. A file that cannot be cut by position is read while planning, and
    /// shared out in such splits. With `None`, as on a cluster, it is one split.
    fn carry(&self) -> Option<usize>;

    /// Fails if planning should stop. It is asked while a pipe is silent.
    fn check(&self) -> Result<(), Cause> {
        Ok(())
    }
}

/// A plan for one machine, whose splits all have this many bytes.
pub struct SameSize(pub u64);

impl Plan for SameSize {
    fn split_size(&self, _: u64) -> u64 {
        self.0
    }

    fn carry(&self) -> Option<usize> {
        Some(self.0 as usize)
    }
}

impl Corpus {
    /// Gives the splits in order.
    pub fn splits(
        self,
        reader: &Reader,
        plan: &dyn Plan,
        each: &mut dyn FnMut(Split) -> Result<(), Cause>,
    ) -> Result {
        let total = self
            .listed
            .iter()
            .filter_map(|listed| Some(cost(listed.size()?, listed.is_document())))
            .sum();
        let mut planner = Planner {
            reader,
            plan,
            each,
            total,
            remaining: total,
            open: OpenSplit::default(),
            carried: 0,
        };
        let planned = self.listed.into_iter().try_for_each(|listed| match listed {
            Listed::InFolder(file) => {
                let stamp = file.stamp;
                planner.file(file.whereabouts(), stamp)
            }
            Listed::Named(file, stamp) => planner.file(*file, stamp),
            Listed::Notice(notice) => planner.add(SplitItem::Notice(*notice), 0, 0),
            Listed::Once(input) => planner.once(&input.0, input.1),
        });
        // A bad record in the open split comes before whatever stopped the planning, and should be the error.
        planner.close().and(planned)
    }
}

#[derive(Default)]
struct OpenSplit {
    items: Vec<(SplitItem, u64)>,
    cost: u64,
    /// The bytes that its items carry.
    held: usize,
}

struct Planner<'a> {
    reader: &'a Reader,
    plan: &'a dyn Plan,
    each: &'a mut dyn FnMut(Split) -> Result<(), Cause>,
    /// The cost of all files.
    total: u64,
    /// The cost of all that is not in a closed split.
    remaining: u64,
    open: OpenSplit,
    /// The bytes that all closed splits carried.
    carried: usize,
}

impl Planner<'_> {
    fn close(&mut self) -> Result {
        let OpenSplit { items, cost, held } = std::mem::take(&mut self.open);
        let share_before = (self.total - self.remaining) as f64 / self.total.max(1) as f64;
        self.remaining = self.remaining.saturating_sub(cost);
        self.carried += held;
        if items.is_empty() {
            Ok(())
        } else {
            (self.each)(Split {
                items,
                share_before,
            })
            .map_err(Error::Stopped)
        }
    }

    /// Adds an item that stands for `size` bytes of input.
    fn add(&mut self, item: SplitItem, size: u64, cost: u64) -> Result {
        self.open.held += if item.carries_data() { item.bytes() } else { 0 };
        self.open.cost += cost;
        self.open.items.push((item, size));
        // The first splits are small, so that no thread waits long for its first one.
        let most_held = self
            .plan
            .carry()
            .unwrap_or(usize::MAX)
            .min((self.carried / 3).max(256 << 10));
        let is_full =
            self.open.cost >= self.plan.split_size(self.remaining) || self.open.held >= most_held;
        if is_full { self.close() } else { Ok(()) }
    }

    /// No block is much larger than the largest split.
    fn block_size(&self) -> usize {
        self.plan.split_size(u64::MAX).min(BLOCK as u64) as usize
    }

    fn file(&mut self, (origin, location): (Origin, Location), stamp: Stamp) -> Result {
        let size = stamp.size();
        let is_local = self.plan.carry().is_some();
        // A worker elsewhere has a working folder of its own.
        let (location, stamp) = if is_local {
            (location, stamp)
        } else {
            (location.resolve()?, stamp.for_any_machine())
        };
        let split_size = self.plan.split_size(self.remaining);
        // A compressed file holds a few times its size.
        let is_document = names::is_document(origin.name.as_bytes());
        let may_fill_split = size.saturating_mul(4) > split_size && !is_document;
        // A file that cannot be opened fails in the task that reads it, in its turn.
        if may_fill_split
            && let Ok(file) = location.open().and_then(|file| file.unchanged_since(stamp))
        {
            // One thread can share out row groups that are larger than a split, but only on this machine.
            if let Some(sizes) = self.row_group_sizes(&origin, &file)
                && (!is_local || sizes.iter().all(|&size| size <= split_size))
            {
                return self.row_groups(&origin, &location, stamp, &sizes);
            }
            match self.probe(&origin, &file) {
                Some((dialect, start)) if size > split_size => {
                    return self.ranges(&origin, &location, &file, dialect, start);
                }
                None if is_local => return self.share_out(&origin, file),
                _ => {}
            }
        }
        self.add(
            SplitItem::File {
                origin,
                location,
                stamp,
            },
            size,
            cost(size, is_document),
        )
    }

    /// The bytes of each row group, if the file is Parquet with several, and its columns can be read.
    fn row_group_sizes(&self, origin: &Origin, file: &FileReader) -> Option<Vec<u64>> {
        if !matches!(
            Container::of(&mut Blocks::new(Box::new(file.clone()))),
            Some(Container::Parquet)
        ) {
            return None;
        }
        let table = parquet::Table::open(file.clone(), origin, &self.reader.columns).ok()?;
        Some(table.group_sizes()).filter(|sizes| sizes.len() > 1)
    }

    /// Gives each split some neighbouring row groups.
    fn row_groups(
        &mut self,
        origin: &Origin,
        location: &Location,
        stamp: Stamp,
        sizes: &[u64],
    ) -> Result {
        let (mut first, mut size) = (0, 0);
        for (end, group_size) in (1..).zip(sizes) {
            size += group_size;
            if end == sizes.len() || self.open.cost + size >= self.plan.split_size(self.remaining) {
                let item = SplitItem::RowGroups {
                    origin: origin.clone(),
                    location: location.clone(),
                    stamp,
                    groups: first..end,
                };
                self.add(item, size, size)?;
                (first, size) = (end, 0);
            }
        }
        Ok(())
    }

    /// The dialect of a file that can be cut by position, and where its first record is.
    fn probe(&self, origin: &Origin, file: &FileReader) -> Option<(Dialect, u64)> {
        let mut blocks = Blocks::new(Box::new(file.clone()));
        if decompress(&mut blocks) || Container::of(&mut blocks).is_some() {
            return None;
        }
        let dialect = detect::dialect(self.reader, &mut blocks, origin)
            .ok()?
            .ok()?;
        (dialect.layout.is_splittable() && !dialect.decoding.is_transcoded)
            .then_some((dialect, blocks.position))
    }

    /// Cuts a file by position, from `start` on.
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
        let stamp = if self.plan.carry().is_some() {
            file.stamp()
        } else {
            file.stamp().for_any_machine()
        };
        for splits_before in 0.. {
            let from = start + self.plan.split_size(self.remaining);
            let end = next_boundary(file, dialect.layout, from)
                .map_err(|error| origin.unreadable(error))?;
            let (origin, location, dialect) = (origin.clone(), location.clone(), dialect.clone());
            let range = SplitItem::Range {
                origin,
                location,
                stamp,
                dialect,
                range: start..end,
                splits_before,
            };
            self.add(range, end - start, end - start)?;
            self.close()?;
            start = end;
            if end == file.size() {
                break;
            }
        }
        let mut last = Vec::new();
        let mut end = file.range(file.size().saturating_sub(BLOCK as u64)..file.size());
        end.read_to_end(&mut last)
            .map_err(|error| origin.unreadable(error))?;
        match dialect.check_end(&last) {
            Ok(()) => Ok(()),
            Err(problem) => self.add(
                SplitItem::Notice(self.reader.skip_file(origin, origin.bad(problem))?),
                0,
                0,
            ),
        }
    }

    /// Reads a file here, and puts what it holds into splits.
    fn share_out(&mut self, origin: &Origin, file: FileReader) -> Result {
        let (reader, block_size) = (self.reader, self.block_size());
        let read_before = file.bytes_read();
        let mut counted = 0;
        let each: &mut EachItem = &mut |item| {
            // An item stands for the bytes that were read since the last one.
            let read = (file.bytes_read() - read_before).min(file.size());
            let size = read - std::mem::replace(&mut counted, read);
            self.add(item, size, size)
        };
        Unpacker {
            reader,
            block_size,
            each,
        }
        .unpack_file(origin, &file)
    }

    fn once(&mut self, origin: &Origin, source: Source) -> Result {
        if self.plan.carry().is_none() {
            return Err(origin.unsuitable(Problem::CannotTravel));
        }
        let (reader, plan, block_size) = (self.reader, self.plan, self.block_size());
        let each: &mut EachItem = &mut |item| {
            let size = item.bytes() as u64;
            self.add(item, size, 0)
        };
        match source {
            Source::Path(location) => {
                let check = || plan.check();
                Unpacker {
                    reader,
                    block_size,
                    each,
                }
                .unpack(origin, Box::new(Pipe::open(location, &check)?), None)
            }
            Source::Table(batches) => Rows::gather(origin, None, reader, each, |rows| {
                parquet::read_batches(batches, rows)
            }),
            Source::Records(records) => Rows::gather(origin, None, reader, each, |rows| {
                read_records(records.fuse(), rows)
            }),
        }
    }
}

fn read_records(
    mut records: impl Iterator<Item = Result<Pairs, Cause>>,
    rows: &mut Rows,
) -> Result {
    fn cells(record: &Pairs) -> Vec<Cell<'_>> {
        record
            .iter()
            .map(|(name, text)| Cell::of_text(name, text))
            .collect()
    }
    let (mut first, mut bytes) = (Vec::new(), 0);
    while first.len() < SURVEYED
        && bytes < 1 << 20
        && let Some(record) = records.next()
    {
        let record = record.map_err(Error::Stopped)?;
        bytes += record.iter().map(|(_, text)| text.len()).sum::<usize>();
        first.push(record);
    }
    rows.survey(first.iter().map(cells))?;
    for (number, record) in (1..).zip(first.into_iter().map(Ok).chain(records)) {
        let built = rows.build(&cells(&record.map_err(Error::Stopped)?));
        rows.push(number, built)?;
    }
    Ok(())
}

/// The first place between two records at or after `from`, or the end of the file.
fn next_boundary(file: &FileReader, layout: Layout, mut from: u64) -> std::io::Result<u64> {
    const LARGEST_WINDOW: u64 = 4 << 20;
    let (mut window, mut size) = (Vec::new(), 16 << 10);
    while from < file.size() {
        window.clear();
        file.range(from..file.size().min(from + size))
            .read_to_end(&mut window)?;
        match layout.boundary(&window, 0) {
            Some(at) => return Ok(from + at as u64),
            None if from + size >= file.size() => break,
            None if size < LARGEST_WINDOW => size *= 4,
            // The windows overlap, so that a boundary at the edge of one is whole in the next.
            None => from += size / 2,
        }
    }
    Ok(file.size())
}
