//! Running a job on Spark or Hadoop. The engine schedules, retries and shuffles. This plans, submits and commits.

mod hadoop;
pub(crate) mod protocol;
mod spark;
mod submit;
mod worker;

use std::io::Write;
use std::path::{Path, PathBuf};

use self::protocol::{MAX_PARTITIONS, Spec, TASK};
pub use self::worker::Recipe;
use crate::task::Outcome;
use crate::{Cause, Error, Job, Location, Plan, Result, Runner, TaskId};

/// Within the output, while the job runs.
const FOLDER: &str = "_cluster";

/// The names under which the engine gives each worker the program and the [`Spec`].
const PROGRAM: &str = "cipin-worker";
const SPEC: &str = "cipin-job.json";

const SHARE_PATHS: &str =
    "Every worker must see the input and the output: use hdfs:// paths, or a disk that all mount at the same place";

/// What runs a job's tasks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Local,
    /// Through `spark-submit`. Without a master, Spark's own configuration names it.
    Spark { master: Option<String> },
    /// Through `mapred streaming`, on YARN.
    Hadoop,
}

/// What an engine's launcher is given.
struct Submission<'a> {
    runner: &'a Runner,
    spec: &'a Spec,
    /// A folder on this machine with the program, the spec and the splits.
    files: &'a Path,
    size: Option<u64>,
}

impl Submission<'_> {
    fn splits(&self) -> PathBuf {
        self.files.join("splits.txt")
    }

    /// The files for the workers, as a list of URIs.
    fn shipped(&self) -> String {
        format!("file://{0}/{PROGRAM},file://{0}/{SPEC}", self.files.display())
    }
}

/// Both engines decode and split a list of URIs more than once, so no escaping protects an unusual name.
fn plain_temp_dir() -> PathBuf {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/-._".contains(byte);
    Some(std::env::temp_dir())
        .filter(|dir| dir.is_absolute() && dir.as_os_str().as_encoded_bytes().iter().all(is_plain))
        .unwrap_or("/tmp".into())
}

fn engine_error(message: impl ToString) -> Error {
    Error::Engine(message.to_string())
}

/// Runs `job`, and returns its outcomes with the files of the winning attempts moved into `folder`.
/// With no splits there is nothing to submit, and it returns `None`.
pub(crate) fn run(job: &Job, folder: &Location, runner: &Runner) -> Result<Option<Vec<Outcome>>, Error> {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == TASK) {
        return Err(engine_error("this process was started for a task: call the job's Recipe::serve first in main"));
    }
    let recipe =
        job.recipe.clone().ok_or_else(|| engine_error("only a job that a Recipe has built can run on a cluster"))?;
    let (recipe, side_data) =
        recipe.map_err(|cause| engine_error(format!("the job cannot be sent to workers: {cause}")))?;
    let (files, size) =
        (tempfile::Builder::new().prefix("cipin-job-").tempdir_in(plain_temp_dir())?, job.map_stage.size());
    let splits = plan(job, runner, size)?;
    let partitions = job.partitions.or(runner.partitions).unwrap_or((size.unwrap_or(0) >> 30).clamp(2, 500) as usize);
    if !(1..=MAX_PARTITIONS).contains(&partitions) {
        return Err(engine_error(format!("a cluster takes from 1 to {MAX_PARTITIONS} partitions, not {partitions}")));
    }
    if splits.is_empty() && !runner.dry_run {
        return Ok(None);
    }
    let variable = |name: &str| {
        let value = std::env::var(name).ok()?;
        Some((
            name.into(),
            if name.ends_with("_DIR") { std::path::absolute(value).ok()?.to_str()?.into() } else { value },
        ))
    };
    let spec = Spec {
        recipe: recipe.into(),
        side_data,
        splits: splits.len(),
        partitions,
        memory: runner.memory,
        folder: folder.join(FOLDER).resolve()?,
        inputs: job.map_stage.locations().iter().map(Location::resolve).collect::<Result<_, _>>()?,
        environment: ["HADOOP_CONF_DIR", "HADOOP_USER_NAME"].into_iter().filter_map(variable).collect(),
    };
    let submission = Submission { runner, spec: &spec, files: files.path(), size };
    spec.folder.create_folder()?;
    std::fs::write(submission.splits(), splits.concat())?;
    std::fs::write(files.path().join(SPEC), serde_json::to_vec(&spec).map_err(engine_error)?)?;
    std::fs::copy(std::env::current_exe()?, files.path().join(PROGRAM))?;

    let lines = match &runner.engine {
        Engine::Spark { master } => spark::run(&submission, master.as_deref()),
        _ => hadoop::run(&submission),
    };
    let lines = lines.map_err(|error| {
        if let Error::Engine(_) = error { worst_failure(&spec.folder).unwrap_or(error) } else { error }
    })?;
    commit(&lines, &spec, job.reduce.is_some(), folder).map(Some)
}

