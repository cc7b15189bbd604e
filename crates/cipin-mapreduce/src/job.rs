//! Describing a job, and the map and reduce tasks that every engine runs.

use std::any::Any;

use cipin_writable::Writable;

use crate::shuffle::Shuffle;

use crate::shuffle::merge::{merge, narrow};
use crate::shuffle::run::{Run, Spill};
use crate::{Counters, Emitter, Feed, Input, Location, Plan, Result, Task, Values};

/// A mapper that keeps state between records. A closure is enough for one that does not.
pub trait Mapper<R: ?Sized, K, V> {
    /// Called for each record of the split.
    fn map(&mut self, record: &R, out: &mut Emitter<K, V>) -> Result;

    /// The bytes that the state holds. Above [`Task::memory`], the mapper is flushed.
    fn bytes(&self) -> usize {
        0
    }

    /// Emits the state and forgets it. It is called at the budget and at the end of the split.
    fn flush(&mut self, _out: &mut Emitter<K, V>) -> Result {
        Ok(())
    }
}

/// A reducer that keeps state between groups. A closure is enough for one that does not.
pub trait Reducer<K, V> {
    /// Called for each group, in the order of the keys.
    fn reduce(&mut self, key: &K, values: &mut Values<K, V>, task: &mut Task) -> Result;

    /// Called after the last group.
    fn finish(&mut self, _task: &mut Task) -> Result {
        Ok(())
    }
}

impl<R: ?Sized, K, V, F: FnMut(&R, &mut Emitter<K, V>) -> Result> Mapper<R, K, V> for F {
    fn map(&mut self, record: &R, out: &mut Emitter<K, V>) -> Result {
        self(record, out)
    }
}

impl<K, V, F: FnMut(&K, &mut Values<K, V>, &mut Task) -> Result> Reducer<K, V> for F {
    fn reduce(&mut self, key: &K, values: &mut Values<K, V>, task: &mut Task) -> Result {
        self(key, values, task)
    }
}

/// A job that is ready for a [`Runner`](crate::Runner). Begin one with [`Job::read`].
pub struct Job<'a> {
    pub(crate) map_stage: Box<dyn MapStage + 'a>,
    pub(crate) reduce: Option<Box<ReduceTask<'a>>>,
    pub(crate) partitions: Option<usize>,
    /// The name of the [`Recipe`](crate::Recipe) that built it, and its side data or why that has no JSON.
    pub(crate) recipe: Option<Result<(&'static str, serde_json::Value), String>>,
}

pub(crate) type ReduceTask<'a> = dyn Fn(Vec<Run>, &mut Task) -> Result + Send + Sync + 'a;

impl Job<'_> {
    /// Begins a job that reads `input`.
    pub fn read<I: Input>(input: I) -> Reading<I> {
        Reading(input)
    }
}

/// A job that has its input, and needs a mapper.
pub struct Reading<I>(I);

impl<I: Input + Send> Reading<I> {
    /// Maps each record with a closure. Each task gets its own clone, so the closure may own buffers.
    pub fn map<'a, K: Writable + Ord + Clone + 'a, V: Writable + 'a>(
        self,
        map: impl FnMut(&I::Record, &mut Emitter<K, V>) -> Result + Clone + Send + Sync + 'a,
    ) -> Mapped<'a, K, V>
    where
        I: 'a,
    {
        self.map_with(move |_| Ok(map.clone()))
    }

    /// Maps each split with a new [`Mapper`].
    pub fn map_with<
        'a,
        K: Writable + Ord + Clone + 'a,
        V: Writable + 'a,
        M: Mapper<I::Record, K, V>,
    >(
        self,
        new: impl Fn(&mut Task) -> Result<M> + Send + Sync + 'a,
    ) -> Mapped<'a, K, V>
    where
        I: 'a,
    {
        let shuffle = Shuffle::default();
        let map_stage = move |shuffle| {
            Box::new(TypedMapStage {
                input: self.0,
                new,
                shuffle,
            }) as Box<dyn MapStage>
        };
        Mapped {
            map_stage: Box::new(map_stage),
            shuffle,
            partitions: None,
            has_partitioner: false,
        }
    }

    /// A job without a shuffle: the closure writes straight to outputs, in `part-m-00000` files.
    pub fn map_only<'a>(
        self,
        map: impl FnMut(&I::Record, &mut Task) -> Result + Clone + Send + Sync + 'a,
    ) -> Job<'a>
    where
        I: 'a,
    {
        let mut map = map;
        let mapped = self.map(move |record, out: &mut Emitter<(), ()>| map(record, out));
        Job {
            map_stage: (mapped.map_stage)(mapped.shuffle.into()),
            reduce: None,
            partitions: Some(1),
            recipe: None,
        }
    }
}

