//! A runner's settings as command-line options: Hadoop's generic options.

use std::path::PathBuf;

use crate::{Runner, parse_size};

/// The options that any job's program can flatten into its own.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Run", about = None, long_about = None)]
pub struct RunnerArgs {
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// The memory budget
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = parse_size)]
    memory: usize,
    /// Where to put temporary files [default: beside the output]
    #[arg(long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
}

impl RunnerArgs {
    pub fn runner(&self) -> Runner {
        let default = Runner::default();
        Runner {
            threads: self.threads.map_or(default.threads, Into::into),
            memory: self.memory,
            temp_dir: self.temp_dir.clone(),
            ..default
        }
    }
}