/// A line for each split.
fn plan(job: &Job, runner: &Runner, size: Option<u64>) -> Result<Vec<String>, Error> {
    // Each task loads the job anew, so splits are large, but even a small input is shared among a few.
    let split_size = runner.split_size.unwrap_or((size.unwrap_or(0).div_ceil(4)).clamp(8 << 20, 256 << 20)).max(1);
    let (plan, mut lines) = (Plan { workers: 1, smallest: split_size, largest: split_size, carry: None }, Vec::new());
    let mut add = |split| {
        lines.push(format!("{} {}\n", lines.len(), job.map_stage.print_split(split)?));
        Ok(runner.progress.check()?)
    };
    job.map_stage.splits(&plan, &mut add).map_err(Error::Input)?;
    Ok(lines)
}

/// The engine gives one line for each partition, its winning attempt's. Only the files that those name are kept.
fn commit(lines: &[String], spec: &Spec, reduces: bool, folder: &Location) -> Result<Vec<Outcome>, Error> {
    let outcomes = lines.iter().map(|line| serde_json::from_str::<Vec<Outcome>>(line)).collect::<Result<Vec<_>, _>>();
    let mut outcomes = outcomes
        .map_err(|error| engine_error(format!("a reduce task wrote something of its own to standard output: {error}")))?
        .concat();
    outcomes.sort_by_key(|outcome| outcome.task);
    let tasks = (0..spec.splits).map(TaskId::Map).chain((0..spec.partitions).filter(|_| reduces).map(TaskId::Reduce));
    if !outcomes.iter().map(|outcome| outcome.task).eq(tasks) {
        return Err(engine_error("the engine said that the job was done, but did not give one outcome for each task"));
    }
    for outcome in &outcomes {
        outcome.files.keys().try_for_each(|name| outcome.folder.join(name).rename(&folder.join(name)))?;
    }
    spec.folder.remove_folder()?;
    Ok(outcomes)
}

fn record_failure(folder: &Location, attempt: &str, task: Option<TaskId>, cause: &Cause) -> Result {
    // Writing would create the folder, and later attempts would then take it for the driver's.
    folder.kind()?;
    let mut file = folder.join("failures").join(attempt).create()?;
    file.write_all(&serde_json::to_vec(&(task, cause.to_string()))?)?;
    Ok(file.finish().map(drop)?)
}

/// The error of the task that failed most often, or of the earliest among those. Another's retry may have succeeded.
fn worst_failure(folder: &Location) -> Option<Error> {
    let read = |(file, _): (Location, _)| serde_json::from_slice::<(Option<TaskId>, String)>(&file.read().ok()?).ok();
    let mut failures: Vec<_> = folder.join("failures").list().ok()?.into_iter().filter_map(read).collect();
    failures.sort();
    let worst = failures.chunk_by(|a, b| a.0 == b.0).min_by_key(|attempts| std::cmp::Reverse(attempts.len()))?;
    Some(match worst[0].clone() {
        (Some(task), cause) => Error::Task { task, cause: cause.into() },
        (None, cause) => Error::Engine(cause),
    })
}
