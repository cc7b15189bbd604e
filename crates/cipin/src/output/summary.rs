//! What was read and counted, in plain words.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use cipin_corpus::{Names, OptionValue};
use cipin_mapreduce::{Counters, Report};
use cipin_text::{LexiconWord, ListKind, Settings};

use super::wording::clip;
use crate::{
    InputSummary, ListSource, Lookup, NoticeGroup, Notices, Result, ResultFolder, Top, grouped,
    plural, printable,
};

/// How many inputs, and notices of each kind, are named.
const NAMED: usize = 5;

/// Lines that tell a person what a count found, each with the option that says otherwise.
pub struct Summary {
    /// Each line's heading, which is empty if it goes on from the one before, and its text.
    pub lines: Vec<(String, String)>,
    spell: fn(&str, &OptionValue) -> Option<String>,
}

impl Summary {
    /// The headings are aligned to the right in this many characters.
    pub const HEADING_WIDTH: usize = 11;

    /// An empty summary. `spell` writes an option, as for [`Error::describe`](crate::Error::describe).
    pub fn new(spell: fn(&str, &OptionValue) -> Option<String>) -> Self {
        Self {
            lines: Vec::new(),
            spell,
        }
    }

    fn line(&mut self, heading: &str, text: impl AsRef<str>) {
        self.lines
            .push((heading.into(), printable(text.as_ref()).into()));
    }

    /// Adds the totals of a result, and its commonest content words.
    pub fn totals(mut self, result: &ResultFolder) -> Result<Self> {
        let manifest = result.manifest();
        let mut documents = plural(manifest.documents, "document");
        if manifest.empty_documents > 0 {
            documents += &format!(" ({} empty)", grouped(manifest.empty_documents));
        }
        let (terms, distinct) = (plural(manifest.count(), "term"), grouped(manifest.terms));
        let analyzer = &manifest.settings().name;
        self.line(
            "Counted",
            format!("{documents}, {terms}, {distinct} distinct, with the {analyzer} analyzer"),
        );
        if manifest.dated_documents > 0 {
            self.line(
                "",
                format!("{} of them with a date", grouped(manifest.dated_documents)),
            );
        }
        if !manifest.kept.is_empty() {
            self.line("Kept", Names::of(&manifest.kept).to_string());
        }
        let top = result.top(&Top {
            n: 10,
            content_words: true,
            ..Top::default()
        })?;
        if !top.is_empty() {
            self.line(
                "Top",
                "content words (no stop words, single characters or numbers):",
            );
        }
        for rows in top.chunks(5) {
            let words: Vec<_> = rows
                .iter()
                .map(|row| format!("{} {}", clip(&row.term, 20), grouped(row.count())))
                .collect();
            self.line("", words.join("   "));
        }
        Ok(self)
    }

    /// Adds what was read, and what was repaired or left out.
    pub fn inputs(mut self, inputs: &[InputSummary], notices: &Notices) -> Self {
        for input in inputs.iter().take(NAMED) {
            let found = [
                (input.files != 1).then(|| plural(input.files, "file")),
                tally(&input.formats),
                tally(&input.encodings),
                Some(plural(input.documents, "document")),
            ];
            let found: Vec<_> = found.into_iter().flatten().collect();
            self.line("Read", format!("{}: {}", input.path, found.join(", ")));
            for finding in self.findings(input) {
                self.line("", finding);
            }
        }
        if inputs.len() > NAMED {
            self.line("", format!("and {} more", inputs.len() - NAMED));
        }
        for NoticeGroup {
            verb,
            noun,
            total,
            listed,
        } in notices.groups()
        {
            let what = match verb {
                _ if total == 0 => continue,
                "repaired" => {
                    let sequences = plural(notices.invalid_sequences, "invalid byte sequence");
                    format!("{sequences} in {}", plural(total, noun))
                }
                _ => plural(total, noun),
            };
            self.line(&(verb[..1].to_uppercase() + &verb[1..]), what);
            for notice in listed.iter().take(NAMED) {
                self.line("", format!("  {notice}"));
            }
            if total > NAMED as u64 {
                self.line("", format!("  and {} more", grouped(total - NAMED as u64)));
            }
        }
        self
    }

    /// What was found out about an input, and not told.
    fn findings(&self, input: &InputSummary) -> Vec<String> {
        let spell = |option, value| (self.spell)(option, &value).unwrap_or_default();
        let name = |option| spell(option, OptionValue::Unstated);
        let keep_lines = spell("keep_lines", OptionValue::On);
        let mut said = Vec::new();
        if input.mended_files > 0 {
            let files = plural(input.mended_files, "file");
            said.push(format!("wrapped or spaced text was put back into paragraphs in {files}; {keep_lines} leaves it"));
        }
        if input.edge_lines > 0 {
            let lines = plural(input.edge_lines, "line");
            said.push(format!(
                "{lines} of page numbers, headers and footers dropped; {keep_lines} keeps them"
            ));
        }
        if input.formats.contains_key("lines") {
            let unit = if input.mended_files > 0 {
                "paragraph"
            } else {
                "line"
            };
            let option = spell("format", "text".into());
            said.push(format!(
                "each {unit} of {} is a document; {option} makes the file one",
                input.path
            ));
        }
        if input.formats.contains_key("text") && input.columns.is_empty() && input.files > 1 {
            let option = spell("format", "lines".into());
            said.push(format!(
                "each text file is a document; {option} makes each line one"
            ));
        }
        if let Some(&texts) = input
            .formats
            .get("text")
            .filter(|_| !input.columns.is_empty())
        {
            let (files, option) = (plural(texts, "text file"), spell("include", "*.csv".into()));
            said.push(format!("the count has {files} beside the tables; a glob such as {option} leaves text files out"));
        }
        if !input.records.is_empty() {
            let records = Names::of(input.records.keys());
            said.push(format!(
                "the records are {records}; {} names others",
                name("records")
            ));
        }
        if !input.columns.is_empty() {
            let [fields, id, label, date] = ["fields", "id", "label", "date"].map(name);
            said.push(format!(
                "{}; {fields}, {id}, {label} and {date} choose others",
                roles(input)
            ));
        }
        let mut columns = input.columns.values().flat_map(BTreeMap::keys);
        if columns.any(|column| column.parse::<u16>().is_ok()) {
            said.push(format!(
                "columns without a header go by their numbers; {} names them all",
                name("columns")
            ));
        }
        if let Some(zone) = &input.timezone {
            let option = name("timezone");
            said.push(format!("Unix and UTC times were read as dates in the time zone {zone}; {option} gives another"));
        }
        said.extend(unread_dates(input));
        said
    }

