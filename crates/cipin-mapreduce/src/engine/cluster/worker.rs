//! A task in a process of its own.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::protocol::{Answer, CANNOT_REPORT, ERROR, Shuffled, Spec, TASK, read_runs, write_runs};
use crate::error::guard;
use crate::shuffle::run::Spill;
use crate::task::{Maps, TaskEnv};
use crate::{Cause, Counters, Engine, Job, Progress, Result, Runner, Task, TaskId};

/// How to build a job from its side data, which is what lets it run on a cluster.
///
/// Closures cannot travel, but the program can. The engine sends it to every worker with the side data, and there
/// [`serve`](Self::serve) builds the same job again.
pub struct Recipe<D> {
    name: &'static str,
    build: fn(D) -> Result<Job<'static>>,
}

impl<D: Serialize + DeserializeOwned> Recipe<D> {
    /// `name` tells this job from the program's others.
    pub const fn new(name: &'static str, build: fn(D) -> Result<Job<'static>>) -> Self {
        Self { name, build }
    }

    /// The job, for any engine.
    pub fn job(&self, side_data: D) -> Result<Job<'static>> {
        // A local run needs no JSON, so side data that has none, such as a path that is not UTF-8, fails only later.
        let recipe = serde_json::to_value(&side_data)
            .map(|json| (self.name, json))
            .map_err(|error| error.to_string());
        Ok(Job {
            recipe: Some(recipe),
            ..(self.build)(side_data)?
        })
    }

    /// The job for `runner`'s engine. On this machine the side data need not have JSON, and is not turned into it.
    pub fn job_for(&self, runner: &Runner, side_data: D) -> Result<Job<'static>> {
        if runner.engine == Engine::Local {
            (self.build)(side_data)
        } else {
            self.job(side_data)
        }
    }

    /// Call this first in `main`. If an engine started this process for a task of this job, it runs the task and
    /// exits. Otherwise it returns at once.
    pub fn serve(&self) {
        self.serve_with(|cause| cause.to_string());
    }

    /// Like [`serve`](Self::serve). Only the words of a task's error reach the driver, and `describe` chooses them.
    pub fn serve_with(&self, describe: impl Fn(Cause) -> String) {
        self.serve_completed(|_| {}, describe);
    }

    /// Like [`serve_with`](Self::serve_with). `complete` adds to the side data what cannot travel, but the program has.
    pub fn serve_completed(&self, complete: impl Fn(&mut D), describe: impl Fn(Cause) -> String) {
        let args: Vec<_> = std::env::args_os().skip(1).collect();
        let [first, kind, spec] = &args[..] else {
            return;
        };
        if first != TASK {
            return;
        }
        let spec = read_spec(spec.as_ref()).unwrap_or_else(|cause| fail(&cause.to_string(), 1));
        if spec.recipe != self.name {
            return;
        }
        let (attempt, mut id) = (format!("{:016x}", fastrand::u64(..)), None);
        let done = guard(|| {
            prepare_process(&spec)?;
            let mut side_data = D::deserialize(&spec.side_data)?;
            complete(&mut side_data);
            self.run_task(&spec, side_data, kind == "map", &attempt, &mut id)
        });
        let Err(message) = done.map_err(describe) else {
            std::process::exit(0)
        };
        // Hadoop shows a task's output only in the cluster's own logs, so the driver looks here.
        let recorded = super::record_failure(&spec.desk, &attempt, id, &message);
        fail(&message, if recorded.is_ok() { 1 } else { CANNOT_REPORT })
    }

    fn run_task(
        &self,
        spec: &Spec,
        side_data: D,
        is_map: bool,
        attempt: &str,
        id: &mut Option<TaskId>,
    ) -> Result {
        let env = TaskEnv {
            folder: spec.folder.join(attempt),
            temp: std::env::current_dir()?,
            memory: spec.memory,
            partitions: spec.partitions,
            progress: report_progress(),
            maps: Default::default(),
        };
        for location in spec.locations() {
            if !location.exists()? {
                return Err(
                    format!("a worker cannot see {location}. {}", super::SHARE_PATHS).into(),
                );
            }
        }
        let job = (self.build)(side_data)?;
        if is_map {
            map(&job, env, id)
        } else {
            reduce(&job, spec.splits, env, id)
        }
    }
}

