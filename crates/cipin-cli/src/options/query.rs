//! Which documents and terms of a result to take.

use std::ops::Deref;
use std::path::PathBuf;

use cipin::corpus::Options;
use cipin::text::Kind;
use cipin::{Bound, Condition, Pruning, Result, ResultFolder, Runner, TemporaryResult};
use clap::Args;

use super::{FilterArgs, InputArgs};

/// A result, or some of its documents.
#[derive(Args)]
pub struct ResultArgs {
    /// A result
    pub dir: PathBuf,
    /// Take only these documents, as in year>=2020 or source=A,B; may be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    pub conditions: Vec<Condition>,
}

impl ResultArgs {
    pub fn open(&self, runner: &Runner) -> Result<Box<dyn Deref<Target = ResultFolder>>> {
        let whole = ResultFolder::open(&self.dir)?;
        if self.conditions.is_empty() {
            return Ok(Box::new(Box::new(whole)));
        }
        let subset = crate::progress::watch(runner, true, || {
            TemporaryResult::subset(&whole, &self.conditions, runner)
        })?;
        if subset.manifest().documents == 0 {
            crate::warn("no document meets the conditions");
        }
        Ok(Box::new(subset))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Pruning")]
pub struct PruningArgs {
    /// Keep terms in at least so many documents: 5 is a count, 0.01 a share
    #[arg(long, value_name = "DF")]
    min_df: Option<Bound>,
    /// Keep terms in at most so many documents
    #[arg(long, value_name = "DF")]
    max_df: Option<Bound>,
    /// Keep terms that occur at least so often
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    min_count: u64,
    /// Keep only so many terms, those with the highest tf
    #[arg(long, value_name = "N")]
    max_terms: Option<u64>,
    /// Leave out built-in stop words, single characters, numbers and addresses
    #[arg(long)]
    content_words: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

impl PruningArgs {
    pub fn resolve(&self, result: &ResultFolder) -> Result<Pruning> {
        let &Self {
            min_df,
            max_df,
            min_count,
            max_terms,
            content_words,
            ..
        } = self;
        Ok(Pruning {
            content_words,
            min_df,
            max_df,
            min_count,
            max_terms,
            filter: self.filter.resolve(result)?,
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct NewTextArgs {
    /// Take the documents from this new text, with the result's analyzer, vocabulary and IDF
    #[arg(long = "input", value_name = "INPUT", num_args = 1..)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    options: InputArgs,
}

impl NewTextArgs {
    pub fn count(
        self,
        result: &ResultFolder,
        runner: &Runner,
        quiet: bool,
    ) -> Result<Option<TemporaryResult>> {
        let options = self.options.resolve();
        if self.inputs.is_empty() {
            let unused = crate::errors::usage(
                "options such as --format and --label describe new text, so they need --input",
            );
            return if options == Options::default() {
                Ok(None)
            } else {
                Err(unused)
            };
        }
        let text = crate::progress::watch(runner, quiet, || {
            TemporaryResult::count_like(
                result,
                cipin::expand_wildcards(self.inputs),
                options,
                runner,
            )
        })?;
        let is_plain = |input: &cipin::InputSummary| !input.formats.contains_key("tagged");
        if result.manifest().settings().name == Kind::Tagged
            && text.manifest().inputs.iter().any(is_plain)
        {
            crate::warn(
                "the result is of tagged text, so new text is not segmented: its words need spaces or tags",
            );
        }
        crate::summary::show_inputs(&text.manifest().inputs, &text.manifest().notices, quiet);
        Ok(Some(text))
    }
}
