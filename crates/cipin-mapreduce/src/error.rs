use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Location, TaskId};

/// Any error of user code. `?` converts to it, and it can be downcast again.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// What map and reduce functions return.
pub type Result<T = (), E = Cause> = std::result::Result<T, E>;

/// This is the form in which `main` prints an error, so it is the message too.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{self}")
    }
}

/// Why a job failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A task returned an error, or panicked.
    #[error("{task} failed: {cause}")]
    Task {
        /// The first that failed.
        task: TaskId,
        /// From a cluster, only its words come back.
        cause: Cause,
    },
    /// The input could not be cut into splits.
    #[error("{0}")]
    Input(Cause),
    /// Something is where the output folder should be.
    #[error("{0} already exists: choose another output folder, or remove it")]
    OutputExists(Location),
    /// Spark or Hadoop is missing or failed, or the job cannot be sent to it.
    #[error("{0}")]
    Engine(Cause),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Runs user code, and turns its panic into an error.
pub(crate) fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(format!("panic: {}", message.unwrap_or("no message")).into())
    })
}
