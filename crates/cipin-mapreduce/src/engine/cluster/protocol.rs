//! What a task's process and the engine say to each other.
//!
//! `PROGRAM cipin-task map SPEC` reads a line, `NUMBER SPLIT`, and writes the split's runs as frames.
//! The engine partitions frames by their first two bytes and sorts them by key. `PROGRAM cipin-task reduce SPEC` reads
//! one partition's frames, and writes a line of JSON with what it made. A frame is Hadoop Streaming's `rawbytes`: a
//! key and then a value, each after its length in four bytes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, Read, Write};

use cipin_writable::Writable;
use serde::{Deserialize, Serialize};

use crate::shuffle::run::{Run, Spill};
use crate::task::Outcome;
use crate::{Counters, Location, Result, TaskId};

/// The first argument of a task's process.
pub(super) const TASK: &str = "cipin-task";

/// Begins the line that gives a task's error, so that it can be found among an engine's logs.
pub(super) const ERROR: &str = "cipin-task failed: ";

/// The exit status of a task that has failed and could not write down why. Hadoop shows the driver nothing else.
pub(super) const CANNOT_REPORT: i32 = 73;

/// The most partitions that two bytes can be made to choose among.
pub(super) const MAX_PARTITIONS: usize = 4928;

/// Runs travel in chunks of this size, so an engine moves few records and none that is large.
const CHUNK: usize = 1 << 20;

const LARGEST_VALUE: usize = 16 << 20;

/// All that a worker needs to know.
#[derive(Serialize, Deserialize)]
pub(super) struct Spec {
    pub recipe: String,
    pub side_data: serde_json::Value,
    pub splits: usize,
    pub partitions: usize,
    pub memory: usize,
    /// Where attempts write their files.
    pub folder: Location,
    /// Where they write their errors, and where Hadoop reads and writes. It is `folder` unless that is on S3.
    pub desk: Location,
    pub inputs: Vec<Location>,
    /// The driver's settings for storage, for a worker that has none.
    pub environment: Vec<(String, String)>,
}

impl Spec {
    /// The inputs, and the folder for the output.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.inputs.iter().chain([&self.folder])
    }

    /// A job that does not touch S3 is given no credentials.
    pub fn s3_environment(&self) -> Vec<(String, String)> {
        let uses_s3 = self.locations().any(Location::is_on_s3);
        uses_s3.then(super::environment::for_s3).unwrap_or_default()
    }
}

/// What a reduce task tells the driver.
#[derive(Serialize, Deserialize)]
pub(super) struct Answer {
    /// A map task may run twice, and the engine may give each reducer another attempt. They must have been alike.
    pub maps_digest: u64,
    pub outcomes: Vec<Outcome>,
}

impl Answer {
    /// Leaves out what differs between attempts that read the same: their folders, and when they spilled.
    pub fn digest(maps: &[Outcome]) -> u64 {
        let mut hasher = DefaultHasher::new();
        let by_spills = [Counters::MAP_OUTPUT_RECORDS, Counters::SHUFFLE_BYTES];
        for map in maps {
            let counters = map
                .counters
                .iter()
                .filter(|(name, _)| !by_spills.contains(name));
            let files = map
                .files
                .iter()
                .map(|(name, digest)| (name.as_str(), digest.size));
            Vec::from_iter(counters.chain(files)).hash(&mut hasher);
        }
        hasher.finish()
    }
}

/// Fixed-width numbers that are never negative, so that the bytes sort as the numbers do.
#[derive(Writable, Clone, Copy, Debug, PartialEq)]
struct Key {
    prefix: (i8, i8),
    split: i32,
    run: i32,
    chunk: i32,
}

/// The run number of the frame that ends a split's. Its value is an [`End`].
const END: i32 = i32::MAX;

#[derive(Serialize, Deserialize)]
struct End {
    /// The bytes of the split's runs for this partition.
    bytes: u64,
    outcome: Outcome,
}