fn fail(message: &str, status: i32) -> ! {
    eprintln!("{ERROR}{}", message.replace('\n', " "));
    std::process::exit(status)
}

fn read_spec(path: &Path) -> Result<Spec> {
    Ok(serde_json::from_slice(&std::fs::read(path)?)?)
}

fn prepare_process(spec: &Spec) -> io::Result<()> {
    let is_lacking = |(name, value): &&(String, String)| match std::env::var_os(name) {
        Some(own) if name == "HADOOP_CONF_DIR" => {
            own != **value && !Path::new(&own).join("core-site.xml").exists()
        }
        own => own.is_none_or(|own| own != **value),
    };
    let lacking: Vec<_> = spec
        .environment
        .iter()
        .filter(is_lacking)
        .cloned()
        .collect();
    if !lacking.is_empty() {
        // The clients of HDFS and S3 read these variables themselves. Changing the environment of a process that may have other
        // threads is unsound, so the process starts afresh with them.
        return Err(super::process::replace_with(
            Command::new(std::env::current_exe()?)
                .args(std::env::args_os().skip(1))
                .envs(lacking),
        ));
    }
    // A task that outlived a cancelled job would write into a folder that has been cleared away.
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    Ok(())
}

fn map(job: &Job, env: TaskEnv, id: &mut Option<TaskId>) -> Result {
    let mut out = BufWriter::with_capacity(256 << 10, io::stdout().lock());
    for line in io::stdin().lock().lines() {
        let line = line?;
        let (index, split) = line.split_once(' ').ok_or("a split's line has no number")?;
        let mut task = Task::new(*id.insert(TaskId::Map(index.parse()?)), env.clone());
        let runs = job.map_stage.map(
            job.map_stage.parse_split(split)?,
            &mut task,
            &mut Spill::new(&env.temp)?,
        )?;
        let outcome = task.finish()?;
        report_counters(&outcome.counters);
        write_runs(&mut out, runs, outcome, env.partitions)?;
    }
    Ok(())
}

fn reduce(job: &Job, splits: usize, mut env: TaskEnv, id: &mut Option<TaskId>) -> Result {
    let mut input = BufReader::with_capacity(256 << 10, io::stdin().lock());
    let Shuffled {
        partition,
        runs,
        mut maps,
    } = read_runs(&mut input, splits, &mut Spill::new(&env.temp)?)?;
    env.maps = Maps::new(&maps).into();
    let maps_digest = Answer::digest(&maps);
    // One reducer is enough to tell the driver which map attempts won.
    let mut outcomes = if partition == 0 {
        std::mem::take(&mut maps)
    } else {
        Vec::new()
    };
    if let Some(reduce_task) = &job.reduce {
        let mut task = Task::new(*id.insert(TaskId::Reduce(partition)), env);
        reduce_task(runs, &mut task)?;
        outcomes.push(
            task.finish()
                .inspect(|outcome| report_counters(&outcome.counters))?,
        );
    }
    Ok(writeln!(
        io::stdout(),
        "{}",
        serde_json::to_string(&Answer {
            maps_digest,
            outcomes
        })?
    )?)
}

/// Hadoop ends a task that says nothing for ten minutes. One that is stuck should be ended, so only work is reported.
fn report_progress() -> Progress {
    let progress = Progress::default();
    let watched = progress.clone();
    std::thread::spawn(move || {
        let mut reported = 0;
        loop {
            std::thread::sleep(Duration::from_secs(1));
            let steps = watched.steps();
            if std::mem::replace(&mut reported, steps) != steps {
                eprintln!("reporter:status:{steps} blocks read");
            }
        }
    });
    progress
}

/// For the engine's own pages. Hadoop fails a job that has more than 120 counters, and has some 50 itself.
fn report_counters(counters: &Counters) {
    for (name, sum) in counters
        .iter()
        .filter(|(name, _)| Counters::BUILT_IN.contains(name))
    {
        eprintln!("reporter:counter:cipin,{name},{sum}");
    }
}
