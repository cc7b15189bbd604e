//! Reading a split.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use cipin_storage::{FileReader, Location};
use encoding_rs::Encoding;

use crate::decode::blocks::{Block, Blocks};
use crate::decode::encoding;
use crate::decode::lines;
use crate::detect::Sniffer;
use crate::format::text::csv::count_filled;
use crate::format::{Dialect, Layout, Record};
use crate::list::names::Globs;
use crate::record::columns::{Builder, Columns, Mapping, Role};
use crate::record::document::check_size;
use crate::split::unpack::unreadable;
use crate::split::{Origin, SplitItem};
use crate::{Cause, Document, Error, Format, Line, Note, Options, Rejected, Repairs, Result, Split};

/// Receives what a split holds.
pub trait Consumer {
    /// Returning [`Rejected`] makes the document a bad record.
    fn document(&mut self, document: &Document) -> Result<(), Cause>;

    fn note(&mut self, note: Note) -> Result<(), Cause>;

    /// So many more bytes of input are read.
    fn advance(&mut self, bytes: u64) -> Result<(), Cause>;
}

/// [`Options`], checked and made ready.
pub struct Reader {
    pub(crate) options: Options,
    pub(crate) columns: Columns,
    pub(crate) globs: Globs,
    pub(crate) encoding: Option<&'static Encoding>,
}

impl Reader {
    pub fn new(options: Options) -> Result<Self> {
        let encoding = options.encoding.as_deref().map(encoding::by_label).transpose()?;
        Ok(Self { columns: Columns::new(&options), globs: Globs::new(&options)?, encoding, options })
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn sniffer(&self) -> Sniffer<'_> {
        Sniffer { options: &self.options, columns: &self.columns, encoding: self.encoding }
    }

    /// Reads a split, and returns the lines that it adds to those of later splits: see [`Line`].
    pub fn read(&self, split: Split, consumer: &mut dyn Consumer) -> Result<u64> {
        let out = Out { consumer, skip_bad: self.options.skip_bad, read: None };
        let mut reading = Reading { reader: self, builder: Builder::new(&self.columns), text: String::new(), out };
        let mut lines = 0;
        for (item, size) in split.items {
            if let SplitItem::Range { origin, location, dialect, range, splits_before } = item {
                lines = reading.range(&origin, &location, &dialect, range, splits_before)?;
            } else {
                reading.item(item)?;
                reading.out.consumer.advance(size).map_err(Error::Stopped)?;
            }
        }
        reading.out.end_file()?;
        Ok(lines)
    }
}

struct Reading<'a> {
    reader: &'a Reader,
    builder: Builder<'a>,
    text: String,
    out: Out<'a>,
}

