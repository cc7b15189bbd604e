use std::{fmt, io};

use crate::Location;

/// What every error of this crate holds.
#[derive(Debug)]
pub struct Failure {
    /// A verb, such as `read` or `write`.
    pub action: &'static str,
    /// The file or folder.
    pub location: Location,
    /// What the system said.
    pub cause: io::Error,
}

impl Failure {
    /// The failure in `error`, if it came from this crate.
    pub fn of(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "cannot {} {}: {}",
            self.action, self.location, self.cause
        )
    }
}

impl std::error::Error for Failure {}
