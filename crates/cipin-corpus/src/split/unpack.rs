//! From a file's bytes to a split's items: through compression and archives, down to blocks of text or rows.

use std::io::{BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use cipin_storage::FileReader;

use super::{EachItem, SplitItem};
use crate::container::members::{Member, Members};
use crate::container::{self, Container, decompress};
use crate::decode::binary::NotText;
use crate::decode::blocks::Blocks;
use crate::detect;

use crate::format::binary::workbook::Workbook;
use crate::format::binary::{parquet, seq};
use crate::format::document::{self, LARGEST_FILE};
use crate::list::names::extension;
use crate::list::origin::Origin;
use crate::record::rows::Rows;
use crate::{Error, Format, MAX_NESTING, Problem, Reader, Result};

pub(super) struct Unpacker<'a, 'e> {
    pub reader: &'a Reader,
    pub block_size: usize,
    pub each: &'a mut EachItem<'e>,
}

impl Unpacker<'_, '_> {
    pub fn unpack_file(&mut self, origin: &Origin, file: &FileReader) -> Result {
        let done = self.unpack(origin, Box::new(file.clone()), Some(file.clone()));
        check_storage(origin, file).and(done)
    }

    pub fn unpack_row_groups(
        &mut self,
        origin: &Origin,
        file: &FileReader,
        groups: Range<usize>,
    ) -> Result {
        let done = self.rows(origin, Format::Parquet, |rows| {
            parquet::read(file.clone(), groups, rows)
        });
        check_storage(origin, file).and(done)
    }

    /// Unpacks a stream. `file` is the same bytes as `stream`, if they are on a disk.
    pub fn unpack(
        &mut self,
        origin: &Origin,
        stream: Box<dyn Read + '_>,
        file: Option<FileReader>,
    ) -> Result {
        self.unpack_or_fail(origin, Blocks::new(stream), file)
            .or_else(|error| self.skip(origin, error))
    }

    pub fn skip(&mut self, origin: &Origin, error: Error) -> Result {
        (self.each)(SplitItem::Notice(self.reader.skip_file(origin, error)?))
    }

    fn unpack_or_fail(
        &mut self,
        origin: &Origin,
        mut blocks: Blocks,
        mut file: Option<FileReader>,
    ) -> Result {
        let mut origin = origin.clone();
        while origin.depth <= MAX_NESTING && decompress(&mut blocks) {
            origin.depth += 1;
            file = None;
        }
        if origin.depth > MAX_NESTING {
            return Err(origin.bad(Problem::NestedTooDeep));
        }
        let (origin, reader, size) = (&origin, self.reader, file.as_ref().map(FileReader::size));
        let seekable = |blocks: Blocks| match file {
            Some(file) => Ok(file),
            None => {
                FileReader::spool(blocks.into_stream()).map_err(|error| origin.unreadable(error))
            }
        };
        match Container::of(&mut blocks) {
            Some(Container::Tar) => self.members(origin, |members| {
                container::tar::read(blocks.into_stream(), members)
            }),
            Some(Container::Zip) => self.unpack_zip(origin, seekable(blocks)?),
            Some(Container::Parquet) => {
                let file = seekable(blocks)?;
                self.rows(origin, Format::Parquet, |rows| {
                    parquet::read(file, 0..usize::MAX, rows)
                })
            }
            Some(Container::Seq) => self.rows(origin, Format::Seq, |rows| {
                seq::read(blocks.into_stream(), reader, rows)
            }),
            Some(Container::OldOffice) if matches!(&*extension(&origin.name), "xls" | "et") => {
                self.workbook(origin, Format::Xls, seekable(blocks)?)
            }
            Some(Container::OldOffice)
                if matches!(&*extension(&origin.name), "doc" | "docx" | "wps") =>
            {
                self.document(origin, Format::Doc, blocks.into_stream())
            }
            Some(Container::Pdf) if size.is_some_and(|size| size > LARGEST_FILE as u64) => {
                Err(origin.bad(Problem::HugeFile))
            }
            Some(Container::Pdf) => self.document(origin, Format::Pdf, blocks.into_stream()),
            // A server may have put a header of its own before the file.
            None if extension(&origin.name) == "pdf"
                && memchr::memmem::find(blocks.head(1024), b"%PDF-").is_some() =>
            {
                self.document(origin, Format::Pdf, blocks.into_stream())
            }
            Some(Container::OldOffice) | None => self.unpack_text(origin, blocks),
        }
    }

    fn document(&mut self, origin: &Origin, format: Format, stream: impl Read) -> Result {
        if document::extractor(format).is_none() {
            return self.pass_over(origin, NotText(Some("a PDF or Word file")));
        }
        let mut bytes = Vec::new();
        stream
            .take(LARGEST_FILE as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| origin.unreadable(error))?;
        if bytes.len() > LARGEST_FILE {
            return Err(origin.bad(Problem::HugeFile));
        }
        (self.each)(SplitItem::Document {
            origin: origin.clone(),
            format,
            bytes,
        })
    }

    fn workbook(&mut self, origin: &Origin, format: Format, file: FileReader) -> Result {
        let (workbook, reader) = (Workbook::open(file, format, origin)?, self.reader);
        self.rows(origin, format, |rows| workbook.read(reader, rows))
    }

    fn rows(
        &mut self,
        origin: &Origin,
        format: Format,
        read: impl FnOnce(&mut Rows) -> Result,
    ) -> Result {
        Rows::gather(origin, Some(format), self.reader, self.each, read)
    }

    fn members(&mut self, archive: &Origin, read: impl FnOnce(&mut Members) -> Result) -> Result {
        let globs = &self.reader.globs;
        let mut each = |member: Member| match member {
            Member::Small(origin, bytes) => (self.each)(SplitItem::Member { origin, bytes }),
            Member::Large(origin, stream) => self.unpack(&origin, stream, None),
            Member::Failed(origin, error) => self.skip(&origin, error),
            Member::PassedOver(notice) => (self.each)(SplitItem::Notice(notice)),
        };
        Members::gather(archive, globs, &mut each, read)
    }

    /// Many kinds of document are zips too, and their members tell which.
    fn unpack_zip(&mut self, origin: &Origin, file: FileReader) -> Result {
        let zip = zip::ZipArchive::new(BufReader::new(file.clone()))
            .map_err(|error| origin.unreadable(error.into()))?;
        let has = |name| zip.index_for_name(name).is_some();
        if has("xl/workbook.xml") {
            self.workbook(origin, Format::Xlsx, file)
        } else if has("content.xml") && extension(&origin.name) == "ods" {
            self.workbook(origin, Format::Ods, file)
        } else if has("word/document.xml") {
            self.document(origin, Format::Docx, file)
        } else if has("ppt/presentation.xml") {
            self.document(origin, Format::Pptx, file)
        } else if has("[Content_Types].xml") || has("mimetype") || has("META-INF/MANIFEST.MF") {
            self.pass_over(
                origin,
                NotText(Some("an office document, an e-book or a program")),
            )
        } else {
            self.members(origin, |members| container::zip::read(zip, members))
        }
    }

    fn unpack_text(&mut self, origin: &Origin, mut blocks: Blocks) -> Result {
        let dialect = match detect::dialect(self.reader, &mut blocks, origin) {
            // A download that failed leaves an empty file or a short error under such a name.
            Ok(Ok(_))
                if self.reader.options.format.is_none() && extension(&origin.name) == "pdf" =>
            {
                return self.pass_over(origin, NotText(Some("text under a PDF file's name")));
            }
            Ok(Ok(dialect)) => Arc::new(dialect),
            // A stream that broke early can look like anything, so the break is the cause to give.
            _ if let Some(error) = blocks.take_error() => return Err(origin.unreadable(error)),
            Ok(Err(kind)) => return self.pass_over(origin, kind),
            Err(error) => return Err(error),
        };
        // A fault in a tree spoils its block, so there the blocks must not depend on the splits.
        if !dialect.layout.is_tree() {
            blocks.block_size = self.block_size;
        }
        let boundary = |bytes: &[u8], from| dialect.boundary(bytes, from);
        let mut end = Ok(());
        while let Some(mut block) = blocks
            .next(boundary)
            .map_err(|error| origin.unreadable(error))?
        {
            // The last block is not closed, so that a file that is cut short shows it.
            if dialect.layout.is_tree() && !blocks.head(1).is_empty() {
                let cut = dialect.cut_tree(&block.bytes, block.bytes.len());
                blocks.put_back(
                    cut.ok_or_else(|| origin.bad(Problem::LargeDocument))?
                        .close(&mut block.bytes),
                );
            }
            if !block.bytes.trim_ascii().is_empty() {
                end = dialect.check_end(&block.bytes);
            }
            (self.each)(SplitItem::Block {
                origin: origin.clone(),
                dialect: dialect.clone(),
                block,
            })?;
        }
        end.map_err(|problem| origin.bad(problem))
    }

    fn pass_over(&mut self, origin: &Origin, kind: NotText) -> Result {
        if origin.is_named {
            return Err(origin.unsuitable(kind.problem()));
        }
        (self.each)(SplitItem::Notice(origin.passed_over(kind.name())))
    }
}

/// A file that changes or fails half-way through is never skipped, since how much of it got counted would be chance.
fn check_storage(origin: &Origin, file: &FileReader) -> Result {
    let checked = file.check_unchanged().and(file.check_reads());
    checked.map_err(|error| origin.unsuitable(crate::list::origin::stream_problem(&error)))
}
