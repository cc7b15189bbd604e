//! The files of a folder.

use std::sync::Arc;

use cipin_storage::{Kind, Location, Staging};
use globset::{GlobBuilder, GlobSet};

use crate::piece::{Origin, Piece};
use crate::unpack::unreadable;
use crate::{Error, Note, Options, Reader, Result};

/// Unix's and Hadoop's hidden names, and what Office and Windows leave in folders.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_']) || name.starts_with("~$") || name.eq_ignore_ascii_case("desktop.ini")
}

/// A file's name as text. Chinese Windows writes names in GBK, into archives and so onto other systems.
pub(crate) fn name(bytes: &[u8]) -> String {
    let part = |part| {
        str::from_utf8(part).map_or_else(|_| encoding_rs::GB18030.decode_without_bom_handling(part).0, Into::into)
    };
    bytes.split(|&byte| byte == b'/').map(part).collect::<Vec<_>>().join("/")
}

pub(crate) fn display(location: &Location) -> String {
    location.local().map_or_else(|| location.to_string(), |path| name(path.as_os_str().as_encoded_bytes()))
}

fn file_name(location: &Location) -> String {
    name(location.path().file_name().unwrap_or_default().as_encoded_bytes())
}

pub(crate) struct Globs {
    include: GlobSet,
    exclude: GlobSet,
}

impl Globs {
    pub fn new(options: &Options) -> Result<Self> {
        let compile = |patterns: &[String]| {
            let globs =
                patterns.iter().map(|glob| GlobBuilder::new(glob.trim_end_matches('/')).case_insensitive(true).build());
            globs
                .collect::<Result<Vec<_>, _>>()
                .and_then(GlobSet::new)
                .map_err(|error| Error::Options(error.to_string()))
        };
        Ok(Self { include: compile(&options.include)?, exclude: compile(&options.exclude)? })
    }

    pub fn admit(&self, path: &str) -> bool {
        // An archive is a folder: it is its members that are included or not.
        let is_archive = || matches!(&*crate::sniff::extension(path), "zip" | "tar" | "tgz");
        (self.include.is_empty() || matches(&self.include, path) || is_archive()) && !self.excludes(path)
    }

    fn excludes(&self, path: &str) -> bool {
        !self.exclude.is_empty() && matches(&self.exclude, path)
    }
}

/// A glob may match any stretch of the path within the input: a name, a folder above it, or several in a row.
fn matches(globs: &GlobSet, path: &str) -> bool {
    let slashes = || path.match_indices('/').map(|(at, _)| at);
    let mut starts = [0].into_iter().chain(slashes().map(|at| at + 1));
    starts.any(|start| slashes().chain([path.len()]).any(|end| end > start && globs.is_match(&path[start..end])))
}

pub(crate) struct Walk<'a> {
    pub reader: &'a Reader,
    pub input: usize,
    /// The job's own output, resolved.
    pub output: Option<&'a Location>,
    /// The folders that lead here, resolved, so that a link back to one of them is noticed.
    pub above: Vec<Location>,
    pub pieces: Vec<Piece>,
}

impl Walk<'_> {
    /// Adds the files under `folder`, sorted by path. `within` is its path in the input.
    pub fn folder(&mut self, folder: &Location, within: &str) -> Result {
        let resolved = folder.resolve()?;
        let mut entries = match folder.list() {
            Ok(entries) => entries,
            Err(error) => return self.unreadable(folder, error),
        };
        let is_folder = |kind: &std::io::Result<Kind>| matches!(kind, Ok(Kind::Folder));
        let is_ours = |entry: &Location| {
            Staging::is_staging(entry) || entry.resolve().is_ok_and(|entry| Some(&entry) == self.output)
        };
        entries.retain(|(entry, kind)| !(is_folder(kind) && is_ours(entry)));
        let has = |name: &str| entries.iter().any(|(entry, _)| entry.path().ends_with(name));
        let reason = match () {
            () if self.above.contains(&resolved) => Some("a link to a folder above it"),
            () if has("manifest.json") && has("postings") && has("terms") => Some("a cipin result"),
            () => None,
        };
        match reason {
            Some(reason) if within.is_empty() => {
                return Err(self.origin(folder, "".into()).unsuitable(format!("it is {reason}, not a corpus")));
            }
            Some(reason) => {
                self.pass_over(folder, reason);
                return Ok(());
            }
            None => {}
        }

        let holds_classes = entries.iter().any(|(entry, kind)| is_folder(kind) && !is_hidden(&file_name(entry)));
        let own_name = if folder.path().file_name().is_some() { file_name(folder) } else { file_name(&resolved) };
        let label: Arc<str> = if holds_classes { "".into() } else { own_name.into() };
        entries.sort_by_cached_key(|(entry, kind)| file_name(entry) + if is_folder(kind) { "/" } else { "" });
        self.above.push(resolved);
        for (location, kind) in entries {
            let name = file_name(&location);
            let within = format!("{within}{name}");
            match kind {
                _ if is_hidden(&name) => self.pass_over(&location, "hidden"),
                Ok(Kind::Folder) if self.reader.globs.excludes(&within) => {}
                Ok(Kind::Folder) => self.folder(&location, &(within + "/"))?,
                _ if !self.reader.globs.admit(&within) => {}
                Ok(Kind::File(size)) => {
                    self.pieces.push(Piece::File { origin: self.origin(&location, label.clone()), location, size })
                }
                Ok(Kind::Stream) => self.pass_over(&location, "a pipe or a device"),
                Err(error) => self.unreadable(&location, error)?,
            }
        }
        self.above.pop();
        Ok(())
    }

    fn origin(&self, location: &Location, label: Arc<str>) -> Origin {
        Origin { input: self.input, name: display(location).into(), label, is_named: false, depth: 0 }
    }

    fn pass_over(&mut self, location: &Location, reason: &str) {
        self.pieces.push(Piece::Note(Note::PassedOver { file: display(location), reason: reason.into() }));
    }

    fn unreadable(&mut self, location: &Location, error: std::io::Error) -> Result {
        let origin = self.origin(location, "".into());
        self.reader.skip_file(&origin, Err(unreadable(&origin, error)), &mut |note| {
            self.pieces.push(note);
            Ok(())
        })
    }
}
