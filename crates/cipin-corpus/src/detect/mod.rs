//! What kind of text a file holds, from its first bytes and its name.

pub(crate) mod header;
pub(crate) mod kinds;

use std::collections::BTreeSet;

use encoding_rs::Encoding;

use crate::decode::binary::{NotText, OrBinary};
use crate::decode::blocks::Blocks;
use crate::decode::encoding;
use crate::decode::lines;
use crate::detect::header::Header;
use crate::detect::kinds::markup_kind;
use crate::format::text::tagged;
use crate::format::text::xml;
use crate::format::{Dialect, Layout, Record};
use crate::list::names::extension;
use crate::list::origin::Origin;
use crate::record::columns::Columns;
use crate::{Format, MAX_DOCUMENT_BYTES, Options, Result};
use crate::{Problem, Reader};

const SAMPLE: usize = 64 << 10;

pub(crate) struct Sniffer<'a> {
    pub options: &'a Options,
    pub columns: &'a Columns,
    pub encoding: Option<&'static Encoding>,
}

impl<'a> Sniffer<'a> {
    pub fn new(reader: &'a Reader) -> Self {
        Self {
            options: &reader.options,
            columns: &reader.columns,
            encoding: reader.encoding,
        }
    }
    /// Finds a text file's dialect, and leaves `blocks` at its first record.
    pub fn dialect(&self, blocks: &mut Blocks, origin: &Origin) -> Result<OrBinary<Dialect>> {
        let extension = extension(&origin.name);
        let is_chosen = self.options.format.is_some();
        if !is_chosen && let Some(kind) = markup_kind(blocks.head(1024), &extension) {
            return Ok(Err(NotText(Some(kind))));
        }
        let mut decoding =
            match encoding::find(blocks, &origin.name, self.encoding, origin.is_named)? {
                Ok(decoding) => decoding,
                Err(kind) => return Ok(Err(kind)),
            };
        let mut sample = String::new();
        decoding.decode(blocks.head(SAMPLE), &mut sample);
        let start = sample.trim_start_matches(lines::is_space);
        let header =
            |declared| Header::find(&sample, declared, &self.options.columns, self.columns);
        let mut undeclared = None;
        let format = match self
            .options
            .format
            .or_else(|| self.by_content(start, &extension))
        {
            Some(format) => format,
            None if undeclared.insert(header(None)).is_sure => Format::Csv,
            None if tagged::is_tagged(&sample) => Format::Tagged,
            None if origin.is_named => Format::Lines,
            None => Format::Text,
        };
        let mut names = Vec::new();
        let layout = match format {
            Format::Text => Layout::Text,
            Format::Lines => Layout::Lines,
            Format::Tagged => Layout::Tagged {
                has_titles: tagged::has_titles(&sample),
            },
            Format::Sogou => Layout::Sogou,
            Format::Xml => Layout::Xml,
            Format::Jsonl if is_json_lines(start) => Layout::JsonLines,
            Format::Jsonl => Layout::Json,
            Format::Csv | Format::Tsv => {
                let declared = if format == Format::Tsv { b'\t' } else { b',' };
                let header = undeclared.unwrap_or_else(|| header(Some(declared)));
                header
                    .check(self.columns)
                    .map_err(|cause| origin.unsuitable(cause))?;
                skip_text(blocks, &sample[..header.end]);
                names = header.names;
                Layout::Table {
                    delimiter: header.delimiter,
                }
            }
            Format::Xlsx | Format::Parquet | Format::Seq => {
                return Err(origin.unsuitable(Problem::TextInstead(format)));
            }
        };
        if matches!(format, Format::Jsonl | Format::Sogou | Format::Xml) {
            if format != Format::Jsonl
                && xml::find_open(&sample).is_none()
                && !xml::is_only_markup(&sample)
            {
                return Err(origin.unsuitable(Problem::NoRecords));
            }
            // The columns can be judged only from a whole record, however long the first one is.
            let mut size = SAMPLE;
            while blocks.head(size).len() == size
                && layout.boundary(blocks.head(size), SAMPLE / 2).is_none()
                && size <= MAX_DOCUMENT_BYTES
            {
                size *= 4;
                decoding.decode(blocks.head(size), &mut sample);
            }
            names =
                self.first_names(layout, &sample, blocks.head(size + 1).len() <= size, origin)?;
        }
        // A GBK or Big5 character can end in `|`, `\` or a brace, which would pass for the format's own.
        if matches!(layout, Layout::Json | Layout::Table { delimiter: b'|' }) {
            decoding.transcode(blocks);
        }
        Ok(Ok(Dialect {
            decoding,
            layout,
            names,
        }))
    }

    fn by_content(&self, start: &str, extension: &str) -> Option<Format> {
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
            _ => (!self.options.columns.is_empty()).then_some(Format::Tsv),
        }
    }

    /// Checks that the sample's records have the columns that are needed, and returns those found beside a body.
    fn first_names(
        &self,
        layout: Layout,
        sample: &str,
        is_whole: bool,
        origin: &Origin,
    ) -> Result<Vec<String>> {
        let (mut all, mut beside_body, mut last) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        layout.parse(sample, self.columns, &mut |span, record| {
            if let Record::Named(cells) = record
                && (is_whole || span.end < sample.len())
                && !last.iter().eq(cells.iter().map(|cell| &cell.name))
            {
                last = cells.iter().map(|cell| cell.name.to_string()).collect();
                match self.columns.map(&last) {
                    Err(cause) if all.is_empty() => return Err(origin.unsuitable(cause)),
                    Ok(mapping) if Columns::has_body(&mapping) => {
                        beside_body.extend(last.iter().cloned())
                    }
                    _ => {}
                }
                all.extend(last.iter().cloned());
            }
            Ok(())
        })?;
        if !all.is_empty() {
            self.columns
                .require(&Vec::from_iter(all))
                .map_err(|cause| origin.unsuitable(cause))?;
        }
        Ok(Vec::from_iter(beside_body))
    }
}

/// Skips the bytes that were decoded to `text`, which ends where a line does.
fn skip_text(blocks: &mut Blocks, text: &str) {
    let ends = text.bytes().filter(|byte| b"\r\n".contains(byte)).count();
    let head = blocks.head(SAMPLE);
    let len = memchr::memchr2_iter(b'\n', b'\r', head)
        .nth(ends)
        .unwrap_or(head.len());
    blocks.skip(if text.is_empty() { 0 } else { len });
}

/// One bad line must not turn JSON Lines into something else, so this asks only how an array or a long object begins.
fn is_json_lines(start: &str) -> bool {
    let mut lines = lines::filled(start).map(|(_, line)| line.trim());
    let (first, second) = (
        lines.next().unwrap_or_default(),
        lines.next().unwrap_or_default(),
    );
    let is_array = first
        .strip_prefix('[')
        .is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with(['{', ']']));
    !(is_array || first.starts_with('{') && second.starts_with('"'))
}
