//! What a new result holds, told on standard error.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use cipin::corpus::Names;
use cipin::text::{LexiconWord, ListKind, Settings};
use cipin::{
    InputSummary, ListSource, Lookup, NoticeGroup, Notices, Rank, Result, ResultFolder, Top,
    grouped, plural, printable,
};
use cipin_mapreduce::{Counters, Report};
use console::style;

use crate::say;

/// How many inputs, and notices of each kind, are named.
const NAMED: usize = 5;

pub fn line(heading: &str, text: impl AsRef<str>) {
    say(format!(
        "{} {}",
        style(format!("{heading:>11}")).for_stderr().green().bold(),
        printable(text.as_ref())
    ));
}

pub fn show(result: &ResultFolder, elapsed: Duration) -> Result {
    let manifest = result.manifest();
    let empty = if manifest.empty_documents > 0 {
        format!(" ({} empty)", grouped(manifest.empty_documents))
    } else {
        String::new()
    };
    let (documents, terms) = (
        plural(manifest.documents, "document"),
        plural(manifest.count(), "term"),
    );
    let analyzer = &manifest.settings().name;
    line(
        "Counted",
        format!(
            "{documents}{empty}, {terms}, {} distinct, with the {analyzer} analyzer",
            grouped(manifest.terms)
        ),
    );
    if manifest.dated_documents > 0 {
        line(
            "",
            format!("{} of them with a date", grouped(manifest.dated_documents)),
        );
    }
    if !manifest.kept.is_empty() {
        line("Kept", Names::of(&manifest.kept).to_string());
    }
    let top = result.top(&Top {
        n: 10,
        by: Rank::Count,
        content_words: true,
        ..Top::default()
    })?;
    if !top.is_empty() {
        let words: Vec<_> = top
            .iter()
            .map(|row| {
                format!(
                    "{} {}",
                    console::truncate_str(&row.term, 30, "…"),
                    grouped(row.count())
                )
            })
            .collect();
        line(
            "Top",
            "content words (no stop words, single characters or numbers):",
        );
        words
            .chunks(5)
            .for_each(|words| line("", words.join("   ")));
    }
    line(
        "Wrote",
        format!("{} in {:.1} s", result.location(), elapsed.as_secs_f64()),
    );
    Ok(())
}

/// What was read, and what was repaired or left out.
pub fn show_inputs(inputs: &[InputSummary], notices: &Notices) {
    for input in inputs.iter().take(NAMED) {
        let files = (input.files != 1).then(|| plural(input.files, "file"));
        let found = [
            files,
            tally(&input.formats),
            tally(&input.encodings),
            Some(plural(input.documents, "document")),
        ];
        line(
            "Read",
            format!(
                "{}: {}",
                input.path,
                found.into_iter().flatten().collect::<Vec<_>>().join(", ")
            ),
        );
        findings(input)
            .into_iter()
            .for_each(|finding| line("", finding));
    }
    if inputs.len() > NAMED {
        line("", format!("and {} more", inputs.len() - NAMED));
    }
    for group in notices.groups().into_iter().filter(|group| group.total > 0) {
        let what = match plural(group.total, group.noun) {
            files if group.verb == "repaired" => format!(
                "{} in {files}",
                plural(notices.invalid_sequences, "invalid byte sequence")
            ),
            what => what,
        };
        list(what, group);
    }
}

/// How many entries each list had, and how many of them occur.
pub fn show_lists(result: &ResultFolder, settings: &Settings, lists: &[ListSource]) -> Result {
    for ListSource {
        name,
        kind,
        entries,
    } in lists
    {
        let (noun, mut words): (_, Vec<&str>) = match kind {
            ListKind::Dict => (
                "word",
                settings.dict[entries.clone()]
                    .iter()
                    .map(|entry| &*entry.word)
                    .collect(),
            ),
            ListKind::Lexicon => (
                "word",
                settings.lexicon[entries.clone()]
                    .iter()
                    .map(|entry| &*entry.word)
                    .collect(),
            ),
            ListKind::Synonyms => (
                "group",
                settings.synonyms[entries.clone()]
                    .iter()
                    .map(|group| &*group[0])
                    .collect(),
            ),
            // What is dropped leaves no trace to count.
            ListKind::StopWords => {
                line(
                    "List",
                    format!("{name}: {}", plural(entries.len() as u64, "stop word")),
                );
                continue;
            }
        };
        words.sort_unstable();
        words.dedup();
        let occurring = Lookup(result).count_present(words.iter().copied())?;
        let categories = if *kind == ListKind::Lexicon {
            categories(&settings.lexicon[entries.clone()])
        } else {
            String::new()
        };
        line(
            "List",
            format!(
                "{name}: {}{categories}, of which {} occurred",
                plural(words.len() as u64, noun),
                grouped(occurring)
            ),
        );
    }
    Ok(())
}

