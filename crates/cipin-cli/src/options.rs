//! The groups of options that commands share, and what each resolves to.

use std::ops::Deref;
use std::path::PathBuf;

use cipin::corpus::{Format, Options};
use cipin::text::{Analyzer, Kind, ListKind, Match, Settings, TermFilter, TermKind};
use cipin::{
    Bound, Condition, ListSource, Pruning, Result, ResultFolder, Runner, TemporaryResult, WordLists,
};
use cipin_mapreduce::{EngineArgs, RunnerArgs};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// The format, if it is not to be found for each file
    #[arg(long, value_parser = named::<Format>(Format::NAMES), ignore_case = true)]
    format: Option<Format>,
    /// The encoding, if it is not UTF-8, GBK or Big5 and no BOM gives it
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Read a field from this column; a new name adds a field
    #[arg(long = "field", value_name = "NAME=COLUMN", value_parser = pair::<String>)]
    fields: Vec<(String, String)>,
    /// The column of ids
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// The column of labels
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// The column of dates, if it is not to be found by its name
    #[arg(long, value_name = "COLUMN")]
    date: Option<String>,
    /// The time zone of Unix times [default: +08:00]
    #[arg(long, value_name = "OFFSET", allow_hyphen_values = true)]
    timezone: Option<String>,
    /// Store these columns with each document, for --by and --where
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    keep: Vec<String>,
    /// Make columns from the end of each file's path, as in '{firm}_{year}.pdf'
    #[arg(long, value_name = "PATTERN")]
    path: Option<String>,
    /// Name the columns of a table without a header, as in label,body
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// What stands between the cells of a text table, as in _!_
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    delimiter: Option<String>,
    /// Where the records are: data.replies in JSON, or item in XML
    #[arg(long, value_name = "PATH")]
    records: Option<String>,
    /// Each match is a record, and its named groups are the columns
    #[arg(long, value_name = "REGEX", conflicts_with_all = ["delimiter", "records"])]
    pattern: Option<String>,
    /// Do not join wrapped lines, close up spaced characters, or drop a PDF's page numbers
    #[arg(long)]
    keep_lines: bool,
    /// In folders and archives, read only the files that match
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// In folders and archives, leave out what matches
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Go on after a bad record, and list it in the result
    #[arg(long)]
    skip_bad: bool,
}

impl InputArgs {
    pub fn resolve(self) -> Options {
        Options {
            format: self.format,
            encoding: self.encoding,
            fields: self.fields,
            id: self.id,
            label: self.label,
            date: self.date,
            timezone: self.timezone,
            keep: self.keep,
            path: self.path,
            precedent: Default::default(),
            columns: self.columns,
            delimiter: self.delimiter,
            records: self.records,
            pattern: self.pattern,
            keep_lines: self.keep_lines,
            include: self.include,
            exclude: self.exclude,
            skip_bad: self.skip_bad,
        }
    }
}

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
pub struct FilterArgs {
    /// Drop stop words: zh, en, or a file; may be repeated
    #[arg(long, value_name = "zh|en|FILE")]
    stop_words: Vec<PathBuf>,
    /// Drop words of fewer characters
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true)]
    min_length: usize,
    /// Drop words of these kinds
    #[arg(long, value_name = "KIND,KIND", value_delimiter = ',', value_parser = named::<TermKind>(TermKind::NAMES))]
    drop: Vec<TermKind>,
    /// The encoding of the word lists, if it is not found by itself
    #[arg(long, value_name = "NAME")]
    list_encoding: Option<String>,
}

impl FilterArgs {
    pub fn resolve(&self, result: &ResultFolder) -> Result<TermFilter> {
        let lists = self.word_lists([])?;
        Ok(result
            .filter(&lists.stop_words, self.min_length)?
            .dropping(&self.drop))
    }

    /// The stop lists, and some others.
    fn word_lists<const N: usize>(&self, others: [(ListKind, &[PathBuf]); N]) -> Result<WordLists> {
        let mut lists = WordLists::default();
        for (kind, paths) in others
            .into_iter()
            .chain([(ListKind::StopWords, &self.stop_words[..])])
        {
            lists.add(kind, paths, self.list_encoding.as_deref())?;
        }
        lists.warnings.iter().for_each(crate::warn);
        Ok(lists)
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
    /// Leave out built-in stop words, single characters and numbers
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
            TemporaryResult::count_like(result, self.inputs, options, runner)
        })?;
        let is_plain = |input: &cipin::InputSummary| !input.formats.contains_key("tagged");
        if result.manifest().settings().name == Kind::Tagged
            && text.manifest().inputs.iter().any(is_plain)
        {
            crate::warn(
                "the result is of tagged text, so new text is not segmented: its words need spaces or tags",
            );
        }
        if !quiet {
            crate::summary::show_inputs(&text.manifest().inputs, &text.manifest().notices);
        }
        Ok(Some(text))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Terms")]
