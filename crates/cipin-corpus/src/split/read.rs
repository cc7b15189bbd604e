//! Reading a split.

use std::borrow::Cow;
use std::io;
use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::ops::Range;

use cipin_storage::FileReader;

use super::SplitItem;
use super::out::Out;
use super::unpack::Unpacker;
use crate::decode::blocks::{BLOCK, Block, Blocks};
use crate::decode::lines;
use crate::format::document::{self, Extracted};
use crate::format::guard::guarded;
use crate::format::text::csv::count_filled;
use crate::format::{Dialect, Layout, Record};
use crate::list::origin::{Origin, stream_problem};
use crate::record::builder::Builder;
use crate::record::columns::{Mapping, Role};
use crate::record::document::check_size;
use crate::{
    Cause, Document, Error, Format, Line, Note, Options, Problem, Reader, Repairs, Result, Split,
};

/// The roles of the cells of a [`Record::Fixed`].
const FIXED: [(usize, Role); 4] = [
    (0, Role::Id),
    (1, Role::Label),
    (2, Role::Field(Options::TITLE)),
    (3, Role::Field(Options::BODY)),
];

/// Receives what a split holds.
pub trait Consumer {
    /// Takes a document. Returning [`Rejected`](crate::Rejected) makes it a bad record.
    fn document(&mut self, document: &Document) -> Result<(), Cause>;

    /// Takes what there is to tell about the reading.
    fn note(&mut self, note: Note) -> Result<(), Cause>;

    /// So many more bytes of input are read.
    fn advance(&mut self, bytes: u64) -> Result<(), Cause>;
}

impl Split {
    /// Reads the split. If it is a range of a file, this returns its lines, by which the later ranges number theirs:
    /// see [`Line`]. Otherwise it returns 0.
    pub fn read(self, reader: &Reader, consumer: &mut dyn Consumer) -> Result<u64> {
        let out = Out::new(consumer, reader);
        let mut reading = Reading {
            reader,
            builder: Builder::new(&reader.columns),
            text: String::new(),
            out,
        };
        let mut lines = 0;
        for (item, size) in self.items {
            if let SplitItem::Range {
                origin,
                location,
                stamp,
                dialect,
                range,
                splits_before,
            } = item
            {
                let file = location.open().and_then(|file| file.unchanged_since(stamp));
                let file = file.map_err(|error| storage_failed(&origin, error))?;
                lines = reading.range(&origin, &file, &dialect, range, splits_before)?;
            } else {
                reading.item(item)?;
                reading.out.consumer.advance(size).map_err(Error::Stopped)?;
            }
        }
        reading.out.end_file()?;
        Ok(lines)
    }
}

/// Such a file is never skipped. Another attempt might read it, so what got counted would be chance.
fn storage_failed(origin: &Origin, error: io::Error) -> Error {
    origin.unsuitable(stream_problem(&error))
}

struct Reading<'a> {
    reader: &'a Reader,
    builder: Builder<'a>,
    /// The decoded text of the block at hand.
    text: String,
    out: Out<'a>,
}

