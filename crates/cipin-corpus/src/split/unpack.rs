//! From a file's bytes to items: through compression and archives, down to blocks of text or rows.

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use cipin_storage::FileReader;

use crate::container::archive;
use crate::decode::blocks::Blocks;
use crate::format::binary::parquet;
use crate::format::binary::seq;
use crate::format::binary::xlsx;
use crate::record::rows::Rows;
use crate::split::{EachItem, Origin, SplitItem};
use crate::{Error, Format, MAX_NESTING, Note, Reader, Result};

/// Puts a decoder on a compressed stream, and says whether it was one. Files of several members are read to the end.
pub(crate) fn decompress(blocks: &mut Blocks) -> bool {
    let buffered = |stream| BufReader::with_capacity(64 << 10, stream);
    match blocks.head(10) {
        [0x1f, 0x8b, ..] => blocks.wrap(|s| Ok(Box::new(flate2::bufread::MultiGzDecoder::new(buffered(s))))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            blocks.wrap(|s| Ok(Box::new(zstd::Decoder::new(s)?)))
        }
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..] | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => {
            blocks.wrap(|s| Ok(Box::new(bzip2::read::MultiBzDecoder::new(s))));
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            blocks.wrap(|s| Ok(Box::new(lzma_rust2::XzReader::new(buffered(s), true))))
        }
        _ => return false,
    }
    true
}

#[derive(PartialEq)]
pub(crate) enum Container {
    Zip,
    Tar,
    Parquet,
    Seq,
}

pub(crate) fn container(blocks: &mut Blocks) -> Option<Container> {
    match blocks.head(512) {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Container::Zip),
        [b'S', b'E', b'Q', ..=6, ..] => Some(Container::Seq),
        [b'P', b'A', b'R', b'1', 0..9 | 14..0x20, ..] => Some(Container::Parquet),
        head if head.len() == 512
            && matches!(&head[257..263], b"ustar\0" | b"ustar ")
            && head[99..148].contains(&0) =>
        {
            Some(Container::Tar)
        }
        _ => None,
    }
}

impl Reader {
    /// Unpacks a file. `file` is the same bytes as `stream`, if they are on a disk.
    pub(crate) fn unpack(
        &self,
        origin: &Origin,
        stream: Box<dyn Read + '_>,
        file: Option<FileReader>,
        out: &mut EachItem,
    ) -> Result {
        let done = self.unpack_or_fail(origin, Blocks::new(stream), file, out);
        self.skip_file(origin, done, out)
    }

    /// With `--skip-bad`, turns a file's failure into a note. But a file that the user named and that is only in need
    /// of an option is not bad, and skipping it would give an empty result.
    pub(crate) fn skip_file(&self, origin: &Origin, done: Result, out: &mut EachItem) -> Result {
        let (file, cause) = match done {
            Err(Error::Bad { file, cause, .. }) if self.options.skip_bad => (file, cause),
            Err(Error::Unsuitable { file, cause }) if self.options.skip_bad && !origin.is_named => (file, cause),
            done => return done,
        };
        out(SplitItem::Note(Note::Skipped { file, line: None, cause }))
    }

    fn unpack_or_fail(
        &self,
        origin: &Origin,
        mut blocks: Blocks,
        mut file: Option<FileReader>,
        out: &mut EachItem,
    ) -> Result {
        let mut origin = origin.clone();
        while origin.depth <= MAX_NESTING && decompress(&mut blocks) {
            origin.depth += 1;
            file = None;
        }
        if origin.depth > MAX_NESTING {
            return Err(origin
                .bad(format!("archives are nested deeper than the limit of {MAX_NESTING}: unpack the outer ones")));
        }
        let origin = &origin;
        let seekable = |blocks: Blocks| {
            file.map_or_else(|| FileReader::spool(blocks.into_stream()), Ok).map_err(|e| unreadable(origin, e))
        };
        match container(&mut blocks) {
            Some(Container::Tar) => archive::read_tar(self, origin, blocks.into_stream(), out),
            Some(Container::Parquet) => {
                let file = seekable(blocks)?;
                Rows::gather(origin, Some(Format::Parquet), self, out, |rows| parquet::read(file, rows))
            }
            Some(Container::Seq) => {
                Rows::gather(origin, Some(Format::Seq), self, out, |rows| seq::read(blocks.into_stream(), self, rows))
            }
            Some(Container::Zip) => {
                let file = seekable(blocks)?;
                let zip = zip::ZipArchive::new(BufReader::new(file.clone()))
                    .map_err(|error| unreadable(origin, error.into()))?;
                let has = |name| zip.index_for_name(name).is_some();
                if has("xl/workbook.xml") {
                    let read = |rows: &mut Rows| xlsx::read(file, &self.options.columns, rows);
                    Rows::gather(origin, Some(Format::Xlsx), self, out, read)
                } else if has("word/document.xml") {
                    pass_over(origin, "a Word file", out)
                } else if has("[Content_Types].xml") || has("mimetype") || has("META-INF/MANIFEST.MF") {
                    pass_over(origin, "an office document, an e-book or a program", out)
                } else {
                    archive::read_zip(self, origin, zip, out)
                }
            }
            None => self.unpack_text(origin, blocks, out),
        }
    }

    fn unpack_text(&self, origin: &Origin, mut blocks: Blocks, out: &mut EachItem) -> Result {
        let dialect = match self.sniffer().dialect(&mut blocks, origin) {
            Ok(Ok(dialect)) => Arc::new(dialect),
            // A stream that broke early can look like anything, so the break is the cause to give.
            _ if let Some(error) = blocks.take_error() => return Err(unreadable(origin, error)),
            Ok(Err(kind)) => return pass_over(origin, kind, out),
            Err(error) => return Err(error),
        };
        while let Some(block) =
            blocks.next(|bytes, from| dialect.layout.boundary(bytes, from)).map_err(|e| unreadable(origin, e))?
        {
            out(SplitItem::Block { origin: origin.clone(), dialect: dialect.clone(), block })?;
        }
        Ok(())
    }
}

fn pass_over(origin: &Origin, kind: &str, out: &mut EachItem) -> Result {
    if origin.is_named {
        return Err(origin
            .unsuitable(format!("it is {kind}, which cipin does not read: save its text as .txt, .csv or .jsonl")));
    }
    out(SplitItem::Note(Note::PassedOver {
        file: origin.name.to_string(),
        reason: kind.split(" (").next().unwrap_or(kind).into(),
    }))
}

pub(crate) fn unreadable(origin: &Origin, error: io::Error) -> Error {
    // Storage's errors name the file already.
    match error.to_string() {
        message if message.starts_with("cannot ") => {
            origin.bad(message.replacen(&format!(" {}", origin.name), " it", 1))
        }
        message => origin.bad(format!("it is cut short or damaged: {message}")),
    }
}
