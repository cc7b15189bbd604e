//! Summing up what the map tasks noted about their input.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};

use cipin_corpus::{FileRead, Line, Note, Problem, Timezone};
use cipin_mapreduce::{Location, Report};

use crate::input::documents::LineNumbers;
use crate::result::NoticeLog;
use crate::{Documents, Error, InputSummary, Manifest, Notice, Result};

/// Moves the notes in `folder` into the manifest.
pub(super) fn sum_up(
    folder: &Location,
    report: &Report,
    inputs: Vec<String>,
    manifest: &mut Manifest,
) -> Result {
    let inputs = inputs
        .into_iter()
        .map(|path| InputSummary {
            path,
            ..InputSummary::default()
        })
        .collect();
    let mut sums = Sums {
        inputs,
        log: NoticeLog::new(folder),
        file: None,
        timezone: manifest
            .input_options
            .timezone
            .as_deref()
            .and_then(|zone| zone.parse().ok())
            .unwrap_or_default(),
    };
    let (lines, mut first_notice) = (LineNumbers::new(&report.maps), None);
    for split in 0..report.maps.len() {
        let name = format!("{}/part-m-{split:05}", Documents::NOTES);
        if manifest.files.remove(&name).is_none() {
            continue;
        }
        for json in BufReader::new(folder.join(name).open()?).lines() {
            match serde_json::from_str(&json?).map_err(Error::other)? {
                Note::Read(share) => sums.add(*share)?,
                Note::Notice(mut notice, splits_before) => {
                    if let Notice::Skipped {
                        line: Some(number), ..
                    } = &mut notice
                    {
                        *number = lines.of(
                            split,
                            Line {
                                number: *number,
                                splits_before,
                            },
                        );
                    }
                    first_notice
                        .get_or_insert_with(|| format!(". The first that it left out is {notice}"));
                    sums.log.add(notice)?;
                }
            }
        }
    }
    sums.end_file()?;
    if let Some(first) = sums.inputs.first()
        && sums.inputs.iter().all(|input| input.files == 0)
    {
        let problem = Problem::NothingRead(first_notice.unwrap_or_default());
        return Err(cipin_corpus::Error::Unsuitable {
            file: first.path.clone(),
            problem,
        }
        .into());
    }
    manifest.inputs = sums.inputs;
    sums.log.finish(manifest)?;
    Ok(folder.join(Documents::NOTES).remove_folder()?)
}

struct Sums {
    inputs: Vec<InputSummary>,
    log: NoticeLog,
    timezone: Timezone,
    /// The file whose splits are being added up.
    file: Option<FileRead>,
}

impl Sums {
    fn add(&mut self, share: FileRead) -> Result {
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
