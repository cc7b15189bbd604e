//! Compressed streams and archives.

mod gzip;
pub(crate) mod members;
pub(crate) mod tar;
pub(crate) mod zip;

use std::io::BufReader;

use crate::decode::blocks::Blocks;

/// Puts a decoder on a compressed stream, and says whether it was one. Files of several members are read to the end.
pub(crate) fn decompress(blocks: &mut Blocks) -> bool {
    let buffered = |stream| BufReader::with_capacity(64 << 10, stream);
    match blocks.head(10) {
        [0x1f, 0x8b, ..] => blocks.wrap(|s| Ok(Box::new(gzip::Members::new(buffered(s))))),
        // A zstd file may begin with a frame that is to be skipped.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            blocks.wrap(|s| {
                let mut decoder = zstd::Decoder::new(s)?;
                // This is what `zstd --long=31` needs.
                decoder.window_log_max(31)?;
                Ok(Box::new(decoder))
            })
        }
        // Text can begin with `BZh` too, so the mark of a block, or of the end, must follow.
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..]
        | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => {
            blocks.wrap(|s| Ok(Box::new(bzip2::read::MultiBzDecoder::new(s))));
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            blocks.wrap(|s| Ok(Box::new(lzma_rust2::XzReader::new(buffered(s), true))))
        }
        _ => return false,
    }
    true
}

/// A file that is known by its first bytes, and holds more than text.
#[derive(PartialEq)]
pub(crate) enum Container {
    Zip,
    Tar,
    Parquet,
    Seq,
    Pdf,
    /// Word, Excel and PowerPoint before 2007 share one kind of file.
    OldOffice,
}

impl Container {
    /// Some marks are plain letters, so each is trusted only beside a byte that text would not have.
    pub fn of(blocks: &mut Blocks) -> Option<Self> {
        let is_tar = |head: &[u8]| {
            matches!(&head[257..263], b"ustar\0" | b"ustar ") && head[99..148].contains(&0)
        };
        match blocks.head(512) {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1, 0x1a, 0xe1, ..] => Some(Self::OldOffice),
            [b'S', b'E', b'Q', ..=6, ..] => Some(Self::Seq),
            [b'P', b'A', b'R', b'1', 0..9 | 14..0x20, ..] => Some(Self::Parquet),
            head if head.len() == 512 && is_tar(head) => Some(Self::Tar),
            [b'%', b'P', b'D', b'F', b'-', ..] => Some(Self::Pdf),
            _ => None,
        }
    }
}
