//! Typed MapReduce whose records are Hadoop Writables.
//!
//! A [`Job`] reads an [`Input`], maps its records to keys and values, and reduces each key's values into named
//! [`Output`]s. A [`Runner`] runs it within a memory budget: on this machine, or, if a [`Recipe`] built it, on Spark
//! or Hadoop.
//!
//! ```no_run
#![doc = include_str!("../examples/word_count.rs")]
//! ```
//!
//! Keys, values and outputs are typed, so a reducer that takes the mapper's values for something else does not compile:
//!
//! ```compile_fail,E0277
//! # use cipin_mapreduce::{Job, Lines};
//! Job::read(Lines::new(["in"])).map(|line, out| out.emit(line.to_string(), &1i32)).reduce(|_, values, _| {
//!     let _ = values.sum::<i64>();
//!     Ok(())
//! });
//! ```

#[cfg(feature = "clap")]
mod args;
mod cluster;
mod emitter;
mod error;
mod files;
mod input;
mod job;
mod local;
mod merge;
mod output;
mod progress;
mod run;
mod runner;
mod task;

#[cfg(feature = "clap")]
pub use args::{EngineArgs, RunnerArgs};
pub use cipin_storage::{FileWriter, Location};
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use cluster::protocol::read_frames;
pub use cluster::{Engine, Recipe};
pub use emitter::Emitter;
pub use error::{Cause, Error, Result};
pub use files::{FileSplit, Lines, SequenceFiles};
pub use input::{Feed, Input, Items, Plan};
pub use job::{Job, Mapped, Mapper, Reading, Reducer};
pub use merge::Values;
pub use output::{Output, SequenceFile, Sink, TextFile};
pub use progress::{Progress, Stage};
pub use runner::{Report, Runner, parse_size};
pub use task::{Counters, Position, Task, TaskId};
