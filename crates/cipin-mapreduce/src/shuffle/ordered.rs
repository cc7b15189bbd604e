//! Runs from keys that come in order, and so need no grouping and no sorting.

use cipin_writable::Writable;

use super::run::{END_OF_GROUP, Run, Spill, write_item};
use crate::Result;

/// One run for each partition, in the making.
pub(super) struct OrderedRuns<K> {
    runs: Vec<Vec<u8>>,
    last: Option<K>,
    pub bytes: usize,
}

impl<K: Writable + Ord> OrderedRuns<K> {
    pub fn new() -> Self {
        Self {
            runs: Vec::new(),
            last: None,
            bytes: 0,
        }
    }

    /// Whether `key` can go on the end of the runs.
    #[inline]
    pub fn can_take(&self, key: &K) -> bool {
        self.last.as_ref().is_none_or(|last| last <= key)
    }

    /// A key that comes again gets another group, which the merge joins to the first.
    #[inline]
    pub fn push(&mut self, partition: usize, key: K, value: &impl Writable) {
        if self.runs.len() <= partition {
            self.runs.resize(partition + 1, Vec::new());
        }
        let run = &mut self.runs[partition];
        let before = run.len();
        write_item(&key, run);
        write_item(value, run);
        run.extend(END_OF_GROUP);
        self.bytes += run.len() - before;
        self.last = Some(key);
    }

    /// Writes the runs, and adds them to `runs` with their partitions.
    pub fn end(&mut self, spill: &mut Spill, runs: &mut Vec<(usize, Run)>) -> Result {
        for (partition, run) in self
            .runs
            .iter_mut()
            .enumerate()
            .filter(|(_, run)| !run.is_empty())
        {
            spill.write(&std::mem::take(run))?;
            runs.push((partition, spill.end_run()?));
        }
        (self.last, self.bytes) = (None, 0);
        Ok(())
    }
}
