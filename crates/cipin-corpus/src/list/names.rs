//! The names of files, in folders and archives alike.

use cipin_storage::Location;
use globset::{GlobBuilder, GlobSet};

use crate::{Error, Options, Result};

/// Unix's and Hadoop's hidden names, and what Office and Windows leave in folders.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_'])
        || name.starts_with("~$")
        || name.eq_ignore_ascii_case("desktop.ini")
}

/// A file's name as text. Chinese Windows writes names in GBK, into archives and so onto other systems.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let part = |part| {
        str::from_utf8(part).map_or_else(
            |_| encoding_rs::GB18030.decode_without_bom_handling(part).0,
            Into::into,
        )
    };
    bytes
        .split(|&byte| byte == b'/')
        .map(part)
        .collect::<Vec<_>>()
        .join("/")
}

pub(crate) fn display(location: &Location) -> String {
    location.local().map_or_else(
        || location.to_string(),
        |path| decode(path.as_os_str().as_encoded_bytes()),
    )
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
        .filter(|part| !matches!(*part, "gz" | "zst" | "bz2" | "xz"));
    parts.by_ref().last().unwrap_or_default().into()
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
                GlobBuilder::new(glob.trim_end_matches('/'))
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
