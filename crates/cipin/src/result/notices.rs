//! What was repaired, passed over or skipped. The manifest has the first of each kind, and `notices.jsonl` has all.

use std::io::{BufRead, BufReader, Write};

use cipin_mapreduce::{FileWriter, Location};
use serde::{Deserialize, Serialize};

use crate::{Damage, Manifest, Notice, Result, ResultFolder};

pub(super) const NAME: &str = "notices.jsonl";

/// More of one kind would make the manifest slow to open.
const LISTED: usize = 1000;

/// The totals of each kind of notice, and the first thousand of each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notices {
    /// The byte sequences that were replaced, in all files.
    pub invalid_sequences: u64,
    /// How many files had any.
    pub repaired_files: u64,
    /// How many files were not read.
    pub passed_over_files: u64,
    /// How many parts of the other files were not counted.
    #[serde(default)]
    pub left_out_parts: u64,
    /// How many bad records and files were skipped.
    pub skipped_records: u64,
    /// The first of the repaired files.
    pub repairs: Vec<Notice>,
    /// The first of the files that were not read.
    pub passed_over: Vec<Notice>,
    /// The first of the parts that were not counted.
    #[serde(default)]
    pub left_out: Vec<Notice>,
    /// The first of the skipped records.
    pub skipped: Vec<Notice>,
}

/// The notices of one kind, as a summary or a report shows them.
pub struct NoticeGroup<'a> {
    /// What was done, as in "passed over".
    pub verb: &'static str,
    /// What it was done to, as in "file".
    pub noun: &'static str,
    /// How many times.
    pub total: u64,
    /// The first of them.
    pub listed: &'a [Notice],
}

impl Notices {
    /// Each kind, the gravest first.
    pub fn groups(&self) -> [NoticeGroup<'_>; 4] {
        [
            NoticeGroup {
                verb: "skipped",
                noun: "record",
                total: self.skipped_records,
                listed: &self.skipped,
            },
            NoticeGroup {
                verb: "left out",
                noun: "part",
                total: self.left_out_parts,
                listed: &self.left_out,
            },
            NoticeGroup {
                verb: "repaired",
                noun: "file",
                total: self.repaired_files,
                listed: &self.repairs,
            },
            NoticeGroup {
                verb: "passed over",
                noun: "file",
                total: self.passed_over_files,
                listed: &self.passed_over,
            },
        ]
    }
}

/// The default writes no file, and keeps only the totals and the first notices.
#[derive(Default)]
pub(crate) struct NoticeLog {
    location: Option<Location>,
    file: Option<FileWriter>,
    notices: Notices,
}

impl NoticeLog {
    pub fn new(folder: &Location) -> Self {
        Self {
            location: Some(folder.join(NAME)),
            ..Self::default()
        }
    }

    pub fn into_notices(self) -> Notices {
        self.notices
    }

    pub fn add(&mut self, notice: Notice) -> Result {
        if let Some(location) = self.location.take() {
            self.file = Some(location.create()?);
        }
        if let Some(file) = &mut self.file {
            writeln!(
                file,
                "{}",
                serde_json::to_string(&notice).expect("a notice is plain data")
            )?;
        }
        let notices = &mut self.notices;
        let (total, listed) = match notice {
            Notice::Repaired { invalid, .. } => {
                notices.invalid_sequences += invalid;
                (&mut notices.repaired_files, &mut notices.repairs)
            }
            Notice::PassedOver { .. } => (&mut notices.passed_over_files, &mut notices.passed_over),
            Notice::LeftOut { .. } => (&mut notices.left_out_parts, &mut notices.left_out),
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

pub(super) fn read(result: &ResultFolder, mut each: impl FnMut(Notice) -> Result) -> Result {
    if !result.manifest.files.contains_key(NAME) {
        return Ok(());
    }
    for line in BufReader::new(result.file(NAME)?).lines() {
        let notice = serde_json::from_str(&line?);
        each(notice.map_err(|error| result.damaged(NAME, Damage::Malformed(error.into())))?)?;
    }
    Ok(())
}
