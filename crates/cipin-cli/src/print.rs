//! Tables on standard output: aligned for a terminal, and otherwise TSV, CSV or JSON Lines.

use std::borrow::Cow;
use std::io::{self, BufWriter, IsTerminal, Write};

use cipin::is_invisible;
use clap::Args;
use console::{Alignment, measure_text_width, pad_str, style, truncate_str};
use serde::Serialize;
use serde_json::Value;

/// A terminal's columns are sized to this many rows at a time, so that a long table streams.
const PAGE: usize = 2000;

/// The most cells of a terminal that one column takes.
const WIDEST: usize = 60;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
pub struct TableArgs {
    /// Write JSON Lines
    #[arg(long)]
    pub json: bool,
    /// Write CSV for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Aligned,
    Tsv,
    Csv,
    Json,
}

impl TableArgs {
    pub fn style(self) -> Style {
        match self {
            Self { json: true, .. } => Style::Json,
            Self { csv: true, .. } => Style::Csv,
            _ if io::stdout().is_terminal() => Style::Aligned,
            _ => Style::Tsv,
        }
    }
}

pub struct Table {
    style: Style,
    columns: Vec<String>,
    out: BufWriter<io::Stdout>,
    page: Vec<Vec<Value>>,
    has_header: bool,
    is_terminal: bool,
}

impl Table {
    pub fn new(style: Style, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self {
            style,
            columns,
            out: BufWriter::with_capacity(64 << 10, io::stdout()),
            page: Vec::new(),
            has_header: false,
            is_terminal: io::stdout().is_terminal(),
        }
    }

    pub fn row(&mut self, cells: Vec<Value>) -> io::Result<()> {
        match self.style {
            Style::Aligned => {
                self.page.push(cells);
                if self.page.len() == PAGE {
                    self.write_page()
                } else {
                    Ok(())
                }
            }
            Style::Json => {
                write_json(
                    &mut self.out,
                    &Value::Object(self.columns.iter().cloned().zip(cells).collect()),
                )?;
                self.out.write_all(b"\n")
            }
            Style::Tsv | Style::Csv => self
                .write_header()
                .and_then(|()| self.write_separated(&cells)),
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.style {
            Style::Aligned if !self.page.is_empty() || !self.has_header => self.write_page()?,
            Style::Tsv | Style::Csv => self.write_header()?,
            _ => {}
        }
        self.out.flush()
    }

    fn write_header(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.has_header, true) {
            return Ok(());
        }
        if self.style == Style::Csv {
            // Without a BOM, Excel reads UTF-8 as the local code page.
            self.out.write_all("\u{feff}".as_bytes())?;
        }
        self.write_separated(
            &self
                .columns
                .iter()
                .map(|name| name.as_str().into())
                .collect::<Vec<_>>(),
        )
    }

    fn write_separated(&mut self, cells: &[Value]) -> io::Result<()> {
        let (separator, end) = if self.style == Style::Csv {
            (",", "\r\n")
        } else {
            ("\t", "\n")
        };
        for (index, cell) in cells.iter().enumerate() {
            self.out.write_all(if index == 0 {
                b""
            } else {
                separator.as_bytes()
            })?;
            match cell {
                Value::String(text) if self.style == Style::Csv => self
                    .out
                    .write_all(csv_cell(text, self.is_terminal).as_bytes())?,
                Value::String(text) if text.starts_with('"') => {
                    self.out.write_all(quoted(&printable(text)).as_bytes())?
                }
                Value::String(text) => self.out.write_all(printable(text).as_bytes())?,
                Value::Null => {}
                number => serde_json::to_writer(&mut self.out, number)?,
            }
        }
        self.out.write_all(end.as_bytes())
    }

    fn write_page(&mut self) -> io::Result<()> {
        let page = std::mem::take(&mut self.page);
        let mut rows = vec![self.columns.clone()];
        rows.extend(
            page.iter()
                .map(|cells| cells.iter().map(for_terminal).collect()),
        );
        let width = |column: usize| {
            rows.iter()
                .map(|row| measure_text_width(&row[column]))
                .max()
                .unwrap_or(0)
        };
        let is_number = |column: usize| page.iter().any(|cells| cells[column].is_number());
        // A column that is empty all the way down, such as titles where there are none, would only be noise.
        let is_shown = |&column: &usize| {
            page.is_empty() || rows[1..].iter().any(|row| !row[column].is_empty())
        };
        let layout: Vec<_> = (0..self.columns.len())
            .filter(is_shown)
            .map(|column| (column, width(column), is_number(column)))
            .collect();
        for (index, row) in rows.iter().enumerate() {
            let pad = |&(column, width, is_number): &(usize, usize, bool)| {
                pad_str(
                    &row[column],
                    width,
                    if is_number {
                        Alignment::Right
                    } else {
                        Alignment::Left
                    },
                    None,
                )
            };
            let line = layout.iter().map(pad).collect::<Vec<_>>().join("  ");
            writeln!(
                self.out,
                "{}",
                if index == 0 {
                    style(line.trim_end()).bold()
                } else {
                    style(line.trim_end())
                }
            )?;
        }
        self.has_header = true;
        Ok(())
    }
}

fn for_terminal(cell: &Value) -> String {
    match (cell, cell.as_u64(), cell.as_f64()) {
        (Value::String(text), ..) => truncate_str(&printable(text), WIDEST, "…").into(),
        (_, Some(whole), _) => whole.to_string(),
        (_, _, Some(small)) if small.abs() < 1.0 => format!("{small:.6}"),
        (_, _, Some(number)) => format!("{number:.2}"),
        _ => String::new(),
    }
}

/// Control characters in a title or a file's name would break a row, or give orders to the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if may_have_invisible(text) && text.contains(is_invisible) {
        text.replace(is_invisible, " ").into()
    } else {
        text.into()
    }
}

/// Most text has none of the bytes that such characters begin with, and this test is far quicker than decoding it.
fn may_have_invisible(text: &str) -> bool {
    text.bytes().fold(false, |any, byte| {
        any | (byte < 0x20) | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xd8) | (byte == 0xe2)
    })
}

/// Writes JSON in which every character that a terminal would obey is escaped. It reads back the same.
pub fn write_json(out: &mut impl Write, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(
        out,
        EscapeInvisible,
    ))?)
}

/// JSON itself escapes only the controls below U+0020.
struct EscapeInvisible;

impl serde_json::ser::Formatter for EscapeInvisible {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        let may_have_any = may_have_invisible(text);
        while may_have_any
            && let Some((at, c)) = text.char_indices().find(|&(_, c)| is_invisible(c))
        {
            write!(out, "{}\\u{:04x}", &text[..at], c as u32)?;
            text = &text[at + c.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

fn csv_cell(text: &str, is_terminal: bool) -> String {
    // A cell may have lines and tabs. On a terminal, a carriage return would let it overwrite what came before.
    let is_kept = |c| c == '\n' || c == '\t' || c == '\r' && !is_terminal;
    let text = text.replace(|c| is_invisible(c) && !is_kept(c), " ");
    // A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
    let is_formula = text.starts_with(['\t', '\r'])
        || text
            .trim_start()
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let text = if is_formula { format!("'{text}") } else { text };
    if text.contains([',', ';', '\t', '"', '\r', '\n']) {
        quoted(&text)
    } else {
        text
    }
}
