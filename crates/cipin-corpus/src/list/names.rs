//! The names of files, in folders and archives alike.

use std::collections::BTreeSet;

use cipin_storage::Location;
use encoding_rs::{GB18030, UTF_8};
use globset::{GlobBuilder, GlobSet};

use crate::decode::encoding;
use crate::{Error, Options, Result};

const COMPRESSIONS: [&str; 4] = ["gz", "zst", "bz2", "xz"];

/// Unix's and Hadoop's hidden names, and what Office and Windows leave in folders.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_'])
        || name.starts_with("~$")
        || name.eq_ignore_ascii_case("desktop.ini")
}

/// A file's name as text. Chinese Windows writes names in GBK, into archives and so onto other systems.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let part = |part| {
        str::from_utf8(part)
            .map_or_else(|_| GB18030.decode_without_bom_handling(part).0, Into::into)
    };
    bytes
        .split(|&byte| byte == b'/')
        .map(part)
        .collect::<Vec<_>>()
        .join("/")
}

/// The names in an archive. A short GBK name can be valid UTF-8 too, as 农业 is, so the others are asked.
pub(crate) fn decode_together(names: Vec<&[u8]>) -> Vec<String> {
    let parts = || {
        names
            .iter()
            .flat_map(|name| name.split(|&byte| byte == b'/'))
    };
    let doubtful: BTreeSet<_> = parts()
        .filter(|part| !part.is_ascii() && !encoding::is_plainly_utf8(part))
        .collect();
    let sample = doubtful
        .iter()
        .take(encoding::SAMPLE)
        .copied()
        .collect::<Vec<_>>()
        .join(&b'\n');
    // So many bytes are not valid UTF-8 by chance.
    let is_utf8 = str::from_utf8(&sample).is_ok()
        && (sample.len() >= 12 || parts().any(encoding::is_plainly_utf8));
    let usual = if is_utf8 {
        UTF_8
    } else {
        encoding::of_neighbours(doubtful.iter()).unwrap_or(GB18030)
    };
    let part = |part: &[u8]| {
        if doubtful.contains(part) {
            usual
        } else {
            UTF_8
        }
        .decode_without_bom_handling(part)
        .0
        .into_owned()
    };
    names
        .iter()
        .map(|name| {
            name.split(|&byte| byte == b'/')
                .map(part)
                .collect::<Vec<_>>()
                .join("/")
        })
        .collect()
}

pub(crate) fn display(location: &Location) -> String {
    location
        .local()
        .map_or_else(|| location.to_string(), of_path)
}

pub(crate) fn of_path(path: &std::path::Path) -> String {
    cipin_storage::with_slashes(decode(path.as_os_str().as_encoded_bytes()))
}

fn file_name(location: &Location) -> String {
    decode(
        location
            .path()
            .file_name()
            .unwrap_or_default()
            .as_encoded_bytes(),
    )
}

/// The last extension that does not name a compression, in small letters.
pub(crate) fn extension(name: &str) -> String {
    let name = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let mut parts = name
        .split('.')
        .skip(1)
        .filter(|part| !COMPRESSIONS.contains(part));
    parts.by_ref().last().unwrap_or_default().into()
}

pub(crate) fn without_compression(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|(_, ending)| COMPRESSIONS.contains(ending))
        .map_or(name, |(rest, _)| rest)
}

/// Whether a file's name says that it is one slow document.
pub(crate) fn is_document(name: &[u8]) -> bool {
    let ends_with = |ending: &[u8]| {
        name[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending)
    };
    [".pdf", ".docx", ".doc", ".pptx"]
        .into_iter()
        .map(str::as_bytes)
        .any(ends_with)
}

/// `--include` and `--exclude`.
pub(crate) struct Globs {
    include: GlobSet,
    exclude: GlobSet,
}

impl Globs {
    pub fn new(options: &Options) -> Result<Self> {
        let compile = |patterns: &[String]| {
            let globs = patterns.iter().map(|glob| {
                GlobBuilder::new(cipin_storage::with_slashes(glob.clone()).trim_end_matches('/'))
                    .case_insensitive(true)
                    .build()
            });
            globs
                .collect::<Result<Vec<_>, _>>()
                .and_then(GlobSet::new)
                .map_err(|error| Error::Options(crate::Problem::BadPattern(error.to_string())))
        };
        Ok(Self {
            include: compile(&options.include)?,
            exclude: compile(&options.exclude)?,
        })
    }

    pub fn admit(&self, path: &str) -> bool {
        // An archive is a folder: it is its members that are included or not.
        let is_archive = || matches!(&*extension(path), "zip" | "tar" | "tgz");
        (self.include.is_empty() || matches(&self.include, path) || is_archive())
            && !self.excludes(path)
    }

    pub fn excludes(&self, path: &str) -> bool {
        !self.exclude.is_empty() && matches(&self.exclude, path)
    }
}

/// A glob may match any stretch of the path within the input: a name, a folder above it, or several in a row.
fn matches(globs: &GlobSet, path: &str) -> bool {
    let slashes = || path.match_indices('/').map(|(at, _)| at);
    let mut starts = [0].into_iter().chain(slashes().map(|at| at + 1));
    starts.any(|start| {
        slashes()
            .chain([path.len()])
            .any(|end| end > start && globs.is_match(&path[start..end]))
    })
}

/// The name of a folder, even if it is called `.` or `..`.
pub(crate) fn folder_name(folder: &Location) -> String {
    match folder.path().file_name() {
        Some(_) => file_name(folder),
        None => folder
            .join(".")
            .resolve()
            .map(|resolved| file_name(&resolved))
            .unwrap_or_default(),
    }
}
