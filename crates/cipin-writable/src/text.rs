//! Text and Bytes.

use crate::{Error, Result, VLong, Writable, take};

/// A string that needs no allocation up to 24 bytes, which is nearly every word.
pub type Text = compact_str::CompactString;

/// A Text whose bytes need not be UTF-8. Hadoop does not check them, so real files hold GBK too.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RawText(pub Vec<u8>);

/// Hadoop's BytesWritable.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(pub Vec<u8>);

const TEXT: &str = "org.apache.hadoop.io.Text";

fn hash_bytes(bytes: &[u8]) -> i32 {
    bytes.iter().fold(1i32, |hash, &byte| {
        hash.wrapping_mul(31).wrapping_add((byte as i8).into())
    })
}

#[inline]
fn write_text(bytes: &[u8], out: &mut Vec<u8>) {
    VLong(bytes.len() as i64).write(out);
    out.extend_from_slice(bytes);
}

#[inline]
fn read_text<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let len = VLong::read(input)?.0;
    take(input, len)
}

macro_rules! utf8_text {
    ($($type:ty),*) => {$(
        impl Writable for $type {
            const CLASS: &'static str = TEXT;

            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                write_text(self.as_bytes(), out);
            }

            #[inline]
            fn read(input: &mut &[u8]) -> Result<Self> {
                simdutf8::basic::from_utf8(read_text(input)?).map(Self::from).map_err(|_| Error::NotUtf8)
            }

            fn hash_code(&self) -> i32 {
                hash_bytes(self.as_bytes())
            }
        }
    )*};
}
utf8_text!(Text, String);

impl Writable for RawText {
    const CLASS: &'static str = TEXT;

    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        write_text(&self.0, out);
    }

    #[inline]
    fn read(input: &mut &[u8]) -> Result<Self> {
        Ok(Self(read_text(input)?.to_vec()))
    }

    fn hash_code(&self) -> i32 {
        hash_bytes(&self.0)
    }
}

impl Writable for Bytes {
    const CLASS: &'static str = "org.apache.hadoop.io.BytesWritable";

    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        (self.0.len() as i32).write(out);
        out.extend_from_slice(&self.0);
    }

    #[inline]
    fn read(input: &mut &[u8]) -> Result<Self> {
        let len = i32::read(input)?;
        Ok(Self(take(input, len.into())?.to_vec()))
    }

    fn hash_code(&self) -> i32 {
        hash_bytes(&self.0)
    }
}
