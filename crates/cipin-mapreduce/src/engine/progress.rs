use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::Error;

/// A handle on a running job, for another thread to watch it or to cancel it. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    reducing: AtomicBool,
    done: AtomicU64,
    /// The calls of `advance`, even those that added no bytes.
    steps: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

/// Which half of a job is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Measured in bytes of input.
    Map,
    /// Measured in bytes of runs.
    Reduce,
}

impl Progress {
    /// The stage that is running.
    pub fn stage(&self) -> Stage {
        if self.0.reducing.load(Relaxed) {
            Stage::Reduce
        } else {
            Stage::Map
        }
    }

    /// The bytes of this stage that are done.
    pub fn done(&self) -> u64 {
        self.0.done.load(Relaxed)
    }

    /// The bytes of this stage, when they are known.
    pub fn total(&self) -> Option<u64> {
        Some(self.0.total.load(Relaxed)).filter(|&total| total > 0)
    }

    /// Makes the job end soon with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// An error once the job is cancelled. Long loops of your own can call it.
    #[inline]
    pub fn check(&self) -> Result<(), Error> {
        if self.0.cancelled.load(Relaxed) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    pub(crate) fn begin(&self, stage: Stage, total: Option<u64>) {
        self.0.done.store(0, Relaxed);
        self.0.total.store(total.unwrap_or(0), Relaxed);
        self.0.reducing.store(stage == Stage::Reduce, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.0.done.fetch_add(bytes, Relaxed);
        self.0.steps.fetch_add(1, Relaxed);
    }

    pub(crate) fn steps(&self) -> u64 {
        self.0.steps.load(Relaxed)
    }
}
