pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// An error of the code that receives splits or documents.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Options(String),
    /// A malformed record, or a file that is damaged or unreadable.
    #[error("{file}{}: {cause}\nMend it, or add --skip-bad to go on without it.", line.map(|n| format!(":{n}")).unwrap_or_default())]
    Bad { file: String, line: Option<u64>, cause: String },
    /// A file that is sound, but cannot be read with these options. The cause says which would do.
    #[error("{file}: {cause}")]
    Unsuitable { file: String, cause: String },
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The receiver failed. This is never skipped.
    #[error("{0}")]
    Stopped(Cause),
}

/// What a [`Consumer`](crate::Consumer) returns to have a document treated as a bad record.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Rejected(pub String);