pub struct AnalyzerArgs {
    /// How to find words
    #[arg(long, value_name = "NAME", default_value = "jieba")]
    #[arg(value_parser = named::<Kind>(&["jieba", "standard", "whitespace", "tagged"]))]
    analyzer: Kind,
    /// Words to count wherever they occur, perhaps with categories; may be repeated
    #[arg(long, value_name = "FILE")]
    lexicon: Vec<PathBuf>,
    /// Each line's words count as its first; may be repeated
    #[arg(long, value_name = "FILE")]
    synonyms: Vec<PathBuf>,
    /// Where those words match: not by chance, anywhere, or only as whole words
    #[arg(long, value_name = "HOW", default_value = "auto", value_parser = named::<Match>(Match::NAMES))]
    r#match: Match,
    /// Words for jieba's dictionary, which lose to a better cut; may be repeated
    #[arg(long, value_name = "FILE")]
    dict: Vec<PathBuf>,
    /// Take the matches of a regular expression out of the text; may be repeated
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    remove: Vec<String>,
    /// Count each emoji as a term
    #[arg(long)]
    emoji: bool,
    /// Read HTML tags, [stickers] and @mentions as any other text
    #[arg(long)]
    keep_markup: bool,
    #[command(flatten)]
    filter: FilterArgs,
    /// Drop words of more characters
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// Keep only these parts of speech; n includes nr and ns, and =n does not
    #[arg(long, value_name = "n,v", value_delimiter = ',')]
    tags: Vec<String>,
    /// Turn Traditional characters into Simplified ones
    #[arg(long)]
    simplify: bool,
    /// Reduce words to their stems, as in --stem english
    #[arg(long, value_name = "LANGUAGE")]
    stem: Option<String>,
    /// Count runs of so many adjacent words, as in 1-2
    #[arg(long, value_name = "MIN-MAX", value_parser = range, default_value = "1-1", hide_default_value = true)]
    ngram: (usize, usize),
    /// Do not fold letter case
    #[arg(long)]
    keep_case: bool,
    /// Do not guess words that are missing from jieba's dictionary
    #[arg(long)]
    no_hmm: bool,
}

impl AnalyzerArgs {
    /// The analyzer, and where the entries of its lists came from.
    pub fn resolve(self) -> Result<(Analyzer, Vec<ListSource>)> {
        let lists = [
            (ListKind::Lexicon, &self.lexicon[..]),
            (ListKind::Synonyms, &self.synonyms),
            (ListKind::Dict, &self.dict),
        ];
        let lists = self.filter.word_lists(lists)?;
        let sources = lists.sources.clone();
        let Self {
            analyzer: name,
            max_length,
            tags,
            simplify,
            stem,
            ngram,
            keep_case,
            keep_markup,
            emoji,
            remove,
            r#match,
            ..
        } = self;
        let (hmm, min_length, drop) = (!self.no_hmm, self.filter.min_length, self.filter.drop);
        let settings = Settings {
            name,
            hmm,
            keep_case,
            simplify,
            stem,
            min_length,
            max_length,
            tags,
            ngram,
            keep_markup,
            emoji,
            drop,
            remove,
            r#match,
            ..lists.into_settings()
        };
        Ok((Analyzer::new(settings)?, sources))
    }
}

/// A corpus for a command that reads it and stores no result.
#[derive(Args)]
pub struct CorpusArgs {
    /// Files, folders or archives; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    analyzer: AnalyzerArgs,
    /// Cut the text as this result's was, with its word lists
    #[arg(long, value_name = "DIR")]
    analyzer_of: Option<PathBuf>,
}

impl CorpusArgs {
    pub fn resolve(self) -> Result<(Vec<PathBuf>, Options, Analyzer)> {
        let (mut analyzer, _) = self.analyzer.resolve()?;
        if let Some(result) = self.analyzer_of {
            if *analyzer.settings() != Settings::default() {
                return Err(crate::errors::usage(
                    "--analyzer-of gives all the options for terms, so it goes with no other",
                ));
            }
            analyzer = ResultFolder::open(result)?.analyzer()?;
        }
        Ok((self.inputs, self.input.resolve(), analyzer))
    }
}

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

fn range(text: &str) -> Result<(usize, usize), &'static str> {
    let (low, high) = text.split_once(['-', ',']).unwrap_or((text, text));
    low.parse()
        .ok()
        .zip(high.parse().ok())
        .ok_or("two numbers are needed, as in 1-2")
}
