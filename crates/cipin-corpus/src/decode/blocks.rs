//! Cutting a stream into blocks of whole records, before it is decoded, so that any thread can take one.

use std::io::{self, Cursor, Read};

use crate::MAX_DOCUMENT_BYTES;
use crate::decode::lines;

/// Small enough for a block and its text to stay in the cache.
pub(crate) const BLOCK: usize = 128 << 10;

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
    /// A block ends at the first boundary after so many bytes.
    pub block_size: usize,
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
        Self {
            stream,
            buffer: Vec::new(),
            block_size: BLOCK,
            end: None,
            lines: 0,
            blocks: 0,
            position: 0,
            is_adrift: false,
        }
    }

    /// The next `len` bytes, or fewer at the end, without taking them.
    pub fn head(&mut self, len: usize) -> &[u8] {
        if let Some(missing @ 1..) = len
            .checked_sub(self.buffer.len())
            .filter(|_| self.end.is_none())
        {
            self.buffer.reserve(missing.min(2 * BLOCK));
            match self
                .stream
                .by_ref()
                .take(missing as u64)
                .read_to_end(&mut self.buffer)
            {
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

    /// Has the stream go on with `bytes`, which have no line end, and then with the rest.
    pub fn put_back(&mut self, bytes: Vec<u8>) {
        self.buffer.splice(..0, bytes);
    }

    /// Puts a decoder between the stream and the buffer.
    pub fn wrap(
        &mut self,
        decoder: impl FnOnce(Box<dyn Read + 'a>) -> io::Result<Box<dyn Read + 'a>>,
    ) {
        let inner = std::mem::replace(self, Self::new(Box::new(io::empty())));
        (self.lines, self.block_size) = (inner.lines, inner.block_size);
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
        self.end
            .as_mut()
            .and_then(|end| std::mem::replace(end, Ok(())).err())
    }

    /// The next block. `boundary(bytes, from)` finds a place after `from` where one record ends and the next begins.
    pub fn next(
        &mut self,
        boundary: impl Fn(&[u8], usize) -> Option<usize>,
    ) -> io::Result<Option<Block>> {
        if self.is_adrift {
            self.skip_rest_of_record(&boundary);
        }
        let mut wanted = self.block_size + self.block_size / 8;
        let len = loop {
            let (block_size, head) = (self.block_size, self.head(wanted));
            if let Some(len) = boundary(head, block_size.min(head.len())) {
                break len;
            }
            let len = head.len();
            let has_ended = len < wanted;
            if has_ended && matches!(self.end, Some(Err(_))) {
                // The whole records before the failure come first, and the next call gives the error.
                match last_boundary(&self.buffer, &boundary) {
                    0 => self.buffer.clear(),
                    len => break len,
                }
                return self.take_error().map_or(Ok(None), Err);
            }
            // The reader of this block will find its last record too long, and say so.
            self.is_adrift = len > MAX_DOCUMENT_BYTES + BLOCK;
            if has_ended || self.is_adrift {
                break len;
            }
            wanted = (2 * wanted).min(MAX_DOCUMENT_BYTES + 2 * BLOCK);
        };
        let (lines_before, bytes) = (self.lines, self.take(len));
        self.blocks += 1;
        let is_whole = self.blocks == 1
            && match self.end {
                Some(Ok(())) => self.buffer.is_empty(),
                // What is left is the start of a record that the failure has cut.
                Some(Err(_)) => boundary(&self.buffer, 0).is_none(),
                None => false,
            };
        // An empty file is one empty block, since as `text` it is a document.
        Ok((len > 0 || self.blocks == 1).then_some(Block {
            bytes,
            lines_before,
            is_whole,
        }))
    }

    fn skip_rest_of_record(&mut self, boundary: impl Fn(&[u8], usize) -> Option<usize>) {
        /// A boundary may have begun in the last bytes that were searched, so those are searched again.
        const OVERLAP: usize = 16;
        while self.is_adrift {
            let head = self.head(BLOCK);
            let (found, len) = (boundary(head, 0), head.len());
            self.is_adrift = found.is_none() && len == BLOCK;
            self.skip(found.unwrap_or(if self.is_adrift { len - OVERLAP } else { len }));
        }
    }
}

/// Where the last whole record of `bytes` ends, by a binary search.
fn last_boundary(bytes: &[u8], boundary: impl Fn(&[u8], usize) -> Option<usize>) -> usize {
    let (mut last, mut step) = (0, bytes.len());
    while step > 0 {
        match boundary(bytes, last + step) {
            Some(later) => last = later,
            None => step /= 2,
        }
    }
    last
}

struct Ended(Option<io::Error>);

impl Read for Ended {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