impl Reading<'_> {
    fn item(&mut self, item: SplitItem) -> Result {
        let reader = self.reader;
        match item {
            SplitItem::File { origin, location, size } => match open(&location, size) {
                Ok(file) => reader.unpack(&origin, Box::new(file.clone()), Some(file), &mut |item| self.item(item)),
                Err(error) => reader.skip_file(&origin, Err(unreadable(&origin, error)), &mut |item| self.item(item)),
            },
            SplitItem::Member { origin, bytes } => {
                reader.unpack(&origin, Box::new(&bytes[..]), None, &mut |item| self.item(item))
            }
            SplitItem::Block { origin, dialect, block } => {
                let done = self.block(&origin, &dialect, &block, 0);
                reader.skip_file(&origin, done, &mut |item| self.item(item))
            }
            SplitItem::Rows { origin, format, encoding, repairs, rows } => {
                self.out.begin(&origin, format, encoding, repairs)?;
                rows.into_iter().try_for_each(|(document, built)| self.out.record(&document, built))
            }
            SplitItem::Note(note) => self.out.note(note),
            SplitItem::Range { .. } => unreachable!("a range is a split of its own"),
        }
    }

    fn range(
        &mut self,
        origin: &Origin,
        location: &Location,
        dialect: &Dialect,
        range: Range<u64>,
        splits_before: u32,
    ) -> Result<u64> {
        // A file that fails half-way through is not skipped: which part of it got counted would depend on the splits.
        let failed = |error: io::Error| origin.unsuitable(error);
        let file = open(location, range.end).map_err(failed)?;
        let mut blocks = Blocks::new(Box::new(file.range(range.clone())));
        while let Some(mut block) = blocks.next(|bytes, from| dialect.layout.boundary(bytes, from)).map_err(failed)? {
            block.is_whole = false;
            match self.block(origin, dialect, &block, splits_before) {
                Err(Error::Bad { file: name, line: Some(line), cause }) => {
                    let line = Some(line + count_lines(file.range(0..range.start)).map_err(failed)?);
                    return Err(Error::Bad { file: name, line, cause });
                }
                done => done?,
            }
            self.out.consumer.advance(block.bytes.len() as u64).map_err(Error::Stopped)?;
        }
        Ok(blocks.lines)
    }

    fn block(&mut self, origin: &Origin, dialect: &Dialect, block: &Block, splits_before: u32) -> Result {
        let Self { reader, builder, text, out } = self;
        let Dialect { decoding, layout, names } = dialect;
        let repairs = decoding.decode(&block.bytes, text);
        if block.is_whole {
            repairs.check(&origin.name, decoding.name())?;
        }
        out.begin(origin, Some(layout.format()), Some(decoding.name()), repairs)?;
        builder.document.source = origin.name.clone();
        builder.document.tagged = matches!(layout, Layout::Tagged { .. });
        let header = match layout {
            Layout::Table { .. } => reader.columns.map(names).map_err(|cause| origin.unsuitable(cause))?,
            _ => Mapping::new(),
        };
        let (mut number, mut counted) = (block.lines_before + 1, 0);
        layout.parse(text, &reader.columns, &mut |span, record| {
            number += lines::count(&text.as_bytes()[std::mem::replace(&mut counted, span.start)..span.start]);
            builder.document.line = (*layout != Layout::Text).then_some(Line { number, splits_before });
            let built = match record {
                _ if let Err(cause) = check_size(span.len()) => Err(cause),
                Record::Bad(cause) => Err(cause),
                Record::Named(cells) => builder.fill_by_name(cells, names),
                // Files that were joined end to end repeat the header.
                Record::Row(cells) if cells.iter().map(|cell| cell.trim_start_matches('\u{feff}')).eq(names) => {
                    return Ok(());
                }
                Record::Row(cells) if count_filled(cells.get(names.len()..).unwrap_or_default()) > 0 => {
                    Err(format!("the row has {} cells, but there are {} columns", cells.len(), names.len()))
                }
                Record::Row(cells) => {
                    builder.fill(&header, |column| Ok(cells.get(column).map(|cell| Cow::from(&**cell))))
                }
                Record::Fixed(mut cells) => {
                    const FIXED: [(usize, Role); 4] = [
                        (0, Role::Id),
                        (1, Role::Label),
                        (2, Role::Field(Options::TITLE)),
                        (3, Role::Field(Options::BODY)),
                    ];
                    if *layout == Layout::Text {
                        cells[1] = &origin.label;
                    }
                    builder.fill(&FIXED, |column| Ok(Some(cells[column].into())))
                }
            };
            out.record(&builder.document, built)
        })
    }
}

/// Opens a file that had `size` bytes when it was listed.
pub(crate) fn open(location: &Location, size: u64) -> io::Result<FileReader> {
    let file = location.open()?;
    if file.size() < size {
        Err(io::Error::other(format!("cannot read {location}: it shrank while it was being read")))
    } else {
        Ok(file)
    }
}

fn count_lines(file: FileReader) -> io::Result<u64> {
    let mut blocks = Blocks::new(Box::new(file));
    while blocks.next(lines::next_start)?.is_some() {}
    Ok(blocks.lines)
}

/// Passes documents on, applies `--skip-bad`, and keeps one note for the file being read.
struct Out<'a> {
    consumer: &'a mut dyn Consumer,
    skip_bad: bool,
    read: Option<FileRead>,
}

struct FileRead {
    input: usize,
    name: Arc<str>,
    format: Option<Format>,
    encoding: Option<&'static str>,
    documents: u64,
    repairs: Repairs,
}

impl Out<'_> {
    fn begin(
        &mut self,
        origin: &Origin,
        format: Option<Format>,
        encoding: Option<&'static str>,
        repairs: Repairs,
    ) -> Result {
        match &mut self.read {
            Some(read) if (read.input, &read.name) == (origin.input, &origin.name) => read.repairs += repairs,
            _ => {
                self.end_file()?;
                self.read = Some(FileRead {
                    input: origin.input,
                    name: origin.name.clone(),
                    format,
                    encoding,
                    documents: 0,
                    repairs,
                });
            }
        }
        Ok(())
    }

    fn end_file(&mut self) -> Result {
        let Some(FileRead { input, name, format, encoding, documents, repairs }) = self.read.take() else {
            return Ok(());
        };
        self.note(Note::Read {
            input,
            file: name.to_string(),
            format,
            encoding: encoding.map(Into::into),
            documents,
            repairs,
        })
    }

    fn note(&mut self, note: Note) -> Result {
        self.consumer.note(note).map_err(Error::Stopped)
    }

    fn record(&mut self, document: &Document, built: Result<(), String>) -> Result {
        let cause = match built.map(|()| self.consumer.document(document)) {
            Ok(Ok(())) => {
                self.read.iter_mut().for_each(|read| read.documents += 1);
                return Ok(());
            }
            Ok(Err(cause)) => cause.downcast::<Rejected>().map_err(Error::Stopped)?.0,
            Err(cause) => cause,
        };
        let file = document.source.to_string();
        if self.skip_bad {
            self.note(Note::Skipped { file, line: document.line, cause })
        } else {
            Err(Error::Bad { file, line: document.line.map(|line| line.number), cause })
        }
    }
}
