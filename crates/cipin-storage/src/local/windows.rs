//! Files on Windows. It has no modes and no owners to keep: a new file takes its folder's permissions.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::num::NonZeroU64;
use std::os::windows::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::file_system::Lock;

/// When a file was last written. The standard library gives nothing like an inode here.
pub(super) fn version(metadata: &Metadata) -> (u64, Option<NonZeroU64>) {
    (metadata.last_write_time(), None)
}

pub(super) fn mode(_: &Metadata) -> u32 {
    0o777
}

pub(super) fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

/// Fills `buffer` from this place in a file, which other threads may be reading too.
/// It moves the file's own position, so all writing must have ended.
pub fn read_exact_at(file: &File, mut buffer: &mut [u8], mut position: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        match file.seek_read(buffer, position)? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            len => (buffer, position) = (&mut buffer[len..], position + len as u64),
        }
    }
    Ok(())
}

/// Writes a file through to the disk. A folder cannot be.
pub(crate) fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        Ok(())
    } else {
        File::options().write(true).open(path)?.sync_all()
    }
}

/// The lock is a file that nobody else may open, but that may be removed with its folder.
pub(super) fn lock_folder(path: &Path, _: bool) -> io::Result<Option<Lock>> {
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    match options
        .write(true)
        .create(true)
        .truncate(false)
        .share_mode(FILE_SHARE_DELETE)
        .open(path.join("lock"))
    {
        Err(error)
            if error.kind() == ErrorKind::NotFound
                || error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) =>
        {
            Ok(None)
        }
        opened => Ok(Some(Box::new(FolderLock {
            file: Some(opened?),
            folder: path.into(),
        }))),
    }
}

struct FolderLock {
    file: Option<File>,
    folder: PathBuf,
}

impl Drop for FolderLock {
    /// On some disks a removed file stays in its folder until it is closed, so only now can the empty folder go.
    fn drop(&mut self) {
        drop(self.file.take());
        let _ = std::fs::remove_dir(&self.folder);
    }
}

pub(super) fn limit_caching(_: &File, _: u64, _: usize) {}

/// No disk here can swap two folders in one step.
pub(crate) fn exchange(_: &Path, _: &Path) -> io::Result<bool> {
    Ok(false)
}

pub(crate) fn is_mount_point(_: &Path) -> bool {
    false
}

pub(crate) fn copy_owner(_: &Path, _: &Path) -> bool {
    true
}
