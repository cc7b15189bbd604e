//! Running a job on Spark or Hadoop. The engine schedules, retries and shuffles. This plans, submits and commits.

mod environment;
mod hadoop;
mod process;
pub(crate) mod protocol;
mod spark;
mod submit;
mod worker;

use std::io::Write;
use std::path::{Path, PathBuf};

use cipin_storage::Staging;

use self::protocol::{Answer, MAX_PARTITIONS, Spec, TASK};
use self::submit::{Follower, shell_line};
pub use self::worker::Recipe;
use crate::task::Outcome;
use crate::{Error, Job, Location, Plan, Report, Result, Runner, TaskId, pool};

/// Within the output, while the job runs.
const FOLDER: &str = "_cluster";

/// The names under which the engine gives each worker the program and the [`Spec`].
const PROGRAM: &str = "cipin-worker";
const SPEC: &str = "cipin-job.json";

const SHARE_PATHS: &str = "Every worker must see the input and the output: use hdfs:// or s3:// paths, or a disk that all mount at the same place";

/// Each move is a request to a server, so several wait at a time.
const MOVES_AT_ONCE: usize = 8;

/// What runs a job's tasks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// The threads of this process.
    #[default]
    Local,
    /// Through `spark-submit`.
    Spark {
        /// Without one, Spark's own configuration names it.
        master: Option<String>,
    },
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
        format!(
            "file://{0}/{PROGRAM},file://{0}/{SPEC}",
            self.files.display()
        )
    }
}

/// The system's temporary folder, or `/tmp` if its name has unusual characters. Both engines split and decode the list
/// of shipped files more than once, so such characters cannot be escaped.
fn plain_temp_dir() -> PathBuf {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/-._".contains(byte);
    Some(std::env::temp_dir())
        .filter(|dir| dir.is_absolute() && dir.as_os_str().as_encoded_bytes().iter().all(is_plain))
        .unwrap_or("/tmp".into())
}

/// What can go wrong between the driver and its engine.
#[derive(Debug, thiserror::Error)]
enum EngineError {
    #[error("this process was started for a task: call the job's Recipe::serve first in main")]
    NotServed,
    #[error("a cluster's workers are sent this very program, so submit the job from Linux")]
    NotUnix,
    #[error("only a job that a Recipe has built can run on a cluster")]
    NoRecipe,
    #[error("the job cannot be sent to workers: {0}")]
    CannotTravel(String),
    #[error("a cluster takes from 1 to {MAX_PARTITIONS} partitions, not {0}")]
    Partitions(usize),
    #[error("{command} was not found: install {engine}, and put it on the PATH or set {home}")]
    NotInstalled {
        command: &'static str,
        engine: &'static str,
        home: &'static str,
    },
    #[error("cannot run {command}: {cause}")]
    CannotStart {
        command: &'static str,
        cause: std::io::Error,
    },
    #[error("{command} failed ({status}). It ended with:\n{log}{}", if *misses_local_path { format!("\n{SHARE_PATHS}.") } else { String::new() })]
    Failed {
        command: &'static str,
        status: std::process::ExitStatus,
        log: String,
        misses_local_path: bool,
    },
    #[error("a reduce task wrote something of its own to standard output: {0}")]
    ForeignOutput(serde_json::Error),
    #[error("the engine said that the job was done, but did not give one outcome for each task")]
    MissingOutcome,
    #[error(
        "a map task ran twice and read something else the second time, so nothing was written: run the job again"
    )]
    AttemptsDiffer,
}

impl From<EngineError> for Error {
    fn from(error: EngineError) -> Self {
        Self::Engine(error.into())
    }
}

/// Runs `job`, and moves the files of the winning attempts into `folder`.
pub(crate) fn run(job: &Job, folder: &Location, runner: &Runner) -> Result<Report, Error> {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == TASK)
    {
        return Err(EngineError::NotServed.into());
    }
    if cfg!(not(unix)) {
        return Err(EngineError::NotUnix.into());
    }
    let recipe = job.recipe.clone().ok_or(EngineError::NoRecipe)?;
    let (recipe, side_data) = recipe.map_err(EngineError::CannotTravel)?;
    let size = job.map_stage.size();
    let splits = plan(job, runner, size)?;
    let gibibytes = (size.unwrap_or(0) >> 30) as usize;
    let partitions = job
        .partitions
        .or(runner.partitions)
        .unwrap_or(gibibytes.clamp(2, 500));
    if !(1..=MAX_PARTITIONS).contains(&partitions) {
        return Err(EngineError::Partitions(partitions).into());
    }
    // An engine needs a split to start from, and an empty input still has its outputs to write.
    if splits.is_empty() && !runner.dry_run {
        return runner.run_locally(job, folder);
    }
    let inputs = job.map_stage.locations();
    let attempts = folder.join(FOLDER).resolve()?;
    let borrowed_desk = (runner.engine == Engine::Hadoop && folder.is_on_s3())
        .then(desk_on_hdfs)
        .transpose()?;
    let mut spec = Spec {
        recipe: recipe.into(),
        side_data,
        splits: splits.len(),
        partitions,
        memory: runner.memory,
        desk: borrowed_desk
            .as_ref()
            .map_or(&attempts, Staging::scratch)
            .clone(),
        folder: attempts,
        inputs: inputs
            .iter()
            .map(Location::resolve)
            .collect::<Result<_, _>>()?,
        environment: environment::for_hdfs(),
    };
    // Hadoop keeps a shipped file where only its owner can read it. Spark does not, so there they go another way.
    if runner.engine == Engine::Hadoop {
        spec.environment.extend(spec.s3_environment());
    }
    let files = tempfile::Builder::new()
        .prefix("cipin-job-")
        .tempdir_in(plain_temp_dir())?;
    Location::from(files.path()).make_private()?;
    let submission = Submission {
        runner,
        spec: &spec,
        files: files.path(),
        size,
    };
    // Workers check that they can see this folder, and on S3 an empty one does not exist.
    spec.folder.join("begun").create()?.finish()?;
    std::fs::write(submission.splits(), splits.concat())?;
    std::fs::write(
        files.path().join(SPEC),
        serde_json::to_vec(&spec).map_err(std::io::Error::from)?,
    )?;
    std::fs::copy(std::env::current_exe()?, files.path().join(PROGRAM))?;

    let has_reducers = job.reduce.is_some();
    match &runner.engine {
        Engine::Spark { master } => submit(
            spark::Spark {
                master: master.as_deref(),
            },
            &submission,
            has_reducers,
            folder,
        ),
        _ => submit(
            hadoop::Hadoop::new(&runner.engine_settings),
            &submission,
            has_reducers,
            folder,
        ),
    }
}