type Shared<'a, K, V> = std::sync::Arc<Shuffle<'a, K, V>>;
type MakeMapStage<'a, K, V> = dyn FnOnce(Shared<'a, K, V>) -> Box<dyn MapStage + 'a> + 'a;
/// A job that has its mapper, and needs a reducer.
pub struct Mapped<'a, K, V> {
    map_stage: Box<MakeMapStage<'a, K, V>>,
    shuffle: Shuffle<'a, K, V>,
    partitions: Option<usize>,
    has_partitioner: bool,
}

impl<'a, K: Writable + Ord + Clone + 'a, V: Writable + 'a> Mapped<'a, K, V> {
    /// Joins neighbouring values of equal keys before the shuffle. It may run on any share of them, so it must be
    /// associative.
    pub fn combine(mut self, combine: impl Fn(V, V) -> V + Send + Sync + 'a) -> Self {
        self.shuffle.combine = Some(Box::new(combine));
        self
    }

    /// Fixes the number of reduce tasks, whatever the runner would choose.
    pub fn partitions(mut self, partitions: usize) -> Self {
        self.partitions = Some(partitions);
        self
    }

    /// Picks a key's partition, given their number. The default is Hadoop's HashPartitioner.
    pub fn partition_by(
        mut self,
        partition: impl Fn(&K, usize) -> usize + Send + Sync + 'a,
    ) -> Self {
        self.shuffle.partition = Box::new(partition);
        self.has_partitioner = true;
        self
    }

    /// Sends neighbouring keys for which `same` holds to one call of the reducer: a secondary sort.
    /// The partitioner must keep such keys together. Without one of your own, the job has one partition unless you fix more.
    pub fn group_by(mut self, same: impl Fn(&K, &K) -> bool + Send + Sync + 'a) -> Self {
        self.shuffle.same_group = Some(Box::new(same));
        self
    }

    /// Speeds up sorting with a number that is compared before the key is. A smaller key must never have a larger one.
    pub fn sort_prefix(mut self, prefix: impl Fn(&K) -> u64 + Send + Sync + 'a) -> Self {
        self.shuffle.prefix = Box::new(prefix);
        self
    }

    /// Reduces each group with a closure. Each task gets its own clone.
    pub fn reduce(
        self,
        reduce: impl FnMut(&K, &mut Values<K, V>, &mut Task) -> Result + Clone + Send + Sync + 'a,
    ) -> Job<'a> {
        self.reduce_with(move |_| Ok(reduce.clone()))
    }

    /// Reduces each partition, even an empty one, with a new [`Reducer`].
    pub fn reduce_with<R: Reducer<K, V>>(
        self,
        new: impl Fn(&mut Task) -> Result<R> + Send + Sync + 'a,
    ) -> Job<'a> {
        // A hash of the whole key would part the groups as soon as the input was large enough for two partitions.
        let needs_one = self.shuffle.same_group.is_some() && !self.has_partitioner;
        let shuffle = Shared::new(self.shuffle);
        let map_stage = (self.map_stage)(shuffle.clone());
        let reduce = move |runs: Vec<Run>, task: &mut Task| {
            task.count(Counters::SHUFFLE_BYTES, runs.iter().map(Run::size).sum());
            let runs = narrow(runs, &shuffle, task)?;
            let (mut reducer, mut groups) = (new(task)?, 0);
            merge(
                &runs,
                &shuffle,
                &task.env.progress.clone(),
                |key, values| {
                    groups += 1;
                    reducer.reduce(key, values, task)
                },
            )?;
            task.count(Counters::REDUCE_INPUT_GROUPS, groups);
            reducer.finish(task)
        };
        Job {
            map_stage,
            reduce: Some(Box::new(reduce)),
            partitions: self.partitions.or(needs_one.then_some(1)),
            recipe: None,
        }
    }
}

