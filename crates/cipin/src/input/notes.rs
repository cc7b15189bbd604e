//! Summing up what was noted while the splits of a corpus were read.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};

use cipin_corpus::{FileRead, Line, Note, Options, Problem, Timezone};
use cipin_mapreduce::{Location, Report};

use crate::input::documents::LineNumbers;
use crate::result::NoticeLog;
use crate::{Documents, Error, InputSummary, Manifest, Notice, Notices, Result};

/// How a corpus was read.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// One for each source.
    pub inputs: Vec<InputSummary>,
    /// What was repaired or left out.
    pub notices: Notices,
}

pub(crate) struct Notes {
    inputs: Vec<InputSummary>,
    log: NoticeLog,
    first_notice: Option<String>,
    timezone: Timezone,
    /// The file whose splits are being added up.
    file: Option<FileRead>,
}

impl Notes {
    /// `names` are those of the sources.
    pub fn new(names: Vec<String>, options: &Options, log: NoticeLog) -> Self {
        Self {
            inputs: names
                .into_iter()
                .map(|path| InputSummary {
                    path,
                    ..InputSummary::default()
                })
                .collect(),
            log,
            first_notice: None,
            timezone: options
                .timezone
                .as_deref()
                .and_then(|zone| zone.parse().ok())
                .unwrap_or_default(),
            file: None,
        }
    }

    /// Takes the notes that a job's map tasks have left in `folder`, and removes them.
    pub fn add_job(&mut self, folder: &Location, report: &Report) -> Result {
        let lines = LineNumbers::new(&report.maps);
        for split in 0..report.maps.len() {
            let name = format!("{}/part-m-{split:05}", Documents::NOTES);
            if report.files.contains_key(&name) {
                for json in BufReader::new(folder.join(name).open()?).lines() {
                    self.add(
                        serde_json::from_str(&json?).map_err(Error::other)?,
                        |line| lines.of(split, line),
                    )?;
                }
            }
        }
        Ok(folder.join(Documents::NOTES).remove_folder()?)
    }

    /// `in_file` turns a line of the note's split into one of its file.
    pub fn add(&mut self, note: Note, in_file: impl Fn(Line) -> u64) -> Result {
        let (mut notice, splits_before) = match note {
            Note::Read(share) => return self.add_share(*share),
            Note::Notice(notice, splits_before) => (notice, splits_before),
        };
        if let Notice::Skipped {
            line: Some(number), ..
        } = &mut notice
        {
            *number = in_file(Line {
                number: *number,
                splits_before,
            });
        }
        self.first_notice
            .get_or_insert_with(|| format!(". The first that it left out is {notice}"));
        self.log.add(notice)
    }

    /// This fails if no file at all was read.
    pub fn finish(mut self) -> Result<Reading> {
        self.end()?;
        Ok(Reading {
            inputs: self.inputs,
            notices: self.log.into_notices(),
        })
    }

    pub fn finish_into(mut self, manifest: &mut Manifest) -> Result {
        self.end()?;
        manifest.inputs = self.inputs;
        self.log.finish(manifest)
    }

    fn end(&mut self) -> Result {
        self.end_file()?;
        match self.inputs.first() {
            Some(first) if self.inputs.iter().all(|input| input.files == 0) => {
                let problem = Problem::NothingRead(self.first_notice.take().unwrap_or_default());
                Err(cipin_corpus::Error::Unsuitable {
                    file: first.path.clone(),
                    problem,
                }
                .into())
            }
            _ => Ok(()),
        }
    }

    fn add_share(&mut self, share: FileRead) -> Result {
        match &mut self.file {
            Some(file) if (file.input, &file.file) == (share.input, &share.file) => {
                file.documents += share.documents;
                file.repairs += share.repairs;
                file.findings.add(&share.findings);
            }
            _ => {
                self.end_file()?;
                self.file = Some(share);
            }
        }
        Ok(())
    }

    fn end_file(&mut self) -> Result {
        let Some(file) = self.file.take() else {
            return Ok(());
        };
        // Only the sum of all a file's splits can show that its encoding was the wrong one.
        file.notices()?
            .into_iter()
            .try_for_each(|notice| self.log.add(notice))?;
        let summary = &mut self.inputs[file.input];
        summary.files += 1;
        summary.mended_files += u64::from(file.findings.is_mended);
        summary.bodies_by_content += u64::from(file.findings.body.is_some());
        summary.edge_lines += file.findings.edge_lines;
        summary.unread_dates += file.findings.unread_dates;
        summary.unread_date = summary.unread_date.take().or(file.findings.unread_date);
        if file.findings.has_instants {
            summary.timezone = Some(self.timezone.to_string());
        }
        summary.documents += file.documents;
        for (role, column) in file.findings.roles {
            add_name(summary.columns.entry(role).or_default(), column);
        }
        let place = file.findings.place.filter(|keys| !keys.is_empty());
        for (counts, name) in [
            (
                &mut summary.formats,
                file.format.map(|format| format.to_string()),
            ),
            (&mut summary.encodings, file.encoding),
            (&mut summary.records, place.map(|keys| keys.join("."))),
        ] {
            if let Some(name) = name {
                add_name(counts, name);
            }
        }
        Ok(())
    }
}

/// Each of a million files may have a name of its own, so only the first names are counted.
fn add_name(counts: &mut BTreeMap<String, u64>, name: String) {
    if counts.len() < 100 || counts.contains_key(&name) {
        *counts.entry(name).or_default() += 1;
    }
}