impl Reading<'_> {
    fn item(&mut self, item: SplitItem) -> Result {
        match item {
            SplitItem::File {
                origin,
                location,
                stamp,
            } => {
                // A file that is gone, forbidden or changed will stay so. Any other failure may pass.
                let opened = match location.open() {
                    Err(error) if !matches!(error.kind(), NotFound | PermissionDenied) => {
                        return Err(storage_failed(&origin, error));
                    }
                    opened => opened.and_then(|file| file.unchanged_since(stamp)),
                };
                self.unpack(|unpacker| match opened {
                    Ok(file) => unpacker.unpack_file(&origin, &file),
                    Err(error) => unpacker.skip(&origin, origin.unreadable(error)),
                })
            }
            SplitItem::RowGroups {
                origin,
                location,
                stamp,
                groups,
            } => {
                let file = location.open().and_then(|file| file.unchanged_since(stamp));
                let file = file.map_err(|error| storage_failed(&origin, error))?;
                self.unpack(|unpacker| unpacker.unpack_row_groups(&origin, &file, groups))
            }
            SplitItem::Member { origin, bytes } => {
                self.unpack(|unpacker| unpacker.unpack(&origin, Box::new(&bytes[..]), None))
            }
            SplitItem::Document {
                origin,
                format,
                bytes,
            } => match self.document(&origin, format, bytes) {
                Err(error) => self.out.note(self.reader.skip_file(&origin, error)?.into()),
                Ok(()) => Ok(()),
            },
            SplitItem::Block {
                origin,
                dialect,
                block,
            } => match self.block(&origin, &dialect, &block, 0) {
                Err(error) => self.out.note(self.reader.skip_file(&origin, error)?.into()),
                Ok(()) => Ok(()),
            },
            SplitItem::Rows {
                origin,
                format,
                findings,
                encoding,
                repairs,
                rows,
            } => {
                self.out
                    .begin(&origin, format, encoding, repairs, &findings)?;
                rows.into_iter()
                    .try_for_each(|(mut document, built)| self.out.record(&mut document, built))
            }
            SplitItem::Notice(notice) => self.out.note(notice.into()),
            SplitItem::Range { .. } => unreachable!("a range is a split of its own"),
        }
    }

    fn document(&mut self, origin: &Origin, format: Format, bytes: Vec<u8>) -> Result {
        let extract = document::extractor(format).expect("other formats are passed over");
        let extracted = guarded(|| extract(bytes, self.reader.options.keep_lines)).flatten();
        let (body, findings) = match extracted.map_err(|problem| origin.bad(problem))? {
            Extracted::Body(body, findings) => (body, findings),
            Extracted::Nothing(what) => return self.out.note(origin.passed_over(what).into()),
        };
        self.out
            .begin(origin, Some(format), None, Repairs::default(), &findings)?;
        let cells = ["", &origin.label, "", &body];
        let built = check_size(body.len()).and_then(|()| {
            self.builder
                .fill(&FIXED, |column| Ok(Some(cells[column].into())))
        });
        let document = &mut self.builder.document;
        (document.source, document.line, document.tagged) = (origin.name.clone(), None, false);
        self.out.record(document, built)
    }

    /// Reads the items that `work` unpacks.
    fn unpack(&mut self, work: impl FnOnce(&mut Unpacker) -> Result) -> Result {
        let reader = self.reader;
        work(&mut Unpacker {
            reader,
            block_size: BLOCK,
            each: &mut |item| {
                self.item(item)?;
                // A large file's size counts when it ends. Until then, a cluster must hear that the task is alive.
                self.out.consumer.advance(0).map_err(Error::Stopped)
            },
        })
    }

    fn range(
        &mut self,
        origin: &Origin,
        file: &FileReader,
        dialect: &Dialect,
        range: Range<u64>,
        splits_before: u32,
    ) -> Result<u64> {
        let failed = |error| storage_failed(origin, error);
        let mut blocks = Blocks::new(Box::new(file.range(range.clone())));
        while let Some(mut block) = blocks
            .next(|bytes, from| dialect.layout.boundary(bytes, from))
            .map_err(failed)?
        {
            block.is_whole = false;
            match self.block(origin, dialect, &block, splits_before) {
                // The job ends here, so there is time to find the line's number in the whole file.
                Err(Error::Bad {
                    file: name,
                    line: Some(line),
                    problem,
                }) => {
                    let line =
                        Some(line + count_lines(file.range(0..range.start)).map_err(failed)?);
                    return Err(Error::Bad {
                        file: name,
                        line,
                        problem,
                    });
                }
                done => done?,
            }
            self.out
                .consumer
                .advance(block.bytes.len() as u64)
                .map_err(Error::Stopped)?;
        }
        Ok(blocks.lines)
    }

    fn block(
        &mut self,
        origin: &Origin,
        dialect: &Dialect,
        block: &Block,
        splits_before: u32,
    ) -> Result {
        let Self {
            reader,
            builder,
            text,
            out,
        } = self;
        let Dialect {
            decoding,
            layout,
            names,
            findings,
            ..
        } = dialect;
        let repairs = decoding.decode(&block.bytes, text);
        if block.is_whole {
            repairs.check(&origin.name, decoding.name())?;
        }
        out.begin(
            origin,
            Some(layout.format()),
            Some(decoding.name()),
            repairs,
            findings,
        )?;
        builder.set_findings(findings);
        builder.document.source = origin.name.clone();
        builder.document.tagged = matches!(layout, Layout::Tagged { .. });
        let header = match layout {
            Layout::Table { .. } | Layout::Separated => {
                builder.mapping(names.iter().map(String::as_str)).cloned()
            }
            _ => Ok(Mapping::new()),
        };
        let header = header.map_err(|problem| origin.unsuitable(problem))?;
        let (mut number, mut last_start) = (block.lines_before + 1, 0);
        dialect.parse(text, reader, &mut |span, record| {
            number += lines::count(&text.as_bytes()[last_start..span.start]);
            last_start = span.start;
            builder.document.line = (!layout.is_document()).then_some(Line {
                number,
                splits_before,
            });
            let built = match record {
                _ if let Err(problem) = check_size(span.len()) => Err(problem),
                Record::Bad(problem) => Err(problem),
                Record::Place(_) => return Ok(()),
                Record::Mended => {
                    out.findings().is_mended = true;
                    return Ok(());
                }
                Record::LeftOut(what) => {
                    out.findings().leave_out(what);
                    return Ok(());
                }
                Record::Named(cells) => {
                    let built = builder.fill_by_name(cells, names);
                    builder
                        .left_out
                        .drain(..)
                        .for_each(|column| out.findings().leave_out_column(&column));
                    built
                }
                // Files that were joined end to end repeat the header.
                Record::Row(cells)
                    if cells
                        .iter()
                        .map(|cell| cell.trim_start_matches('\u{feff}'))
                        .eq(names) =>
                {
                    return Ok(());
                }
                Record::Row(cells)
                    if count_filled(cells.get(names.len()..).unwrap_or_default()) > 0 =>
                {
                    Err(Problem::LongRow(cells.len(), names.len()))
                }
                Record::Row(cells) => builder.fill(&header, |column| {
                    Ok(cells.get(column).map(|cell| Cow::from(&**cell)))
                }),
                Record::Fixed(mut cells) => {
                    if layout.is_document() {
                        cells[1] = &origin.label;
                    }
                    builder.fill(&FIXED, |column| Ok(Some(cells[column].into())))
                }
            };
            out.record(&mut builder.document, built)
        })
    }
}

fn count_lines(file: FileReader) -> io::Result<u64> {
    let mut blocks = Blocks::new(Box::new(file));
    while blocks.next(lines::next_start)?.is_some() {}
    Ok(blocks.lines)
}
