//! A task in a process of its own.

use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::protocol::{ERROR, Shuffled, Spec, TASK, read_runs, write_runs};
use crate::error::guard;
use crate::shuffle::run::Spill;
use crate::task::{Maps, TaskEnv};
use crate::{Counters, Job, Progress, Result, Task, TaskId};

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
        let recipe = serde_json::to_value(&side_data).map(|json| (self.name, json)).map_err(|error| error.to_string());
        Ok(Job { recipe: Some(recipe), ..(self.build)(side_data)? })
    }

    /// Call this first in `main`. If an engine started this process for a task of this job, it runs the task and
    /// exits. Otherwise it returns at once.
    pub fn serve(&self) {
        let args: Vec<_> = std::env::args_os().skip(1).collect();
        let [task, kind, spec] = &args[..] else { return };
        let read = || Ok::<Spec, crate::Cause>(serde_json::from_slice(&std::fs::read(spec)?)?);
        let done = match (task == TASK).then(read) {
            Some(Ok(spec)) if spec.recipe == self.name => self.run_task(&spec, kind == "map"),
            Some(Err(cause)) => Err(cause),
            _ => return,
        };
        if let Err(cause) = &done {
            eprintln!("{ERROR}{}", cause.to_string().replace('\n', " "));
        }
        std::process::exit(done.is_err().into());
    }

    fn run_task(&self, spec: &Spec, is_map: bool) -> Result {
        // Left alone after a cancelled job, it would write into a folder that has been cleared away.
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        for (name, value) in &spec.environment {
            let has_settings = |folder| std::path::Path::new(&folder).join("core-site.xml").exists();
            if std::env::var_os(name).is_none_or(|own| name.ends_with("_DIR") && !has_settings(own)) {
                // SAFETY: `serve` is called first in `main`, so there is no other thread yet.
                unsafe { std::env::set_var(name, value) };
            }
        }
        let attempt = format!("{:016x}", fastrand::u64(..));
        let env = TaskEnv {
            folder: spec.folder.join(&attempt),
            temp: std::env::current_dir()?,
            memory: spec.memory,
            partitions: spec.partitions,
            progress: report_progress(),
            maps: Default::default(),
        };
        let mut id = None;
        let done = guard(|| {
            for location in spec.inputs.iter().chain([&spec.folder]) {
                if !location.exists()? {
                    return Err(format!("a worker cannot see {location}. {}", super::SHARE_PATHS).into());
                }
            }
            let job = (self.build)(D::deserialize(&spec.side_data)?)?;
            if is_map { map(&job, env, &mut id) } else { reduce(&job, spec.splits, env, &mut id) }
        });
        if let Err(cause) = &done {
            // Hadoop shows a task's output only in the cluster's own logs, so the driver looks here.
            let _ = super::record_failure(&spec.folder, &attempt, id, cause);
        }
        done
    }
}

fn map(job: &Job, env: TaskEnv, id: &mut Option<TaskId>) -> Result {
    let mut out = BufWriter::with_capacity(256 << 10, io::stdout().lock());
    for line in io::stdin().lock().lines() {
        let line = line?;
        let (index, split) = line.split_once(' ').ok_or("a split's line has no number")?;
        let mut task = Task::new(*id.insert(TaskId::Map(index.parse()?)), env.clone());
        let runs = job.map_stage.map(job.map_stage.parse_split(split)?, &mut task, &mut Spill::new(&env.temp)?)?;
        let outcome = task.finish()?;
        report_counters(&outcome.counters);
        write_runs(&mut out, runs, outcome, env.partitions)?;
    }
    Ok(())
}

fn reduce(job: &Job, splits: usize, mut env: TaskEnv, id: &mut Option<TaskId>) -> Result {
    let mut input = BufReader::with_capacity(256 << 10, io::stdin().lock());
    let Shuffled { partition, runs, mut maps } = read_runs(&mut input, splits, &mut Spill::new(&env.temp)?)?;
    env.maps = Maps::new(&maps).into();
    // One reducer is enough to tell the driver which map attempts won.
    let mut outcomes = if partition == 0 { std::mem::take(&mut maps) } else { Vec::new() };
    if let Some(reduce_task) = &job.reduce {
        let mut task = Task::new(*id.insert(TaskId::Reduce(partition)), env);
        reduce_task(runs, &mut task)?;
        outcomes.push(task.finish().inspect(|outcome| report_counters(&outcome.counters))?);
    }
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&outcomes)?)?)
}

/// Hadoop ends a task that says nothing for ten minutes. One that is stuck should be ended, so only work is reported.
fn report_progress() -> Progress {
    let progress = Progress::default();
    let watched = progress.clone();
    std::thread::spawn(move || {
        let mut reported = 0;
        loop {
            std::thread::sleep(Duration::from_secs(10));
            if std::mem::replace(&mut reported, watched.done()) != watched.done() {
                eprintln!("reporter:status:{reported} bytes read");
            }
        }
    });
    progress
}

/// For the engine's own pages. Hadoop fails a job that has more than 120 counters, and has some 50 itself.
fn report_counters(counters: &Counters) {
    for (name, sum) in counters.iter().filter(|(name, _)| Counters::BUILT_IN.contains(name)) {
        eprintln!("reporter:counter:cipin,{name},{sum}");
    }
}
