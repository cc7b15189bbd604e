use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::{FileWriter, Kind, Location};

const PREFIX: &str = ".cipin-staging-";

/// A hidden folder beside a target, where the target is built. Dropping it removes whatever was not published.
///
/// It holds a lock while its process lives. That tells a later run which folders a killed process left behind.
pub struct Staging {
    target: Location,
    folder: Location,
    _lock: Lock,
}

#[expect(dead_code, reason = "the files are only held open")]
enum Lock {
    Local(File),
    /// An HDFS file that is open for writing has a lease, which lapses a minute after its writer dies.
    Hdfs(FileWriter),
}

impl Lock {
    /// Creates a folder and locks it. In between it looks abandoned, so another run may remove it: that gives `None`.
    fn create(folder: &Location) -> io::Result<Option<Self>> {
        let Some(path) = folder.local() else { return folder.join("lock").create().map(Self::Hdfs).map(Some) };
        fs::create_dir(path)?;
        let file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        // Without locks, as on some network disks, no other run can take this one either.
        let _ = file.lock();
        Ok(path.exists().then_some(Self::Local(file)))
    }
}

impl Staging {
    pub fn new(target: &Location) -> io::Result<Self> {
        let resolved = target.resolve()?;
        let parent = resolved.path().parent().ok_or_else(|| io::Error::other("the root cannot be an output"))?;
        let parent = resolved.with_path(parent);
        let begin = || {
            parent.create_folder()?;
            remove_abandoned(&parent);
            loop {
                let folder = parent.join(format!("{PREFIX}{:016x}", fastrand::u64(..)));
                if let Some(lock) = Lock::create(&folder)? {
                    return Ok(Self { _lock: lock, target: resolved.clone(), folder });
                }
            }
        };
        target.context("write", begin())
    }

    /// Whether a folder of this name belongs to some `Staging`.
    pub fn is_staging(location: &Location) -> bool {
        location.path().file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
    }

    /// Where to build the file or folder that will become the target.
    pub fn draft(&self) -> Location {
        self.folder.join("draft")
    }

    /// A folder for anything else, removed with the staging.
    pub fn scratch(&self) -> &Location {
        &self.folder
    }

    /// Writes the draft through to the disk. Publishing does so anyway, but is quicker if most of it has been done.
    pub fn sync(&self) -> io::Result<()> {
        self.draft().local().map_or(Ok(()), |path| self.target.context("write", sync_tree(path)))
    }

    /// Gives the draft the target's name. Without `replace`, only an empty folder may be there already.
    pub fn publish(self, replace: bool) -> io::Result<()> {
        let draft = self.draft();
        self.sync()?;
        match self.target.kind() {
            Ok(Kind::Folder) if replace && draft.kind()? == Kind::Folder => self.exchange(&draft)?,
            Ok(Kind::File(_) | Kind::Stream) if !replace => {
                self.target.context("write", Err(ErrorKind::AlreadyExists.into()))?
            }
            // A rename fails on a folder that holds anything, so of two folders that race, only one gets through.
            _ => draft.rename(&self.target)?,
        }
        let parent = self.target.local().and_then(Path::parent);
        parent.map_or(Ok(()), |parent| self.target.context("write", File::open(parent)?.sync_all()))
    }

    fn exchange(&self, draft: &Location) -> io::Result<()> {
        if let Some(path) = draft.local() {
            match renameat_with(CWD, path, CWD, self.target.path(), RenameFlags::EXCHANGE) {
                Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
                done => return self.target.context("replace", done.map_err(Into::into)),
            }
        }
        // No atomic exchange here. The old folder waits outside the staging, where no clean-up can take it.
        let mut aside = self.target.path().as_os_str().to_owned();
        aside.push(format!(".replaced-{:08x}", fastrand::u32(..)));
        let aside = self.target.with_path(aside);
        self.target.rename(&aside)?;
        match draft.rename(&self.target) {
            Ok(()) => aside.remove_folder(),
            Err(error) => aside.rename(&self.target).and(Err(error)),
        }
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // If this fails, the next run removes the folder.
        let _ = self.folder.remove_folder();
    }
}

/// Tidying is a courtesy, so another user's folder that cannot be removed stops nothing.
fn remove_abandoned(parent: &Location) {
    let remove = |folder: &Location| {
        let _lock = match folder {
            Location::Local(path) => Some(File::open(path).and_then(|file| Ok(file.try_lock().map(|()| file)?))?),
            Location::Hdfs { server, path } => {
                crate::hdfs::call(server, &path.join("lock"), |client, path| client.append(path).map(|_| None))?
            }
        };
        folder.remove_folder()
    };
    let folders: Vec<Location> = match parent.local() {
        // `list` would examine every entry, and the parent may be a folder of a million files.
        Some(path) => fs::read_dir(path).into_iter().flatten().flatten().map(|e| e.path().into()).collect(),
        None => parent.list().into_iter().flatten().map(|(location, _)| location).collect(),
    };
    for folder in folders.iter().filter(|folder| Staging::is_staging(folder)) {
        let _ = remove(folder);
    }
}

/// Without this, a power cut just after the rename could leave empty files in place of the old output.
fn sync_tree(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            match sync_tree(&entry?.path()) {
                // The draft may still be in the making.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                done => done?,
            }
        }
    }
    File::open(path)?.sync_all()
}
