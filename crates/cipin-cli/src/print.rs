//! Tables on standard output: aligned for a terminal, and otherwise TSV, CSV or JSON Lines.

use std::io::{self, BufWriter, IsTerminal, Write};

use cipin::{Cell, Separated, Separator, is_invisible, may_have_invisible, printable};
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

impl Style {
    pub fn separator(self) -> Separator {
        match self {
            Self::Csv if io::stdout().is_terminal() => Separator::CommaOnTerminal,
            Self::Csv => Separator::Comma,
            _ => Separator::Tab,
        }
    }
}

pub struct Table {
    style: Style,
    columns: Vec<String>,
    lines: Separated<BufWriter<io::Stdout>>,
    page: Vec<Vec<Value>>,
    has_header: bool,
}

impl Table {
    pub fn new(style: Style, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self {
            style,
            columns,
            lines: Separated::new(
                BufWriter::with_capacity(64 << 10, io::stdout()),
                style.separator(),
            ),
            page: Vec::new(),
            has_header: false,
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
                    self.lines.out(),
                    &Value::Object(self.columns.iter().cloned().zip(cells).collect()),
                )?;
                self.lines.out().write_all(b"\n")
            }
            Style::Tsv | Style::Csv => self
                .write_header()
                .and_then(|()| self.write_separated(&cells)),
        }
    }

    /// Passes on the rows so far, unless they are to be aligned.
    pub fn flush(&mut self) -> io::Result<()> {
        self.lines.out().flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.style {
            Style::Aligned if !self.page.is_empty() || !self.has_header => self.write_page()?,
            Style::Tsv | Style::Csv => self.write_header()?,
            _ => {}
        }
        self.lines.out().flush()
    }

    fn write_header(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.has_header, true) {
            return Ok(());
        }
        self.lines
            .row(self.columns.iter().map(|name| Cell::Text(name)))
    }

    fn write_separated(&mut self, cells: &[Value]) -> io::Result<()> {
        self.lines.row(cells.iter().map(|cell| {
            match (cell.as_str(), cell.as_u64(), cell.as_f64()) {
                (Some(text), ..) => Cell::Text(text),
                (_, Some(whole), _) => Cell::Whole(whole),
                (_, _, number) => number.map_or(Cell::Empty, Cell::Rate),
            }
        }))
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
                self.lines.out(),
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
        (_, _, Some(small)) if small != 0.0 && small.abs() < 1.0 => format!("{small:.6}"),
        (_, _, Some(number)) => format!("{number:.2}"),
        _ => String::new(),
    }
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
