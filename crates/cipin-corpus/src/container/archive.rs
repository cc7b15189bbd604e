//! tar and zip archives, read as the folders they would unpack to.

use std::collections::HashSet;
use std::io::{self, Read, Seek};

use crate::list::names::{self, is_hidden};
use crate::split::unpack::unreadable;
use crate::split::{EachItem, Origin, SplitItem};
use crate::{Note, Reader, Result};

/// A member up to this size is passed on whole, so that another thread does the work of looking into it.
const SMALL: u64 = 256 << 10;

/// No file system takes a longer path, and the work on one grows with the square of its length.
const LONGEST_NAME: usize = 4096;

/// How many bytes of members may wait to learn their label.
const LOOKAHEAD: usize = 4 << 20;

pub(crate) fn read_tar(reader: &Reader, origin: &Origin, stream: impl Read, out: &mut EachItem) -> Result {
    let damaged = |error| unreadable(origin, error);
    let mut archive = tar::Archive::new(Counted { stream, bytes: 0 });
    let mut end = 0;
    Members::gather(reader, origin, out, |members| {
        // Archives that were joined end to end have blocks of zeros between them.
        archive.set_ignore_zeros(true);
        for entry in archive.entries().map_err(damaged)? {
            let mut entry = entry.map_err(damaged)?;
            // The tar crate cannot read an extended name with a line end in it, and gives `?` for each Han character.
            let is_unread = entry.pax_extensions().map_err(damaged)?.is_some_and(|mut all| all.any(|one| one.is_err()));
            if is_unread && entry.path_bytes().contains(&b'?') {
                return Err(
                    origin.unsuitable("a member's name has a line end in it, and cannot be read: unpack the archive")
                );
            }
            let (path, size, kind) = (names::decode(&entry.path_bytes()), entry.size(), entry.header().entry_type());
            end = entry.raw_file_position() + entry.header().entry_size().map_err(damaged)?.next_multiple_of(512);
            if kind.is_file() || kind.is_gnu_sparse() || kind.is_contiguous() {
                members.add(&path, size, Whole { stream: entry, left: size })?;
            } else if kind.is_symlink() || kind.is_hard_link() {
                members.pass_over(&path, "a link")?;
            }
        }
        Ok(())
    })?;
    // The tar crate takes a file that stops between two members for a whole one.
    if archive.into_inner().bytes <= end {
        Err(origin.bad("it is cut short: the archive has no end mark"))
    } else {
        Ok(())
    }
}

pub(crate) fn read_zip(
    reader: &Reader,
    origin: &Origin,
    mut zip: zip::ZipArchive<impl Read + Seek>,
    out: &mut EachItem,
) -> Result {
    let mut paths: Vec<_> = zip.file_names_raw().map(|name| names::decode(name).replace('\\', "/")).zip(0..).collect();
    paths.sort();
    Members::gather(reader, origin, out, |members| {
        paths.retain(|(path, _)| !path.ends_with('/'));
        paths
            .iter()
            .filter(|(path, _)| path.len() <= LONGEST_NAME && !path.split('/').any(is_hidden))
            .for_each(|(path, _)| members.note_parents(path));
        for (path, index) in &paths {
            match zip.by_index(*index) {
                Ok(member) if member.is_symlink() => members.pass_over(path, "a link")?,
                Ok(member) => members.add(path, member.size(), member)?,
                Err(error) => members.add(path, u64::MAX, Failed(format!("cannot read it: {error}")))?,
            }
        }
        Ok(())
    })
}

/// Gives members their labels. A file beside class folders has none, but a stream may show those folders only later.
/// So the files of one folder are held back until something else comes.
struct Members<'a, 'p> {
    reader: &'a Reader,
    archive: &'a Origin,
    out: &'a mut EachItem<'p>,
    /// The folders that are known to hold folders.
    parents: HashSet<String>,
    held: Vec<(String, Vec<u8>)>,
    held_bytes: usize,
    last_hidden: String,
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

impl<'a, 'p> Members<'a, 'p> {
    fn gather(
        reader: &'a Reader,
        archive: &'a Origin,
        out: &'a mut EachItem<'p>,
        read: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let (parents, held, last_hidden) = Default::default();
        let mut members = Self { reader, archive, out, parents, held, held_bytes: 0, last_hidden };
        let done = read(&mut members);
        members.release().and(done)
    }

    fn origin(&self, path: &str) -> Origin {
        let folder = folder(path);
        let label = if self.parents.contains(folder) { "" } else { folder.rsplit('/').next().unwrap_or_default() };
        let name = format!("{}/{path}", self.archive.name).into();
        let &Origin { input, within, depth, .. } = self.archive;
        let within = path.len() + if within == 0 { 0 } else { within + 1 };
        Origin { input, name, within, label: label.into(), is_named: false, depth: depth + 1 }
    }

    fn note_parents(&mut self, path: &str) {
        let above = std::iter::successors(Some(folder(folder(path))), |&above| Some(folder(above)));
        self.parents.extend(above.take_while(|above| !above.is_empty()).map(String::from));
    }

    fn pass_over(&mut self, path: &str, reason: &str) -> Result {
        let file = self.origin(path).name.to_string();
        (self.out)(SplitItem::Note(Note::PassedOver { file, reason: reason.into() }))
    }

    fn add(&mut self, path: &str, size: u64, mut stream: impl Read) -> Result {
        if path.len() > LONGEST_NAME {
            return Err(self.archive.bad(format!("a member's name is over the limit of {LONGEST_NAME} bytes")));
        }
        let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
        let path = &parts.join("/");
        if let Some(hidden) = parts.iter().position(|part| is_hidden(part)).map(|at| parts[..=at].join("/")) {
            let is_new = std::mem::replace(&mut self.last_hidden, hidden.clone()) != hidden;
            return if is_new { self.pass_over(&hidden, "hidden") } else { Ok(()) };
        }
        self.note_parents(path);
        if !self.reader.globs.admit(self.origin(path).path_within()) {
            return Ok(());
        }
        if size > SMALL
            || self.held_bytes > LOOKAHEAD
            || self.held.last().is_some_and(|(last, _)| folder(last) != folder(path))
        {
            self.release()?;
        }
        if size > SMALL {
            return self.reader.unpack(&self.origin(path), Box::new(stream), None, self.out);
        }
        let mut bytes = Vec::with_capacity(size as usize);
        if let Err(error) = stream.by_ref().take(SMALL + 1).read_to_end(&mut bytes) {
            let origin = self.origin(path);
            return self.reader.skip_file(&origin, Err(unreadable(&origin, error)), self.out);
        }
        self.held_bytes += bytes.len() + 256;
        self.held.push((path.clone(), bytes));
        Ok(())
    }

    fn release(&mut self) -> Result {
        self.held_bytes = 0;
        let held = std::mem::take(&mut self.held);
        held.into_iter().try_for_each(|(path, bytes)| {
            let origin = self.origin(&path);
            (self.out)(SplitItem::Member { origin, bytes })
        })
    }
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
        if len == 0 && self.left > 0 && !buffer.is_empty() { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(len) }
    }
}

struct Counted<R> {
    stream: R,
    bytes: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&len| self.bytes += len as u64)
    }
}

/// A member that cannot be opened, such as an encrypted one. It matters only if the member is wanted.
struct Failed(String);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(self.0.clone()))
    }
}
