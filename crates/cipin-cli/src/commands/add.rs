use std::path::PathBuf;
use std::time::Instant;

use cipin::{Result, ResultFolder};

use crate::options::{InputArgs, RunArgs};
use crate::{progress, summary};

/// Count more input as a result's own was counted, and merge it in
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cipin add result new.csv")]
pub struct Args {
    /// A result; it stays as it was if this fails
    dir: PathBuf,
    /// Files, folders or archives; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (start, result, runner) = (
            Instant::now(),
            ResultFolder::open(&self.dir)?,
            self.run.resolve(),
        );
        let added = progress::watch(&runner, self.run.quiet, || {
            cipin::add(&result, self.inputs, &self.input.resolve(), &runner)
        })?;
        if self.run.quiet {
            return Ok(());
        }
        summary::show_inputs(&added.inputs, &added.notices);
        summary::show(&added.result, start.elapsed())
    }
}
