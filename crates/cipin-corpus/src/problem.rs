//! All that can be wrong with an input. Each variant's documentation is its message.

use std::fmt;

use crate::format::text::xml::MOST_COLUMNS;
use crate::format::text::xml_tree::MOST_LEVELS;
use crate::{Advice, Format, MAX_DOCUMENT_BYTES, MAX_NESTING, OptionValue};

const LARGEST_FILE_MIB: usize = crate::format::document::LARGEST_FILE >> 20;
const MAX_DOCUMENT_MIB: usize = MAX_DOCUMENT_BYTES >> 20;

/// What is wrong with an option, a file or a record.
#[derive(Clone, Debug, PartialEq, displaydoc::Display)]
#[non_exhaustive]
pub enum Problem {
    /// no format is named {0:?}: use one of {1}
    UnknownFormat(String, Names),
    /// no encoding is named {0:?}: try utf-8, gb18030, big5 or utf-16le
    UnknownEncoding(String),
    /// {0}
    BadPattern(String),
    /// the pattern has no named group, such as `(?P<body>.+)`
    NoGroups,
    /// a delimiter cannot be empty, or have a line end or a quote
    BadDelimiter,

    /// {0:?} is not a time zone such as +08:00, -05:00 or UTC
    BadTimezone(String),
    /// a path's pattern names its parts in braces, as in {{firm}}_{{year}}.pdf, and {0:?} does not
    BadPathPattern(String),
    /// its path does not end as the pattern {0:?} says. There, * stands for any text, and a year has four digits
    PathMismatch(String),
    /// its path fits the pattern {0:?} in two ways: {1}, or {2}. Rename it, or put * for a part that you do not need
    PathReadsTwoWays(Box<str>, Names, Names),
    /// cannot read it: {0}
    Unreadable(String),
    /// it is cut short or damaged: {0}
    Damaged(String),
    /// the count read no file{0}
    NothingRead(String),
    /// it is a cipin result, not a corpus
    IsResult,
    /// only this machine can read it. For a cluster, save it as a file on HDFS
    CannotTravel,
    /// archives are nested deeper than the limit of {MAX_NESTING:?}: unpack the outer ones
    NestedTooDeep,
    /// a member's name is over the limit of {0} bytes
    LongMemberName(usize),
    /// a member's name has a line end in it, and cannot be read: unpack the archive
    BrokenMemberName,

