//! Running a job: on this machine's threads, or on Spark or Hadoop.

#[cfg(feature = "clap")]
pub(crate) mod args;
pub(crate) mod cluster;
mod local;
pub(crate) mod progress;
pub(crate) mod runner;