/// Hadoop's BinaryPartitioner hashes two bytes to `961 + 31·a + b`, and these make that the partition itself.
fn prefix(partition: usize) -> (i8, i8) {
    (((partition / 31) as i32 - 31) as i8, (partition % 31) as i8)
}

fn write_frame(out: &mut impl Write, key: Key, value: &[u8]) -> io::Result<()> {
    [&key.to_bytes(), value].into_iter().try_for_each(|bytes| {
        out.write_all(&(bytes.len() as u32).to_be_bytes())
            .and_then(|()| out.write_all(bytes))
    })
}

/// Writes a map task's runs, and an end for every partition, since a reducer must hear from each split.
pub(super) fn write_runs(
    out: &mut impl Write,
    runs: Vec<(usize, Run)>,
    outcome: Outcome,
    partitions: usize,
) -> Result {
    let TaskId::Map(split) = outcome.task else {
        unreachable!("only map tasks have runs")
    };
    let key = |partition, run, chunk| Key {
        prefix: prefix(partition),
        split: split as i32,
        run,
        chunk,
    };
    let (mut sizes, mut bytes) = (vec![0; partitions], Vec::new());
    for (number, (partition, mut run)) in (0..).zip(runs) {
        sizes[partition] += run.size();
        for chunk in 0..run.size().div_ceil(CHUNK as u64) {
            bytes.clear();
            run.take(CHUNK, &mut bytes)?;
            write_frame(out, key(partition, number, chunk as i32), &bytes)?;
        }
    }
    for (partition, bytes) in sizes.into_iter().enumerate() {
        write_frame(
            out,
            key(partition, END, 0),
            &serde_json::to_vec(&End {
                bytes,
                outcome: outcome.clone(),
            })?,
        )?;
    }
    Ok(out.flush()?)
}

/// One partition's input.
pub(super) struct Shuffled {
    pub partition: usize,
    pub runs: Vec<Run>,
    pub maps: Vec<Outcome>,
}

/// Copies a partition's frames to `spill`. An engine that lost, repeated or mixed any would change the counts, so
/// that is an error.
pub(super) fn read_runs(
    input: &mut impl BufRead,
    splits: usize,
    spill: &mut Spill,
) -> Result<Shuffled> {
    let (mut runs, mut maps, mut value) = (Vec::new(), Vec::<Outcome>::new(), Vec::new());
    let (mut last, mut bytes) = (None::<Key>, 0);
    while !input.fill_buf()?.is_empty() {
        read_sized(input, &mut value)?;
        let key = Key::from_bytes(&value)?;
        read_sized(input, &mut value)?;
        let open = last.filter(|last| last.run != END);
        let goes_on = open.is_some_and(|open| {
            key.run == open.run && key.chunk.checked_sub(1) == Some(open.chunk)
        });
        let begins_run = key.chunk == 0 && open.is_none_or(|open| key.run > open.run);
        if key.split as usize != maps.len()
            || last.is_some_and(|last| last.prefix != key.prefix)
            || !(goes_on || begins_run)
        {
            return Err(format!("the engine's shuffle gave {key:?} after {last:?}").into());
        }
        if begins_run && open.is_some() {
            runs.push(spill.end_run()?);
        }
        if key.run == END {
            let end: End = serde_json::from_slice(&value)?;
            if end.bytes != std::mem::take(&mut bytes) {
                return Err(
                    format!("the engine's shuffle lost a part of split {}", key.split).into(),
                );
            }
            maps.push(end.outcome);
        } else {
            spill.write(&value)?;
            bytes += value.len() as u64;
        }
        last = Some(key);
    }
    match last {
        Some(Key {
            prefix: (a, b),
            run: END,
            ..
        }) if maps.len() == splits => Ok(Shuffled {
            partition: usize::try_from(961 + 31 * i32::from(a) + i32::from(b))?,
            runs,
            maps,
        }),
        _ => Err(format!(
            "the engine's shuffle ended after {} of {splits} splits",
            maps.len()
        )
        .into()),
    }
}

