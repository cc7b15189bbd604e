//! What kind of text a file holds, from its first bytes and its name.

pub(crate) mod findings;
pub(crate) mod header;
pub(crate) mod kinds;
pub(crate) mod prose;
mod records;
mod table;

use self::header::Header;
use self::prose::SURVEYED;
use self::table::FirstRows;
use crate::decode::binary::{NotText, OrBinary};
use crate::decode::blocks::Blocks;
use crate::decode::encoding::{self, Decoding};
use crate::decode::lines;
use crate::format::text::mend::Mending;
use crate::format::text::{tagged, xml};
use crate::format::{Dialect, Layout};
use crate::list::names::extension;
use crate::list::origin::Origin;
use crate::{Findings, Format, MAX_DOCUMENT_BYTES, Problem, Reader, Result};

const SAMPLE: usize = 64 << 10;

/// Finds a text file's dialect, and leaves `blocks` at its first record.
pub(crate) fn dialect(
    reader: &Reader,
    blocks: &mut Blocks,
    origin: &Origin,
) -> Result<OrBinary<Dialect>> {
    let extension = extension(&origin.name);
    if reader.options.format.is_none()
        && let Some(kind) = kinds::unread_kind(&extension)
    {
        return Ok(Err(NotText(Some(kind))));
    }
    let decoding = match encoding::find(blocks, origin, reader.encoding)? {
        Ok(decoding) => decoding,
        Err(kind) => return Ok(Err(kind)),
    };
    let mut sample = Sample {
        text: String::new(),
        size: SAMPLE,
        blocks,
        decoding,
        reader,
    };
    sample.decode();
    let mut dialect = sample
        .dialect(&extension, origin.is_named)
        .map_err(|problem| origin.unsuitable(problem))?;
    // A GBK or Big5 character can end in `|`, `\` or a brace, which would pass for the format's own.
    if matches!(dialect.layout, Layout::Json | Layout::JsonTree | Layout::XmlTree | Layout::Table { delimiter: b'0'..=b'9' | b'@'.. })
    {
        dialect.decoding.transcode(blocks);
    }
    Ok(Ok(dialect))
}

/// The start of a file, decoded.
struct Sample<'a, 'b> {
    text: String,
    /// The bytes that it was decoded from, unless the file has fewer.
    size: usize,
    blocks: &'a mut Blocks<'b>,
    decoding: Decoding,
    reader: &'a Reader,
}

impl Sample<'_, '_> {
    fn decode(&mut self) {
        self.decoding
            .decode(self.blocks.head(self.size), &mut self.text);
    }

    fn start(&self) -> &str {
        self.text.trim_start_matches(lines::is_space)
    }

    fn is_whole(&mut self) -> bool {
        self.blocks.head(self.size + 1).len() <= self.size
    }

    /// Columns can be judged only from a whole record, however long the first one is.
    fn grow_to_a_record(&mut self, layout: Layout) {
        while layout.boundary(self.text.as_bytes(), SAMPLE / 2).is_none() && self.grow() {}
    }

    /// Takes in more of the file, unless that has no more or the sample is at its limit.
    fn grow(&mut self) -> bool {
        let can_grow = !self.is_whole() && self.size <= MAX_DOCUMENT_BYTES;
        if can_grow {
            self.size = (4 * self.size).min(MAX_DOCUMENT_BYTES + 1);
            self.decode();
        }
        can_grow
    }

    fn plain(&self, layout: Layout) -> Dialect {
        Dialect {
            decoding: self.decoding,
            layout,
            names: Vec::new(),
            findings: Findings::default(),
            is_enclosed: match layout {
                Layout::Json => self.start().starts_with('['),
                Layout::Sogou | Layout::Xml => xml::has_root(&self.text),
                _ => false,
            },
        }
    }

    /// The dialect of plain text, which is mended if it needs that.
    fn mended(&self, as_it_is: Layout, mended: fn(Mending) -> Layout) -> Dialect {
        let mending = (!self.reader.options.keep_lines)
            .then(|| Mending::needed_by(&self.text))
            .flatten();
        let mut dialect = self.plain(mending.map_or(as_it_is, mended));
        dialect.findings.is_mended = mending.is_some();
        dialect
    }

