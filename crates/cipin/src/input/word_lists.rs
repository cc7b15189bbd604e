//! Word lists from files and folders.

use std::path::Path;

use cipin_corpus::{Sheet, read_text, read_workbook};
use cipin_storage::Kind;
use cipin_text::{
    LexiconWord, ListEntry, ListKind, Settings, UserWord, WordList, built_in_stop_words,
};

use crate::{Error, Location, Result, grouped};

/// So many of a list's unusable lines get a warning each.
const SHOWN: usize = 3;

/// User words, stop words, lexicons and synonyms, read from files.
#[derive(Clone, Debug, Default)]
pub struct WordLists {
    /// The entries of all dictionaries.
    pub dict: Vec<UserWord>,
    /// The words of all stop lists.
    pub stop_words: Vec<String>,
    /// The entries of all lexicons.
    pub lexicon: Vec<LexiconWord>,
    /// The groups of all lists of synonyms.
    pub synonyms: Vec<Vec<String>>,
    /// The lines that can have no effect, and the files that needed repairs.
    pub warnings: Vec<String>,
    /// Each list that was added, in order.
    pub sources: Vec<ListSource>,
}

/// Where some of the entries came from.
#[derive(Clone, Debug)]
pub struct ListSource {
    /// Its path.
    pub name: String,
    /// What it is for.
    pub kind: ListKind,
    /// Its entries' places among those of its kind. For synonyms, these are groups.
    pub entries: std::ops::Range<usize>,
}

impl WordLists {
    /// Reads files, or folders of them. A stop list may also be `zh`, `en` or `zh,en` for the built-in ones.
    ///
    /// Where a lexicon is several files, a word without a category gets its file's name as one.
    pub fn add(
        &mut self,
        kind: ListKind,
        paths: &[impl AsRef<Path>],
        encoding: Option<&str>,
    ) -> Result {
        for path in paths.iter().map(AsRef::as_ref) {
            let (name, location) = (path.to_string_lossy(), Location::from(path));
            let built_in: Option<Vec<_>> = name.split(',').map(built_in_stop_words).collect();
            if let Some(built_in) = built_in.filter(|_| kind == ListKind::StopWords) {
                self.stop_words.extend(built_in.concat());
                continue;
            }
            let is_folder = matches!(location.kind(), Ok(Kind::Folder));
            let mut entries = Vec::new();
            for file in if is_folder {
                files_in(&location)?
            } else {
                vec![location]
            } {
                let mut own = self.read_file(kind, &file, encoding)?;
                let stem = file
                    .path()
                    .file_stem()
                    .filter(|_| kind == ListKind::Lexicon && (is_folder || paths.len() > 1));
                for entry in own.iter_mut().filter(|entry| entry.category.is_none()) {
                    entry.category = stem.map(|stem| stem.to_string_lossy().into());
                }
                entries.extend(own);
            }
            if entries.is_empty() {
                return Err(Error::EmptyList(
                    name.into(),
                    self.warnings
                        .last()
                        .map(|warning| format!(". {warning}"))
                        .unwrap_or_default(),
                ));
            }
            self.push(kind, &name, entries);
        }
        Ok(())
    }

    /// Adds the text of a list. `name` is for messages.
    pub fn add_text(&mut self, kind: ListKind, name: &str, text: &str) -> Result {
        let list = WordList::parse(text, kind, false)
            .map_err(|error| Error::BadList(name.into(), error))?;
        let entries = self.usable(name, list);
        self.push(kind, name, entries);
        Ok(())
    }

    /// Settings with these lists, and otherwise the default ones.
    pub fn into_settings(self) -> Settings {
        let Self {
            dict,
            stop_words,
            lexicon,
            synonyms,
            ..
        } = self;
        Settings {
            dict,
            stop_words,
            lexicon,
            synonyms,
            ..Settings::default()
        }
    }

