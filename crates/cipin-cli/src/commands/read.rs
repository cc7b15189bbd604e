use std::io::{self, IsTerminal};

use cipin::Result;
use cipin::corpus::{Document, Item, read_in_order};

use crate::options::{InputArgs, Inputs};
use crate::print::{Style, Table};
use crate::warn;

/// So many documents are shown on a terminal.
const PREVIEW: u64 = 10;

/// Print the documents as a count will see them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin read news.csv
  cipin read classes/ > documents.jsonl")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// How many documents [default: 10 on a terminal, and otherwise all]
    #[arg(short = 'n', value_name = "N")]
    most: Option<u64>,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (style, most) = if io::stdout().is_terminal() {
            (Style::Aligned, PREVIEW)
        } else {
            (Style::Json, u64::MAX)
        };
        let options = self.input.resolve();
        let mut table = Table::new(style, Document::columns(&options));
        let sources = self.inputs.resolve().into_iter().map(Into::into).collect();
        read_in_order(sources, options, self.most.unwrap_or(most), &mut |item| {
            match item {
                Item::Notice(notice) => warn(notice),
                Item::Document(document) => {
                    table.row(document.cells().into_iter().map(Into::into).collect())?
                }
            }
            Ok(())
        })?;
        table.finish()
    }
}
