use crate::{Advice, OptionValue, Problem};

/// What reading returns.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// An error of the code that receives splits or documents.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why reading stopped. It displays the facts, and [`advice`](Self::advice) gives the options that would help.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is wrong in itself.
    #[error("{0}")]
    Options(Problem),
    /// A malformed record, or a file that is damaged or unreadable.
    #[error("{file}{}: {problem}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    Bad {
        /// Its name.
        file: String,
        /// Where the record begins, unless the whole file is bad.
        line: Option<u64>,
        /// What is wrong.
        problem: Problem,
    },
    /// A file that may be sound, but cannot be read with these options.
    #[error("{file}: {problem}")]
    Unsuitable {
        /// Its name.
        file: String,
        /// What is in the way.
        problem: Problem,
    },
    /// An input cannot be found.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The receiver failed. This is never skipped.
    #[error("{0}")]
    Stopped(Cause),
}

impl Error {
    /// The options that would help, the best first.
    pub fn advice(&self) -> Vec<Advice> {
        match self {
            Self::Options(problem) | Self::Unsuitable { problem, .. } => problem.advice(),
            Self::Bad { problem, .. } => {
                let skip = Advice::new("To go on without it, add", "skip_bad", OptionValue::On);
                problem.advice().into_iter().chain([skip]).collect()
            }
            Self::Io(_) | Self::Stopped(_) => Vec::new(),
        }
    }
}

/// What a [`Consumer`](crate::Consumer) returns to have a document treated as a bad record.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Rejected(pub Problem);