    fn read_file(
        &mut self,
        kind: ListKind,
        file: &Location,
        encoding: Option<&str>,
    ) -> Result<Vec<ListEntry>> {
        let name = file.to_string();
        let unreadable = |error| match error {
            error @ (cipin_corpus::Error::Unsuitable { .. } | cipin_corpus::Error::Bad { .. }) => {
                Error::WordList(error)
            }
            error => error.into(),
        };
        if let Some(sheets) = read_workbook(file).map_err(unreadable)? {
            return Ok(self.read_sheets(kind, &name, sheets));
        }
        let (text, repairs) = read_text(file, encoding).map_err(unreadable)?;
        if repairs.invalid > 0 {
            self.warnings.push(format!(
                "{name}: {} invalid byte sequences were replaced",
                repairs.invalid
            ));
        }
        let is_table = [".csv", ".tsv"]
            .iter()
            .any(|ending| name.to_lowercase().ends_with(ending));
        let list = WordList::parse(&text, kind, is_table)
            .map_err(|error| Error::BadList(name.clone(), error))?;
        Ok(self.usable(&name, list))
    }

    /// Where a lexicon is several sheets, a word without a category gets its sheet's name as one.
    fn read_sheets(&mut self, kind: ListKind, file: &str, sheets: Vec<Sheet>) -> Vec<ListEntry> {
        let parse = |(name, rows): Sheet| {
            let rows = rows
                .into_iter()
                .map(|(number, cells)| (number as usize, cells));
            (name, WordList::of_table(rows.collect(), kind))
        };
        let lists: Vec<_> = sheets.into_iter().map(parse).collect();
        // Beside a sheet that names its column of words, one that does not is more likely notes.
        let any_has_header = lists.iter().any(|(_, list)| list.has_header);
        let (lists, notes): (Vec<_>, Vec<_>) = lists
            .into_iter()
            .partition(|(_, list)| list.has_header == any_has_header);
        for (sheet, _) in notes {
            self.warnings.push(format!("{file}: the sheet {sheet:?} was not read, since no header there names a column of words"));
        }
        let (are_categories, mut entries) =
            (kind == ListKind::Lexicon && lists.len() > 1, Vec::new());
        for (sheet, list) in lists {
            for mut entry in self.usable(&format!("{file}/{sheet}"), list) {
                entry.category = entry.category.or(are_categories.then(|| sheet.clone()));
                entries.push(entry);
            }
        }
        entries
    }

    fn usable(
        &mut self,
        name: &str,
        WordList {
            entries, unusable, ..
        }: WordList,
    ) -> Vec<ListEntry> {
        self.warnings.extend(
            unusable
                .iter()
                .take(SHOWN)
                .map(|(line, why)| format!("{name}:{line}: {why}")),
        );
        if unusable.len() > SHOWN {
            self.warnings.push(format!(
                "{name}: {} more entries cannot be used",
                grouped((unusable.len() - SHOWN) as u64)
            ));
        }
        entries
    }

    fn push(&mut self, kind: ListKind, name: &str, entries: Vec<ListEntry>) {
        fn extend<T>(all: &mut Vec<T>, new: impl Iterator<Item = T>) -> std::ops::Range<usize> {
            let start = all.len();
            all.extend(new);
            start..all.len()
        }
        let entries = match kind {
            ListKind::Dict => extend(&mut self.dict, entries.into_iter().map(Into::into)),
            ListKind::StopWords => extend(
                &mut self.stop_words,
                entries.into_iter().map(|entry| entry.word),
            ),
            ListKind::Lexicon => extend(
                &mut self.lexicon,
                entries
                    .into_iter()
                    .map(|ListEntry { word, category, .. }| LexiconWord { word, category }),
            ),
            ListKind::Synonyms => {
                let groups = entries.chunk_by(|a, b| a.category == b.category);
                extend(
                    &mut self.synonyms,
                    groups.map(|group| group.iter().map(|entry| entry.word.clone()).collect()),
                )
            }
        };
        self.sources.push(ListSource {
            name: name.into(),
            kind,
            entries,
        });
    }
}

fn files_in(folder: &Location) -> Result<Vec<Location>> {
    let is_hidden =
        |name: &str| name.starts_with(['.', '_', '~']) || name.eq_ignore_ascii_case("desktop.ini");
    let files = folder
        .list()?
        .into_iter()
        .filter(|entry| !entry.is_folder() && !is_hidden(&entry.name.to_string_lossy()));
    Ok(files.map(|entry| folder.join(&*entry.name)).collect())
}
