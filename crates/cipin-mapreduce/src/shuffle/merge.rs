//! The reduce side of the shuffle: a streaming merge of runs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cipin_writable::Writable;

use crate::shuffle::Shuffle;
use crate::shuffle::run::{END_OF_GROUP, READ_BUFFER, Run, RunReader, Spill, write_item};
use crate::{Cause, Progress, Result, Task};

/// The key that a run has reached. Equal keys go by run, which keeps their values in input order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Head<K> {
    prefix: u64,
    key: K,
    run: usize,
}

/// The values of one group, read from disk as they are asked for.
///
/// They come in key order, and those of equal keys in input order. If reading fails, the iterator ends and the task
/// fails with the cause.
pub struct Values<'a, K, V> {
    shuffle: &'a Shuffle<'a, K, V>,
    readers: Vec<RunReader>,
    waiting: BinaryHeap<Reverse<Head<K>>>,
    /// The smallest head, whose values are being read. After the last run ends, it stays as it was.
    current: Head<K>,
    /// Between groups, the last key of the one that has ended.
    ended: Option<K>,
    state: State,
}

enum State {
    InGroup,
    BetweenGroups,
    Finished,
    Failed(Cause),
}

impl<'a, K: Writable + Ord + Clone, V: Writable> Values<'a, K, V> {
    fn open(
        runs: &[Run],
        shuffle: &'a Shuffle<'a, K, V>,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let mut readers: Vec<_> = runs
            .iter()
            .map(|run| RunReader::new(run.clone(), progress.clone()))
            .collect();
        let mut waiting = BinaryHeap::with_capacity(runs.len());
        for (run, reader) in readers.iter_mut().enumerate() {
            waiting.extend(reader.key()?.map(|key| {
                Reverse(Head {
                    prefix: (shuffle.prefix)(&key),
                    key,
                    run,
                })
            }));
        }
        Ok(waiting.pop().map(|Reverse(current)| Self {
            shuffle,
            readers,
            waiting,
            current,
            ended: None,
            state: State::BetweenGroups,
        }))
    }

    /// The whole key of the value last returned. Under a grouping it changes within the group.
    pub fn key(&self) -> &K {
        self.ended.as_ref().unwrap_or(&self.current.key)
    }

    /// Moves to the next smallest head, and returns the one it leaves. `None` means that all runs have ended.
    fn advance(&mut self) -> Result<Option<Head<K>>> {
        let run = self.current.run;
        let next = match self.readers[run].key()? {
            Some(key) => {
                let head = Head {
                    prefix: (self.shuffle.prefix)(&key),
                    key,
                    run,
                };
                match self.waiting.peek_mut() {
                    Some(mut first) if first.0 < head => std::mem::replace(&mut first.0, head),
                    _ => head,
                }
            }
            None => match self.waiting.pop() {
                Some(Reverse(head)) => head,
                None => return Ok(None),
            },
        };
        Ok(Some(std::mem::replace(&mut self.current, next)))
    }

    #[inline]
    fn read(&mut self) -> Result<Option<V>> {
        while let State::InGroup = self.state {
            if let Some(value) = self.readers[self.current.run].item()? {
                return Ok(Some(value));
            }
            match self.advance()? {
                Some(left) if left.key == self.current.key => {}
                Some(left)
                    if self
                        .shuffle
                        .same_group
                        .as_ref()
                        .is_some_and(|same| same(&left.key, self.key())) => {}
                Some(left) => (self.state, self.ended) = (State::BetweenGroups, Some(left.key)),
                None => self.state = State::Finished,
            }
        }
        Ok(None)
    }
}

impl<K: Writable + Ord + Clone, V: Writable> Iterator for Values<'_, K, V> {
    type Item = V;

    #[inline]
    fn next(&mut self) -> Option<V> {
        self.read().unwrap_or_else(|cause| {
            self.state = State::Failed(cause);
            None
        })
    }
}

/// Calls `each` with every group's first key and its values.
pub(crate) fn merge<K: Writable + Ord + Clone, V: Writable>(
    runs: &[Run],
    shuffle: &Shuffle<K, V>,
    progress: &Progress,
    mut each: impl FnMut(&K, &mut Values<K, V>) -> Result,
) -> Result {
    let Some(mut values) = Values::open(runs, shuffle, progress)? else {
        return Ok(());
    };
    loop {
        (values.state, values.ended) = (State::InGroup, None);
        let done = each(&values.key().clone(), &mut values);
        if done.is_ok() {
            values.by_ref().for_each(drop);
        }
        match values.state {
            State::Failed(cause) => return Err(cause),
            State::Finished => return done,
            _ => done?,
        }
    }
}

/// Merges neighbouring runs until few enough are left for all their buffers to fit in the task's memory.
pub(crate) fn narrow<K: Writable + Ord + Clone, V: Writable>(
    mut runs: Vec<Run>,
    shuffle: &Shuffle<K, V>,
    task: &Task,
) -> Result<Vec<Run>> {
    let width = (task.memory() / (2 * READ_BUFFER)).max(2);
    while runs.len() > width {
        let mut spill = Spill::new(&task.env.temp)?;
        let mut merge_into_one = |runs: &[Run]| -> Result<Run> {
            let mut item = Vec::new();
            merge(runs, shuffle, &task.env.progress, |first, values| {
                let mut key = first.clone();
                item.clear();
                write_item(&key, &mut item);
                while let Some(value) = values.next() {
                    if *values.key() != key {
                        key = values.key().clone();
                        item.extend(END_OF_GROUP);
                        write_item(&key, &mut item);
                    }
                    write_item(&value, &mut item);
                    spill.write(&item)?;
                    item.clear();
                }
                Ok(spill.write(&END_OF_GROUP)?)
            })?;
            Ok(spill.end_run()?)
        };
        runs = runs
            .chunks(width)
            .map(&mut merge_into_one)
            .collect::<Result<_>>()?;
    }
    Ok(runs)
}
