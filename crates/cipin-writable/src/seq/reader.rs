use std::io::{Read, Seek};
use std::ops::Range;

use super::codec::Coder;
use super::stream::ByteStream;
use super::{Compression, ESCAPE, Header};
use crate::{Error, Result, VLong, Value, Writable, take};

/// Reads a SequenceFile, or one split of it. It has a buffer of its own.
pub struct Reader<R> {
    source: ByteStream<R>,
    header: Header,
    coder: Option<Coder>,
    /// A sync marker at or after this place belongs to the next split.
    end: u64,
    has_ended: bool,
    is_checked: bool,
    /// A block's key lengths, keys, value lengths and values, each with how much of it has been read.
    buffers: [(Vec<u8>, usize); 4],
    left_in_block: i64,
}

impl<R: Read> Reader<R> {
    /// Reads the header of a whole file.
    pub fn new(stream: R) -> Result<Self> {
        let mut source = ByteStream::new(stream);
        let header = Header::read(&mut source)?;
        let (coder, buffers) = (
            header.compression.codec().map(Coder::new),
            Default::default(),
        );
        Ok(Self {
            source,
            header,
            coder,
            end: u64::MAX,
            has_ended: false,
            is_checked: false,
            buffers,
            left_in_block: 0,
        })
    }

    /// Reads the records that Hadoop would give the split of these bytes. Ranges that tile a file give each record once.
    pub fn split(stream: R, range: Range<u64>) -> Result<Self>
    where
        R: Seek,
    {
        let mut reader = Self::new(stream)?;
        if range.start > reader.source.position() {
            reader.source.find(
                range.start,
                &[&ESCAPE.to_be_bytes()[..], &reader.header.sync].concat(),
            )?;
        }
        (reader.end, reader.has_ended) = (range.end, reader.source.position() >= range.end);
        Ok(reader)
    }

    /// What the file says of itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The bytes of the file that have been read.
    pub fn position(&self) -> u64 {
        self.source.position()
    }

    /// The next record, or `None` at the end.
    #[inline]
    pub fn read<K: Writable, V: Writable>(&mut self) -> Result<Option<(K, V)>> {
        if !self.is_checked {
            self.header.check::<K, V>()?;
            self.is_checked = true;
        }
        self.read_raw()?
            .map(|(key, value)| Ok((K::from_bytes(key)?, V::from_bytes(value)?)))
            .transpose()
    }

    /// The next record, as whichever of Hadoop's own classes the header names.
    pub fn read_values(&mut self) -> Result<Option<(Value, Value)>> {
        let (key_class, value_class) = (
            Value::check_class(&self.header.key_class)?,
            Value::check_class(&self.header.value_class)?,
        );
        self.read_raw()?
            .map(|(key, value)| {
                Ok((
                    Value::from_bytes(key_class, key)?,
                    Value::from_bytes(value_class, value)?,
                ))
            })
            .transpose()
    }

    /// The next record's key and value as their Writables' bytes.
    #[inline]
    pub fn read_raw(&mut self) -> Result<Option<(&[u8], &[u8])>> {
        while self.left_in_block == 0 {
            let Some(length) = self.next_length()? else {
                return Ok(None);
            };
            match (length, self.header.compression) {
                (ESCAPE, Compression::Block(_)) => self.read_block()?,
                (ESCAPE, _) => {}
                (_, Compression::Block(_)) => {
                    return Err(Error::Damaged("a block has no sync marker".into()));
                }
                (length, _) => return self.read_record(length).map(Some),
            }
        }
        self.left_in_block -= 1;
        let [key_lengths, keys, value_lengths, values] = &mut self.buffers;
        Ok(Some((
            next_item(key_lengths, keys)?,
            next_item(value_lengths, values)?,
        )))
    }

    /// A record's length, or [`ESCAPE`] once the marker after it has been checked.
    #[inline]
    fn next_length(&mut self) -> Result<Option<i32>> {
        if self.has_ended || self.source.peek(1)?.is_empty() {
            return Ok(None);
        }
        let (position, length) = (self.source.position(), self.source.int()?);
        if length == ESCAPE {
            if self.source.take(16)? != self.header.sync {
                return Err(Error::Damaged(format!(
                    "the sync marker at byte {position} is not the header's"
                )));
            }
            self.has_ended = position >= self.end;
        }
        Ok((!self.has_ended).then_some(length))
    }

    #[inline]
    fn read_record(&mut self, length: i32) -> Result<(&[u8], &[u8])> {
        let key_length = self.source.int()?;
        let mut value = self.source.take(length.into())?;
        let key = take(&mut value, key_length.into())?;
        let Some(coder) = &mut self.coder else {
            return Ok((key, value));
        };
        coder.decompress(value, &mut self.buffers[0].0)?;
        Ok((key, &self.buffers[0].0))
    }

    fn read_block(&mut self) -> Result<()> {
        let count = self.source.vlong()?;
        let coder = self.coder.as_mut().expect("a file with blocks has a codec");
        for (buffer, read) in &mut self.buffers {
            coder.decompress(self.source.sized()?, buffer)?;
            *read = 0;
        }
        // A count that is too small would lose records in silence.
        let lengths = &self.buffers[0].0;
        let records =
            std::iter::successors(Some(0), |&at| Some(at + VLong::size(*lengths.get(at)?))).count()
                - 1;
        if count != records as i64 {
            return Err(Error::Damaged(format!(
                "a block of {records} records says that it has {count}"
            )));
        }
        self.left_in_block = count;
        Ok(())
    }
}

#[inline]
fn next_item<'a>(
    (lengths, lengths_read): &mut (Vec<u8>, usize),
    (items, read): &'a mut (Vec<u8>, usize),
) -> Result<&'a [u8]> {
    let mut rest = &lengths[*lengths_read..];
    let item = take(&mut &items[*read..], VLong::read(&mut rest)?.0)?;
    (*lengths_read, *read) = (lengths.len() - rest.len(), *read + item.len());
    Ok(item)
}
