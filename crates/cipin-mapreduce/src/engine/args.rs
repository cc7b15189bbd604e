//! A runner's settings as command-line options: Hadoop's generic options.

use std::path::PathBuf;

use crate::{Engine, Runner, parse_size};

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
    /// A local runner with these options.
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

/// The options that choose an engine, for a job that a [`Recipe`](crate::Recipe) builds.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Cluster", about = None, long_about = None)]
pub struct EngineArgs {
    /// What runs the tasks; on a cluster, --memory is for each task
    #[arg(long, value_name = "NAME", default_value = "local", value_parser = ["local", "spark", "hadoop"])]
    engine: String,
    /// Spark's master [default: that of Spark's configuration]
    #[arg(long, value_name = "URL")]
    master: Option<String>,
    /// A setting for Spark or Hadoop; may be repeated
    #[arg(long, short = 'D', value_name = "KEY=VALUE")]
    conf: Vec<String>,
    /// The number of reduce tasks, and so of each table's parts
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    partitions: Option<u16>,
    /// The input for each map task
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    split_size: Option<usize>,
    /// Print the engine's command, and do not run it
    #[arg(long)]
    dry_run: bool,
}

/// Options that do not go together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(&'static str);

impl EngineArgs {
    /// Adds these options to a runner's.
    pub fn apply(self, runner: Runner) -> Result<Runner, UsageError> {
        let engine = match (&*self.engine, self.master) {
            ("spark", master) => Engine::Spark { master },
            (_, Some(_)) => return Err(UsageError("--master needs --engine spark")),
            ("hadoop", _) => Engine::Hadoop,
            _ if self.dry_run || !self.conf.is_empty() => {
                return Err(UsageError(
                    "--conf and --dry-run need --engine spark or hadoop",
                ));
            }
            _ => Engine::Local,
        };
        if self.conf.iter().any(|setting| !setting.contains('=')) {
            return Err(UsageError("--conf takes KEY=VALUE"));
        }
        let (partitions, split_size) = (
            self.partitions.map(Into::into),
            self.split_size.map(|size| size as u64),
        );
        Ok(Runner {
            engine,
            engine_settings: self.conf,
            dry_run: self.dry_run,
            partitions,
            split_size,
            ..runner
        })
    }
}
