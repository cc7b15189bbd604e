//! This machine's disks.

use std::fs::{self, File, Metadata, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::file_system::{CreatedFile, FileSystem, Lock, OpenFile, Status};
use crate::{Entry, Kind, Stamp};

pub(crate) struct Local;

fn status(metadata: Metadata) -> Status {
    let kind = if metadata.is_dir() {
        Kind::Folder
    } else if metadata.is_file() {
        Kind::File(metadata.len())
    } else {
        Kind::Stream
    };
    let nanoseconds = metadata
        .mtime()
        .wrapping_mul(1_000_000_000)
        .wrapping_add(metadata.mtime_nsec());
    let stamp = Stamp {
        size: metadata.len(),
        written: nanoseconds as u64,
        inode: metadata.ino().try_into().ok(),
    };
    Status {
        kind,
        stamp,
        mode: metadata.mode() & 0o7777,
    }
}

impl FileSystem for Local {
    fn status(&self, path: &Path) -> io::Result<Status> {
        fs::metadata(path).map(status)
    }

    fn list(&self, path: &Path) -> io::Result<Vec<Entry>> {
        let examine = |entry: fs::DirEntry| {
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let metadata = if is_link {
                fs::metadata(entry.path())
            } else {
                entry.metadata()
            };
            Entry::new(entry.file_name().into(), metadata.map(status))
        };
        fs::read_dir(path)?
            .map(|entry| entry.map(examine))
            .collect()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        Ok(Box::new(File::open(path)?))
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn CreatedFile>> {
        Ok(Box::new(LocalFile {
            file: File::create_new(path)?,
            size: 0,
        }))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn rename(&self, path: &Path, target: &Path) -> io::Result<()> {
        fs::rename(path, target)
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir_all(path)
    }

    fn set_mode(&self, path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, Permissions::from_mode(mode))
    }

    fn lock_folder(&self, path: &Path) -> io::Result<Option<Lock>> {
        let is_new = match fs::create_dir(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => false,
            created => created.map(|()| true)?,
        };
        let folder = match File::open(path) {
            // Another process has just removed it.
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Err(another_users());
            }
            opened => opened?,
        };
        // Whoever owns the folder could read or swap what is built in it. Only root may clear away another's.
        let user = rustix::process::geteuid();
        if !is_new && !user.is_root() && folder.metadata()?.uid() != user.as_raw() {
            return Err(another_users());
        }
        let is_locked = match folder.try_lock() {
            Ok(()) => true,
            Err(TryLockError::WouldBlock) => false,
            // Some network disks have no locks. There the folder belongs to the process that created it.
            Err(TryLockError::Error(_)) => is_new,
        };
        // The last owner may have removed the folder between our opening and our locking it.
        let inode = folder.metadata()?.ino();
        let is_still_there = fs::metadata(path).is_ok_and(|now| now.ino() == inode);
        Ok((is_locked && is_still_there).then(|| Box::new(folder) as Lock))
    }
}

fn another_users() -> io::Error {
    io::Error::new(
        ErrorKind::PermissionDenied,
        "another user has begun to write it: choose another name",
    )
}

impl OpenFile for File {
    fn read_exact_at(&self, buffer: &mut [u8], position: u64, _: u64) -> io::Result<()> {
        FileExt::read_exact_at(self, buffer, position)
    }

    fn stamp(&self) -> io::Result<Stamp> {
        Ok(status(self.metadata()?).stamp)
    }
}

struct LocalFile {
    file: File,
    size: u64,
}

impl Write for LocalFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.file.write(bytes)?;
        self.size += len as u64;
        // The end of a large file leaves the page cache as it is written. Otherwise a matrix of gigabytes would push
        // out all else, and the whole of it would wait for the sync at the end.
        #[cfg(target_os = "linux")]
        {
            const CACHED: u64 = 128 << 20;
            const STEP: u64 = 16 << 20;
            if self.size > CACHED && self.size % STEP < len as u64 {
                // This is only advice to the kernel, so it may fail.
                let _ = rustix::fs::fadvise(&self.file, CACHED, None, rustix::fs::Advice::DontNeed);
            }
        }
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl CreatedFile for LocalFile {
    fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Swaps two folders in one step. `false` means that this disk cannot.
pub(crate) fn exchange(a: &Path, b: &Path) -> io::Result<bool> {
    match renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE) {
        Ok(()) => Ok(true),
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

pub(crate) fn is_mount_point(folder: &Path) -> bool {
    // A folder that is bound to another place on the same disk has its parent's device, so Linux is asked outright.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, StatxAttributes, StatxFlags, statx};
        let found = statx(CWD, folder, AtFlags::empty(), StatxFlags::empty());
        if found.is_ok_and(|found| found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT)) {
            return true;
        }
    }
    let device = |path: &Path| fs::metadata(path).map(|metadata| metadata.dev()).ok();
    device(folder) != device(&folder.join(".."))
}

/// Gives `path` the owner and the group of `model` as far as this user may, and says whether it has that group now.
pub(crate) fn copy_owner(model: &Path, path: &Path) -> bool {
    let Ok(model) = fs::metadata(model) else {
        return false;
    };
    let set = |owner| std::os::unix::fs::chown(path, owner, Some(model.gid())).is_ok();
    set(Some(model.uid())) || set(None)
}
