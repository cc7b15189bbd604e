//! Summing up what the map tasks noted about their input.

use std::io::{BufRead, BufReader};

use cipin_corpus::{FileRead, Line, Note};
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
    };
    let lines = LineNumbers::new(&report.maps);
    for split in 0..report.maps.len() {
        let name = format!("{}/part-m-{split:05}", Documents::NOTES);
        if manifest.files.remove(&name).is_none() {
            continue;
        }
        for json in BufReader::new(folder.join(name).open()?).lines() {
            match serde_json::from_str(&json?).map_err(Error::other)? {
                Note::Read(share) => sums.add(share)?,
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
                    sums.log.add(notice)?;
                }
            }
        }
    }
    sums.end_file()?;
    manifest.inputs = sums.inputs;
    sums.log.finish(manifest)?;
    Ok(folder.join(Documents::NOTES).remove_folder()?)
}

struct Sums {
    inputs: Vec<InputSummary>,
    log: NoticeLog,
    /// The file whose splits are being added up.
    file: Option<FileRead>,
}

impl Sums {
    fn add(&mut self, share: FileRead) -> Result {
        match &mut self.file {
            Some(file) if (file.input, &file.file) == (share.input, &share.file) => {
                file.documents += share.documents;
                file.repairs += share.repairs;
            }
            _ => {
                self.end_file()?;
                self.file = Some(share);
            }
        }
        Ok(())
    }

    fn end_file(&mut self) -> Result {
        let Some(FileRead {
            input,
            file,
            format,
            encoding,
            documents,
            repairs,
        }) = self.file.take()
        else {
            return Ok(());
        };
        let summary = &mut self.inputs[input];
        summary.files += 1;
        summary.documents += documents;
        if let Some(format) = format {
            *summary.formats.entry(format.to_string()).or_default() += 1;
        }
        let Some(encoding) = encoding else {
            return Ok(());
        };
        *summary.encodings.entry(encoding.clone()).or_default() += 1;
        // Only the sum of all a file's splits can show that its encoding was the wrong one.
        repairs.check(&file, &encoding)?;
        if repairs.invalid > 0 {
            self.log.add(Notice::Repaired {
                file,
                encoding,
                invalid: repairs.invalid,
            })?;
        }
        Ok(())
    }
}