fn submit(
    mut engine: impl Follower,
    submission: &Submission,
    has_reducers: bool,
    folder: &Location,
) -> Result<Report, Error> {
    let command = engine.prepare(submission)?;
    if submission.runner.dry_run {
        return Ok(Report {
            command: Some(shell_line(&command)),
            ..Report::default()
        });
    }
    match submission.follow(command, &mut engine) {
        Err(error @ Error::Engine(_)) => {
            return Err(worst_failure(&submission.spec.desk).unwrap_or(error));
        }
        done => done?,
    }
    commit(
        &engine.outcomes(submission)?,
        submission.spec,
        has_reducers,
        folder,
    )
    .map(Report::new)
}

/// A place for Hadoop's own files, since few sites' Hadoop can reach S3 itself.
fn desk_on_hdfs() -> std::io::Result<Staging> {
    let desk = Staging::new(&format!("hdfs:///tmp/cipin-job-{:016x}", fastrand::u64(..)).into())?;
    desk.scratch().make_private()?;
    Ok(desk)
}

/// A line for each split.
fn plan(job: &Job, runner: &Runner, size: Option<u64>) -> Result<Vec<String>, Error> {
    // Each task loads the job anew, so splits are large, but even a small input is shared among a few.
    let split_size = runner
        .split_size
        .unwrap_or((size.unwrap_or(0).div_ceil(4)).clamp(8 << 20, 256 << 20))
        .max(1);
    let plan = Plan {
        workers: 1,
        smallest: split_size,
        largest: split_size,
        carry: None,
        progress: runner.progress.clone(),
    };
    let mut lines = Vec::new();
    let mut add = |split| {
        lines.push(format!(
            "{} {}\n",
            lines.len(),
            job.map_stage.print_split(split)?
        ));
        Ok(runner.progress.check()?)
    };
    job.map_stage
        .splits(&plan, &mut add)
        .map_err(Error::Input)?;
    Ok(lines)
}

/// The engine gives one line for each partition, its winning attempt's. Only the files that those name are kept.
fn commit(
    lines: &[String],
    spec: &Spec,
    reduces: bool,
    folder: &Location,
) -> Result<Vec<Outcome>, Error> {
    let answers = lines.iter().map(|line| serde_json::from_str(line));
    let answers: Vec<Answer> = answers
        .collect::<Result<_, _>>()
        .map_err(EngineError::ForeignOutput)?;
    if reduces
        && answers
            .iter()
            .any(|answer| answer.maps_digest != answers[0].maps_digest)
    {
        return Err(EngineError::AttemptsDiffer.into());
    }
    let mut outcomes: Vec<_> = answers
        .into_iter()
        .flat_map(|answer| answer.outcomes)
        .collect();
    outcomes.sort_by_key(|outcome| outcome.task);
    let tasks = (0..spec.splits)
        .map(TaskId::Map)
        .chain((0..spec.partitions).filter(|_| reduces).map(TaskId::Reduce));
    if !outcomes.iter().map(|outcome| outcome.task).eq(tasks) {
        return Err(EngineError::MissingOutcome.into());
    }
    pool::map(MOVES_AT_ONCE, &outcomes, |outcome| {
        let mut names = outcome.files.keys();
        Ok::<_, Error>(
            names.try_for_each(|name| outcome.folder.join(name).rename(&folder.join(name)))?,
        )
    })?;
    spec.folder.remove_folder()?;
    Ok(outcomes)
}

fn record_failure(folder: &Location, attempt: &str, task: Option<TaskId>, cause: &str) -> Result {
    // If this worker cannot see the job's folder, writing would create one, and later attempts would think all was well.
    folder.kind()?;
    let mut file = folder.join("failures").join(attempt).create()?;
    file.write_all(&serde_json::to_vec(&(task, cause))?)?;
    Ok(file.finish().map(drop)?)
}

/// The error of the task that failed most often, or of the earliest among those. Another's retry may have succeeded.
fn worst_failure(folder: &Location) -> Option<Error> {
    let folder = folder.join("failures");
    let read = |entry: cipin_storage::Entry| {
        serde_json::from_slice::<(Option<TaskId>, String)>(&folder.join(&*entry.name).read().ok()?)
            .ok()
    };
    let mut failures: Vec<_> = folder.list().ok()?.into_iter().filter_map(read).collect();
    failures.sort();
    let worst = failures
        .chunk_by(|a, b| a.0 == b.0)
        .min_by_key(|attempts| std::cmp::Reverse(attempts.len()))?;
    Some(match worst[0].clone() {
        (Some(task), cause) => Error::Task {
            task,
            cause: cause.into(),
        },
        (None, cause) => Error::Engine(cause.into()),
    })
}
