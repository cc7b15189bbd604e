use std::io::Write;
use std::marker::PhantomData;

use super::codec::Coder;
use super::{Compression, ESCAPE, Header, MAX_RECORD_BYTES};
use crate::{Error, Result, VLong, Writable};

/// Hadoop's own distance between sync markers, and size of a block.
const SYNC_INTERVAL: usize = 100 << 10;
const BLOCK: usize = 1_000_000;

/// Writes a SequenceFile. It has a buffer of its own, so the file is whole only after [`finish`](Self::finish).
pub struct Writer<W, K, V> {
    stream: W,
    header: Header,
    coder: Option<Coder>,
    /// What has not gone to the stream yet. Outside a block file, that is the records since the last marker.
    out: Vec<u8>,
    /// A block's key lengths, keys, value lengths and values.
    buffers: [Vec<u8>; 4],
    in_block: i64,
    types: PhantomData<fn(K, V)>,
}

impl<W: Write, K: Writable, V: Writable> Writer<W, K, V> {
    /// Writes the header.
    pub fn new(stream: W, header: Header) -> Result<Self> {
        header.check::<K, V>()?;
        let (mut out, coder) = (Vec::new(), header.compression.codec().map(Coder::new));
        header.write(&mut out);
        Ok(Self {
            stream,
            header,
            coder,
            out,
            buffers: Default::default(),
            in_block: 0,
            types: PhantomData,
        })
    }

    /// A record that is too large is left out whole, so the writer may go on after that error.
    #[inline]
    pub fn write(&mut self, key: &K, value: &V) -> Result<()> {
        if let Compression::Block(_) = self.header.compression {
            let [key_lengths, keys, value_lengths, values] = &mut self.buffers;
            let (key_start, value_start) = (keys.len(), values.len());
            key.write(keys);
            value.write(values);
            check_size(keys.len().max(values.len())).inspect_err(|_| {
                keys.truncate(key_start);
                values.truncate(value_start);
            })?;
            VLong((keys.len() - key_start) as i64).write(key_lengths);
            VLong((values.len() - value_start) as i64).write(value_lengths);
            self.in_block += 1;
            return if keys.len() + values.len() + key_lengths.len() >= BLOCK {
                self.write_block()
            } else {
                Ok(())
            };
        }
        if self.out.len() >= SYNC_INTERVAL {
            self.flush_and_sync()?;
        }
        let start = self.out.len();
        self.write_record(key, value)
            .inspect_err(|_| self.out.truncate(start))
    }

    #[inline]
    fn write_record(&mut self, key: &K, value: &V) -> Result<()> {
        let (start, out) = (self.out.len() + 8, &mut self.out);
        out.extend_from_slice(&[0; 8]);
        key.write(out);
        let key_length = out.len() - start;
        match &mut self.coder {
            None => value.write(out),
            Some(coder) => {
                let raw = &mut self.buffers[0];
                raw.clear();
                value.write(raw);
                check_size(raw.len())?;
                coder.compress(raw, out)?;
            }
        }
        let length = check_size(out.len() - start)?;
        out[start - 8..start]
            .copy_from_slice(&((length as u64) << 32 | key_length as u64).to_be_bytes());
        Ok(())
    }

    fn flush_and_sync(&mut self) -> Result<()> {
        self.stream.write_all(&self.out)?;
        self.out.clear();
        ESCAPE.write(&mut self.out);
        self.out.extend_from_slice(&self.header.sync);
        Ok(())
    }

    fn write_block(&mut self) -> Result<()> {
        self.flush_and_sync()?;
        VLong(std::mem::take(&mut self.in_block)).write(&mut self.out);
        let (coder, mut packed) = (
            self.coder.as_mut().expect("a file with blocks has a codec"),
            Vec::new(),
        );
        for buffer in &mut self.buffers {
            coder.compress(buffer, &mut packed)?;
            VLong(check_size(packed.len())? as i64).write(&mut self.out);
            self.out.append(&mut packed);
            buffer.clear();
        }
        Ok(())
    }

    /// Writes what is pending, and gives the stream back.
    pub fn finish(mut self) -> Result<W> {
        if self.in_block > 0 {
            self.write_block()?;
        }
        self.stream.write_all(&self.out)?;
        Ok(self.stream)
    }
}

/// What the reader would refuse must not be written.
#[inline]
fn check_size(len: usize) -> Result<usize> {
    if len > MAX_RECORD_BYTES {
        Err(Error::TooLarge)
    } else {
        Ok(len)
    }
}
