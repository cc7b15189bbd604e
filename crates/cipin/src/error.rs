use cipin_mapreduce::{Cause, Location};

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option's value is wrong in itself, or beside another's.
    #[error("{0}")]
    Usage(String),
    /// The input cannot be read, or has a bad record.
    #[error(transparent)]
    Input(cipin_corpus::Error),
    #[error(transparent)]
    Text(cipin_text::Error),
    #[error("{location} already exists{advice}")]
    OutputExists { location: Location, advice: &'static str },
    #[error("{0} is not a cipin result: it has no manifest.json. Make one with `cipin count INPUT -o DIR`")]
    NotAResult(Location),
    #[error("{file} {problem}, so the result cannot be trusted: restore the file, or count again")]
    Damaged { file: Location, problem: String },
    /// Sound results that this version cannot read, or that cannot be used as was asked.
    #[error("{0}")]
    Incompatible(String),
    /// Not a failure: this is the command that would have started the job on a cluster.
    #[error("{0}")]
    DryRun(String),
    #[error("cancelled")]
    Cancelled,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Any other failure of a job, or one of the caller's own code.
    #[error("{0}")]
    Other(Cause),
}

impl From<cipin_text::Error> for Error {
    fn from(error: cipin_text::Error) -> Self {
        match error {
            cipin_text::Error::Settings(message) => Self::Usage(message),
            error => Self::Text(error),
        }
    }
}

impl From<cipin_corpus::Error> for Error {
    fn from(error: cipin_corpus::Error) -> Self {
        match error {
            cipin_corpus::Error::Options(message) => Self::Usage(message),
            cipin_corpus::Error::Io(error) => Self::Io(error),
            cipin_corpus::Error::Stopped(cause) => cause.into(),
            error => Self::Input(error),
        }
    }
}

/// A user wants the file and the line, not the number of the task that met them.
impl From<cipin_mapreduce::Error> for Error {
    fn from(error: cipin_mapreduce::Error) -> Self {
        use cipin_mapreduce::Error::*;
        match error {
            Task { cause, .. } | Input(cause) => cause.into(),
            OutputExists(location) => Self::OutputExists { location, advice: ": choose another name, or remove it" },
            DryRun(command) => Self::DryRun(command),
            Cancelled => Self::Cancelled,
            Io(error) => Self::Io(error),
            error => Self::Other(error.into()),
        }
    }
}

impl From<parquet::errors::ParquetError> for Error {
    fn from(error: parquet::errors::ParquetError) -> Self {
        match error {
            parquet::errors::ParquetError::External(cause) => cause.into(),
            error => Self::Other(error.into()),
        }
    }
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::Other(error.into())
    }
}

/// Recovers an error's type after it has passed through a job.
impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        fn as_a<E: std::error::Error + Into<Error> + 'static>(cause: Cause) -> Result<Error, Cause> {
            cause.downcast::<E>().map(|error| (*error).into())
        }
        as_a::<Self>(cause)
            .or_else(as_a::<cipin_corpus::Error>)
            .or_else(as_a::<cipin_text::Error>)
            .or_else(as_a::<cipin_mapreduce::Error>)
            .or_else(as_a::<parquet::errors::ParquetError>)
            .or_else(as_a::<std::io::Error>)
            .unwrap_or_else(Self::Other)
    }
}
