//! This machine's disks. What differs between operating systems is in `system`.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(crate) mod system;

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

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
    let (written, inode) = system::version(&metadata);
    let stamp = Stamp {
        size: metadata.len(),
        written,
        inode,
    };
    Status {
        kind,
        stamp,
        mode: system::mode(&metadata),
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
        system::set_mode(path, mode)
    }

    fn lock_folder(&self, path: &Path) -> io::Result<Option<Lock>> {
        let is_new = match fs::create_dir(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => false,
            created => created.map(|()| true)?,
        };
        system::lock_folder(path, is_new)
    }
}

impl OpenFile for File {
    fn read_exact_at(&self, buffer: &mut [u8], position: u64, _: u64) -> io::Result<()> {
        system::read_exact_at(self, buffer, position)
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
        system::limit_caching(&self.file, self.size, len);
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
