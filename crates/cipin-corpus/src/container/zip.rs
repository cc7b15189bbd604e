//! zip archives.

use std::io::{Read, Seek};

use zip::ZipArchive;

use super::members::Members;
use crate::list::names;
use crate::{Problem, Result};

pub(crate) fn read(mut zip: ZipArchive<impl Read + Seek>, members: &mut Members) -> Result {
    let paths = names::decode_together(zip.file_names_raw().collect())
        .into_iter()
        .map(|path| path.replace('\\', "/"));
    let mut files: Vec<_> = paths
        .zip(0..)
        .filter(|(path, _)| !path.ends_with('/'))
        .collect();
    files.sort();
    members.expect(files.iter().map(|(path, _)| path.as_str()));
    for (path, index) in &files {
        match zip.by_index(*index) {
            Ok(member) if member.is_symlink() => members.pass_over(path, "a link")?,
            Ok(member) => members.add(path, member.size(), Ok(member))?,
            Err(error) => members.add(
                path,
                0,
                Err::<&[u8], _>(Problem::Unreadable(error.to_string())),
            )?,
        }
    }
    // The library keeps only the last member of a name.
    if zip.has_duplicate_names() {
        Err(members.archive.bad(Problem::RepeatedMember))
    } else {
        Ok(())
    }
}
