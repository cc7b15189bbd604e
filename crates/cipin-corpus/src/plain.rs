//! Text that is not a corpus: word lists, and lines to cut.

use std::io::Read;

use cipin_storage::Location;

use crate::Problem;
use crate::container::decompress;
use crate::decode::blocks::Blocks;
use crate::decode::encoding;
use crate::decode::lines;
use crate::format::binary::workbook::Workbook;
use crate::list::names::extension;
use crate::list::origin::{Origin, stream_problem};
use crate::{Cause, Error, Format, MAX_DOCUMENT_BYTES, Repairs, Result};

/// Gives the lines of a stream in batches, blank ones too, and returns what was repaired. It may be compressed.
pub fn read_lines(
    stream: impl Read,
    file: &str,
    encoding: Option<&str>,
    mut each: impl FnMut(Vec<&str>) -> Result<(), Cause>,
) -> Result<Repairs> {
    let unsuitable = |problem| Error::Unsuitable {
        file: file.into(),
        problem,
    };
    let mut blocks = Blocks::new(Box::new(stream));
    decompress(&mut blocks);
    let decoding = encoding::find(
        &mut blocks,
        &Origin::new(0, file, true),
        encoding.map(encoding::by_label).transpose()?,
    )?;
    let decoding = decoding.map_err(|kind| unsuitable(kind.problem()))?;
    let (mut text, mut repairs) = (String::new(), Repairs::default());
    while let Some(block) = blocks
        .next(lines::next_start)
        .map_err(|error| unsuitable(stream_problem(&error)))?
    {
        repairs += decoding.decode(&block.bytes, &mut text);
        // Lines that were given cannot be taken back, so each block is judged with all that came before it.
        repairs.check(file, decoding.name())?;
        let lines: Vec<_> = lines::all(&text).collect();
        if lines.iter().any(|line| line.len() > MAX_DOCUMENT_BYTES) {
            return Err(unsuitable(Problem::LongLine));
        }
        each(lines).map_err(Error::Stopped)?;
    }
    Ok(repairs)
}

/// The whole of a small text file, with `\n` after each line, and what was repaired in it.
pub fn read_text(location: &Location, encoding: Option<&str>) -> Result<(String, Repairs)> {
    let mut text = String::new();
    let repairs = read_lines(
        &location.read()?[..],
        &location.to_string(),
        encoding,
        |lines| {
            text.extend(lines.into_iter().flat_map(|line| [line, "\n"]));
            Ok(())
        },
    )?;
    Ok((text, repairs))
}

/// A sheet's name, and its rows, each with its number.
pub type Sheet = (String, Vec<(u64, Vec<String>)>);

/// The sheets of a small workbook that are shown and have any rows, if the file's name says that it is one.
pub fn read_workbook(location: &Location) -> Result<Option<Vec<Sheet>>> {
    let origin = Origin::new(0, &location.to_string(), true);
    match extension(&origin.name).parse() {
        Ok(format @ (Format::Xlsx | Format::Xls | Format::Ods)) => {
            Workbook::open(location.open()?, format, &origin)?
                .visible_sheets()
                .map(Some)
        }
        _ => Ok(None),
    }
}