    /// Adds how many entries each word list had, and how many of them occur.
    pub fn lists(
        mut self,
        result: &ResultFolder,
        settings: &Settings,
        lists: &[ListSource],
    ) -> Result<Self> {
        for ListSource {
            name,
            kind,
            entries,
        } in lists
        {
            let entries = entries.clone();
            let mut under = String::new();
            let (noun, words): (_, BTreeSet<&str>) = match kind {
                ListKind::Dict => (
                    "word",
                    settings.dict[entries]
                        .iter()
                        .map(|entry| &*entry.word)
                        .collect(),
                ),
                ListKind::Lexicon => {
                    let lexicon = &settings.lexicon[entries];
                    under = categories(lexicon);
                    ("word", lexicon.iter().map(|entry| &*entry.word).collect())
                }
                ListKind::Synonyms => (
                    "group",
                    settings.synonyms[entries]
                        .iter()
                        .map(|group| &*group[0])
                        .collect(),
                ),
                // What is dropped leaves no trace to count.
                ListKind::StopWords => {
                    self.line(
                        "List",
                        format!("{name}: {}", plural(entries.len() as u64, "stop word")),
                    );
                    continue;
                }
            };
            let listed = plural(words.len() as u64, noun);
            let occurring = grouped(Lookup(result).count_present(words)?);
            self.line(
                "List",
                format!("{name}: {listed}{under}, of which {occurring} occurred"),
            );
        }
        Ok(self)
    }

    /// Adds what a cluster ran.
    pub fn cluster(mut self, report: &Report) -> Self {
        let maps = plural(report.maps.len() as u64, "map task");
        let reduces = plural(report.reduces.len() as u64, "reduce task");
        self.line("Ran", format!("{maps} and {reduces}"));
        for name in [
            Counters::MAP_INPUT_RECORDS,
            Counters::MAP_OUTPUT_RECORDS,
            Counters::SHUFFLE_BYTES,
        ] {
            self.line(
                "",
                format!("  {name}: {}", grouped(report.counters.get(name))),
            );
        }
        let shuffled = report
            .reduces
            .iter()
            .map(|reduce| reduce.get(Counters::SHUFFLE_BYTES));
        let largest = grouped(shuffled.max().unwrap_or(0));
        self.line(
            "",
            format!("  of those, in the largest partition: {largest}"),
        );
        self
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = Self::HEADING_WIDTH;
        self.lines
            .iter()
            .try_for_each(|(heading, text)| writeln!(f, "{heading:>width$} {text}"))
    }
}

/// What a reading repaired or left out, as warnings for a user who sees no summary.
pub fn losses(inputs: &[InputSummary], notices: &Notices) -> Vec<String> {
    let notices = notices.groups().into_iter().filter_map(|group| {
        let (what, first) = (plural(group.total, group.noun), group.listed.first()?);
        Some(format!("{} {what}, the first of them {first}", group.verb))
    });
    notices
        .chain(inputs.iter().filter_map(unread_dates).take(NAMED))
        .collect()
}

fn unread_dates(input: &InputSummary) -> Option<String> {
    let (first, dates) = (
        input.unread_date.as_ref()?,
        plural(input.unread_dates, "date"),
    );
    Some(format!(
        "{dates} could not be read, or could be day-first or month-first, such as {first:?}; those documents have none"
    ))
}

/// Which column plays which role.
fn roles(input: &InputSummary) -> String {
    let role = |(role, columns): (&String, &BTreeMap<String, u64>)| {
        let is_guessed = role == "body" && input.bodies_by_content > 0;
        let why = if is_guessed {
            ", which holds the prose"
        } else {
            ""
        };
        format!(
            "the {role} is the column {}{why}",
            Names::of(columns.keys())
        )
    };
    input
        .columns
        .iter()
        .map(role)
        .collect::<Vec<_>>()
        .join("; ")
}

/// The user should see at once if a list's columns were taken the wrong way.
fn categories(lexicon: &[LexiconWord]) -> String {
    let names: BTreeSet<_> = lexicon
        .iter()
        .filter_map(|entry| entry.category.as_ref())
        .collect();
    let first = Names::of(names.iter().take(NAMED));
    match names.len() {
        0 => String::new(),
        1..=NAMED => format!(" under {first}"),
        all => format!(" under {first} and {} more", all - NAMED),
    }
}

/// `csv` if all files agree, and otherwise `90 GB18030 + 1 UTF-8`.
fn tally(files: &BTreeMap<String, u64>) -> Option<String> {
    let describe = |(name, &count): (&String, &u64)| match files.len() {
        1 => name.clone(),
        _ => format!("{} {name}", grouped(count)),
    };
    (!files.is_empty()).then(|| files.iter().map(describe).collect::<Vec<_>>().join(" + "))
}
