//! What kind of text a file holds, from its first bytes and its name.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};

use encoding_rs::{Encoding, UTF_8};

use crate::blocks::Blocks;
use crate::columns::Columns;
use crate::encoding::{self, Decoding};
use crate::format::table::{Sample, header_row};
use crate::format::{Dialect, Layout, Record, tagged, xml};
use crate::piece::Origin;
use crate::{Format, MAX_DOCUMENT_BYTES, Options, Result, lines};

const SAMPLE: usize = 64 << 10;

/// Text, or what the file is instead, as in "a PDF file".
pub(crate) type OrKind<T> = Result<T, &'static str>;

/// The last extension that does not name a compression, in small letters.
pub(crate) fn extension(name: &str) -> String {
    let name = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let mut parts = name.split('.').skip(1).filter(|part| !matches!(*part, "gz" | "zst" | "bz2" | "xz"));
    parts.by_ref().last().unwrap_or_default().into()
}

pub(crate) fn decoding(blocks: &mut Blocks, file: &str, given: Option<&'static Encoding>) -> Result<OrKind<Decoding>> {
    if let Some(given) = given.filter(|given| encoding::is_utf8_instead(blocks, given)) {
        let cause = format!("it is UTF-8, not {}: leave out --encoding", given.name());
        return Err(crate::Error::Unsuitable { file: file.into(), cause });
    }
    let declared = encoding::declared(blocks, given);
    if let Some(kind) = binary_kind(blocks.head(8 << 10)) {
        return Ok(Err(kind));
    }
    declared.map_or_else(|| encoding::detect(blocks, file), Ok).map(Ok)
}

fn binary_kind(head: &[u8]) -> Option<&'static str> {
    const SIGNATURES: [(&[u8], &str); 10] = [
        (b"%PDF-", "a PDF file"),
        (b"\xd0\xcf\x11\xe0", "a Word, Excel or PowerPoint file of the old kind"),
        (b"{\\rtf", "an RTF file"),
        (b"\x89PNG", "a picture"),
        (b"\xff\xd8\xff", "a picture"),
        (b"GIF87a", "a picture"),
        (b"GIF89a", "a picture"),
        (b"Rar!\x1a", "a RAR archive"),
        (b"7z\xbc\xaf", "a 7z archive"),
        (b"PK\x03\x04", "a zip archive"),
    ];
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| head.starts_with(signature)) {
        return Some(kind);
    }
    // Real text files are padded with runs of NUL, so only a lone one counts, as in UTF-16 without a BOM.
    let lone_nuls = head.windows(3).filter(|w| (w[0] != 0) & (w[1] == 0) & (w[2] != 0)).count();
    let controls = lone_nuls + head.iter().filter(|byte| matches!(byte, 1..=8 | 14..=25 | 28..=31)).count();
    let filled = head.iter().filter(|&&byte| byte != 0).count();
    (controls >= 8 && controls * 100 > filled * 3 || controls >= 3 && controls * 10 > filled || controls * 4 > filled)
        .then_some("a binary file (if it is UTF-16 without a BOM, add --encoding utf-16le)")
}

pub(crate) struct Sniffer<'a> {
    pub options: &'a Options,
    pub columns: &'a Columns,
    pub encoding: Option<&'static Encoding>,
}

