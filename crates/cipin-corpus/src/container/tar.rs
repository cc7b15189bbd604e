//! tar archives.

use std::io::{self, Read};

use super::members::Members;
use crate::list::names;
use crate::{Problem, Result};

const RECORD: u64 = 512;

pub(crate) fn read(stream: impl Read, members: &mut Members) -> Result {
    let origin = members.archive;
    let damaged = |error| origin.unreadable(error);
    let mut archive = tar::Archive::new(Counted { stream, bytes: 0 });
    // Archives that were joined end to end have blocks of zeros between them.
    archive.set_ignore_zeros(true);
    let mut last_member_end = 0;
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        // The tar crate cannot read an extended name with a line end in it, and gives `?` for each Han character.
        let is_unread = entry
            .pax_extensions()
            .map_err(damaged)?
            .is_some_and(|mut all| all.any(|one| one.is_err()));
        if is_unread && entry.path_bytes().contains(&b'?') {
            return Err(origin.unsuitable(Problem::BrokenMemberName));
        }
        let (path, size, kind) = (
            names::decode(&entry.path_bytes()),
            entry.size(),
            entry.header().entry_type(),
        );
        let stored_size = entry.header().entry_size().map_err(damaged)?;
        last_member_end = entry.raw_file_position() + stored_size.next_multiple_of(RECORD);
        if kind.is_file() || kind.is_gnu_sparse() || kind.is_contiguous() {
            members.add(
                &path,
                size,
                Ok(Whole {
                    stream: entry,
                    left: size,
                }),
            )?;
        } else if kind.is_symlink() || kind.is_hard_link() {
            members.pass_over(&path, "a link")?;
        }
    }
    // The tar crate takes a file that stops between two members for a whole one.
    if archive.into_inner().bytes <= last_member_end {
        return Err(origin.damaged("the archive has no end mark"));
    }
    Ok(())
}

/// A member that fails if it ends before its size, which the tar crate lets pass.
struct Whole<R> {
    stream: R,
    left: u64,
}

impl<R: Read> Read for Whole<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.stream.read(buffer)?;
        self.left = self.left.saturating_sub(len as u64);
        if len == 0 && self.left > 0 && !buffer.is_empty() {
            Err(io::ErrorKind::UnexpectedEof.into())
        } else {
            Ok(len)
        }
    }
}

struct Counted<R> {
    stream: R,
    bytes: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream
            .read(buffer)
            .inspect(|&len| self.bytes += len as u64)
    }
}