/// An input's split, whatever its type.
pub(crate) type Split = Box<dyn Any + Send>;

/// A job's input and mapper. It hides their types, so that the engines need not be generic.
pub(crate) trait MapStage: Send + Sync {
    fn size(&self) -> Option<u64>;
    fn locations(&self) -> Vec<Location>;
    fn print_split(&self, split: Split) -> Result<String>;
    fn parse_split(&self, json: &str) -> Result<Split>;
    fn splits(&self, plan: &Plan, each: &mut dyn FnMut(Split) -> Result) -> Result;
    fn map(&self, split: Split, task: &mut Task, spill: &mut Spill) -> Result<Vec<(usize, Run)>>;
}

const FOREIGN_SPLIT: &str = "the split is of another job";

struct TypedMapStage<'a, I, F, K, V> {
    input: I,
    new: F,
    shuffle: Shared<'a, K, V>,
}

impl<I, F, K, V, M> MapStage for TypedMapStage<'_, I, F, K, V>
where
    I: Input + Send,
    F: Fn(&mut Task) -> Result<M> + Send + Sync,
    K: Writable + Ord,
    V: Writable,
    M: Mapper<I::Record, K, V>,
{
    fn size(&self) -> Option<u64> {
        self.input.size()
    }

    fn locations(&self) -> Vec<Location> {
        self.input.locations()
    }

    fn print_split(&self, split: Split) -> Result<String> {
        let json = serde_json::to_string(split.downcast_ref::<I::Split>().ok_or(FOREIGN_SPLIT)?);
        Ok(json.map_err(|error| format!("a split cannot be sent to workers: {error}"))?)
    }

    fn parse_split(&self, json: &str) -> Result<Split> {
        Ok(Box::new(serde_json::from_str::<I::Split>(json)?))
    }

    fn splits(&self, plan: &Plan, each: &mut dyn FnMut(Split) -> Result) -> Result {
        self.input.splits(plan, &mut |split| each(Box::new(split)))
    }

    fn map(&self, split: Split, task: &mut Task, spill: &mut Spill) -> Result<Vec<(usize, Run)>> {
        let split: Box<I::Split> = split.downcast().map_err(|_| FOREIGN_SPLIT)?;
        task.share_before = self.input.share_before(&split);
        let mut feed = MapFeed::new((self.new)(task)?, Emitter::new(task, &self.shuffle, spill));
        self.input.read(*split, &mut feed)?;
        feed.finish()
    }
}

/// Passes a split's records to its mapper.
pub(crate) struct MapFeed<'a, M, K, V> {
    mapper: M,
    out: Emitter<'a, K, V>,
}

impl<'a, M, K: Writable + Ord, V: Writable> MapFeed<'a, M, K, V> {
    pub fn new(mapper: M, out: Emitter<'a, K, V>) -> Self {
        Self { mapper, out }
    }

    /// The task's runs with their partitions.
    pub fn finish<R: ?Sized>(self) -> Result<Vec<(usize, Run)>>
    where
        M: Mapper<R, K, V>,
    {
        let Self {
            mut mapper,
            mut out,
        } = self;
        mapper.flush(&mut out)?;
        // The last sort needs the memory that the mapper holds.
        drop(mapper);
        out.finish()
    }
}

impl<R: ?Sized, K, V, M: Mapper<R, K, V>> Feed<R> for MapFeed<'_, M, K, V> {
    #[inline]
    fn record(&mut self, record: &R) -> Result {
        self.out.env.progress.check()?;
        self.mapper.map(record, &mut self.out)?;
        self.out.records_read += 1;
        if self.mapper.bytes() > self.out.memory() {
            self.mapper.flush(&mut self.out)
        } else {
            Ok(())
        }
    }

    fn task(&mut self) -> &mut Task {
        &mut self.out
    }
}
