use std::io::{Read, Seek, SeekFrom};

use super::MAX_RECORD_BYTES;
use crate::{Error, Result, VLong, Writable};

const CHUNK: usize = 128 << 10;

/// A buffered stream that lends its bytes. The buffer grows only as bytes really arrive, whatever a length claims.
pub(super) struct ByteStream<R> {
    stream: R,
    buffer: Vec<u8>,
    taken: usize,
    /// Where the buffer begins in the file.
    offset: u64,
}

impl<R: Read> ByteStream<R> {
    pub fn new(stream: R) -> Self {
        Self {
            stream,
            buffer: Vec::new(),
            taken: 0,
            offset: 0,
        }
    }

    pub fn position(&self) -> u64 {
        self.offset + self.taken as u64
    }

    /// At least `len` bytes, unless the stream ends first.
    #[inline]
    pub fn peek(&mut self, len: usize) -> Result<&[u8]> {
        if self.buffer.len() - self.taken < len {
            self.fill(len)?;
        }
        Ok(&self.buffer[self.taken..])
    }

    #[cold]
    fn fill(&mut self, len: usize) -> Result<()> {
        self.offset = self.position();
        self.buffer.drain(..std::mem::take(&mut self.taken));
        self.buffer.reserve(CHUNK);
        let missing = (len - self.buffer.len()).max(CHUNK);
        Ok(self
            .stream
            .by_ref()
            .take(missing as u64)
            .read_to_end(&mut self.buffer)
            .map(drop)?)
    }

    #[inline]
    pub fn take(&mut self, len: i64) -> Result<&[u8]> {
        let len = usize::try_from(len).map_err(|_| Error::BadLength(len))?;
        if len > MAX_RECORD_BYTES {
            return Err(Error::TooLarge);
        }
        if self.peek(len)?.len() < len {
            return Err(Error::Cut);
        }
        self.taken += len;
        Ok(&self.buffer[self.taken - len..self.taken])
    }

    #[inline]
    pub fn int(&mut self) -> Result<i32> {
        i32::from_bytes(self.take(4)?)
    }

    pub fn vlong(&mut self) -> Result<i64> {
        let size = VLong::size(*self.peek(1)?.first().ok_or(Error::Cut)?);
        Ok(VLong::from_bytes(self.take(size as i64)?)?.0)
    }

    /// A VInt length, and that many bytes.
    pub fn sized(&mut self) -> Result<&[u8]> {
        let len = self.vlong()?;
        self.take(len)
    }

    /// Moves from `from` to the next place that holds `pattern`, or to the end.
    pub fn find(&mut self, from: u64, pattern: &[u8]) -> Result<()>
    where
        R: Seek,
    {
        self.stream.seek(SeekFrom::Start(from))?;
        (self.buffer, self.taken, self.offset) = (Vec::new(), 0, from);
        loop {
            let bytes = self.peek(pattern.len())?;
            let (skipped, is_done) = match memchr::memmem::find(bytes, pattern) {
                Some(at) => (at, true),
                None if bytes.len() < pattern.len() => (bytes.len(), true),
                None => (bytes.len() + 1 - pattern.len(), false),
            };
            self.taken += skipped;
            if is_done {
                return Ok(());
            }
        }
    }
}
