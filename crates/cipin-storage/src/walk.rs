//! Going through a tree of folders.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use crate::file_system::Status;
use crate::{Kind, Location, Stamp};

/// A name in a folder.
#[derive(Debug)]
pub struct Entry {
    /// Without the folder's path.
    pub name: Box<OsStr>,
    /// An entry that cannot be examined, such as a dead link, has its own error.
    pub kind: io::Result<Kind>,
    /// Its version when it was listed.
    pub stamp: Stamp,
}

impl Entry {
    pub(crate) fn new(name: Box<OsStr>, status: io::Result<Status>) -> Self {
        let stamp = status
            .as_ref()
            .map(|status| status.stamp)
            .unwrap_or_default();
        Self {
            name,
            kind: status.map(|status| status.kind),
            stamp,
        }
    }
    /// Whether it is a folder, or a link to one.
    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Ok(Kind::Folder))
    }

    /// The bytes that sort entries as their whole paths would sort.
    fn sort_key(&self) -> impl Iterator<Item = &u8> {
        self.name
            .as_encoded_bytes()
            .iter()
            .chain(self.is_folder().then_some(&b'/'))
    }
}

/// A file or folder that a [`Walk`] has reached.
pub struct Found {
    /// Its whole path.
    pub location: Location,
    /// What it is, or why that cannot be told.
    pub kind: io::Result<Kind>,
    /// Its version when it was listed.
    pub stamp: Stamp,
    /// How many entered folders lie above it.
    pub depth: usize,
}

impl Found {
    /// What is at a location, before any folder has been entered.
    pub fn at(location: &Location) -> Self {
        let Entry { kind, stamp, .. } = Entry::new(Box::default(), location.status());
        Self {
            location: location.clone(),
            kind,
            stamp,
            depth: 0,
        }
    }
    /// The last part of its path.
    pub fn name(&self) -> &OsStr {
        self.location.path().file_name().unwrap_or_default()
    }

    /// Its path from the folder that was entered first.
    pub fn within(&self) -> &Path {
        let top = self
            .location
            .path()
            .ancestors()
            .nth(self.depth)
            .unwrap_or(Path::new(""));
        self.location
            .path()
            .strip_prefix(top)
            .unwrap_or(self.location.path())
    }
}

struct OpenFolder {
    location: Location,
    resolved: Location,
    entries: std::vec::IntoIter<Entry>,
}

/// Gives the entries of the folders that it is told to enter, in the order of their paths.
///
/// ```
/// # use cipin_storage::{Kind, Location, Walk};
/// # let dir = tempfile::tempdir()?;
/// # let top = Location::from(dir.path());
/// # top.join("a/b.txt").create()?.finish()?;
/// let mut walk = Walk::of(&top)?;
/// while let Some(found) = walk.next() {
///     match found.kind {
///         Ok(Kind::Folder) => drop(walk.enter(&found.location)?),
///         _ => assert_eq!(found.within(), "a/b.txt"),
///     }
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Default)]
pub struct Walk {
    open: Vec<OpenFolder>,
}

impl Walk {
    /// A walk that has entered `folder`.
    pub fn of(folder: &Location) -> io::Result<Self> {
        let mut walk = Self::default();
        walk.enter(folder)?;
        Ok(walk)
    }

    /// Makes the entries of `folder` come next, and shows them. A link to a folder that is already open would lead in
    /// a circle, so it is not entered, and gives `None`.
    pub fn enter(&mut self, folder: &Location) -> io::Result<Option<&[Entry]>> {
        let resolved = folder.resolve()?;
        if self.open.iter().any(|open| open.resolved == resolved) {
            return Ok(None);
        }
        let mut entries = folder.list()?;
        entries.sort_by(|a, b| a.sort_key().cmp(b.sort_key()));
        self.open.push(OpenFolder {
            location: folder.clone(),
            resolved,
            entries: entries.into_iter(),
        });
        Ok(self.open.last().map(|open| open.entries.as_slice()))
    }

    /// Passes over the rest of the folder that was entered last.
    pub fn leave(&mut self) {
        self.open.pop();
    }

    /// Gives `top` and everything under it to `each`.
    pub(crate) fn each_under(
        top: &Location,
        mut each: impl FnMut(&Location) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut walk = Self::default();
        let mut next = Some(Found::at(top));
        while let Some(Found { location, kind, .. }) = next {
            let is_folder = matches!(kind, Ok(Kind::Folder));
            let entered = if is_folder {
                walk.enter(&location).map(drop)
            } else {
                Ok(())
            };
            match entered.and_then(|()| each(&location)) {
                // A job may still be at work in the tree, and move its files.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                done => done?,
            }
            next = walk.next();
        }
        Ok(())
    }
}

impl Iterator for Walk {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            let depth = self.open.len();
            let folder = self.open.last_mut()?;
            match folder.entries.next() {
                Some(Entry { name, kind, stamp }) => {
                    return Some(Found {
                        location: folder.location.join(&*name),
                        kind,
                        stamp,
                        depth,
                    });
                }
                None => self.leave(),
            }
        }
    }
}
