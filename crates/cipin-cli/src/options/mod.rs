//! The groups of options that commands share, and what each resolves to.

mod input;
mod query;
mod terms;

use cipin::{Result, Runner};
use cipin_mapreduce::{EngineArgs, RunnerArgs};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

pub use input::{CorpusArgs, InputArgs, Inputs};
pub use query::{NewTextArgs, PruningArgs, ResultArgs};
pub use terms::{AnalyzerArgs, FilterArgs};

/// Parses one of the names that an enum has in JSON.
pub fn one_of<T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().copied())
        .try_map(|name| serde_json::from_value::<T>(name.into()))
}

/// Parses one of an enum's names.
pub fn named<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err: std::error::Error + Send + Sync + 'static>
        + Clone
        + Send
        + Sync
        + 'static,
{
    PossibleValuesParser::new(names.iter().copied()).try_map(|name| name.parse::<T>())
}

#[derive(Args)]
#[command(next_help_heading = "Run")]
pub struct RunArgs {
    #[command(flatten)]
    runner: RunnerArgs,
    /// Show no progress and no summary
    #[arg(short, long)]
    pub quiet: bool,
}

impl RunArgs {
    pub fn resolve(&self) -> Runner {
        self.runner.runner()
    }

    pub fn resolve_on(&self, engine: EngineArgs) -> Result<Runner> {
        engine.apply(self.resolve()).map_err(crate::errors::usage)
    }
}

pub fn pair<T: std::str::FromStr>(text: &str) -> Result<(String, T), String> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, value)| !name.is_empty() && !value.is_empty())
        .ok_or("a name, = and a value are needed")?;
    Ok((
        name.into(),
        value
            .parse()
            .map_err(|_| format!("{value:?} is not a whole number"))?,
    ))
}
