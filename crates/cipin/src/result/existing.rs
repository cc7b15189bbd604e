//! What is already at a result's location, and whether it may be replaced.

use std::path::Path;

use cipin_corpus::ParquetFile;
use cipin_mapreduce::Location;
use cipin_storage::{Kind, Staging, Walk};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;

use super::manifest::{self, Manifest};
use super::notices;
use crate::{Error, Obstacle, Result};

const TABLES: [&str; 3] = ["terms", "postings", "documents"];

/// Whether there is a result at `output` that is to be replaced. Anything else in the way is an error.
pub(super) fn must_replace(output: &Location, overwrite: bool) -> Result<bool> {
    if Staging::is_vacant(output)? {
        return Ok(false);
    }
    // The manifest may be damaged, so the result's files are also worked out from the folder's layout.
    let mut files: Vec<_> = [Manifest::files_in(output), files_by_layout(output)]
        .into_iter()
        .flatten()
        .flatten()
        .collect();
    if files.is_empty() {
        return Err(Error::OutputExists(output.clone(), Obstacle::NotAResult));
    }
    if !overwrite {
        return Err(Error::OutputExists(output.clone(), Obstacle::Replaceable));
    }
    files.push(manifest::NAME.into());
    match users_file(output, &files)? {
        Some(file) => Err(Error::OutputExists(file, Obstacle::UsersFile)),
        None => Ok(true),
    }
}

/// The files that a count would have written, if the folder has a result's three tables.
fn files_by_layout(folder: &Location) -> Option<Vec<String>> {
    let part = |table: &str, number: usize| format!("{table}/part-r-{number:05}.parquet");
    let has_part = |number| {
        TABLES
            .iter()
            .all(|table| folder.join(part(table, number)).exists().unwrap_or(false))
    };
    let parts = (0..).take_while(|&number| has_part(number)).count();
    let mut files: Vec<_> = (0..parts)
        .flat_map(|number| TABLES.map(|table| part(table, number)))
        .collect();

    let other_fields = fields_of(&folder.join(files.first()?)).unwrap_or_default();
    let fields = ["title", "body"]
        .into_iter()
        .chain(other_fields.iter().map(String::as_str));
    files.extend(fields.map(|field| format!("{field}.tsv")));
    files.push(notices::NAME.into());
    Some(files)
}

/// The fields that a part of the terms table has counts for.
fn fields_of(part: &Location) -> Option<Vec<String>> {
    let metadata =
        ArrowReaderMetadata::load(&ParquetFile(part.open().ok()?), Default::default()).ok()?;
    let columns = metadata.schema().fields().iter();
    Some(
        columns
            .filter_map(|column| column.name().strip_prefix("count_").map(String::from))
            .collect(),
    )
}

/// Anything in a result's folder that is not among its `files`.
fn users_file(result: &Location, files: &[String]) -> Result<Option<Location>> {
    let mut walk = Walk::of(result)?;
    while let Some(found) = walk.next() {
        if Staging::is_litter(found.name()) {
            continue;
        }
        if !files
            .iter()
            .any(|file| Path::new(file).starts_with(found.within()))
        {
            return Ok(Some(found.location));
        }
        if let Ok(Kind::Folder) = found.kind {
            walk.enter(&found.location)?;
        }
    }
    Ok(None)
}
