//! The user's memory budget is for the whole process. A job's buffers get what is left of it.

use cipin_mapreduce::Runner;

use crate::{Result, Usage};

/// The least memory that a job may be given.
pub const LEAST_MEMORY: usize = 128 << 20;

/// For the program itself, jieba's dictionary, and what the allocator keeps.
const RESERVED: usize = 64 << 20;

/// A thread also holds readers and writers of Parquet, which its task's share does not cover.
const LEAST_FOR_THREAD: usize = 32 << 20;

/// With less than this, a job would do little but spill.
const LEAST_FOR_JOB: usize = 16 << 20;

/// The runner for a job, in a process that also holds so many bytes.
pub(crate) fn job_runner(runner: &Runner, held: usize) -> Result<Runner> {
    let needed = LEAST_MEMORY.max(RESERVED + held + LEAST_FOR_JOB);
    if runner.memory < needed {
        return Err(Usage::LittleMemory(needed.div_ceil(1 << 20)).into());
    }
    let memory = runner.memory - RESERVED - held;
    Ok(Runner {
        memory,
        threads: runner.threads.min(memory / LEAST_FOR_THREAD).max(1),
        ..runner.clone()
    })
}
