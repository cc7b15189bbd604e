//! The local engine: every task on a thread of this process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crate::error::guard;
use crate::job::Split;
use crate::shuffle::run::{Run, Spill};
use crate::task::{Maps, Outcome, TaskEnv};
use crate::{Error, Job, Plan, Result, Stage, Task, TaskId};

/// Runs `job`, and returns the map tasks' outcomes and then the reduce tasks'.
pub(crate) fn run(job: &Job, plan: &Plan, mut env: TaskEnv) -> Result<Vec<Outcome>, Error> {
    let threads = plan.workers as usize;
    env.progress.begin(Stage::Map, job.map_stage.size());
    let map = |spill: &mut Option<Spill>, index, split: Split| {
        let spill = match spill {
            Some(spill) => spill,
            None => spill.insert(Spill::new(&env.temp)?),
        };
        let mut task = Task::new(TaskId::Map(index), env.clone());
        let runs = job.map_stage.map(split, &mut task, spill)?;
        Ok((task.finish()?, runs))
    };
    let mapped = share(threads, TaskId::Map, |each| job.map_stage.splits(plan, each), map)?;

    let mut outcomes = Vec::new();
    let mut partitions = vec![Vec::new(); env.partitions];
    for (outcome, runs) in mapped {
        outcomes.push(outcome);
        runs.into_iter().for_each(|(partition, run)| partitions[partition].push(run));
    }
    let Some(reduce_task) = &job.reduce else { return Ok(outcomes) };
    env.maps = Maps::new(&outcomes).into();
    env.progress.begin(Stage::Reduce, Some(partitions.iter().flatten().map(Run::size).sum()));
    let reduce = |(): &mut (), index, runs| {
        let mut task = Task::new(TaskId::Reduce(index), env.clone());
        reduce_task(runs, &mut task)?;
        task.finish()
    };
    outcomes.extend(share(threads, TaskId::Reduce, |each| partitions.into_iter().try_for_each(each), reduce)?);
    Ok(outcomes)
}

/// Shares the items that `produce` gives among threads, each with its own state, and returns the results in order.
///
/// After a failure no new item starts, but those under way finish. So the error is always that of the first item
/// that fails, however the threads were timed.
fn share<S: Default, T: Send, R: Send>(
    threads: usize,
    id: fn(usize) -> TaskId,
    produce: impl FnOnce(&mut dyn FnMut(T) -> Result) -> Result,
    work: impl Fn(&mut S, usize, T) -> Result<R> + Sync,
) -> Result<Vec<R>, Error> {
    let (sender, receiver) = crossbeam_channel::bounded(0);
    let failed = AtomicBool::new(false);
    let worker = || {
        let mut state = S::default();
        let run = |(index, item)| {
            (index, guard(|| work(&mut state, index, item)).inspect_err(|_| failed.store(true, Relaxed)))
        };
        receiver.iter().map(run).collect::<Vec<_>>()
    };
    let (produced, mut results) = thread::scope(|scope| {
        let mut workers = Vec::new();
        let mut index = 0;
        let produced = guard(|| {
            produce(&mut |item| {
                if failed.load(Relaxed) {
                    return Err(Error::Cancelled.into());
                }
                if workers.len() < threads {
                    workers.push(thread::Builder::new().spawn_scoped(scope, worker)?);
                }
                index += 1;
                sender.send((index - 1, item)).map_err(|_| Error::Cancelled.into())
            })
        });
        drop(sender);
        let results = workers.into_iter().flat_map(|worker| worker.join().expect("tasks catch their panics"));
        (produced, results.collect::<Vec<_>>())
    });
    results.sort_by_key(|(index, _)| *index);
    let results =
        results.into_iter().map(|(index, result)| result.map_err(|cause| Error::Task { task: id(index), cause }));
    let results = results.collect::<Result<_, _>>()?;
    produced.map_err(Error::Input)?;
    Ok(results)
}