    fn dialect(&mut self, extension: &str, is_named: bool) -> Result<Dialect, Problem> {
        let options = &self.reader.options;
        match options.delimiter.as_deref().map(str::as_bytes) {
            _ if options.pattern.is_some() => return self.records(Layout::Pattern),
            Some(b"\\t") => return self.table(Layout::Table { delimiter: b'\t' }),
            Some(&[delimiter]) => return self.table(Layout::Table { delimiter }),
            Some(_) => return self.table(Layout::Separated),
            None => {}
        }
        if let Some(format) = options.format.or_else(|| self.by_content(extension)) {
            return self.of_format(format);
        }
        if table::is_wide_row(&self.text) {
            self.grow_past_header();
        }
        if let Some(layout) = table::under_known_header(&self.text, self.reader) {
            return self.table(layout);
        }
        if tagged::is_tagged(&self.text) {
            return self.of_format(Format::Tagged);
        }
        // If no column stands out as the body, all of the text is counted.
        if table::has_tabbed_rows(&self.text, self.reader)
            && let Ok(dialect) = self.table(Layout::Table { delimiter: b'\t' })
        {
            return Ok(dialect);
        }
        let usual = if is_named {
            Format::Lines
        } else {
            Format::Text
        };
        self.of_format(options.precedent.plain_text.unwrap_or(usual))
    }

    fn of_format(&mut self, format: Format) -> Result<Dialect, Problem> {
        match format {
            Format::Text => Ok(self.mended(Layout::Text, Layout::MendedText)),
            Format::Lines => Ok(self.mended(Layout::Lines, Layout::MendedLines)),
            Format::Html => Ok(self.plain(Layout::Html)),
            Format::Markdown => Ok(self.plain(Layout::Markdown)),
            Format::Subtitles => Ok(self.plain(Layout::Subtitles)),
            Format::Tagged => Ok(self.plain(Layout::Tagged {
                has_titles: tagged::has_titles(&self.text),
            })),
            Format::Csv => self.table(table::likeliest(&self.text, b',', self.reader)),
            Format::Tsv => self.table(table::likeliest(&self.text, b'\t', self.reader)),
            Format::Jsonl => self.json(),
            Format::Sogou | Format::Xml => {
                let has_docs = xml::find_open(&self.text).is_some();
                match format {
                    Format::Sogou if has_docs || xml::is_only_markup(&self.text) => {
                        self.records(Layout::Sogou)
                    }
                    Format::Sogou => Err(Problem::NoRecords),
                    _ if xml::comments_out_record(&self.text) => self.records(Layout::XmlTree),
                    _ if has_docs && self.reader.options.records.is_none() => {
                        self.records(Layout::Xml)
                    }
                    _ => self.records(Layout::XmlTree),
                }
            }
            Format::Xlsx
            | Format::Xls
            | Format::Ods
            | Format::Parquet
            | Format::Seq
            | Format::Pdf
            | Format::Docx
            | Format::Doc
            | Format::Pptx => Err(Problem::TextInstead(format)),
        }
    }

    fn by_content(&self, extension: &str) -> Option<Format> {
        let (start, options) = (self.start(), &self.reader.options);
        let in_array = start.strip_prefix('[').unwrap_or(start).trim_start();
        let is_object = in_array
            .strip_prefix('{')
            .is_some_and(|rest| rest.trim_start().starts_with('"'));
        let has_records = start.starts_with('<') && xml::find_open(start).is_some();
        let is_sogou = || {
            start.contains("<contenttitle>")
                || start.contains("<docno>") && start.contains("<content>")
        };
        match extension {
            _ if let Some(format) = kinds::document_format(start, extension) => Some(format),
            _ if has_records => Some(if is_sogou() {
                Format::Sogou
            } else {
                Format::Xml
            }),

            "csv" => Some(Format::Csv),
            "tsv" | "tab" => Some(Format::Tsv),
            "jsonl" | "ndjson" | "json" => Some(Format::Jsonl),
            _ if is_object => Some(Format::Jsonl),
            _ if extension == "xml" || start.starts_with("<?xml") => Some(Format::Xml),
            _ if start.starts_with('<') && options.records.is_some() => Some(Format::Xml),
            _ => (!options.columns.is_empty()).then_some(Format::Tsv),
        }
    }

    /// Takes in a table's header, however wide it is, and a whole row.
    fn grow_past_header(&mut self) {
        while lines::filled(&self.text).nth(2).is_none() && self.grow() {}
    }

    fn table(&mut self, layout: Layout) -> Result<Dialect, Problem> {
        self.grow_past_header();
        let first = FirstRows::new(&self.text, layout, SURVEYED, self.reader);
        let Header {
            names,
            skipped,
            findings,
        } = Header::find(&first.rows, self.reader)?;
        if let Some(last) = skipped.checked_sub(1) {
            self.skip(first.ends[last]);
        }
        Ok(Dialect {
            names,
            findings,
            ..self.plain(layout)
        })
    }

    /// Skips the bytes that were decoded to the text before `end`, where a line ends.
    fn skip(&mut self, end: usize) {
        let ends = self.text[..end]
            .bytes()
            .filter(|byte| b"\r\n".contains(byte))
            .count();
        let head = self.blocks.head(self.size);
        let len = memchr::memchr2_iter(b'\n', b'\r', head)
            .nth(ends)
            .unwrap_or(head.len());
        self.blocks.skip(len);
    }
}
