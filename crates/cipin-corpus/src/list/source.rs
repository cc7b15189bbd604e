use arrow_array::RecordBatchReader;
use cipin_storage::Location;

use super::names::display;
use crate::Cause;

/// A record as pairs of a column and its text.
pub(crate) type Pairs = Vec<(String, String)>;

/// One input of a corpus.
pub enum Source {
    /// A file, a folder, an archive or a pipe. `-` is standard input.
    Path(Location),
    /// Records from the program's memory, as pairs of a column and its text.
    Records(Box<dyn Iterator<Item = Result<Pairs, Cause>> + Send>),
    /// An Arrow table.
    Table(Box<dyn RecordBatchReader + Send>),
}

impl<P: Into<Location>> From<P> for Source {
    fn from(path: P) -> Self {
        Self::Path(path.into())
    }
}

impl Source {
    /// Where it is, unless only this process can read it.
    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::Path(location) if location.path() != "-" => Some(location),
            _ => None,
        }
    }

    /// What messages and results call it.
    pub fn name(&self) -> String {
        match self {
            Self::Path(location) if location.path() == "-" => "<stdin>".into(),
            Self::Path(location) => display(location),
            Self::Records(_) => "<records>".into(),
            Self::Table(_) => "<table>".into(),
        }
    }
}
