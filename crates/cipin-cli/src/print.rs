//! Tables on standard output or in a file: aligned for a terminal, and otherwise TSV, CSV, JSON Lines or a workbook.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use cipin::{
    Cell, Result, Separated, Separator, Sheet, is_invisible, may_have_invisible, plural, printable,
};
use clap::Args;
use console::{Alignment, measure_text_width, pad_str, style, truncate_str};
use serde::{Serialize, Serializer};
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

/// A table that may go to a file. A shell's `>` would do, except that Windows PowerShell garbles Chinese on the way.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write a .xlsx, .csv or .tsv file
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["json", "csv"])]
    output: Option<PathBuf>,
    /// Replace an earlier file of that name
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    printed: TableArgs,
}

impl OutputArgs {
    /// A file has the columns that CSV has.
    pub fn style(&self) -> Style {
        if self.output.is_some() {
            Style::Csv
        } else {
            self.printed.style()
        }
    }

    pub fn table(&self, columns: impl IntoIterator<Item: Into<String>>) -> Result<Table> {
        let mut table = Table::new(self.style(), columns);
        if let Some(path) = &self.output {
            table.file = Some((
                Sheet::begin(path, self.overwrite, &table.columns, 1)?,
                path.clone(),
            ));
        }
        Ok(table)
    }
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
    /// Where the rows go in place of standard output.
    file: Option<(Sheet, PathBuf)>,
    quiet: bool,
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
            file: None,
            quiet: false,
        }
    }

    /// A quiet table does not say which file it wrote.
    pub fn quiet(self, quiet: bool) -> Self {
        Self { quiet, ..self }
    }

    pub fn row(&mut self, cells: Vec<Value>) -> Result {
        self.add(cells.iter())
    }

    fn add<'a>(&mut self, cells: impl Iterator<Item = &'a Value>) -> Result {
        match &mut self.file {
            Some((sheet, _)) => sheet.row(cells.map(cell)),
            None => Ok(self.print(cells)?),
        }
    }

    /// Adds rows that all begin with the cells of `owner`.
    pub fn group(
        &mut self,
        mut owner: Vec<Value>,
        rows: impl Iterator<Item = Vec<Value>>,
    ) -> Result {
        for cells in rows {
            self.add(owner.iter().chain(&cells))?;
            // On a terminal, the gaps show where each group begins.
            if self.style == Style::Aligned {
                owner.fill(Value::Null);
            }
        }
        Ok(())
    }

    fn print<'a>(&mut self, cells: impl Iterator<Item = &'a Value>) -> io::Result<()> {
        match self.style {
            Style::Aligned => {
                self.page.push(cells.cloned().collect());
                if self.page.len() == PAGE {
                    self.write_page()
                } else {
                    Ok(())
                }
            }
            Style::Json => {
                let mut json =
                    serde_json::Serializer::with_formatter(self.lines.out(), EscapeInvisible);
                json.collect_map(self.columns.iter().zip(cells))?;
                self.lines.out().write_all(b"\n")
            }
            Style::Tsv | Style::Csv => self
                .write_header()
                .and_then(|()| self.lines.row(cells.map(cell))),
        }
    }

    /// Passes on the rows so far, unless they are to be aligned.
    pub fn flush(&mut self) -> io::Result<()> {
        self.lines.out().flush()
    }

    pub fn finish(mut self) -> Result {
        if let Some((sheet, path)) = self.file.take() {
            let rows = plural(sheet.publish()?, "row");
            if !self.quiet {
                crate::summary::line("Wrote", format!("{}: {rows}", path.display()));
            }
            return Ok(());
        }
        match self.style {
            Style::Aligned if !self.page.is_empty() || !self.has_header => self.write_page()?,
            Style::Tsv | Style::Csv => self.write_header()?,
            _ => {}
        }
        Ok(self.flush()?)
    }

    fn write_header(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.has_header, true) {
            return Ok(());
        }
        self.lines
            .row(self.columns.iter().map(|name| Cell::Text(name)))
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

fn cell(value: &Value) -> Cell<'_> {
    match (value.as_str(), value.as_u64(), value.as_f64()) {
        (Some(text), ..) => Cell::Text(text),
        (_, Some(whole), _) => Cell::Whole(whole),
        (_, _, number) => number.map_or(Cell::Empty, Cell::Rate),
    }
}

fn for_terminal(cell: &Value) -> String {
    match (cell, cell.as_u64(), cell.as_f64()) {
        (Value::String(text), ..) => truncate_str(&printable(text), WIDEST, "…").into(),
        (_, Some(whole), _) => whole.to_string(),
        // Two places would show a word's frequency as 0.00.
        (_, _, Some(small)) if small != 0.0 && small.abs() < 0.1 => format!("{small:.6}"),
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
