use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::LazyLock;

use cipin_storage::{Digest, Staging};

use super::{cluster, local};
use crate::task::{Outcome, TaskEnv};
use crate::{Counters, Engine, Error, Job, Location, Plan, Progress, TaskId};

/// With less than this, a task would spend its time on spills, so fewer threads are used.
const LEAST_TASK_MEMORY: usize = 16 << 20;

/// Hadoop's mark of a whole output.
const SUCCESS: &str = "_SUCCESS";

/// Finding this out reads files, which takes longer than a small job does.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// Runs jobs. Set the fields you need, and take the rest from `Runner::default()`.
#[derive(Clone, Debug)]
pub struct Runner {
    /// Tasks at a time. The default is one for each core.
    pub threads: usize,
    /// The bytes that all tasks' buffers may take together; on a cluster, one task's. The default is 1 GiB.
    pub memory: usize,
    /// Reduce tasks, for a job that does not fix their number. The default follows the threads and the input's size.
    pub partitions: Option<usize>,
    /// Bytes of input for each map task. The default follows the threads and the input's size.
    pub split_size: Option<u64>,
    /// Where runs are spilled. The default is the output's disk, or the system's folder when that is not local.
    pub temp_dir: Option<PathBuf>,
    /// Watches and cancels the job.
    pub progress: Progress,
    /// What runs the tasks.
    pub engine: Engine,
    /// `KEY=VALUE` settings for Spark's `--conf` or Hadoop's `-D`.
    pub engine_settings: Vec<String>,
    /// Submit nothing to the cluster and publish nothing, but give the [`Report::command`] that would be run.
    pub dry_run: bool,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            threads: *CORES,
            memory: 1 << 30,
            partitions: None,
            split_size: None,
            temp_dir: None,
            progress: Progress::default(),
            engine: Engine::Local,
            engine_settings: Vec::new(),
            dry_run: false,
        }
    }
}

/// What a finished job did.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The sums over all tasks.
    pub counters: Counters,
    /// Each map task's counters, by split.
    pub maps: Vec<Counters>,
    /// Each reduce task's counters, by partition.
    pub reduces: Vec<Counters>,
    /// Every file, by its path within the output folder.
    pub files: BTreeMap<String, Digest>,
    /// After a dry run, the engine's command as a shell would take it.
    pub command: Option<String>,
}

impl Runner {
    /// Runs `job` into the new folder `output`, which appears with `_SUCCESS` once every task is done, or not at all.
    pub fn run(&self, job: Job, output: impl Into<Location>) -> Result<Report, Error> {
        let output = output.into();
        if !Staging::is_vacant(&output)? {
            return Err(Error::OutputExists(output));
        }
        let staging = Staging::new(&output)?;
        let report = self.run_into(job, &staging.draft())?;
        if report.command.is_none() {
            staging.draft().join(SUCCESS).create()?.finish()?;
            staging.publish_with_marker(false, SUCCESS)?;
        }
        Ok(report)
    }

    /// Runs `job` straight into `folder`. This is for a caller that builds one output from several jobs, in a
    /// [`Staging`] of its own.
    pub fn run_into(&self, job: Job, folder: &Location) -> Result<Report, Error> {
        folder.create_folder()?;
        let report = match self.engine {
            Engine::Local => self.run_locally(&job, folder),
            _ => cluster::run(&job, folder, self),
        };
        // A cancelled job fails in many ways, and none of them is the cause.
        self.progress.check().and(report)
    }

    /// The threads that the memory is enough for.
    pub fn workers(&self) -> usize {
        self.threads.min(self.memory / LEAST_TASK_MEMORY).max(1)
    }

    pub(super) fn run_locally(&self, job: &Job, folder: &Location) -> Result<Report, Error> {
        let workers = self.workers();
        // Each worker and the reader hold one split, and together those take a quarter of the memory.
        let carry = self.memory / 4 / (workers + 1);
        let plan = Plan {
            workers: workers as u64,
            smallest: self.split_size.unwrap_or(512 << 10).max(1),
            largest: self.split_size.unwrap_or(64 << 20).max(1),
            carry: Some(carry),
            progress: self.progress.clone(),
        };
        // A partition for each thread, unless that would leave each with less than a megabyte of input.
        let by_size = job
            .map_stage
            .size()
            .map_or(workers, |size| (size >> 20) as usize + 1)
            .min(workers)
            .min(64);
        let env = TaskEnv {
            folder: folder.clone(),
            temp: self
                .temp_dir
                .clone()
                .or(folder.local().map(Into::into))
                .unwrap_or_else(std::env::temp_dir),
            memory: self.memory / 4 * 3 / workers,
            partitions: job.partitions.or(self.partitions).unwrap_or(by_size).max(1),
            progress: self.progress.clone(),
            maps: Default::default(),
        };
        local::run(job, &plan, env).map(Report::new)
    }
}

impl Report {
    pub(super) fn new(outcomes: Vec<Outcome>) -> Self {
        let mut report = Self::default();
        for Outcome {
            task,
            files,
            counters,
            ..
        } in outcomes
        {
            counters
                .iter()
                .for_each(|(name, sum)| report.counters.add(name, sum));
            report.files.extend(files);
            match task {
                TaskId::Map(_) => report.maps.push(counters),
                TaskId::Reduce(_) => report.reduces.push(counters),
            }
        }
        report
    }
}

/// The bytes of a size such as `512M` or `1.5G`. The units are powers of 1,024.
pub fn parse_size(text: &str) -> Result<usize, String> {
    match parse_size::Config::new()
        .with_binary()
        .parse_size(text.trim())
    {
        Ok(size @ 1..1_000_000_000_000_000) => Ok(size as usize),
        _ => Err(format!("{text:?} is not a size such as 512M or 2G")),
    }
}
