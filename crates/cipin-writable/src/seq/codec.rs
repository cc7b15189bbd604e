use std::io::{self, Read, Write};
use std::str::FromStr;

use flate2::{Compress, Decompress, FlushCompress, FlushDecompress, Status};

use super::MAX_RECORD_BYTES;
use crate::{Error, Result, Writable, take};

/// Java's reader refuses a Snappy or LZ4 chunk of more than 256 KiB.
const CHUNK: usize = 64 << 10;

/// Faster than the default of 6, for files a little larger.
const DEFLATE_LEVEL: flate2::Compression = flate2::Compression::new(3);

/// One of Hadoop's compression codecs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// zlib, under the name that Hadoop uses unless told otherwise.
    Default,
    /// The same bytes as `Default`.
    Deflate,
    /// gzip.
    Gzip,
    /// bzip2: small, and slow.
    BZip2,
    /// Snappy, in Hadoop's own framing.
    Snappy,
    /// LZ4, in Hadoop's own framing.
    Lz4,
    /// Java reads it only with Hadoop's native library.
    ZStandard,
}

impl Codec {
    /// Every codec.
    pub const ALL: [Self; 7] = [
        Self::Default,
        Self::Deflate,
        Self::Gzip,
        Self::BZip2,
        Self::Snappy,
        Self::Lz4,
        Self::ZStandard,
    ];

    /// Its Java class.
    pub fn class(self) -> String {
        format!("org.apache.hadoop.io.compress.{self:?}Codec")
    }
}

/// Takes a Java class, or a short name such as `gzip` or `zstd`.
impl FromStr for Codec {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let is_named =
            |codec: &Self| codec.class() == name || format!("{codec:?}").eq_ignore_ascii_case(name);
        Self::ALL
            .into_iter()
            .find(is_named)
            .or((name == "zstd").then_some(Self::ZStandard))
            .ok_or_else(|| Error::UnknownCodec(name.into()))
    }
}

/// A codec with the state that is too costly to make anew for each record.
pub(super) struct Coder {
    codec: Codec,
    deflate: Option<Compress>,
    inflate: Option<Decompress>,
    snappy: snap::raw::Encoder,
}

impl Coder {
    pub fn new(codec: Codec) -> Self {
        Self {
            codec,
            deflate: None,
            inflate: None,
            snappy: snap::raw::Encoder::new(),
        }
    }

    /// Appends one whole stream.
    pub fn compress(&mut self, raw: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        match self.codec {
            Codec::Default | Codec::Deflate => {
                let deflate = self
                    .deflate
                    .get_or_insert_with(|| Compress::new(DEFLATE_LEVEL, true));
                deflate.reset();
                loop {
                    out.reserve(raw.len() / 2 + 64);
                    if deflate.compress_vec(
                        &raw[deflate.total_in() as usize..],
                        out,
                        FlushCompress::Finish,
                    )? == Status::StreamEnd
                    {
                        return Ok(());
                    }
                }
            }
            Codec::Gzip => flate2::bufread::GzEncoder::new(raw, DEFLATE_LEVEL)
                .read_to_end(out)
                .map(drop),
            Codec::BZip2 => bzip2::bufread::BzEncoder::new(raw, bzip2::Compression::best())
                .read_to_end(out)
                .map(drop),
            Codec::ZStandard => out.write_all(&zstd::bulk::compress(raw, 3)?),
            Codec::Snappy | Codec::Lz4 => {
                (raw.len() as i32).write(out);
                for chunk in raw.chunks(CHUNK) {
                    let packed = if self.codec == Codec::Lz4 {
                        lz4_flex::block::compress(chunk)
                    } else {
                        self.snappy.compress_vec(chunk)?
                    };
                    (packed.len() as i32).write(out);
                    out.extend_from_slice(&packed);
                }
                Ok(())
            }
        }
    }

    /// Replaces `out` with what `packed` holds.
    pub fn decompress(&mut self, packed: &[u8], out: &mut Vec<u8>) -> Result<()> {
        out.clear();
        let mut drain = |stream: &mut dyn Read| {
            stream
                .take(MAX_RECORD_BYTES as u64 + 1)
                .read_to_end(out)
                .map(drop)
                .map_err(damaged)
        };
        match self.codec {
            Codec::Default | Codec::Deflate => self.inflate(packed, out)?,
            Codec::Gzip => drain(&mut flate2::bufread::MultiGzDecoder::new(packed))?,
            Codec::BZip2 => drain(&mut bzip2::bufread::MultiBzDecoder::new(packed))?,
            Codec::ZStandard => drain(&mut zstd::Decoder::with_buffer(packed)?)?,
            Codec::Snappy | Codec::Lz4 => self.unframe(packed, out)?,
        }
        if out.len() > MAX_RECORD_BYTES {
            Err(Error::TooLarge)
        } else {
            Ok(())
        }
    }

    fn inflate(&mut self, packed: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let inflate = self.inflate.get_or_insert_with(|| Decompress::new(true));
        inflate.reset(true);
        while out.len() <= MAX_RECORD_BYTES {
            out.reserve(2 * packed.len() + 64);
            match inflate
                .decompress_vec(
                    &packed[inflate.total_in() as usize..],
                    out,
                    FlushDecompress::None,
                )
                .map_err(damaged)?
            {
                Status::StreamEnd => break,
                _ if out.len() < out.capacity() => return Err(Error::Cut),
                _ => {}
            }
        }
        Ok(())
    }

    /// Hadoop's own framing: a raw length, and then sized chunks until it is reached; any number of times.
    fn unframe(&self, mut packed: &[u8], out: &mut Vec<u8>) -> Result<()> {
        while !packed.is_empty() {
            let end = out.len() + i32::read(&mut packed)? as u32 as usize;
            if end > MAX_RECORD_BYTES {
                return Err(Error::TooLarge);
            }
            while out.len() < end {
                let len = i32::read(&mut packed)?;
                let (chunk, start) = (take(&mut packed, len.into())?, out.len());
                // Neither codec can expand a byte to more than 255, so a false length gets no memory.
                let room = (end - start).min(255 * chunk.len());
                let len = if self.codec == Codec::Lz4 {
                    out.resize(out.len().max(start + room.min(4 * CHUNK)), 0);
                    lz4_flex::block::decompress_into(chunk, &mut out[start..]).or_else(|_| {
                        // A writer with a larger buffer than Hadoop's default makes larger chunks.
                        out.resize(start + room, 0);
                        lz4_flex::block::decompress_into(chunk, &mut out[start..]).map_err(damaged)
                    })?
                } else {
                    out.resize(
                        start + room.min(snap::raw::decompress_len(chunk).map_err(damaged)?),
                        0,
                    );
                    snap::raw::Decoder::new()
                        .decompress(chunk, &mut out[start..])
                        .map_err(damaged)?
                };
                out.truncate(start + len);
            }
        }
        Ok(())
    }
}

fn damaged(error: impl ToString) -> Error {
    Error::Damaged(error.to_string())
}
