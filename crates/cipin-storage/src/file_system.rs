//! What a place that stores files must be able to do.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Entry;

/// What is at a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A file of this many bytes.
    File(u64),
    /// A folder.
    Folder,
    /// A pipe or a device: it can be read once, from its start.
    Stream,
}

/// Tells one version of a file from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub(crate) size: u64,
    /// When it was last written, in the file system's own unit.
    pub(crate) written: u64,
    pub(crate) inode: Option<std::num::NonZeroU64>,
}

impl Stamp {
    /// The file's bytes.
    pub fn size(self) -> u64 {
        self.size
    }

    /// The stamp for another machine to check. That one may number the inodes of a shared disk in its own way.
    pub fn for_any_machine(self) -> Self {
        Self {
            inode: None,
            ..self
        }
    }

    /// An error unless the file that now has this stamp is still the one that had the stamp `earlier`.
    pub(crate) fn check_against(self, earlier: Self) -> io::Result<()> {
        if self == earlier || self.for_any_machine() == earlier {
            return Ok(());
        }
        let verb = if self.size < earlier.size {
            "shrank"
        } else {
            "changed"
        };
        Err(io::Error::other(format!(
            "it {verb} while it was being read"
        )))
    }
}

/// What is known of a file or folder without opening it.
#[derive(Clone, Copy)]
pub(crate) struct Status {
    pub kind: Kind,
    pub stamp: Stamp,
    /// Unix's permission bits.
    pub mode: u32,
}

pub(crate) trait FileSystem {
    /// This follows links.
    fn status(&self, path: &Path) -> io::Result<Status>;
    fn list(&self, path: &Path) -> io::Result<Vec<Entry>>;
    fn open(&self, path: &Path) -> io::Result<Box<dyn OpenFile>>;
    /// This fails if the file exists.
    fn create(&self, path: &Path) -> io::Result<Box<dyn CreatedFile>>;
    fn create_folder(&self, path: &Path) -> io::Result<()>;
    fn rename(&self, path: &Path, target: &Path) -> io::Result<()>;
    fn remove_folder(&self, path: &Path) -> io::Result<()>;
    fn set_mode(&self, path: &Path, mode: u32) -> io::Result<()>;

    /// Gives a folder to this process for as long as it keeps the lock, and creates the folder if it is missing.
    /// `None` means that another process has it.
    fn lock_folder(&self, path: &Path) -> io::Result<Option<Lock>>;
}

/// It is released when it is dropped, and when its process dies.
pub(crate) type Lock = Box<dyn Send + Sync>;

pub(crate) trait OpenFile: Send + Sync {
    /// The reader will want nothing from `limit` on, so there is no use in reading further ahead.
    fn read_exact_at(&self, buffer: &mut [u8], position: u64, limit: u64) -> io::Result<()>;
    fn stamp(&self) -> io::Result<Stamp>;
}

pub(crate) trait CreatedFile: Write + Send + Sync {
    fn close(&mut self) -> io::Result<()>;
}