impl Sniffer<'_> {
    /// Finds a text file's dialect, and leaves `blocks` at its first record.
    pub fn dialect(&self, blocks: &mut Blocks, origin: &Origin) -> Result<OrKind<Dialect>> {
        let extension = extension(&origin.name);
        let is_chosen = self.options.format.is_some();
        if !is_chosen && let Some(kind) = markup_kind(blocks.head(1024), &extension) {
            return Ok(Err(kind));
        }
        // Among files that need --encoding there is often one in UTF-8. Named by itself, it is the option that is wrong.
        let given = self
            .encoding
            .map(|given| if !origin.is_named && encoding::is_utf8_instead(blocks, given) { UTF_8 } else { given });
        let mut decoding = match decoding(blocks, &origin.name, given)? {
            Ok(decoding) => decoding,
            Err(kind) => return Ok(Err(kind)),
        };
        let mut sample = String::new();
        decoding.decode(blocks.head(SAMPLE), &mut sample);
        let start = sample.trim_start_matches(lines::is_space);
        let format = match self.options.format.or_else(|| self.by_content(start, &extension)) {
            Some(format) => format,
            None if self.table(&sample, Format::Csv, false).is_break() => Format::Csv,
            None if tagged::is_tagged(&sample) => Format::Tagged,
            None if origin.is_named => Format::Lines,
            None => Format::Text,
        };
        let mut names = Vec::new();
        let layout = match format {
            Format::Text => Layout::Text,
            Format::Lines => Layout::Lines,
            Format::Tagged => Layout::Tagged { has_titles: tagged::has_titles(&sample) },
            Format::Sogou => Layout::Sogou,
            Format::Xml => Layout::Xml,
            Format::Jsonl if is_json_lines(start) => Layout::JsonLines,
            Format::Jsonl => Layout::Json,
            Format::Csv | Format::Tsv => {
                let (Break(table) | Continue(table)) = self.table(&sample, format, true);
                if !table.names.is_empty() {
                    self.columns.map_header(&table.names).map_err(|cause| origin.unsuitable(cause + table.advice))?;
                }
                skip_text(blocks, &sample[..table.header_end]);
                names = table.names;
                Layout::Table { delimiter: table.delimiter }
            }
            Format::Xlsx | Format::Parquet | Format::Seq => {
                return Err(origin.unsuitable(format!("it is text, not {format}")));
            }
        };
        if matches!(format, Format::Jsonl | Format::Sogou | Format::Xml) {
            if format != Format::Jsonl && xml::find_open(&sample).is_none() && !xml::is_only_markup(&sample) {
                return Err(origin.unsuitable("it has no <doc> records. To count it as it is, add --format text"));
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
            names = self.first_names(layout, &sample, blocks.head(size + 1).len() <= size, origin)?;
        }
        // A GBK or Big5 character can end in `|`, `\` or a brace, which would pass for the format's own.
        if matches!(layout, Layout::Json | Layout::Table { delimiter: b'|' }) {
            decoding.transcode(blocks);
        }
        Ok(Ok(Dialect { decoding, layout, names }))
    }

    fn by_content(&self, start: &str, extension: &str) -> Option<Format> {
        let in_array = start.strip_prefix('[').unwrap_or(start).trim_start();
        let is_object = in_array.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
        let has_records = start.starts_with('<') && xml::find_open(start).is_some();
        let is_sogou = || start.contains("<contenttitle>") || start.contains("<docno>") && start.contains("<content>");
        match extension {
            _ if has_records => Some(if is_sogou() { Format::Sogou } else { Format::Xml }),
            "csv" => Some(Format::Csv),
            "tsv" | "tab" => Some(Format::Tsv),
            "jsonl" | "ndjson" | "json" => Some(Format::Jsonl),
            _ if is_object => Some(Format::Jsonl),
            _ if extension == "xml" || start.starts_with("<?xml") => Some(Format::Xml),
            _ => (!self.options.columns.is_empty()).then_some(Format::Tsv),
        }
    }

    /// Breaks with a table that is sure to be one, and otherwise continues with the likeliest reading.
    fn table(&self, sample: &str, format: Format, is_table: bool) -> ControlFlow<Table, Table> {
        let given = &self.options.columns;
        let preferred = if format == Format::Tsv { b'\t' } else { b',' };
        let mut likeliest = (0, Table { delimiter: preferred, names: given.clone(), header_end: 0, advice: "" });
        for sample in Sample::all(sample, preferred) {
            let header = header_row(&sample.rows, self.columns).filter(|_| given.is_empty());
            let Some(first) = sample.rows.get(header.unwrap_or(0)) else { continue };
            let (names, header_end) =
                if given.is_empty() { (first, sample.ends[header.unwrap_or(0)]) } else { (given, 0) };
            let fitting = sample.rows.iter().filter(|row| row.len() == names.len()).count();
            let advice = if header.is_none() {
                ". If the table has no header, name its columns, as in --columns label,body"
            } else {
                ""
            };
            let table = Table { delimiter: sample.delimiter_for(names), names: names.clone(), header_end, advice };
            // Prose can begin `text, …`, so without a table's name the row under the header must fit it too.
            let is_sure = |header: usize| {
                let next_fits = sample.rows.get(header + 1).is_some_and(|next| next.len() == names.len());
                let all_known = names.iter().all(|name| self.columns.is_known(name));
                names.len() > 1 && (is_table || all_known || next_fits && fitting * 3 >= sample.rows.len() * 2)
            };
            if header.is_some_and(is_sure) {
                return Break(table);
            }
            let score = if header.is_some() { usize::MAX } else { 1 + fitting * names.len().min(2).pow(2) };
            if score > likeliest.0 {
                likeliest = (score, table);
            }
        }
        Continue(likeliest.1)
    }

    /// Checks that the sample's records have the columns that are needed, and returns those found beside a field.
    fn first_names(&self, layout: Layout, sample: &str, is_whole: bool, origin: &Origin) -> Result<Vec<String>> {
        let (mut all, mut beside_fields, mut last) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        layout.parse(sample, &mut |span, record| {
            if let Record::Named(cells) = record
                && (is_whole || span.end < sample.len())
                && !last.iter().eq(cells.iter().map(|cell| &cell.name))
            {
                last = cells.iter().map(|cell| cell.name.to_string()).collect();
                match self.columns.map(&last) {
                    Err(cause) if all.is_empty() => return Err(origin.unsuitable(cause)),
                    Ok(mapping) if Columns::has_field(&mapping) => beside_fields.extend(last.iter().cloned()),
                    _ => {}
                }
                all.extend(last.iter().cloned());
            }
            Ok(())
        })?;
        if !all.is_empty() {
            self.columns.require(&Vec::from_iter(all)).map_err(|cause| origin.unsuitable(cause))?;
        }
        Ok(Vec::from_iter(beside_fields))
    }
}

