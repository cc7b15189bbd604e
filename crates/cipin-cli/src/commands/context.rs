use std::io::{self, Write};

use cipin::{Context, Occurrence, Result, printable};
use console::{Alignment, pad_str, style};

use crate::options::{CorpusArgs, RunArgs};
use crate::print::{OutputArgs, Style, Table};
use crate::{progress, summary};

/// Show each use of a word, with the text around it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin context news.csv --word 熊猫
  cipin context news.csv --word 熊猫,游客 --width 40 -o uses.xlsx")]
pub struct Args {
    /// The words to find; may be repeated
    #[arg(
        long = "word",
        alias = "words",
        value_name = "A,B",
        value_delimiter = ',',
        required = true
    )]
    words: Vec<String>,
    /// How many characters to show on each side
    #[arg(long, value_name = "N", default_value_t = Context::default().width)]
    width: usize,
    /// Stop after so many uses
    #[arg(short)]
    n: Option<usize>,
    #[command(flatten)]
    corpus: CorpusArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let ((sources, input, analyzer), style) = (self.corpus.resolve()?, self.output.style());
        let Self {
            words, width, n, ..
        } = self;
        let context = Context {
            words,
            width,
            n,
            input,
            analyzer,
            runner: self.run.resolve(),
        };
        let mut table = (style != Style::Aligned)
            .then(|| self.output.table(["id", "left", "word", "right"]))
            .transpose()?
            .map(|table| table.quiet(self.run.quiet));
        let show = |occurrences: Vec<Occurrence>| {
            let Some(table) = &mut table else {
                return Ok(occurrences
                    .iter()
                    .try_for_each(|occurrence| write_aligned(occurrence, width))?);
            };
            for Occurrence {
                id,
                left,
                word,
                right,
            } in occurrences
            {
                table.row(vec![id.into(), left.into(), word.into(), right.into()])?;
            }
            Ok(table.flush()?)
        };
        // A bar would be drawn among the rows.
        let searched = progress::watch(&context.runner, true, || context.run(sources, show))?;
        table.map_or(Ok(()), Table::finish)?;
        summary::show_inputs(
            &searched.reading.inputs,
            &searched.reading.notices,
            self.run.quiet,
        );
        searched
            .absent
            .iter()
            .for_each(|(word, absence)| crate::errors::warn_absent(word, absence));
        Ok(())
    }
}

/// The words stand one under another. Ids differ in length, so they come last.
fn write_aligned(
    Occurrence {
        id,
        left,
        word,
        right,
    }: &Occurrence,
    width: usize,
) -> io::Result<()> {
    let pad =
        |text: &str, alignment| pad_str(&printable(text), 2 * width, alignment, None).into_owned();
    let (left, right) = (pad(left, Alignment::Right), pad(right, Alignment::Left));
    writeln!(
        io::stdout(),
        "{left} {} {right}  {}",
        style(printable(word)).red().bold(),
        style(printable(id)).dim()
    )
}
