use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use cipin::corpus::Options;
use cipin::{Count, Result};
use cipin_mapreduce::EngineArgs;

use crate::options::{AnalyzerArgs, InputArgs, RunArgs, pair};
use crate::{progress, summary, warn};

/// Count a corpus: each term's DF and postings, and a table for each field
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin count news.csv -o result
  cipin count classes/ -o result --overwrite --dict words.txt --stop-words zh")]
pub struct Args {
    /// Files, folders or archives; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The folder for the result
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace an earlier result there, once the new one is complete
    #[arg(long)]
    overwrite: bool,
    /// A field's weight in tf [default: title=2, and 1 for the others]
    #[arg(long = "weight", value_name = "FIELD=N", value_parser = pair::<u32>, value_delimiter = ',')]
    weights: Vec<(String, u32)>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    analyzer: AnalyzerArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let start = Instant::now();
        let runner = self.run.resolve_on(self.engine)?;
        let Self {
            weights, overwrite, ..
        } = self;
        let (analyzer, lists) = self.analyzer.resolve()?;
        let count = Count {
            input: self.input.resolve(),
            analyzer,
            weights,
            overwrite,
            runner,
        };
        if count.runner.dry_run {
            return Ok(writeln!(
                std::io::stdout(),
                "{}",
                count.dry_run(self.inputs, self.output)?
            )?);
        }
        let result = progress::watch(&count.runner, self.run.quiet, || {
            count.run(self.inputs, self.output)
        })?;
        if result.manifest().settings().dict != count.analyzer.settings().dict {
            warn("the input is tagged text, which is already segmented, so --dict had no effect");
        }
        let Options {
            fields,
            id,
            label,
            keep,
            date,
            ..
        } = &count.input;
        let mut formats = result
            .manifest()
            .inputs
            .iter()
            .flat_map(|input| input.formats.keys());
        if (!fields.is_empty()
            || id.is_some()
            || label.is_some()
            || !keep.is_empty()
            || date.is_some() && count.input.path.is_none())
            && count.input.pattern.is_none()
            && result.manifest().documents > 0
            && formats.all(|format| {
                matches!(
                    &**format,
                    "lines"
                        | "text"
                        | "tagged"
                        | "pdf"
                        | "docx"
                        | "doc"
                        | "pptx"
                        | "html"
                        | "markdown"
                        | "subtitles"
                )
            })
        {
            warn(
                "the input was read as text without columns, so --field, --id, --label, --date and --keep had no effect. \
                 For a table without a header, add --columns, as in --columns label,body",
            );
        }
        if result.manifest().documents == 0 {
            warn("the input has no documents");
        }
        if self.run.quiet {
            return Ok(());
        }
        result
            .cluster_report()
            .into_iter()
            .for_each(summary::show_cluster);
        summary::show_inputs(&result.manifest().inputs, &result.manifest().notices);
        summary::show_lists(&result, count.analyzer.settings(), &lists)?;
        summary::show(&result, start.elapsed())
    }
}
