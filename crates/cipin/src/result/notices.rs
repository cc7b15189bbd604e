//! What was repaired, passed over or skipped. The manifest has the first of each kind, and `notices.jsonl` has all.

use std::io::{BufRead, BufReader, Write};

use cipin_mapreduce::{FileWriter, Location};
use serde::{Deserialize, Serialize};

use crate::{Manifest, Result, ResultFolder};

const NAME: &str = "notices.jsonl";

/// More of one kind would make the manifest slow to open.
const LISTED: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "notice", rename_all = "snake_case")]
pub enum Notice {
    /// Invalid byte sequences were replaced.
    Repaired {
        file: String,
        encoding: String,
        invalid: u64,
    },
    PassedOver {
        file: String,
        reason: String,
    },
    /// A bad record, or without a line the rest of a bad file.
    Skipped {
        file: String,
        line: Option<u64>,
        cause: String,
    },
}

impl std::fmt::Display for Notice {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Repaired { file, encoding, invalid } => write!(f, "{file}: {invalid} invalid in {encoding}"),
            Self::PassedOver { file, reason } => write!(f, "{file}: {reason}"),
            Self::Skipped { file, line: Some(line), cause } => write!(f, "{file}:{line}: {cause}"),
            Self::Skipped { file, line: None, cause } => write!(f, "{file}: {cause}"),
        }
    }
}

/// The totals of each kind of notice, and the first thousand of each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notices {
    pub invalid_sequences: u64,
    pub repaired_files: u64,
    pub passed_over_files: u64,
    pub skipped_records: u64,
    pub repairs: Vec<Notice>,
    pub passed_over: Vec<Notice>,
    pub skipped: Vec<Notice>,
}

pub(crate) struct NoticeLog {
    location: Location,
    file: Option<FileWriter>,
    notices: Notices,
}

impl NoticeLog {
    pub fn new(folder: &Location) -> Self {
        Self { location: folder.join(NAME), file: None, notices: Notices::default() }
    }

    pub fn add(&mut self, notice: Notice) -> Result {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(self.location.create()?),
        };
        writeln!(file, "{}", serde_json::to_string(&notice).expect("a notice is plain data"))?;
        let notices = &mut self.notices;
        let (total, listed) = match notice {
            Notice::Repaired { invalid, .. } => {
                notices.invalid_sequences += invalid;
                (&mut notices.repaired_files, &mut notices.repairs)
            }
            Notice::PassedOver { .. } => (&mut notices.passed_over_files, &mut notices.passed_over),
            Notice::Skipped { .. } => (&mut notices.skipped_records, &mut notices.skipped),
        };
        *total += 1;
        if listed.len() < LISTED {
            listed.push(notice);
        }
        Ok(())
    }

    pub fn finish(self, manifest: &mut Manifest) -> Result {
        if let Some(file) = self.file {
            manifest.files.insert(NAME.into(), file.finish()?);
        }
        manifest.notices = self.notices;
        Ok(())
    }
}

impl ResultFolder {
    /// Gives every notice, however many there are.
    pub fn each_notice(&self, mut each: impl FnMut(Notice) -> Result) -> Result {
        if !self.manifest.files.contains_key(NAME) {
            return Ok(());
        }
        let parse = |line: String| {
            serde_json::from_str(&line).map_err(|error| self.damaged(NAME, format!("is malformed ({error})")))
        };
        BufReader::new(self.file(NAME)?).lines().try_for_each(|line| each(parse(line?)?))
    }
}
