//! Cutting a stream into blocks of whole records, before it is decoded, so that any thread can take one.

use std::io::{self, Cursor, Read};

use crate::MAX_DOCUMENT_BYTES;
use crate::decode::lines;

/// Small enough for a block and its text to stay in the cache.
const BLOCK: usize = 128 << 10;

pub(crate) struct Block {
    pub bytes: Vec<u8>,
    /// The lines of the stream before it.
    pub lines_before: u64,
    /// Whether it is the only block.
    pub is_whole: bool,
}

/// A stream with a buffer that can be looked into. An error is held back until the bytes before it have been taken.
pub(crate) struct Blocks<'a> {
    stream: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    end: Option<io::Result<()>>,
    pub lines: u64,
    blocks: u64,
    /// The bytes taken or skipped.
    pub position: u64,
    /// Whether the stream is in the middle of a record that was too long.
    is_adrift: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(stream: Box<dyn Read + 'a>) -> Self {
        Self { stream, buffer: Vec::new(), end: None, lines: 0, blocks: 0, position: 0, is_adrift: false }
    }

    /// The next `len` bytes, or fewer at the end, without taking them.
    pub fn head(&mut self, len: usize) -> &[u8] {
        if let Some(missing @ 1..) = len.checked_sub(self.buffer.len()).filter(|_| self.end.is_none()) {
            self.buffer.reserve(missing.min(2 * BLOCK));
            match self.stream.by_ref().take(missing as u64).read_to_end(&mut self.buffer) {
                Ok(read) if read == missing => {}
                end => self.end = Some(end.map(drop)),
            }
        }
        &self.buffer[..len.min(self.buffer.len())]
    }

    pub fn skip(&mut self, len: usize) {
        self.take(len);
    }

    fn take(&mut self, len: usize) -> Vec<u8> {
        let rest = self.buffer.split_off(len);
        self.lines += lines::count(&self.buffer);
        self.position += len as u64;
        std::mem::replace(&mut self.buffer, rest)
    }

    /// Puts a decoder between the stream and the buffer.
    pub fn wrap(&mut self, decoder: impl FnOnce(Box<dyn Read + 'a>) -> io::Result<Box<dyn Read + 'a>>) {
        let inner = std::mem::replace(self, Self::new(Box::new(io::empty())));
        self.lines = inner.lines;
        match decoder(inner.into_stream()) {
            Ok(stream) => self.stream = stream,
            Err(error) => self.end = Some(Err(error)),
        }
    }

    pub fn into_stream(self) -> Box<dyn Read + 'a> {
        let rest = match self.end {
            None => self.stream,
            Some(end) => Box::new(Ended(end.err())),
        };
        Box::new(Cursor::new(self.buffer).chain(rest))
    }

    /// The error that ended the stream, if one has.
    pub fn take_error(&mut self) -> Option<io::Error> {
        self.end.as_mut().and_then(|end| std::mem::replace(end, Ok(())).err())
    }

    /// The next block. `boundary(bytes, from)` finds a place after `from` where one record ends and the next begins.
    pub fn next(&mut self, boundary: impl Fn(&[u8], usize) -> Option<usize>) -> io::Result<Option<Block>> {
        while std::mem::take(&mut self.is_adrift) {
            let head = self.head(BLOCK);
            let (found, len) = (boundary(head, 0), head.len());
            self.is_adrift = found.is_none() && len == BLOCK;
            // A little is kept, in case the boundary has begun.
            self.skip(found.unwrap_or(if self.is_adrift { len - 16 } else { len }));
        }
        let mut size = BLOCK + BLOCK / 8;
        let len = loop {
            let head = self.head(size);
            if let Some(len) = boundary(head, BLOCK.min(head.len())) {
                break len;
            }
            let len = head.len();
            if len < size && matches!(self.end, Some(Err(_))) {
                let (mut whole, mut step) = (0, len);
                while step > 0 {
                    match boundary(&self.buffer, whole + step) {
                        Some(later) => whole = later,
                        None => step /= 2,
                    }
                }
                if whole > 0 {
                    break whole;
                }
                self.buffer.clear();
                return self.take_error().map_or(Ok(None), Err);
            }
            // The reader of this block will find its last record too long, and say so.
            self.is_adrift = len > MAX_DOCUMENT_BYTES + BLOCK;
            if len < size || self.is_adrift {
                break len;
            }
            size = (2 * size).min(MAX_DOCUMENT_BYTES + 2 * BLOCK);
        };
        let (lines_before, bytes) = (self.lines, self.take(len));
        self.blocks += 1;
        let is_whole = self.blocks == 1 && self.buffer.is_empty() && matches!(self.end, Some(Ok(())));
        // An empty file is one empty block, since as `text` it is a document.
        Ok((len > 0 || self.blocks == 1).then_some(Block { bytes, lines_before, is_whole }))
    }
}

struct Ended(Option<io::Error>);

impl Read for Ended {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
