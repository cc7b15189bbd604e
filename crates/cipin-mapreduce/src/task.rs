use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use cipin_storage::Digest;
use cipin_writable::Writable;
use serde::{Deserialize, Serialize};

use crate::{FileWriter, Location, Output, Progress, Result, Sink};

/// A map task by its split, or a reduce task by its partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TaskId {
    /// The number of its split.
    Map(usize),
    /// The number of its partition.
    Reduce(usize),
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Map(split) => write!(f, "map task {split}"),
            Self::Reduce(partition) => write!(f, "reduce task {partition}"),
        }
    }
}

/// Named sums. Only a task's winning attempt counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters(BTreeMap<String, u64>);

impl Counters {
    /// The records that mappers took.
    pub const MAP_INPUT_RECORDS: &str = "map input records";
    /// The values that mappers emitted.
    pub const MAP_OUTPUT_RECORDS: &str = "map output records";
    /// The bytes of the runs that reduce tasks read.
    pub const SHUFFLE_BYTES: &str = "shuffle bytes";
    /// The calls of reducers.
    pub const REDUCE_INPUT_GROUPS: &str = "reduce input groups";

    pub(crate) const BUILT_IN: [&str; 4] = [
        Self::MAP_INPUT_RECORDS,
        Self::MAP_OUTPUT_RECORDS,
        Self::SHUFFLE_BYTES,
        Self::REDUCE_INPUT_GROUPS,
    ];

    /// Zero for a counter that nothing added to.
    pub fn get(&self, name: &str) -> u64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    /// Each name with its sum, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(name, &sum)| (name.as_str(), sum))
    }

    /// For each of `tasks`, the sum of one counter over the tasks before it.
    pub fn sums_before(tasks: &[Self], name: &str) -> Vec<u64> {
        let mut sum = 0;
        let before = |task: &Self| {
            let before = sum;
            sum += task.get(name);
            before
        };
        tasks.iter().map(before).collect()
    }

    pub(crate) fn add(&mut self, name: &str, amount: u64) {
        match self.0.get_mut(name) {
            Some(sum) => *sum += amount,
            None => drop(self.0.insert(name.into(), amount)),
        }
    }
}

/// Where a record is in the input. A reducer turns it into a number with [`Task::number`].
#[derive(Writable, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The number of its split.
    pub split: u32,
    /// How many records of the split come before it.
    pub index: u64,
}

/// What one finished attempt made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub task: TaskId,
    pub folder: Location,
    pub files: BTreeMap<String, Digest>,
    pub counters: Counters,
}

/// What the runner gives a task, on any engine.
#[derive(Clone)]
pub(crate) struct TaskEnv {
    /// Where the task's output files go.
    pub folder: Location,
    /// Where its runs go.
    pub temp: PathBuf,
    /// Half is for the task's own state, and half for the runner's buffers.
    pub memory: usize,
    pub partitions: usize,
    pub progress: Progress,
    pub maps: Arc<Maps>,
}

/// What reduce tasks know of the map tasks.
#[derive(Default)]
pub(crate) struct Maps {
    counters: Vec<Counters>,
    first_records: Vec<u64>,
}

impl Maps {
    pub fn new(outcomes: &[Outcome]) -> Self {
        let counters: Vec<_> = outcomes
            .iter()
            .map(|outcome| outcome.counters.clone())
            .collect();
        let first_records = Counters::sums_before(&counters, Counters::MAP_INPUT_RECORDS);
        Self {
            counters,
            first_records,
        }
    }
}

trait OpenSink: Any {
    fn close(self: Box<Self>) -> Result<FileWriter>;
}

impl<S: Sink> OpenSink for S {
    fn close(self: Box<Self>) -> Result<FileWriter> {
        Sink::close(*self)
    }
}

struct OpenOutput {
    name: Arc<str>,
    file: String,
    sink: Box<dyn OpenSink>,
}

/// A running task: Hadoop's Context.
pub struct Task {
    id: TaskId,
    pub(crate) env: TaskEnv,
    pub(crate) share_before: f64,
    counters: Counters,
    outputs: Vec<OpenOutput>,
}

impl Task {
    pub(crate) fn new(id: TaskId, env: TaskEnv) -> Self {
        Self {
            id,
            env,
            share_before: 0.0,
            counters: Counters::default(),
            outputs: Vec::new(),
        }
    }

    /// The number of a map task's split, or of a reduce task's partition.
    pub fn index(&self) -> usize {
        let (TaskId::Map(index) | TaskId::Reduce(index)) = self.id;
        index
    }

    /// In a map task, what [`Input::share_before`](crate::Input::share_before) said of its split.
    pub fn share_before(&self) -> f64 {
        self.share_before
    }

    /// The bytes that this task's own state may take. The runner's buffers have their own share.
    pub fn memory(&self) -> usize {
        self.env.memory / 2
    }

    /// Adds to a counter.
    pub fn count(&mut self, name: &str, amount: u64) {
        self.counters.add(name, amount);
    }

    /// Reports that so many more bytes of input are read.
    pub fn advance(&self, bytes: u64) -> Result {
        self.env.progress.advance(bytes);
        Ok(self.env.progress.check()?)
    }

    /// In a reduce task, each map task's counters, by split. This is how a reducer learns totals.
    pub fn map_counters(&self) -> &[Counters] {
        &self.env.maps.counters
    }

    /// In a reduce task, how many records of the whole input come before this one.
    #[inline]
    pub fn number(&self, position: Position) -> u64 {
        self.env.maps.first_records[position.split as usize] + position.index
    }

    /// This task's file of a named output. It is created on first use.
    pub fn to<S: Sink>(&mut self, output: &Output<S>) -> Result<&mut S> {
        let index = match self
            .outputs
            .iter()
            .position(|open| open.name == output.name)
        {
            Some(index) => index,
            None => {
                let kind = if matches!(self.id, TaskId::Map(_)) {
                    'm'
                } else {
                    'r'
                };
                let file = output.file(kind, self.index())?;
                let sink = Box::new((output.open)(self.env.folder.join(&file).create()?)?);
                self.outputs.push(OpenOutput {
                    name: output.name.clone(),
                    file,
                    sink,
                });
                self.outputs.len() - 1
            }
        };
        let sink: &mut dyn Any = &mut *self.outputs[index].sink;
        sink.downcast_mut().ok_or_else(|| {
            format!("two outputs of different types are named {:?}", output.name).into()
        })
    }

    pub(crate) fn finish(self) -> Result<Outcome> {
        let close = |open: OpenOutput| Ok((open.file, open.sink.close()?.finish()?));
        let files = self.outputs.into_iter().map(close).collect::<Result<_>>()?;
        Ok(Outcome {
            task: self.id,
            folder: self.env.folder,
            files,
            counters: self.counters,
        })
    }
}
