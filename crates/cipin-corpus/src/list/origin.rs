use std::io;
use std::sync::Arc;

use cipin_storage::Failure;
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::{Error, Notice, Problem};

/// Where a file came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub input: usize,
    pub name: Arc<str>,
    /// How many of the name's last bytes are its path within the input.
    pub within: usize,
    /// The label that its folder gives it.
    pub label: Arc<str>,
    /// Whether the user named it, and it was not found in a folder or an archive.
    pub is_named: bool,
    /// The archives and compressed streams around it.
    pub depth: u8,
    /// The encoding of the small files beside it, unless that is UTF-8.
    pub usual_encoding: Option<&'static Encoding>,
}

impl Origin {
    pub fn new(input: usize, name: &str, is_named: bool) -> Self {
        Self {
            input,
            name: name.into(),
            within: 0,
            label: Arc::default(),
            is_named,
            depth: 0,
            usual_encoding: None,
        }
    }

    pub fn path_within(&self) -> &str {
        &self.name[self
            .name
            .floor_char_boundary(self.name.len().saturating_sub(self.within))..]
    }

    pub fn bad(&self, problem: Problem) -> Error {
        Error::Bad {
            file: self.name.to_string(),
            line: None,
            problem,
        }
    }

    pub fn damaged(&self, how: impl ToString) -> Error {
        self.bad(Problem::Damaged(how.to_string()))
    }

    pub fn unsuitable(&self, problem: Problem) -> Error {
        Error::Unsuitable {
            file: self.name.to_string(),
            problem,
        }
    }

    /// The error for a stream of this file that failed.
    pub fn unreadable(&self, error: io::Error) -> Error {
        match error.downcast::<Error>() {
            Ok(own) => own,
            Err(error) => self.bad(stream_problem(&error)),
        }
    }

    pub fn passed_over(&self, reason: &str) -> Notice {
        Notice::PassedOver {
            file: self.name.to_string(),
            reason: reason.into(),
        }
    }
}

/// A stream fails because its storage does, or else because a decoder cannot make sense of its bytes.
pub(crate) fn stream_problem(error: &io::Error) -> Problem {
    match Failure::of(error) {
        Some(failure) => Problem::Unreadable(failure.cause.to_string()),
        None => Problem::Damaged(error.to_string()),
    }
}
