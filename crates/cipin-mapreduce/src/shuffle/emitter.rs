//! The map side of the shuffle.

use std::hash::BuildHasher;
use std::ops::{Deref, DerefMut};

use cipin_writable::Writable;
use hashbrown::HashTable;

use crate::shuffle::Shuffle;
use crate::shuffle::ordered::OrderedRuns;
use crate::shuffle::run::{END_OF_GROUP, Run, Spill, split_item, write_item};
use crate::{Counters, Position, Result, Task};

/// Takes a mapper's keys and values. It is also the mapper's [`Task`].
///
/// Hadoop sorts every record. Keys mostly repeat, so this finds each record's key in a hash table, sorts only the
/// groups that it forms, and moves the values into place with a counting sort, which also keeps them in input order.
pub struct Emitter<'a, K, V> {
    task: &'a mut Task,
    shuffle: &'a Shuffle<'a, K, V>,
    spill: &'a mut Spill,
    runs: Vec<(usize, Run)>,
    pub(crate) records_read: u64,
    records_emitted: u64,
    ordered: OrderedRuns<K>,

    hasher: foldhash::fast::RandomState,
    /// Each recent group's hash and index. With the hash here, neither growing nor a miss has to look at a group.
    table: HashTable<(u32, u32)>,
    groups: Vec<Group<K>>,
    /// Every value as an item of a run, in the order they came.
    values: Vec<u8>,
    /// The group of each value.
    owners: Vec<u32>,
    scratch: Vec<u8>,
    bytes: usize,
}

/// Groups are numbered in 32 bits, and sorting gains little from a larger buffer.
const MOST_BYTES: usize = 2 << 30;

/// The table forgets its keys at this many, so that it stays in the cache. Common keys soon come back, and the groups
/// of one key meet again in the sort.
const RECENT_GROUPS: usize = 100_000;

struct Group<K> {
    key: K,
    /// The bytes of its values; during a spill, where the next one goes.
    extent: usize,
}

impl<'a, K: Writable + Ord, V: Writable> Emitter<'a, K, V> {
    pub(crate) fn new(
        task: &'a mut Task,
        shuffle: &'a Shuffle<'a, K, V>,
        spill: &'a mut Spill,
    ) -> Self {
        Self {
            task,
            shuffle,
            spill,
            runs: Vec::new(),
            records_read: 0,
            records_emitted: 0,
            ordered: OrderedRuns::new(),
            hasher: Default::default(),
            table: HashTable::new(),
            groups: Vec::new(),
            values: Vec::new(),
            owners: Vec::new(),
            scratch: Vec::new(),
            bytes: 0,
        }
    }

    /// Where the record being mapped is in the input.
    pub fn position(&self) -> Position {
        Position {
            split: self.task.index() as u32,
            index: self.records_read,
        }
    }

    /// Sends a value to the reducer of `key`.
    #[inline]
    pub fn emit(&mut self, key: K, value: &V) -> Result {
        self.scratch.clear();
        key.write(&mut self.scratch);
        let hash = self.hasher.hash_one(&self.scratch[..]) as u32;
        let owner = self.group_of(key, hash);
        let start = self.values.len();
        write_item(value, &mut self.values);
        let len = self.values.len() - start;
        self.groups[owner as usize].extent += len;
        self.owners.push(owner);
        // A spill makes a sorted copy of the values.
        self.bytes += 3 * len + 8;
        self.spill_if_full()
    }

    /// Like [`emit`](Self::emit), for a mapper whose keys come in long ascending stretches. They need no sorting, and
    /// are not combined. Each stretch becomes a run, so this is slow for keys in no order, though still right.
    #[inline]
    pub fn emit_in_order(&mut self, key: K, value: &V) -> Result {
        if !self.groups.is_empty() || !self.ordered.can_take(&key) {
            self.spill()?;
        }
        self.ordered.push(self.partition_of(&key)?, key, value);
        self.records_emitted += 1;
        self.spill_if_full()
    }

    #[inline]
    fn spill_if_full(&mut self) -> Result {
        let bytes = self.bytes + 2 * self.ordered.bytes;
        if bytes > self.task.memory().min(MOST_BYTES) {
            self.spill()
        } else {
            Ok(())
        }
    }

    #[inline]
    fn partition_of(&self, key: &K) -> Result<usize> {
        let partitions = self.task.env.partitions;
        match (self.shuffle.partition)(key, partitions) {
            partition if partition < partitions => Ok(partition),
            partition => Err(format!(
                "the partitioner chose partition {partition}, but there are {partitions}"
            )
            .into()),
        }
    }

