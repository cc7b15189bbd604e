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

mod best;
mod chain;
mod engine;
mod error;
mod io;
mod job;
pub mod pool;
mod shuffle;
mod task;
pub mod testing;

pub use best::Best;
pub use chain::{Chain, Step};
pub use cipin_storage::{FileWriter, Location};
#[cfg(feature = "clap")]
pub use engine::args::{EngineArgs, RunnerArgs, UsageError};
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use engine::cluster::protocol::read_frames;
pub use engine::cluster::{Engine, Recipe};
pub use engine::progress::{Progress, Stage};
pub use engine::runner::{Report, Runner, parse_size};
pub use error::{Cause, Error, Result};
pub use io::files::{FileSplit, Lines, SequenceFiles};
pub use io::input::{Feed, Input, Items, Plan};
pub use io::output::{Output, SequenceFile, Sink, TextFile};
pub use job::{Job, Mapped, Mapper, Reading, Reducer};
pub use shuffle::emitter::Emitter;
pub use shuffle::merge::Values;
pub use task::{Counters, Position, Task, TaskId};