    /// it is {0}, which cipin does not read: save its text as .txt, .csv or .jsonl
    NotText(&'static str),
    /// it is a binary file, not text
    Binary,
    /// it is text, not {0}
    TextInstead(Format),
    /// it is not {0} text: {1} of its {2} non-ASCII characters are invalid
    WrongEncoding(String, u64, u64),
    /// it is UTF-8, not {0}
    Utf8Instead(&'static str),
    /// it does not look like UTF-8, GBK or Big5; the nearest is {0}. A very short file can mislead
    OtherEncoding(&'static str),
    /// its values are {0:?}, and only Text, BytesWritable and MapWritable hold documents
    SeqClass(String),
    /// its values are {0}, which is not read from a SequenceFile
    SeqEncoding(&'static str),
    /// it is tagged text, which only the tagged analyzer cuts
    Tagged,

    /// the columns {1:?} and {2:?} compete for the {0}. The columns are {3}
    ColumnsCompete(Box<str>, Box<str>, Box<str>, Names),
    /// there is no column {1:?} for the {0}. The columns are {2}
    NoSuchColumn(Box<str>, Box<str>, Names),
    /// no column is known as the body. The columns are {0}
    NoBody(Names),
    /// {0}. Perhaps the table has no header
    NoHeader(Box<Problem>),
    /// two columns hold prose: {0}. A text of each: {1}
    ProseCompetes(Names, Names),
    /// it has no `<doc>` records, and no other repeated element holds its text
    NoRecords,
    /// it has no records at {0:?}
    NoSuchRecords(String),
    /// the pattern matches nothing in it
    NoMatch,
    /// a file of columns, or one under a pattern, is read whole, and this one is over the limit of {MAX_DOCUMENT_MIB:?} MiB: cut it up, or save it as JSON Lines
    LargeFile,
    /// it is over the limit of {LARGEST_FILE_MIB:?} MiB, as it is or once unpacked, or a page is over half that: cut it up, or save its text
    HugeFile,
    /// it needs a password: save a copy without one
    Password,
    /// holds a formula whose value was never stored: open the workbook and save it again
    Formula,
    /// two of its members have one name, so only one of them could be read: unpack it, keeping both
    RepeatedMember,

    /// the document is over the limit of {MAX_DOCUMENT_MIB:?} MiB: cut it up
    LargeDocument,
    /// a line is over the limit of {MAX_DOCUMENT_MIB:?} MiB: break it up
    LongLine,
    /// the row ends before column {0}
    ShortRow(usize),
    /// the row has {0} cells, but there are {1} columns
    LongRow(usize, usize),
    /// a cell opens with a quote that nothing closes
    OpenQuote,
    /// a quoted cell spans lines that look like rows of their own: double the quotes that are text, or save the table as CSV
    HiddenRows,
    /// invalid JSON: {0}
    InvalidJson(String),
    /// invalid JSON: this is no whole object, and nothing after it can be read
    UnfinishedJson,
    /// invalid XML: {0}
    InvalidXml(String),
    /// elements are nested deeper than the limit of {MOST_LEVELS:?}
    DeepXml,
    /// the column {0:?} {1}
    InColumn(String, Box<Problem>),
    /// holds {0}, not text
    NotTextValue(String),
    /// nests lists, and the limit is one level: flatten it
    NestedLists,
    /// there is text outside any `<doc>` record, or outside a record's fields
    StrayText,
    /// the `<doc>` tag is malformed
    MalformedTag,
    /// `<{0}>` has no `</{0}>`
    Unclosed(String),
    /// this record has more columns than the limit of {MOST_COLUMNS:?}
    ManyColumns,
    /// this is a title, but the lines at the file's start have none
    LateTitle,
    /// {0}
    Refused(String, Option<Box<Advice>>),
}

impl Problem {
    /// The options that would help.
    pub fn advice(&self) -> Vec<Advice> {
        let advice = match self {
            Self::Binary => {
                Advice::new("If it is UTF-16 without a BOM, add", "encoding", "utf-16le")
            }
            Self::WrongEncoding(..) | Self::OtherEncoding(_) => {
                Advice::new("Name its encoding, as in", "encoding", "gb18030")
            }
            Self::Utf8Instead(_) => Advice::new("Leave out", "encoding", OptionValue::Unstated),
            Self::Tagged => {
                let anew = Advice::new("To cut it anew, tags and all, add", "format", "lines");
                return vec![Advice::new("Use", "analyzer", "tagged"), anew];
            }
            Self::ColumnsCompete(role, column, ..) => {
                choose_column("Choose one, as in", role, column)
            }
            Self::NoSuchColumn(role, ..) => {
                choose_column("Name one of those, with", role, "COLUMN")
            }
            Self::ProseCompetes(Names(columns), _) if let Some(column) = columns.first() => {
                choose_column("Choose one, or give both, as in", "body", column)
            }
            Self::PathMismatch(_) => {
                Advice::new("Rename it, or leave it out with", "exclude", "NAME")
            }
            Self::NoBody(_) => choose_column("Name the body with", "body", "COLUMN"),
            Self::NoHeader(problem) => {
                let columns = OptionValue::List(vec!["label".into(), "body".into()]);
                let name_columns = Advice::new(
                    "Without a header, name the columns, as in",
                    "columns",
                    columns,
                );
                return problem.advice().into_iter().chain([name_columns]).collect();
            }
            Self::NoRecords | Self::InvalidXml(_) => {
                Advice::new("To count it as it is, add", "format", "text")
            }
            Self::LargeDocument => {
                Advice::new("To read each line as a document, add", "format", "lines")
            }
            Self::InColumn(column, problem)
                if **problem == Self::NotTextValue("an object".into()) =>
            {
                Advice::new("If those are the documents, add", "records", &**column)
            }
            Self::Refused(_, Some(advice)) => (**advice).clone(),
            _ => return Vec::new(),
        };
        vec![advice]
    }
}

fn choose_column(action: &'static str, role: &str, column: &str) -> Advice {
    match role {
        "id" => Advice::new(action, "id", column),
        "label" => Advice::new(action, "label", column),
        "date" => Advice::new(action, "date", column),
        crate::record::columns::KEPT => Advice::new(action, "keep", column),
        field => Advice::new(
            action,
            "fields",
            OptionValue::Pair(field.into(), column.into()),
        ),
    }
}

/// Some names. They display as a list that is short enough for a message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names(pub Vec<String>);

impl Names {
    /// A copy of `names`.
    pub fn of(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self(names.into_iter().map(|name| name.as_ref().into()).collect())
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 40;
        const WIDTH: usize = 30;
        let clipped = |name: &String| format!("{:?}", name.chars().take(WIDTH).collect::<String>());
        let mut shown: Vec<_> = self.0.iter().take(SHOWN).map(clipped).collect();
        shown.extend((self.0.len() > SHOWN).then(|| "…".into()));
        f.write_str(&if shown.is_empty() {
            "none".into()
        } else {
            shown.join(", ")
        })
    }
}
