//! The local engine: every task on a thread of this process.

use crate::error::guard;
use crate::job::{ReduceTask, Split};
use crate::shuffle::run::{Run, Spill};
use crate::task::{Maps, Outcome, TaskEnv};
use crate::{Error, Job, Plan, Stage, Task, TaskId, pool};

/// Runs `job`, and returns the map tasks' outcomes and then the reduce tasks'.
pub(crate) fn run(job: &Job, plan: &Plan, mut env: TaskEnv) -> Result<Vec<Outcome>, Error> {
    let mut outcomes = Vec::new();
    let mut partitions = vec![Vec::new(); env.partitions];
    for (outcome, runs) in map(job, plan, &env)? {
        outcomes.push(outcome);
        for (partition, run) in runs {
            partitions[partition].push(run);
        }
    }
    if let Some(reduce_task) = &job.reduce {
        env.maps = Maps::new(&outcomes).into();
        outcomes.extend(reduce(
            reduce_task,
            partitions,
            plan.workers as usize,
            &env,
        )?);
    }
    Ok(outcomes)
}

/// A map task's outcome, and its runs with their partitions.
type Mapped = (Outcome, Vec<(usize, Run)>);

fn map(job: &Job, plan: &Plan, env: &TaskEnv) -> Result<Vec<Mapped>, Error> {
    env.progress.begin(Stage::Map, job.map_stage.size());
    let each_split = |submit: &mut pool::Submit<Split, Error>| {
        guard(|| job.map_stage.splits(plan, &mut |split| Ok(submit(split)?))).map_err(Error::Input)
    };
    // All the tasks of one thread write their runs to one file.
    let run_task = |spill: &mut Option<Spill>, index, split| {
        let id = TaskId::Map(index);
        let mapped = guard(|| {
            let spill = match spill {
                Some(spill) => spill,
                None => spill.insert(Spill::new(&env.temp)?),
            };
            let mut task = Task::new(id, env.clone());
            let runs = job.map_stage.map(split, &mut task, spill)?;
            Ok((task.finish()?, runs))
        });
        mapped.map_err(|cause| Error::Task { task: id, cause })
    };
    pool::share(plan.workers as usize, each_split, run_task)
}

fn reduce(
    reduce_task: &ReduceTask,
    partitions: Vec<Vec<Run>>,
    threads: usize,
    env: &TaskEnv,
) -> Result<Vec<Outcome>, Error> {
    env.progress.begin(
        Stage::Reduce,
        Some(partitions.iter().flatten().map(Run::size).sum()),
    );
    pool::map(
        threads,
        partitions.into_iter().enumerate(),
        |(index, runs)| {
            let id = TaskId::Reduce(index);
            let reduced = guard(|| {
                let mut task = Task::new(id, env.clone());
                reduce_task(runs, &mut task)?;
                task.finish()
            });
            reduced.map_err(|cause| Error::Task { task: id, cause })
        },
    )
}
