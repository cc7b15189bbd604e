//! The files of a folder.

use std::ffi::OsStr;
use std::io;
use std::sync::{Arc, OnceLock};

use cipin_storage::{Entry, Found, Kind, Location, Staging, Stamp, Walk};
use encoding_rs::Encoding;

use super::Listed;
use super::names::{decode, display, folder_name, is_hidden};
use super::origin::Origin;
use crate::{Problem, Reader, Result};

/// What the files of one folder share.
struct Folder {
    input: usize,
    location: Location,
    /// The bytes of its path within the input, with the slash after it.
    within: usize,
    label: Arc<str>,
    usual_encoding: OnceLock<Option<&'static Encoding>>,
}

pub(crate) struct FolderFile {
    folder: Arc<Folder>,
    pub name: Box<OsStr>,
    pub stamp: Stamp,
}

impl FolderFile {
    pub(super) fn location(&self) -> Location {
        self.folder.location.join(&*self.name)
    }

    pub(super) fn is_beside(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.folder, &other.folder)
    }

    /// Its folder's.
    pub(super) fn usual_encoding(&self) -> &OnceLock<Option<&'static Encoding>> {
        &self.folder.usual_encoding
    }

    pub fn whereabouts(self) -> (Origin, Location) {
        let Folder {
            input,
            within,
            label,
            ..
        } = &*self.folder;
        let location = self.location();
        let within = within + decode(self.name.as_encoded_bytes()).len();
        (
            Origin {
                within,
                label: label.clone(),
                usual_encoding: self.usual_encoding().get().copied().flatten(),
                ..Origin::new(*input, &display(&location), false)
            },
            location,
        )
    }

    /// The memory of its name, and of its share of its folder.
    pub fn bytes(&self) -> usize {
        let folder = 2 * size_of::<Folder>() + self.folder.location.path().as_os_str().len();
        self.name.len().next_multiple_of(16) + folder / Arc::strong_count(&self.folder)
    }
}

pub(super) struct FolderListing<'a> {
    pub reader: &'a Reader,
    pub input: usize,
    /// The job's own output, resolved.
    pub output: Option<&'a Location>,
    pub listed: &'a mut Vec<Listed>,
}

impl FolderListing<'_> {
    /// Adds the files under `top`, sorted by path.
    pub fn list(mut self, top: &Location) -> Result {
        let mut walk = Walk::default();
        // The folders that lead to the entry at hand.
        let mut folders = Vec::from_iter(self.enter(&mut walk, top, "")?);
        while let Some(found) = walk.next() {
            folders.truncate(found.depth);
            let within = super::names::of_path(found.within());
            let name: Box<OsStr> = found.name().into();
            let Found {
                location,
                kind,
                stamp,
                depth,
            } = found;
            match kind {
                Ok(Kind::Folder) if self.is_own_work(&location) => {}
                _ if is_hidden(&name.to_string_lossy()) => self.pass_over(&location, "hidden"),
                Ok(Kind::Folder) if self.reader.globs.excludes(&within) => {}
                _ if self.is_word_list(&location) => self.pass_over(&location, "a word list"),
                Ok(Kind::Folder) => {
                    folders.extend(self.enter(&mut walk, &location, &(within + "/"))?)
                }
                _ if !self.reader.globs.admit(&within) => {}
                Ok(Kind::File(_)) => {
                    self.listed.push(Listed::InFolder(FolderFile {
                        folder: folders[depth - 1].clone(),
                        name,
                        stamp,
                    }));
                }
                Ok(Kind::Stream) => self.pass_over(&location, "a pipe or a device"),
                Err(error) => self.unreadable(&location, error)?,
            }
        }
        Ok(())
    }

    /// Has the walk go into a folder, unless that is to be left out.
    fn enter(
        &mut self,
        walk: &mut Walk,
        folder: &Location,
        within: &str,
    ) -> Result<Option<Arc<Folder>>> {
        let entries = match walk.enter(folder) {
            Ok(Some(entries)) => entries,
            Ok(None) => {
                self.pass_over(folder, "a link to a folder above it");
                return Ok(None);
            }
            Err(error) => return self.unreadable(folder, error).map(|()| None),
        };
        let has = |name: &str| entries.iter().any(|entry| *entry.name == *name);
        if has("manifest.json") && has("postings") && has("terms") {
            if within.is_empty() {
                return Err(self.origin(folder).unsuitable(Problem::IsResult));
            }
            self.pass_over(folder, "a cipin result");
            walk.leave();
            return Ok(None);
        }
        // Files that lie beside class folders belong to no class.
        let is_class = |entry: &Entry| {
            entry.is_folder()
                && !is_hidden(&entry.name.to_string_lossy())
                && !self.is_own_work(&folder.join(&*entry.name))
        };
        let label = if entries.iter().any(is_class) {
            Arc::default()
        } else {
            folder_name(folder).into()
        };
        Ok(Some(Arc::new(Folder {
            input: self.input,
            location: folder.clone(),
            within: within.len(),
            label,
            usual_encoding: OnceLock::new(),
        })))
    }

    fn is_word_list(&self, location: &Location) -> bool {
        let lists = self.reader.options.word_lists.iter();
        let mut namesakes = lists.filter(|list| list.file_name() == location.path().file_name());
        namesakes.any(|list| Location::from(list).resolve().ok() == location.resolve().ok())
    }

    fn is_own_work(&self, folder: &Location) -> bool {
        Staging::is_staging(folder.path().file_name().unwrap_or_default())
            || folder
                .resolve()
                .is_ok_and(|folder| Some(&folder) == self.output)
    }

    fn origin(&self, location: &Location) -> Origin {
        Origin::new(self.input, &display(location), false)
    }

    fn pass_over(&mut self, location: &Location, reason: &str) {
        self.listed.push(Listed::Notice(
            self.origin(location).passed_over(reason).into(),
        ));
    }

    fn unreadable(&mut self, location: &Location, error: io::Error) -> Result {
        let origin = self.origin(location);
        let error = origin.bad(Problem::Unreadable(
            cipin_storage::Failure::of(&error)
                .map_or(&error, |failure| &failure.cause)
                .to_string(),
        ));
        self.listed.push(Listed::Notice(
            self.reader.skip_file(&origin, error)?.into(),
        ));
        Ok(())
    }
}