struct Table {
    delimiter: u8,
    names: Vec<String>,
    /// Where the header ends in the sample.
    header_end: usize,
    /// What to add to an error about the columns.
    advice: &'static str,
}

/// Skips the bytes that were decoded to `text`, which ends where a line does.
fn skip_text(blocks: &mut Blocks, text: &str) {
    let ends = text.bytes().filter(|byte| b"\r\n".contains(byte)).count();
    let head = blocks.head(SAMPLE);
    let len = memchr::memchr2_iter(b'\n', b'\r', head).nth(ends).unwrap_or(head.len());
    blocks.skip(if text.is_empty() { 0 } else { len });
}

/// One bad line must not turn JSON Lines into something else, so this asks only how an array or a long object begins.
fn is_json_lines(start: &str) -> bool {
    let mut lines = lines::filled(start).map(|(_, line)| line.trim());
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let is_array =
        first.strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with(['{', ']']));
    !(is_array || first.starts_with('{') && second.starts_with('"'))
}

fn markup_kind(head: &[u8], extension: &str) -> Option<&'static str> {
    let head = String::from_utf8_lossy(head).to_ascii_lowercase();
    let start = head.trim_start_matches(lines::is_space);
    let is_html = start.starts_with('<')
        && (start.contains("<!doctype html") || start.contains("<html"))
        && xml::find_open(start).is_none();
    match extension {
        _ if is_html => Some("an HTML page"),
        "html" | "htm" | "xhtml" | "mht" => Some("an HTML page"),
        "pdf" => Some("a PDF file"),
        "doc" | "docx" => Some("a Word file"),
        "svg" => Some("a picture"),
        _ => None,
    }
}
