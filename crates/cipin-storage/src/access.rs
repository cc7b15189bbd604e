//! An output that replaces another lets in nobody whom the old one kept out.

use std::io;

use crate::local::system;
use crate::{Kind, Location, Walk};

const OWNER: u32 = 0o700;
const GROUP: u32 = 0o070;
const OTHERS_READ: u32 = 0o004;

/// Closes `folder` to all but its owner, if any part of `old` is not open to everyone. The new output is built in that folder.
pub(crate) fn hide_while_building(old: &Location, folder: &Location) {
    // Workers on a cluster must get in, and on HDFS they may be other users.
    if old.local().is_none() {
        return;
    }
    let mut is_private = false;
    let _ = Walk::each_under(old, |part| {
        part.status()
            .map(|part| is_private |= part.mode & OTHERS_READ == 0)
    });
    if is_private {
        set_mode(folder, OWNER);
    }
}

/// Gives everything in `new` the mode of its namesake in `old`. A file that has none gets only the permissions
/// that every old file had.
pub(crate) fn copy(old: &Location, new: &Location) -> io::Result<()> {
    let mut shared_by_files = None;
    Walk::each_under(old, |location| {
        let status = location.status()?;
        if status.kind != Kind::Folder {
            *shared_by_files.get_or_insert(status.mode) &= status.mode;
        }
        Ok(())
    })?;
    Walk::each_under(new, |location| {
        let within = location
            .path()
            .strip_prefix(new.path())
            .unwrap_or(location.path());
        let namesake = if location == new {
            old.clone()
        } else {
            old.join(within)
        };
        let (model, mode) = match (location.kind()?, namesake.status(), shared_by_files) {
            // A folder that its owner may not write cannot be moved or cleared away.
            (Kind::Folder, Ok(status), _) => (&namesake, status.mode | OWNER),
            (_, Ok(status), _) => (&namesake, status.mode),
            (Kind::File(_), _, Some(mode)) => (old, mode),
            _ => return Ok(()),
        };
        let has_same_group = location
            .local()
            .is_none_or(|path| system::copy_owner(model.path(), path));
        set_mode(location, if has_same_group { mode } else { mode & !GROUP });
        Ok(())
    })
}

/// Some disks, such as those of Windows, have no modes to set, and so none to keep.
fn set_mode(location: &Location, mode: u32) {
    let _ = location.call("write", |files, path| files.set_mode(path, mode));
}
