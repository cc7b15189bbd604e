//! Errors hold the facts. [`Error::advice`] gives the options that would help, for a front end to spell.

use cipin_corpus::{Advice, Names, OptionValue, Problem};
use cipin_mapreduce::{Cause, Location};
use cipin_text::SettingsError;

/// What this crate's functions return.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why something could not be done.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option's value is wrong in itself, or beside another's.
    #[error(transparent)]
    Usage(#[from] Usage),
    /// The input cannot be read, or has a bad record.
    #[error(transparent)]
    Input(cipin_corpus::Error),
    /// A word list cannot be read.
    #[error(transparent)]
    WordList(cipin_corpus::Error),
    /// This word list is malformed.
    #[error("{0}:{1}")]
    BadList(String, cipin_text::ListError),
    /// This word list has no word that can be used.
    #[error("no word was read from {0}{1}")]
    EmptyList(String, String),
    /// A text cannot be cut.
    #[error(transparent)]
    Text(cipin_text::Error),
    /// Something is where the output should be.
    #[error("{0} already exists{1}")]
    OutputExists(Location, Obstacle),
    /// This folder has no manifest.
    #[error(
        "{0} is not a cipin result: it has no manifest.json. Count your files first, and give the folder that the count writes"
    )]
    NotAResult(Location),
    /// This file of a result is not as it was written.
    #[error("{0} {1}, so the result cannot be trusted: restore the file, or count again")]
    Damaged(Location, Damage),
    /// Sound results that this version cannot read, or that cannot be used as was asked.
    #[error(transparent)]
    Incompatible(#[from] Mismatch),
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
    /// The runner asked for a dry run, so the work stopped before this command was given to the engine.
    #[error("a dry run stopped before: {0}")]
    DryRun(String),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Any other failure of a job, or one of the caller's own code.
    #[error("{0}")]
    Other(Cause),
}

