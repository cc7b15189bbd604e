use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use cipin::corpus::Options;
use cipin::{Count, Result, ResultFolder, Summary};
use cipin_mapreduce::EngineArgs;

use crate::options::{AnalyzerArgs, InputArgs, Inputs, RunArgs, pair};
use crate::{progress, summary, warn};

/// Count a corpus: each term's DF and postings, and a table for each field
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin count news.csv -o result
  cipin count classes/ -o result --overwrite --dict words.txt --stop-words zh")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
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
        let (inputs, mut input) = (self.inputs.resolve(), self.input.resolve());
        input.word_lists = self.analyzer.list_files();
        let (analyzer, lists) = self.analyzer.resolve()?;
        let count = Count {
            input,
            analyzer,
            weights,
            overwrite,
            runner,
        };
        if count.runner.dry_run {
            return Ok(writeln!(
                std::io::stdout(),
                "{}",
                count.dry_run(inputs, self.output)?
            )?);
        }
        let result = progress::watch(&count.runner, self.run.quiet, || {
            count.run(inputs, self.output)
        })?;
        if result.manifest().settings().dict != count.analyzer.settings().dict {
            warn("the input is tagged text, which is already segmented, so --dict had no effect");
        }
        if has_unused_columns(&count.input, &result) {
            warn(
                "the input was read as text without columns, so --field, --id, --label, --date and --keep had no effect. \
                 For a table without a header, add --columns, as in --columns label,body",
            );
        }
        if result.manifest().documents == 0 {
            warn("the input has no documents");
        }
        let (manifest, quiet) = (result.manifest(), self.run.quiet);
        summary::show_inputs(&manifest.inputs, &manifest.notices, quiet);
        if !quiet {
            let summary = result
                .cluster_report()
                .into_iter()
                .fold(summary::new(), Summary::cluster);
            summary::show(summary.lists(&result, count.analyzer.settings(), &lists)?);
            summary::show_written(&result, start.elapsed())?;
        }
        cipin::doubts(&result)?.into_iter().for_each(warn);
        Ok(())
    }
}

/// Whether the user named columns, though no input had any.
fn has_unused_columns(options: &Options, result: &ResultFolder) -> bool {
    const WITHOUT_COLUMNS: [&str; 10] = [
        "lines",
        "text",
        "tagged",
        "pdf",
        "docx",
        "doc",
        "pptx",
        "html",
        "markdown",
        "subtitles",
    ];
    let names_a_column = !options.fields.is_empty()
        || !options.keep.is_empty()
        || options.id.is_some()
        || options.label.is_some()
        || options.date.is_some() && options.path.is_none();
    let manifest = result.manifest();
    let mut formats = manifest
        .inputs
        .iter()
        .flat_map(|input| input.formats.keys());
    let has_columns =
        options.pattern.is_some() || formats.any(|format| !WITHOUT_COLUMNS.contains(&&**format));
    names_a_column && !has_columns && manifest.documents > 0
}
