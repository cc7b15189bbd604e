//! Typed MapReduce whose records are Hadoop Writables.
//!
//! A [`Job`] reads an [`Input`], maps its records to keys and values, and reduces each key's values into named
//! [`Output`]s. A [`Runner`] runs it within a memory budget.

mod emitter;
mod error;
mod input;
mod job;
mod local;
mod merge;
mod output;
mod progress;
mod run;
mod runner;
mod task;

pub use cipin_storage::{FileWriter, Location};
pub use emitter::Emitter;
pub use error::{Cause, Error, Result};
pub use input::{Feed, Input, Items, Plan};
pub use job::{Job, Mapped, Mapper, Reading, Reducer};
pub use merge::Values;
pub use output::{Output, Sink, TextFile};
pub use progress::{Progress, Stage};
pub use runner::{Report, Runner};
pub use task::{Counters, Position, Task, TaskId};