fn read_sized(input: &mut impl Read, bytes: &mut Vec<u8>) -> Result {
    let mut len = [0; 4];
    input.read_exact(&mut len)?;
    let len = u32::from_be_bytes(len) as usize;
    if len > LARGEST_VALUE {
        return Err(format!("a frame of {len} bytes is not one of the task protocol's").into());
    }
    bytes.resize(len, 0);
    Ok(input.read_exact(bytes)?)
}

/// For the fuzzer: takes the frames of two splits as a reduce task does, and reads their runs.
#[cfg(any(test, feature = "fuzzing"))]
pub fn read_frames(mut bytes: &[u8]) -> Result {
    let Shuffled { runs, maps, .. } =
        read_runs(&mut bytes, 2, &mut Spill::new(&std::env::temp_dir())?)?;
    crate::task::Maps::new(&maps);
    for mut reader in runs
        .into_iter()
        .map(|run| crate::shuffle::run::RunReader::new(run, Default::default()))
    {
        while reader.key::<String>()?.is_some() {
            while reader.item::<u64>()?.is_some() {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::sample::Index;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// The frames of two splits for one partition. The first split has two runs, of `size` bytes and of five.
    fn frames(size: usize) -> Vec<Vec<u8>> {
        let (mut spill, mut stream) = (Spill::new(&std::env::temp_dir()).unwrap(), Vec::new());
        for (split, sizes) in [&[size, 5][..], &[]].into_iter().enumerate() {
            let runs = sizes
                .iter()
                .map(|&size| {
                    (
                        0,
                        spill
                            .write(&vec![7; size])
                            .and_then(|()| spill.end_run())
                            .unwrap(),
                    )
                })
                .collect();
            let outcome = Outcome {
                task: TaskId::Map(split),
                folder: "x".into(),
                files: Default::default(),
                counters: Default::default(),
            };
            write_runs(&mut stream, runs, outcome, 1).unwrap();
        }
        let mut rest = &stream[..];
        std::iter::from_fn(|| {
            let whole = rest;
            (0..2)
                .try_for_each(|_| read_sized(&mut rest, &mut Vec::new()))
                .ok()?;
            Some(whole[..whole.len() - rest.len()].to_vec())
        })
        .collect()
    }

    fn read(frames: &[Vec<u8>]) -> Result<Shuffled> {
        read_runs(
            &mut &frames.concat()[..],
            2,
            &mut Spill::new(&std::env::temp_dir())?,
        )
    }

    #[test]
    fn a_lost_repeated_or_misplaced_frame_is_an_error() {
        let frames = frames(2 * CHUNK + 1);
        assert_eq!(
            read(&frames)
                .unwrap()
                .runs
                .iter()
                .map(Run::size)
                .collect::<Vec<_>>(),
            [2 * CHUNK as u64 + 1, 5]
        );
        for at in 0..frames.len() {
            let (mut lost, mut repeated, mut swapped) =
                (frames.clone(), frames.clone(), frames.clone());
            repeated.insert(at, lost.remove(at));
            swapped.swap(at, (at + 1) % frames.len());
            assert!(
                read(&lost).is_err() && read(&repeated).is_err() && read(&swapped).is_err(),
                "frame {at}"
            );
        }
    }

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

        /// Whatever gets through the frames goes on to the reader of runs.
        #[test]
        fn damaged_frames(damage: Vec<(Index, u8)>, cut: Option<Index>) {
            let mut bytes = frames(20).concat();
            damage.iter().take(3).for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            bytes.truncate(cut.map_or(usize::MAX, |at| at.index(bytes.len())));
            let _ = read_frames(&bytes);
            let runs = read(&[bytes]).map(|shuffled| shuffled.runs).unwrap_or_default();
            proptest::prop_assert!(runs.is_empty() || cut.is_none() && runs.iter().map(Run::size).sum::<u64>() == 25);
        }
    }

    #[test]
    fn every_partition_has_its_own_hash() {
        for partition in 0..MAX_PARTITIONS {
            let (a, b) = prefix(partition);
            assert_eq!(
                cipin_writable::Bytes(vec![a as u8, b as u8]).hash_code(),
                partition as i32
            );
        }
    }
}
