use std::path::PathBuf;
use std::time::Instant;

use cipin::{Result, ResultFolder};

use crate::options::{InputArgs, Inputs, RunArgs};
use crate::{progress, summary};

/// Count more input as a result's own was counted, and merge it in
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cipin add result new.csv")]
pub struct Args {
    /// A result; it stays as it was if this fails
    dir: PathBuf,
    #[command(flatten)]
    inputs: Inputs,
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
            cipin::add(
                &result,
                self.inputs.resolve(),
                &self.input.resolve(),
                &runner,
            )
        })?;
        summary::show_inputs(&added.inputs, &added.notices, self.run.quiet);
        cipin::doubts(&added.result)?
            .into_iter()
            .for_each(crate::warn);
        if self.run.quiet {
            return Ok(());
        }
        summary::show_written(&added.result, start.elapsed())
    }
}
