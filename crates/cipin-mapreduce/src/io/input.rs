use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Location, Progress, Result, Task};

/// Hadoop's InputFormat: cuts the input into splits, and reads one split's records.
pub trait Input: Sync {
    /// One map task's share. On a cluster it travels as JSON.
    type Split: Serialize + DeserializeOwned + Send + 'static;
    /// Records are lent to the mapper, so that a reader can reuse one.
    type Record: ?Sized;

    /// The input's bytes, if known, for progress and for the number of partitions.
    fn size(&self) -> Option<u64> {
        None
    }

    /// The files and folders that workers must be able to see. On a cluster, each checks before it starts.
    fn locations(&self) -> Vec<Location> {
        Vec::new()
    }

    /// Gives every split, in input order. On one machine, tasks start while this is still going on.
    fn splits(&self, plan: &Plan, each: &mut dyn FnMut(Self::Split) -> Result) -> Result;

    /// About what share of the input comes before a split, from 0 to 1. It never falls from one split to the next.
    ///
    /// A job that chooses partitions by it gets output in input order, though no mapper knows how many splits there are.
    fn share_before(&self, _split: &Self::Split) -> f64 {
        0.0
    }

    /// Gives each record of a split to `feed`.
    fn read(&self, split: Self::Split, feed: &mut impl Feed<Self::Record>) -> Result;
}

/// Where an [`Input`] puts a split's records.
pub trait Feed<R: ?Sized> {
    /// Maps one record. One that fails is not counted, so a reader may go on after it.
    fn record(&mut self, record: &R) -> Result;

    /// The map task, for counters, outputs and progress.
    fn task(&mut self) -> &mut Task;
}

/// How the runner would like the input cut.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) workers: u64,
    pub(crate) smallest: u64,
    pub(crate) largest: u64,
    pub(crate) carry: Option<usize>,
    pub(crate) progress: Progress,
}

impl Plan {
    /// The bytes that the next split should cover when `remaining` are left.
    ///
    /// Large splits make few runs, but leave cores idle at the end. So they begin large and shrink.
    pub fn split_size(&self, remaining: u64) -> u64 {
        (remaining / 3 * 2 / self.workers).clamp(self.smallest, self.largest)
    }

    /// The bytes of data that a split may carry in memory, to share out an input that only one reader can read.
    /// `None` on a cluster, where a split only says where its data is.
    pub fn carry(&self) -> Option<usize> {
        self.carry
    }

    /// Tells whether the job has been cancelled. An input that may wait for long should ask now and then.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }
}

/// An input whose every item is a split of one record: a list of files or of anything else to work on.
pub struct Items<T>(pub Vec<T>);

impl<T: Sync> Input for Items<T> {
    type Split = usize;
    type Record = T;

    fn splits(&self, _: &Plan, each: &mut dyn FnMut(usize) -> Result) -> Result {
        (0..self.0.len()).try_for_each(each)
    }

    fn read(&self, split: usize, feed: &mut impl Feed<T>) -> Result {
        feed.record(
            self.0
                .get(split)
                .ok_or("the split is not one of this job's items")?,
        )
    }
}
