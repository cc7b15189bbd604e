//! CSV for a spreadsheet, and TSV for a program.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::{Cell, is_invisible, printable};

/// What stands between the cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// Line ends and tabs in a cell become spaces.
    Tab,
    /// With a BOM, and an apostrophe before what could run as a formula.
    Comma,
    /// The same, but without carriage returns, by which a cell could overwrite what came before it.
    CommaOnTerminal,
}

/// Writes rows.
pub struct Separated<W> {
    out: W,
    separator: Separator,
    line: Vec<u8>,
}

impl<W: Write> Separated<W> {
    /// Nothing is written until the first row.
    pub fn new(out: W, separator: Separator) -> Self {
        // Without a BOM, Excel reads UTF-8 as the local code page.
        Self {
            out,
            separator,
            line: if separator == Separator::Tab {
                ""
            } else {
                "\u{feff}"
            }
            .into(),
        }
    }

    /// Writes one row.
    pub fn row<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>) -> io::Result<()> {
        let (between, end) = if self.separator == Separator::Tab {
            (b'\t', "\n")
        } else {
            (b',', "\r\n")
        };
        for cell in cells {
            match cell {
                // Most cells of a table of words are these.
                Cell::Whole(digit @ ..10) => self.line.push(b'0' + digit as u8),
                Cell::Whole(number) => self.line.extend(itoa::Buffer::new().format(number).bytes()),
                Cell::Rate(number) => self.line.extend(zmij::Buffer::new().format(number).bytes()),
                Cell::Text(text) => self.line.extend(escape(text, self.separator).bytes()),
                Cell::Empty => {}
            }
            self.line.push(between);
        }
        self.line.pop();
        self.line.extend(end.bytes());
        self.out.write_all(&self.line)?;
        self.line.clear();
        Ok(())
    }

    pub(super) fn into_out(self) -> W {
        self.out
    }

    /// What it writes to.
    pub fn out(&mut self) -> &mut W {
        &mut self.out
    }
}

fn escape(text: &str, separator: Separator) -> Cow<'_, str> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\"")).into();
    if separator == Separator::Tab {
        // Readers of TSV take an opening quote for quoting, and would swallow the rows after it.
        return if text.starts_with('"') {
            quoted(&printable(text))
        } else {
            printable(text)
        };
    }
    let is_kept = |c| c == '\n' || c == '\t' || c == '\r' && separator == Separator::Comma;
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
        text.into()
    }
}
