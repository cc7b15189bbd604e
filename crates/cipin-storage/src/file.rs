use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use crate::{Location, hdfs};

const BUFFER: usize = 256 << 10;

/// Beyond this size a new file leaves the page cache as it is written. Otherwise a matrix of gigabytes would push out
/// all else, and the whole of it would wait for the sync at the end.
#[cfg(target_os = "linux")]
const CACHED: u64 = 128 << 20;
#[cfg(target_os = "linux")]
const WRITE_BEHIND: u64 = 16 << 20;

/// A file's size and CRC-32, the checksum of gzip and of Python's `zlib.crc32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    pub size: u64,
    pub crc32: u32,
}

enum Handle {
    Local(File),
    Hdfs(Box<hdfs_native::sync::FileReader>),
}

/// An open file. Clones share the file, and each has its own position.
///
/// A file that has shrunk since it was opened gives an error, never an early end.
#[derive(Clone)]
pub struct FileReader {
    file: Arc<(Location, Handle, AtomicU64)>,
    position: u64,
    end: u64,
}

impl FileReader {
    pub(crate) fn open(location: &Location) -> io::Result<Self> {
        let (end, handle) = match location {
            Location::Local(path) => File::open(path).and_then(|f| Ok((f.metadata()?.len(), Handle::Local(f))))?,
            Location::Hdfs { server, path } => {
                let file = hdfs::call(server, path, |client, path| client.read(path))?;
                (file.file_length() as u64, Handle::Hdfs(Box::new(file)))
            }
        };
        Ok(Self { file: Arc::new((location.clone(), handle, 0.into())), position: 0, end })
    }

    /// Copies a stream into a nameless temporary file, for a format that must be read out of order.
    pub fn spool(mut stream: impl Read) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        let end = io::copy(&mut stream, &mut file)?;
        Ok(Self { file: Arc::new((std::env::temp_dir().into(), Handle::Local(file), 0.into())), position: 0, end })
    }

    /// The bytes that this reader and its clones have read.
    pub fn bytes_read(&self) -> u64 {
        self.file.2.load(Relaxed)
    }

    /// Where this reader ends: the file's size, unless it is a [`range`](Self::range).
    pub fn size(&self) -> u64 {
        self.end
    }

    /// A reader of these bytes alone. Positions still count from the start of the file.
    pub fn range(&self, range: Range<u64>) -> Self {
        Self { file: self.file.clone(), position: range.start, end: range.end }
    }

    /// Reads the rest of the file.
    pub fn digest(mut self) -> io::Result<Digest> {
        let (mut hasher, mut buffer, start) = (crc32fast::Hasher::new(), vec![0; BUFFER], self.position);
        loop {
            match self.read(&mut buffer)? {
                0 => return Ok(Digest { size: self.position - start, crc32: hasher.finalize() }),
                len => hasher.update(&buffer[..len]),
            }
        }
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.end.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if len == 0 {
            return Ok(0);
        }
        let (location, handle, bytes_read) = &*self.file;
        let done = match handle {
            Handle::Local(file) => file.read_exact_at(&mut buffer[..len], self.position),
            Handle::Hdfs(file) if self.position as usize + len > file.file_length() => {
                Err(ErrorKind::UnexpectedEof.into())
            }
            Handle::Hdfs(file) => file.read_range_buf(&mut buffer[..len], self.position as usize).map_err(hdfs::error),
        };
        let shrank = |e: io::Error| match e.kind() {
            ErrorKind::UnexpectedEof => io::Error::other("it shrank while it was being read"),
            _ => e,
        };
        location.context("read", done.map_err(shrank))?;
        self.position += len as u64;
        bytes_read.fetch_add(len as u64, Relaxed);
        Ok(len)
    }
}

impl Seek for FileReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.end.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

enum Target {
    Local(File),
    Hdfs(Box<hdfs_native::sync::FileWriter>),
}

/// Sits under the buffer, so that the checksum is fed large pieces.
struct Summed {
    location: Location,
    target: Target,
    hasher: crc32fast::Hasher,
    size: u64,
}

impl Write for Summed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match &mut self.target {
            Target::Local(file) => file.write(bytes),
            Target::Hdfs(file) => file.write(bytes),
        };
        let len = self.location.context("write", written)?;
        self.hasher.update(&bytes[..len]);
        self.size += len as u64;
        #[cfg(target_os = "linux")]
        if let Target::Local(file) = &self.target
            && self.size % WRITE_BEHIND < len as u64
            && self.size > CACHED
        {
            // This starts writing the new pages, and frees those that are written. It is only advice.
            let _ = rustix::fs::fadvise(file, CACHED, None, rustix::fs::Advice::DontNeed);
        }
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A new file, buffered. It is complete only after [`finish`](Self::finish).
pub struct FileWriter(BufWriter<Summed>);

impl FileWriter {
    pub(crate) fn create(location: &Location) -> io::Result<Self> {
        let target = match location {
            Location::Local(path) => Target::Local(File::create_new(path)?),
            Location::Hdfs { server, path } => {
                let options = hdfs_native::WriteOptions::default();
                Target::Hdfs(Box::new(hdfs::call(server, path, |client, path| client.create(path, options))?))
            }
        };
        let summed = Summed { location: location.clone(), target, hasher: crc32fast::Hasher::new(), size: 0 };
        Ok(Self(BufWriter::with_capacity(BUFFER, summed)))
    }

    pub fn finish(self) -> io::Result<Digest> {
        let summed = self.0.into_inner().map_err(io::IntoInnerError::into_error)?;
        if let Target::Hdfs(mut file) = summed.target {
            summed.location.context("write", file.close().map_err(hdfs::error))?;
        }
        Ok(Digest { size: summed.size, crc32: summed.hasher.finalize() })
    }
}

impl Write for FileWriter {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
