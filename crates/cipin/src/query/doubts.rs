//! Signs that a result is not what its user meant, although nothing went wrong.

use cipin_corpus::Names;

use super::column::Column;
use crate::{Lookup, Result, ResultFolder, plural};

/// So many files are named in one warning.
const NAMED: usize = 6;

/// Only so many files are compared, since they are held in memory. All listed firms have fewer annual reports.
const MOST_FILES: usize = 100_000;

struct File {
    path: String,
    /// Those of its path's parts.
    values: Vec<Option<String>>,
    is_empty: bool,
}

/// What to warn of when a result has been counted.
pub fn doubts(result: &ResultFolder) -> Result<Vec<String>> {
    let mut doubts = Vec::new();
    let lexicon = &result.manifest().settings().lexicon;
    let words = || lexicon.iter().map(|entry| &*entry.word);
    if !lexicon.is_empty() && Lookup(result).count_present(words())? == 0 {
        let first = Names::of(words().take(NAMED));
        doubts.push(format!(
            "no word of the lexicon occurs. It begins with {first}"
        ));
    }
    if result.manifest().input_options.path.is_some() {
        doubts.extend(about_panel(result)?);
    }
    Ok(doubts)
}

/// Where paths give the columns, a file usually stands for one firm and year. A second one doubles that row of a table,
/// and an empty one looks like a true zero.
fn about_panel(result: &ResultFolder) -> Result<Vec<String>> {
    let parts = result.manifest().input_options.path_parts();
    let columns = parts.iter().map(|name| Column::named(result, name));
    let columns: Vec<_> = columns.filter_map(Result::ok).collect();
    let mut files = Vec::<File>::new();
    result.each_document(|row| {
        let is_empty = row.words == Some(0);
        let has_room = files.len() < MOST_FILES;
        match files.last_mut() {
            Some(file) if file.path == row.source => file.is_empty &= is_empty,
            _ if has_room => {
                let values = columns
                    .iter()
                    .map(|column| column.of(&row).map(String::from));
                files.push(File {
                    values: values.collect(),
                    path: row.source.into(),
                    is_empty,
                });
            }
            _ => {}
        }
        Ok(())
    })?;

    files.sort_by(|a, b| a.values.cmp(&b.values));
    let groups = files.chunk_by(|a, b| a.values == b.values);
    let (crowded, single): (Vec<_>, Vec<_>) = groups.partition(|group| group.len() > 1);
    // Where many files share their values, as those of a month's folder do, that is meant.
    let is_panel = parts.len() > 1 && single.len() >= crowded.len();
    let twins: Vec<_> = crowded.into_iter().flatten().filter(|_| is_panel).collect();
    let empty: Vec<_> = files.iter().filter(|file| file.is_empty).collect();

    let describe = |files: Vec<&File>, what: &str| {
        let paths = Vec::from_iter(files.iter().take(NAMED).map(|file| file.path.as_str()));
        let more = if files.len() > NAMED { ", …" } else { "" };
        let count = plural(files.len() as u64, "file");
        (!files.is_empty()).then(|| format!("{count} {what}: {}{more}", paths.join(", ")))
    };
    let same = format!(
        "have the same {} as another, so a table adds them up",
        parts.join(" and ")
    );
    let doubts = [
        describe(twins, &same),
        describe(empty, "had no text, which a table shows as zeros"),
    ];
    Ok(doubts.into_iter().flatten().collect())
}
