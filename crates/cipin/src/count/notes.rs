//! Summing up what the map tasks noted about their input.

use std::io::{BufRead, BufReader};

use cipin_corpus::{Note, Repairs};
use cipin_mapreduce::{Location, Report};

use crate::input::documents::LineNumbers;
use crate::result::NoticeLog;
use crate::{Documents, Error, InputSummary, Manifest, Notice, Result};

/// A file whose splits' notes are being added up.
struct File {
    input: usize,
    name: String,
    encoding: String,
    repairs: Repairs,
}

/// Moves the notes in `folder` into the manifest. This is also where a file that was read in several splits is
/// found to be in the wrong encoding, since only the whole file can tell.
pub(super) fn sum_up(folder: &Location, report: &Report, inputs: Vec<String>, manifest: &mut Manifest) -> Result {
    let mut inputs: Vec<_> = inputs.into_iter().map(|path| InputSummary { path, ..InputSummary::default() }).collect();
    let (lines, mut log) = (LineNumbers::new(&report.maps), NoticeLog::new(folder));
    let mut current: Option<File> = None;
    let end_file = |file: Option<File>, log: &mut NoticeLog| {
        let Some(File { name, encoding, repairs, .. }) = file.filter(|file| file.repairs.invalid > 0) else {
            return Ok(());
        };
        repairs.check(&name, &encoding)?;
        log.add(Notice::Repaired { file: name, encoding, invalid: repairs.invalid })
    };
    for split in 0..report.maps.len() {
        let name = format!("{}/part-m-{split:05}", Documents::NOTES);
        if manifest.files.remove(&name).is_none() {
            continue;
        }
        for line in BufReader::new(folder.join(name).open()?).lines() {
            match serde_json::from_str(&line?).map_err(|error| Error::Other(error.into()))? {
                Note::Read { input, file, format, encoding, documents, repairs } => {
                    let summary = &mut inputs[input];
                    summary.documents += documents;
                    if let Some(same) = current.as_mut().filter(|open| (open.input, &open.name) == (input, &file)) {
                        same.repairs += repairs;
                        continue;
                    }
                    summary.files += 1;
                    format.into_iter().for_each(|format| *summary.formats.entry(format.to_string()).or_default() += 1);
                    encoding.iter().for_each(|name| *summary.encodings.entry(name.clone()).or_default() += 1);
                    end_file(
                        current.replace(File { input, name: file, encoding: encoding.unwrap_or_default(), repairs }),
                        &mut log,
                    )?;
                }
                Note::PassedOver { file, reason } => log.add(Notice::PassedOver { file, reason })?,
                Note::Skipped { file, line, cause } => {
                    log.add(Notice::Skipped { file, line: line.map(|line| lines.of(split, line)), cause })?
                }
            }
        }
    }
    end_file(current, &mut log)?;
    manifest.inputs = inputs;
    log.finish(manifest)?;
    Ok(folder.join(Documents::NOTES).remove_folder()?)
}
