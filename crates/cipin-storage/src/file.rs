use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::file_system::{CreatedFile, OpenFile};
use crate::{Location, Stamp};

const BUFFER: usize = 256 << 10;

/// A file's size and CRC-32, the checksum of gzip and of Python's `zlib.crc32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    /// In bytes.
    pub size: u64,
    /// Of all the bytes.
    pub crc32: u32,
}

/// What a reader and its clones share.
struct SharedFile {
    location: Location,
    handle: Box<dyn OpenFile>,
    /// As it was when the file was opened.
    stamp: Stamp,
    bytes_read: AtomicU64,
    /// Why the first read that failed did.
    failure: OnceLock<String>,
}

/// An open file. Clones share the file, and each has its own position.
///
/// All its bytes are of one version of the file. If the file is written to while it is open, reading it fails.
#[derive(Clone)]
pub struct FileReader {
    file: Arc<SharedFile>,
    position: u64,
    end: u64,
}

impl FileReader {
    pub(crate) fn new(location: &Location, handle: Box<dyn OpenFile>) -> io::Result<Self> {
        let stamp = location.context("read", handle.stamp())?;
        let file = SharedFile {
            location: location.clone(),
            handle,
            stamp,
            bytes_read: 0.into(),
            failure: OnceLock::new(),
        };
        Ok(Self {
            file: Arc::new(file),
            position: 0,
            end: stamp.size,
        })
    }

    /// Copies a stream into a nameless temporary file, for a format that must be read out of order.
    pub fn spool(mut stream: impl Read) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut stream, &mut file)?;
        Self::new(&std::env::temp_dir().into(), Box::new(file))
    }

    /// The version of the file that this reads.
    pub fn stamp(&self) -> Stamp {
        self.file.stamp
    }

    /// This reader, if the file is still the version that had `stamp`.
    pub fn unchanged_since(self, stamp: Stamp) -> io::Result<Self> {
        self.file
            .location
            .context("read", self.stamp().check_against(stamp))
            .map(|()| self)
    }

    /// An error if the file has been written to since it was opened.
    pub fn check_unchanged(&self) -> io::Result<()> {
        let SharedFile {
            location,
            handle,
            stamp,
            ..
        } = &*self.file;
        location.context(
            "read",
            handle.stamp().and_then(|now| now.check_against(*stamp)),
        )
    }

    /// An error if any read by this reader or its clones has failed. A decoder may have taken that for damage.
    pub fn check_reads(&self) -> io::Result<()> {
        let failure = self
            .file
            .failure
            .get()
            .map(|cause| io::Error::other(cause.as_str()));
        self.file
            .location
            .context("read", failure.map_or(Ok(()), Err))
    }

    /// The bytes that this reader and its clones have read.
    pub fn bytes_read(&self) -> u64 {
        self.file.bytes_read.load(Relaxed)
    }

    /// Where this reader ends: the file's size, unless it is a [`range`](Self::range).
    pub fn size(&self) -> u64 {
        self.end
    }

    /// A reader of these bytes alone. Positions still count from the start of the file.
    pub fn range(&self, range: Range<u64>) -> Self {
        Self {
            file: self.file.clone(),
            position: range.start,
            end: range.end,
        }
    }

    /// Reads the rest of the file.
    pub fn digest(mut self) -> io::Result<Digest> {
        let (mut hasher, mut buffer, start) =
            (crc32fast::Hasher::new(), vec![0; BUFFER], self.position);
        loop {
            match self.read(&mut buffer)? {
                0 => {
                    return Ok(Digest {
                        size: self.position - start,
                        crc32: hasher.finalize(),
                    });
                }
                len => hasher.update(&buffer[..len]),
            }
        }
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self
            .end
            .saturating_sub(self.position)
            .min(buffer.len() as u64) as usize;
        if len == 0 {
            return Ok(0);
        }
        let SharedFile {
            location,
            handle,
            bytes_read,
            failure,
            ..
        } = &*self.file;
        let done = handle.read_exact_at(&mut buffer[..len], self.position, self.end);
        if let Err(cause) = &done {
            failure.get_or_init(|| cause.to_string());
        }
        // Checking after the read shows that these very bytes came before any change.
        self.check_unchanged()?;
        location.context("read", done)?;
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

/// Sits under the buffer, so that the checksum is fed large pieces.
struct Summed {
    location: Location,
    file: Box<dyn CreatedFile>,
    hasher: crc32fast::Hasher,
    size: u64,
}

impl Write for Summed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.location.context("write", self.file.write(bytes))?;
        self.hasher.update(&bytes[..len]);
        self.size += len as u64;
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A new file, buffered. It is complete only after [`finish`](Self::finish).
pub struct FileWriter(BufWriter<Summed>);

impl FileWriter {
    pub(crate) fn new(location: &Location, file: Box<dyn CreatedFile>) -> Self {
        let summed = Summed {
            location: location.clone(),
            file,
            hasher: crc32fast::Hasher::new(),
            size: 0,
        };
        Self(BufWriter::with_capacity(BUFFER, summed))
    }

    /// Writes what is pending, and closes the file.
    pub fn finish(self) -> io::Result<Digest> {
        let mut summed = self
            .0
            .into_inner()
            .map_err(io::IntoInnerError::into_error)?;
        summed.location.context("write", summed.file.close())?;
        Ok(Digest {
            size: summed.size,
            crc32: summed.hasher.finalize(),
        })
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
