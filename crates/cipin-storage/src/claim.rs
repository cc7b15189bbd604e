//! The sole right to write an output.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use crate::Location;
use crate::file_system::Lock;

const PREFIX: &str = ".cipin-staging-";

/// A process that is only tidying up holds a lock for a moment, so a writer tries for this long.
const PATIENCE: Duration = Duration::from_secs(1);

/// A hidden folder that is named after an output, and that one process has locked. Dropping it removes the folder.
///
/// A second writer of the output finds it locked. If nobody has it locked, a killed process has left it behind.
pub(crate) struct Claim {
    pub folder: Location,
    _lock: Lock,
}

impl Claim {
    pub fn is_named(name: &OsStr) -> bool {
        name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
    }

    /// The folder in `home` that stands for `output`.
    pub fn folder_for(output: &Location, home: &Location) -> Location {
        let name = output.path().file_name().unwrap_or_default();
        home.join(format!(
            "{PREFIX}{:08x}",
            crc32fast::hash(name.as_encoded_bytes())
        ))
    }

    /// Claims `folder`, or fails if another process keeps it.
    pub fn take(folder: &Location) -> io::Result<Self> {
        let start = Instant::now();
        loop {
            if let Some(claim) = Self::try_take(folder)? {
                return Ok(claim);
            }
            if start.elapsed() > PATIENCE {
                let why = format!("another run is writing it. If none is, remove {folder}");
                return Err(io::Error::new(ErrorKind::ResourceBusy, why));
            }
            std::thread::sleep(PATIENCE / 50);
        }
    }

    fn try_take(folder: &Location) -> io::Result<Option<Self>> {
        // The caller names the output in its error, and users do not know the hidden folder.
        let lock = folder.call("write", |files, path| Ok(files.lock_folder(path)))??;
        Ok(lock.map(|lock| Self {
            folder: folder.clone(),
            _lock: lock,
        }))
    }

    /// Removes what killed processes have left in `home`. It is a courtesy, so failing to do so stops nothing.
    pub fn remove_abandoned(home: &Location) {
        let names: Vec<Box<OsStr>> = match home.local() {
            // `list` would examine every entry, and this may be a folder of a million files.
            Some(path) => {
                let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
                entries
                    .map(|entry| entry.file_name().into())
                    .filter(|name: &Box<_>| Self::is_named(name))
                    .collect()
            }
            None => home
                .list()
                .into_iter()
                .flatten()
                .map(|entry| entry.name)
                .collect(),
        };
        for name in names.iter().filter(|name| Self::is_named(name)) {
            drop(Self::try_take(&home.join(&**name)));
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // If this fails, the next run removes the folder.
        let _ = self.folder.remove_folder();
    }
}
