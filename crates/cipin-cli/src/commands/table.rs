use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use cipin::corpus::Names;
use cipin::{Cell, CellValue, Result, ResultFolder, TableRows, plural};
use serde_json::Value;

use crate::options::{ResultArgs, RunArgs, named};
use crate::print::{Style, Table, TableArgs};
use crate::{progress, summary, warn};

/// Show how often words or a lexicon's categories occur, by document or by group
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin table result --words 熊猫,高铁 --by label --per 10000
  cipin table result --words \"*芯片*\" -o chips.xlsx")]
pub struct Args {
    #[command(flatten)]
    result: ResultArgs,
    /// A column for each; * stands for any characters [default: the lexicon's categories]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    words: Vec<String>,
    /// A column for each of the lexicon's words
    #[arg(long, conflicts_with = "words")]
    each_word: bool,
    /// A row for each group: label, file, year, quarter, month, day, or a kept column
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    by: Vec<String>,
    /// Count occurrences, or the documents that have any
    #[arg(long, default_value = "count", value_parser = named::<CellValue>(&["count", "df"]))]
    value: CellValue,
    /// Give rates, per so many words or, for df, documents
    #[arg(long, value_name = "N")]
    per: Option<f64>,
    /// A .xlsx, .csv, .tsv or .parquet file, or an .svg chart
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["json", "csv"])]
    output: Option<PathBuf>,
    /// Replace an earlier file of that name
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (result, runner) = (ResultFolder::open(&self.result.dir)?, self.run.resolve());
        // A Chinese keyboard gives these between the words.
        let split = |items: &[String]| {
            items
                .iter()
                .flat_map(|item| item.split(['，', '、']))
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .map(String::from)
                .collect()
        };
        let Self {
            each_word,
            value,
            per,
            ..
        } = self;
        let table = cipin::Table {
            words: split(&self.words),
            each_word,
            by: split(&self.by),
            value,
            per,
            conditions: self.result.conditions,
            runner,
        };
        let rows = table.rows(&result)?;
        if !rows.dropped().is_empty() {
            warn(format!(
                "the count's filters dropped these words of the lexicon, so they are in no column: {}",
                Names::of(rows.dropped())
            ));
        }
        let Some(output) = self.output else {
            // A bar would be drawn among the rows.
            return progress::watch(&table.runner, true, || print(&rows, self.table.style()));
        };
        let written = progress::watch(&table.runner, self.run.quiet, || {
            rows.write(&output, self.overwrite)
        })?;
        if !self.run.quiet {
            let (written, columns) = (
                plural(written, "row"),
                plural(rows.header().len() as u64, "column"),
            );
            summary::line(
                "Wrote",
                format!("{}: {written}, {columns}", output.display()),
            );
        }
        Ok(())
    }
}

fn print(rows: &TableRows, style: Style) -> Result {
    if matches!(style, Style::Tsv | Style::Csv) {
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout());
        rows.write_separated(&mut out, style.separator())?;
        return Ok(out.flush()?);
    }
    fn value(cell: Cell) -> Value {
        match cell {
            Cell::Text(text) => text.into(),
            Cell::Whole(number) => number.into(),
            Cell::Rate(number) => number.into(),
            Cell::Empty => Value::Null,
        }
    }
    let mut table = Table::new(style, rows.header());
    rows.each(|row| table.row(rows.cells(row).map(value).collect()))?;
    table.finish()
}
