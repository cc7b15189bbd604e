//! What to read, and how.

use std::path::PathBuf;

use cipin::corpus::{Format, Options};
use cipin::text::{Analyzer, Settings};
use cipin::{Result, ResultFolder};
use clap::Args;

use super::{AnalyzerArgs, named, pair};

#[derive(Args)]
pub struct Inputs {
    /// Files, folders or archives; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
}

impl Inputs {
    pub fn resolve(self) -> Vec<PathBuf> {
        cipin::expand_wildcards(self.inputs)
    }
}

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
    /// Make columns from the end of each file's path, as in "{firm}_{year}.pdf"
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
            word_lists: Vec::new(),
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

/// A corpus for a command that reads it and stores no result.
#[derive(Args)]
pub struct CorpusArgs {
    #[command(flatten)]
    inputs: Inputs,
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
        let (inputs, mut input) = (self.inputs.resolve(), self.input.resolve());
        input.word_lists = self.analyzer.list_files();
        let (mut analyzer, _) = self.analyzer.resolve()?;
        if let Some(result) = self.analyzer_of {
            if *analyzer.settings() != Settings::default() {
                return Err(crate::errors::usage(
                    "--analyzer-of gives all the options for terms, so it goes with no other",
                ));
            }
            analyzer = ResultFolder::open(result)?.analyzer()?;
        }
        Ok((inputs, input, analyzer))
    }
}