    /// The index of the group of `key`, whose bytes are in `scratch`. A key that is not a recent one begins a group.
    #[inline]
    fn group_of(&mut self, key: K, hash: u32) -> u32 {
        // The table looks at both ends of a 64-bit hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_own =
            |&(other, group): &(u32, u32)| other == hash && self.groups[group as usize].key == key;
        if let Some(&(_, group)) = self.table.find(widen(hash), is_own) {
            return group;
        }
        if self.table.len() == RECENT_GROUPS {
            self.table.clear();
        }
        let group = self.groups.len() as u32;
        self.table
            .insert_unique(widen(hash), (hash, group), |&(hash, _)| widen(hash));
        self.groups.push(Group { key, extent: 0 });
        // A vector that grows takes up to twice its length. The last part is the group's entry in the sort.
        self.bytes += 2 * size_of::<Group<K>>() + self.scratch.len() + 24;
        group
    }

    /// The values with their groups in `order`. Afterwards each group's `extent` is where its values end.
    fn arrange_values(&mut self, order: &[(u64, u32, u32)]) -> Vec<u8> {
        let mut end = 0;
        for &(.., group) in order {
            let extent = &mut self.groups[group as usize].extent;
            end += std::mem::replace(extent, end);
        }
        let mut sorted = vec![0; end];
        let mut values = &self.values[..];
        for &owner in &self.owners {
            let before = values;
            split_item(&mut values);
            let item = &before[..before.len() - values.len()];
            let at = &mut self.groups[owner as usize].extent;
            sorted[*at..*at + item.len()].copy_from_slice(item);
            *at += item.len();
        }
        sorted
    }

    /// Writes one run for each partition that has records.
    #[cold]
    fn spill(&mut self) -> Result {
        self.task.env.progress.check()?;
        // Whatever came in order came first, since `emit_in_order` spills the groups.
        self.ordered.end(self.spill, &mut self.runs)?;
        let order = self.sort()?;
        let sorted = self.arrange_values(&order);
        let mut start = 0;
        for partition in order.chunk_by(|a, b| a.1 == b.1) {
            let group = |&(.., group): &(u64, u32, u32)| &self.groups[group as usize];
            for same in partition.chunk_by(|a, b| a.0 == b.0 && group(a).key == group(b).key) {
                let Group { key, extent: end } = group(&same[same.len() - 1]);
                let values = &sorted[std::mem::replace(&mut start, *end)..*end];
                self.scratch.clear();
                write_item(key, &mut self.scratch);
                let values = match &self.shuffle.combine {
                    Some(combine) => {
                        write_combined(values, combine, &mut self.scratch).map(|()| &[][..])?
                    }
                    None => values,
                };
                [&self.scratch, values, &END_OF_GROUP]
                    .into_iter()
                    .try_for_each(|bytes| self.spill.write(bytes))?;
            }
            self.runs
                .push((partition[0].1 as usize, self.spill.end_run()?));
        }

        self.records_emitted += self.owners.len() as u64;
        self.table.clear();
        self.groups.clear();
        self.values.clear();
        self.owners.clear();
        self.bytes = 0;
        Ok(())
    }

    /// The prefix, partition and index of every group, by partition, then by key, and then in input order.
    fn sort(&self) -> Result<Vec<(u64, u32, u32)>> {
        let mut order = Vec::with_capacity(self.groups.len());
        for (group, Group { key, .. }) in self.groups.iter().enumerate() {
            let partition = self.partition_of(key)?;
            order.push(((self.shuffle.prefix)(key), partition as u32, group as u32));
        }
        order.sort_unstable_by_key(|&(prefix, partition, _)| {
            u128::from(partition) << 64 | u128::from(prefix)
        });
        for tied in order.chunk_by_mut(|a, b| (a.0, a.1) == (b.0, b.1)) {
            tied.sort_unstable_by_key(|&(.., group)| (&self.groups[group as usize].key, group));
        }
        Ok(order)
    }

    /// The task's runs with their partitions, in the order they were made.
    pub(crate) fn finish(mut self) -> Result<Vec<(usize, Run)>> {
        self.spill()?;
        self.task
            .count(Counters::MAP_INPUT_RECORDS, self.records_read);
        self.task
            .count(Counters::MAP_OUTPUT_RECORDS, self.records_emitted);
        Ok(self.runs)
    }
}

fn write_combined<V: Writable>(
    mut values: &[u8],
    combine: &dyn Fn(V, V) -> V,
    out: &mut Vec<u8>,
) -> Result {
    let mut sum = None;
    while let Some(item) = split_item(&mut values) {
        let value = V::from_bytes(item)?;
        sum = Some(match sum {
            Some(sum) => combine(sum, value),
            None => value,
        });
    }
    sum.iter().for_each(|sum| write_item(sum, out));
    Ok(())
}

impl<K, V> Deref for Emitter<'_, K, V> {
    type Target = Task;

    fn deref(&self) -> &Task {
        self.task
    }
}

impl<K, V> DerefMut for Emitter<'_, K, V> {
    fn deref_mut(&mut self) -> &mut Task {
        self.task
    }
}
