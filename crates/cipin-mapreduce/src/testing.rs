//! Trying one [`Mapper`] or [`Reducer`] in a unit test, with no runner and no files to set up.
//!
//! ```
//! use cipin_mapreduce::{Emitter, Output, Result, Task, Values, testing};
//!
//! fn lengths(line: &str, out: &mut Emitter<u64, u64>) -> Result {
//!     line.split(' ').try_for_each(|word| out.emit(word.len() as u64, &1))
//! }
//!
//! fn sum(length: &u64, ones: &mut Values<u64, u64>, task: &mut Task) -> Result {
//!     task.to(&Output::text("sums"))?.write(length, &ones.sum::<u64>())
//! }
//!
//! let (pairs, _) = testing::map(lengths, ["to be or not"])?;
//! assert_eq!(pairs, [(2, 1), (2, 1), (2, 1), (3, 1)]);
//! assert_eq!(testing::reduce(sum, pairs)?.text("sums"), "2\t3\n3\t1\n");
//! # Ok::<(), cipin_mapreduce::Cause>(())
//! ```

use std::collections::BTreeMap;
use std::path::Path;

use cipin_writable::Writable;

use crate::job::MapFeed;
use crate::shuffle::Shuffle;
use crate::shuffle::merge::merge;
use crate::shuffle::run::{Run, Spill};
use crate::task::{Maps, Outcome, TaskEnv};
use crate::{Counters, Emitter, Feed, Mapper, Reducer, Result, Task, TaskId};

/// What a task counted and wrote.
#[derive(Debug)]
pub struct Effects {
    /// Its counters.
    pub counters: Counters,
    /// The bytes of each [`Output`](crate::Output), by its name.
    pub outputs: BTreeMap<String, Vec<u8>>,
}

impl Effects {
    /// What was written to a text output. It is empty if nothing was.
    pub fn text(&self, output: &str) -> String {
        self.outputs
            .get(output)
            .map(|bytes| String::from_utf8_lossy(bytes).into())
            .unwrap_or_default()
    }

    fn of(task: Task) -> Result<Self> {
        let Outcome {
            folder,
            files,
            counters,
            ..
        } = task.finish()?;
        let mut outputs = BTreeMap::new();
        for file in files.keys() {
            let name = file.rsplit_once('/').map_or("", |(name, _)| name);
            outputs.insert(name.into(), folder.join(file).read()?);
        }
        Ok(Self { counters, outputs })
    }
}

/// Maps `records` as one split, and returns what was emitted in the order that a reducer would get it.
pub fn map<'r, R: ?Sized + 'r, K: Writable + Ord + Clone, V: Writable>(
    mapper: impl Mapper<R, K, V>,
    records: impl IntoIterator<Item = &'r R>,
) -> Result<(Vec<(K, V)>, Effects)> {
    let (folder, shuffle) = (tempfile::tempdir()?, Shuffle::default());
    let mut task = new_task(TaskId::Map(0), folder.path());
    let mut spill = Spill::new(folder.path())?;
    let mut feed = MapFeed::new(mapper, Emitter::new(&mut task, &shuffle, &mut spill));
    records
        .into_iter()
        .try_for_each(|record| feed.record(record))?;
    let mut pairs = Vec::new();
    merge(
        &without_partitions(feed.finish()?),
        &shuffle,
        &Default::default(),
        |key, values| {
            pairs.extend(values.map(|value| (key.clone(), value)));
            Ok(())
        },
    )?;
    Ok((pairs, Effects::of(task)?))
}

/// Sorts `pairs` by key and reduces them as one partition, as if one map task had emitted them.
pub fn reduce<K: Writable + Ord + Clone, V: Writable>(
    mut reducer: impl Reducer<K, V>,
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Result<Effects> {
    let (folder, shuffle) = (tempfile::tempdir()?, Shuffle::default());
    let mut map_task = new_task(TaskId::Map(0), folder.path());
    let mut spill = Spill::new(folder.path())?;
    let mut out = Emitter::new(&mut map_task, &shuffle, &mut spill);
    pairs
        .into_iter()
        .try_for_each(|(key, value)| out.emit(key, &value))?;
    let runs = without_partitions(out.finish()?);

    let mut task = new_task(TaskId::Reduce(0), folder.path());
    task.env.maps = Maps::new(&[map_task.finish()?]).into();
    merge(&runs, &shuffle, &Default::default(), |key, values| {
        reducer.reduce(key, values, &mut task)
    })?;
    reducer.finish(&mut task)?;
    Effects::of(task)
}

fn new_task(id: TaskId, folder: &Path) -> Task {
    let env = TaskEnv {
        folder: folder.into(),
        temp: folder.into(),
        memory: 256 << 20,
        partitions: 1,
        progress: Default::default(),
        maps: Default::default(),
    };
    Task::new(id, env)
}

fn without_partitions(runs: Vec<(usize, Run)>) -> Vec<Run> {
    runs.into_iter().map(|(_, run)| run).collect()
}