/// What is wrong with the options. Each variant's documentation is its message.
#[derive(Debug, displaydoc::Display, thiserror::Error)]
#[non_exhaustive]
pub enum Usage {
    /// {0}
    Input(Problem),
    /// {0}
    Analyzer(SettingsError),
    /// the memory budget must be at least {0}M
    LittleMemory(usize),
    /// only this machine can read standard input or its own memory: save the corpus as a file
    StreamOnCluster,
    /// a dry run has no result: call Count::dry_run, with an engine that runs on a cluster
    DryRun,
    /// a field's name has only letters, digits, _ and -, up to 64 bytes, and {0:?} does not
    FieldName(String),
    /// the fields {0:?} and {1:?} differ only in case
    FieldCase(String, String),
    /// there is no field {0:?}: the fields are {1}
    NoSuchField(String, Names),
    /// a weight is a whole number from 1 to {1}, not {0}
    Weight(u32, u32),
    /// the new text needs the result's fields, in order: {0}
    OtherFields(Names),
    /// there are no results to merge
    NothingToMerge,
    /// terms rank by count, df or tf, not by {0:?}
    UnknownRank(String),
    /// a field ranks by count alone: df and tf are of whole documents
    RankInField,
    /// within a label, terms rank by tf or df: postings keep no counts or fields
    RankInLabel,
    /// terms rank by count, df or tf, or within a column, and {0:?} is none of those. The columns are {1}, and a count can keep more
    NeitherRankNorColumn(String, Names),
    /// terms rank by one of count, df and tf, within the values of one column
    ManyRanks,
    /// the terms of a column's values are ranked over all fields and labels: choose documents with a condition
    RankInGroups,
    /// labels are compared within one result: count the new text to compare its labels
    LabelsOfNewText,
    /// {0:?} is neither a count such as 5 nor a share such as 0.5
    NotABound(String),
    /// a share of the documents is from 0 to 1, not {0}: write a count without a point
    Share(f64),
    /// the least df is {0} documents and the most is {1}, so no term would be left
    NoDfLeft(f64, f64),
    /// BM25's k1 is at least 0, and its b is from 0 to 1
    Bm25,
    /// the vocabulary has {0:?} twice
    RepeatedTerm(String),
    /// {0:?} is not a column, then =, !=, <, <=, > or >=, and then a value, as in year>=2020
    NotACondition(String),
    /// a cell holds a count or df, not {0:?}
    UnknownValue(String),
    /// a rate is per some number above 0, such as 10000
    Per,
    /// the result has no lexicon to take the table's columns from
    NoWords,
    /// a workbook holds 1,048,575 rows and 16,384 columns, and the table has more: write .csv or .parquet
    LargeWorkbook,
    /// this chart can show {0} series at {1} places, and the table has more: choose fewer words or larger groups, or write .csv
    LargeChart(usize, usize),
    /// a window is sentence, document, or a number of words from 1 to {0}
    Window(u32),
    /// so many pairs do not fit in memory: ask for fewer
    ManyPairs,
    /// a context needs a word, and is at most {0} characters wide
    Context(usize),
    /// the workers need a folder that they share, and the input's bucket is not written to unasked
    NoSharedFolder,
    /// a cloud has at most {0} words
    LargeCloud(usize),
    /// {0} must end in .svg, which browsers, Word and PowerPoint open. For a PNG, use the button under the report's cloud
    NotSvg(Location),
    /// {0} must end in {1}, which chooses the format
    Extension(Location, &'static str),
    /// {0}
    FrontEnd(String),
}

/// What is in an output's way. Each variant's documentation ends the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, displaydoc::Display)]
#[non_exhaustive]
pub enum Obstacle {
    /// : choose another name
    Replaceable,
    /// , and is not a cipin result, so it is never replaced: choose another folder
    NotAResult,
    /// , and is not a part of the result, so replacing the result would lose it: move it out
    UsersFile,
    /// , and is not a folder of a matrix's parts, so it is never replaced: choose another name
    NotParts,
    /// , and is not a file: choose another name
    NotAFile,
    /// , and a job's folder is never replaced: choose another name, or remove it
    Folder,
}

/// How a result's file is damaged. Each variant's documentation is a part of the message.
#[derive(Debug, displaydoc::Display)]
#[non_exhaustive]
pub enum Damage {
    /// is missing
    Missing,
    /// has {0} bytes, not {1}
    Size(u64, u64),
    /// has been altered: its checksum does not fit it
    Checksum,
    /// is malformed ({0})
    Malformed(Cause),
    /// does not have the rows and columns of its table
    Shape,
}

/// Why a sound result cannot be used as was asked. Each variant's documentation is its message.
#[derive(Debug, displaydoc::Display, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// {0} has format {1}, and this cipin reads up to format {2}: upgrade cipin
    NewerFormat(Location, u64, u64),
    /// {0} was counted with analyzer version {1}, and this cipin has {2}, which may cut text differently: count it again
    AnalyzerVersion(Location, String, &'static str),
    /// {0} was counted with the analyzer setting {1:?}, which this cipin does not know: upgrade cipin
    UnknownSetting(Location, String),
    /// {0} was replaced or removed after it was opened: open it again
    Replaced(Location),
    /// the results differ in their {0}: {1}, and {2}. Count both in the same way
    Differ(String, String, String),
    /// the results differ only in their markup: {0} reads HTML tags, stickers and mentions as text, and {1} does not
    Markup(Location, Location),
    /// the new text is tagged, but {0} was counted from plain text: give the text without its tags
    TaggedText(Location),
    /// {0} has more documents than the 2^32 that can be merged
    ManyDocuments(Location),
    /// the result has no label {0:?}: its labels are {1}
    NoSuchLabel(String, Names),
    /// {0} has documents from an earlier cipin, which did not store {1}: count them again
    OldFormat(Location, &'static str),
    /// nothing was added, since {0} already holds these files, or the rows that they begin with: {1}. Add only what is new, or count everything again
    AlreadyHeld(Location, Names),
    /// the result has no column {0:?}: its columns are {1}
    NoSuchColumn(String, Names),
    /// no document has a date to take the {0} from
    NoDates(String),
    /// no document has the {0} {1:?}: the values are {2}
    NoSuchValue(String, String, Names),
    /// a document has the {0} {1:?}, which cannot be compared with a number
    NotANumber(String, String),
    /// {0} is not a term here: the analyzer cuts it into {1}
    CutApart(String, String),
    /// {0} is not a term here: the analyzer or the count's filters drop it
    Dropped(String),
    /// the table has more than the {0} groups that fit in memory: choose larger groups
    ManyGroups(usize),
    /// that column has no two values to compare
    FewGroups,
    /// the result has no content word to draw: all its terms are stop words, single characters or numbers, or are filtered out
    NoContentWords,
    /// there are no two labels to compare
    FewLabels,
    /// the result has more labels than the limit of {0}
    ManyLabels(usize),
    /// the result's labels are numbers, but the new text has one that is not, or that spells one differently
    LabelNotNumber,
    /// a matrix has fewer than 2^31 columns
    ManyColumns,
}

impl Error {
    /// The options that would help, the best first.
    pub fn advice(&self) -> Vec<Advice> {
        use OptionValue::{Number, On, Unstated};
        let advice = match self {
            Self::Input(error) => return error.advice(),
            Self::Usage(Usage::Input(problem)) => return problem.advice(),
            Self::WordList(error) => {
                let about_encoding = error
                    .advice()
                    .into_iter()
                    .filter(|advice| advice.option == "encoding");
                return about_encoding
                    .map(|advice| Advice {
                        option: "list_encoding",
                        ..advice
                    })
                    .collect();
            }
            Self::Text(cipin_text::Error::LongWord { .. }) => {
                Advice::new("Drop such words, as with", "max_length", Number(100))
            }
            Self::Usage(Usage::LittleMemory(least)) => {
                Advice::new("Give it", "memory", &*format!("{least}M"))
            }
            Self::Usage(Usage::OtherFields(_)) => {
                Advice::new("Name their columns with", "fields", Unstated)
            }
            Self::OutputExists(_, Obstacle::Replaceable) => {
                Advice::new("To replace it, add", "overwrite", On)
            }
            Self::Incompatible(Mismatch::Markup(..)) => {
                Advice::new("Count the second again with", "keep_markup", On)
            }
            Self::Usage(Usage::NoWords) => Advice::new(
                "Name some words, as in",
                "words",
                OptionValue::List(vec!["疫情".into(), "经济".into()]),
            ),
            Self::Incompatible(Mismatch::CutApart(..)) => Advice::new(
                "List such words in a file, and count again with",
                "lexicon",
                "FILE",
            ),
            Self::Incompatible(Mismatch::NoSuchColumn(name, _)) => {
                let from_path = Advice::new(
                    "Or take it from the files' names, as with",
                    "path",
                    &*format!("{{{name}}}_*"),
                );
                return vec![
                    Advice::new("To store a column, count again with", "keep", &**name),
                    from_path,
                ];
            }
            Self::Incompatible(Mismatch::NotANumber(column, value)) => Advice::new(
                "To leave such documents out, add",
                "where",
                &*format!("{column}!={value}"),
            ),
            Self::Incompatible(Mismatch::NoDates(_)) => {
                let from_path = Advice::new(
                    "Or take it from the files' names, as with",
                    "path",
                    "*_{date}",
                );
                return vec![Advice::new("Count again with", "date", "COLUMN"), from_path];
            }
            Self::Usage(Usage::NoSharedFolder) => {
                Advice::new("Name one, as in", "temp_dir", "s3://BUCKET/tmp")
            }
            Self::Incompatible(Mismatch::ManyGroups(_)) | Self::Usage(Usage::ManyPairs) => {
                Advice::new("Or give it more", "memory", Unstated)
            }
            Self::Incompatible(Mismatch::FewLabels) => Advice::new(
                "Count class folders, or name a column with",
                "label",
                "COLUMN",
            ),
            Self::Incompatible(Mismatch::ManyLabels(_)) => {
                Advice::new("Count again with another", "label", "COLUMN")
            }
            Self::Incompatible(Mismatch::ManyColumns) => {
                Advice::new("Prune the terms, as with", "min_df", Number(2))
            }
            _ => return Vec::new(),
        };
        vec![advice]
    }

    /// The message, and then a line for each piece of advice. `spell` writes an option as the front end's users do,
    /// and gives `None` for one that they do not have.
    pub fn describe(&self, spell: impl Fn(&str, &OptionValue) -> Option<String>) -> String {
        let line = |advice: Advice| {
            Some(format!(
                "{} {}",
                advice.action,
                spell(advice.option, &advice.value)?
            ))
        };
        let lines =
            std::iter::once(self.to_string()).chain(self.advice().into_iter().filter_map(line));
        lines.collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn other(cause: impl Into<Cause>) -> Self {
        Self::Other(cause.into())
    }
}

/// This is the form in which `main` prints an error, so it is the message too.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.describe(|option, _| Some(format!("the option `{option}`"))))
    }
}

impl From<cipin_text::Error> for Error {
    fn from(error: cipin_text::Error) -> Self {
        match error {
            cipin_text::Error::Settings(error) => Usage::Analyzer(error).into(),
            error => Self::Text(error),
        }
    }
}

impl From<cipin_corpus::Error> for Error {
    fn from(error: cipin_corpus::Error) -> Self {
        match error {
            cipin_corpus::Error::Options(problem) => Usage::Input(problem).into(),
            cipin_corpus::Error::Io(error) => Self::Io(error),
            cipin_corpus::Error::Stopped(cause) => cause.into(),
            error => Self::Input(error),
        }
    }
}

/// A user wants the file and the line, not the number of the task that met them.
impl From<cipin_mapreduce::Error> for Error {
    fn from(error: cipin_mapreduce::Error) -> Self {
        use cipin_mapreduce::Error::*;
        match error {
            Task { cause, .. } | Input(cause) => cause.into(),
            OutputExists(location) => Self::OutputExists(location, Obstacle::Folder),
            Cancelled => Self::Cancelled,
            Io(error) => Self::Io(error),
            error => Self::other(error),
        }
    }
}

impl From<parquet::errors::ParquetError> for Error {
    fn from(error: parquet::errors::ParquetError) -> Self {
        match error {
            parquet::errors::ParquetError::External(cause) => cause.into(),
            error => Self::other(error),
        }
    }
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::other(error)
    }
}

impl From<cipin_writable::Error> for Error {
    fn from(error: cipin_writable::Error) -> Self {
        Self::other(error)
    }
}

/// Recovers an error's type after it has passed through a job.
impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        fn as_a<E: std::error::Error + Into<Error> + 'static>(
            cause: Cause,
        ) -> Result<Error, Cause> {
            cause.downcast::<E>().map(|error| (*error).into())
        }
        as_a::<Self>(cause)
            .or_else(as_a::<cipin_corpus::Error>)
            .or_else(as_a::<cipin_text::Error>)
            .or_else(as_a::<cipin_mapreduce::Error>)
            .or_else(as_a::<parquet::errors::ParquetError>)
            .or_else(as_a::<std::io::Error>)
            .unwrap_or_else(Self::Other)
    }
}