/// The user should see at once if a list's columns were taken the wrong way.
fn categories(lexicon: &[LexiconWord]) -> String {
    let names: BTreeSet<_> = lexicon
        .iter()
        .filter_map(|entry| entry.category.as_ref())
        .collect();
    let more = if names.len() > NAMED {
        format!(" and {} more", names.len() - NAMED)
    } else {
        String::new()
    };
    if names.is_empty() {
        more
    } else {
        format!(" under {}{more}", Names::of(names.iter().take(NAMED)))
    }
}

/// What was found out about an input, each with the option that says otherwise.
fn findings(input: &InputSummary) -> Vec<String> {
    let mut said = Vec::new();
    if input.mended_files > 0 {
        let files = plural(input.mended_files, "file");
        said.push(format!(
            "wrapped or spaced text was put back into paragraphs in {files}; --keep-lines leaves it"
        ));
    }
    if input.edge_lines > 0 {
        let lines = plural(input.edge_lines, "line");
        said.push(format!(
            "{lines} of page numbers, headers and footers dropped; --keep-lines keeps them"
        ));
    }
    if input.formats.contains_key("lines") {
        let unit = if input.mended_files > 0 {
            "paragraph"
        } else {
            "line"
        };
        said.push(format!(
            "each {unit} of {} is a document; --format text makes the file one",
            input.path
        ));
    }
    if input.formats.contains_key("text") && input.columns.is_empty() && input.files > 1 {
        said.push("each text file is a document; --format lines makes each line one".into());
    }
    if !input.records.is_empty() {
        said.push(format!(
            "the records are {}; --records names others",
            Names::of(input.records.keys())
        ));
    }
    let role = |(role, columns): (&String, &BTreeMap<String, u64>)| {
        let why = if role == "body" && input.bodies_by_content > 0 {
            ", which holds the prose"
        } else {
            ""
        };
        format!(
            "the {role} is the column {}{why}",
            Names::of(columns.keys())
        )
    };
    if !input.columns.is_empty() {
        let roles: Vec<_> = input.columns.iter().map(role).collect();
        said.push(format!(
            "{}; --field, --id, --label and --date choose others",
            roles.join("; ")
        ));
    }
    if input
        .columns
        .values()
        .flat_map(BTreeMap::keys)
        .any(|column| column.parse::<u16>().is_ok())
    {
        said.push("columns without a header go by their numbers; --columns names them all".into());
    }
    if let Some(zone) = &input.timezone {
        said.push(format!("Unix and UTC times were read as dates in the time zone {zone}; --timezone gives another"));
    }
    if let Some(first) = &input.unread_date {
        let dates = plural(input.unread_dates, "date");
        said.push(format!("{dates} could not be read, or could be day-first or month-first, such as {first:?}; those documents have none"));
    }
    said
}

pub fn show_cluster(report: &Report) {
    line(
        "Ran",
        format!(
            "{} and {}",
            plural(report.maps.len() as u64, "map task"),
            plural(report.reduces.len() as u64, "reduce task")
        ),
    );
    for name in [
        Counters::MAP_INPUT_RECORDS,
        Counters::MAP_OUTPUT_RECORDS,
        Counters::SHUFFLE_BYTES,
    ] {
        line(
            "",
            format!("  {name}: {}", grouped(report.counters.get(name))),
        );
    }
    let largest = report
        .reduces
        .iter()
        .map(|reduce| reduce.get(Counters::SHUFFLE_BYTES))
        .max();
    line(
        "",
        format!(
            "  of those, in the largest partition: {}",
            grouped(largest.unwrap_or(0))
        ),
    );
}

fn list(
    what: String,
    NoticeGroup {
        verb,
        total,
        listed,
        ..
    }: NoticeGroup,
) {
    line(&(verb[..1].to_uppercase() + &verb[1..]), what);
    listed
        .iter()
        .take(NAMED)
        .for_each(|notice| line("", format!("  {notice}")));
    if total > NAMED as u64 {
        line("", format!("  and {} more", grouped(total - NAMED as u64)));
    }
}

/// `csv` if all files agree, and otherwise `90 GB18030 + 1 UTF-8`.
fn tally(files: &BTreeMap<String, u64>) -> Option<String> {
    let describe = |(name, &count): (&String, &u64)| {
        if files.len() == 1 {
            name.clone()
        } else {
            format!("{} {name}", grouped(count))
        }
    };
    (!files.is_empty()).then(|| files.iter().map(describe).collect::<Vec<_>>().join(" + "))
}
