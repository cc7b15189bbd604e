//! Files on Linux and macOS.

use std::fs::{self, File, Metadata, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::num::NonZeroU64;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::file_system::Lock;

/// When a file was last written, and its inode.
pub(super) fn version(metadata: &Metadata) -> (u64, Option<NonZeroU64>) {
    let nanoseconds = metadata
        .mtime()
        .wrapping_mul(1_000_000_000)
        .wrapping_add(metadata.mtime_nsec());
    (nanoseconds as u64, metadata.ino().try_into().ok())
}

pub(super) fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Fills `buffer` from this place in a file, which other threads may be reading too.
pub fn read_exact_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<()> {
    file.read_exact_at(buffer, position)
}

/// Writes a file or a folder through to the disk.
pub(crate) fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// `is_new` says whether this process has just created the folder.
pub(super) fn lock_folder(path: &Path, is_new: bool) -> io::Result<Option<Lock>> {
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

fn another_users() -> io::Error {
    io::Error::new(
        ErrorKind::PermissionDenied,
        "another user has begun to write it: choose another name",
    )
}

/// The end of a large file leaves the page cache as it is written. Otherwise a matrix of gigabytes would push out all
/// else, and the whole of it would wait for the sync at the end. The last `written` bytes have brought it to `size`.
#[cfg(target_os = "linux")]
pub(super) fn limit_caching(file: &File, size: u64, written: usize) {
    const CACHED: u64 = 128 << 20;
    const STEP: u64 = 16 << 20;
    if size > CACHED && size % STEP < written as u64 {
        // This is only advice to the kernel, so it may fail.
        let _ = rustix::fs::fadvise(file, CACHED, None, rustix::fs::Advice::DontNeed);
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn limit_caching(_: &File, _: u64, _: usize) {}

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
