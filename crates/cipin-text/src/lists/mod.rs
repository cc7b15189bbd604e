//! Word lists, as people write them. Dictionaries, stop lists, lexicons and synonyms share one reader.

mod cells;
mod jieba_line;
mod json;
mod table;

use serde::{Deserialize, Serialize};

use crate::chars::{is_han, is_term};
use crate::markup::emoji;

/// An entry of a user dictionary.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserWord {
    /// As the user wrote it.
    pub word: String,
    /// 0 takes a Han word out of the dictionary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frequency: Option<u32>,
    /// Its part of speech.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
}

impl UserWord {
    /// The tag of a new word that is given none: a proper noun.
    pub(crate) const TAG: &str = "nz";
}

/// What a list is for. Where a file could be read in two ways, this decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ListKind {
    /// Words with frequencies and tags.
    Dict,
    /// Words alone. A sign such as `#` is an entry, so there are no comments.
    StopWords,
    /// Words with categories.
    Lexicon,
    /// Groups of words. Each entry's category is the first word of its group.
    Synonyms,
}

/// A word of a list, with whatever stands beside it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListEntry {
    /// As the user wrote it.
    pub word: String,
    /// For a dictionary.
    pub frequency: Option<u32>,
    /// Its part of speech.
    pub tag: Option<String>,
    /// Its class in a lexicon, or its first synonym.
    pub category: Option<String>,
}

impl ListEntry {
    fn of(word: &str) -> Self {
        Self {
            word: word.trim().into(),
            ..Self::default()
        }
    }
}

impl From<ListEntry> for UserWord {
    fn from(
        ListEntry {
            word,
            frequency,
            tag,
            ..
        }: ListEntry,
    ) -> Self {
        Self {
            word,
            frequency,
            tag,
        }
    }
}

/// A list that begins as JSON does, but is not JSON.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{line}: invalid JSON: {cause}")]
pub struct ListError {
    /// Counted from 1.
    pub line: usize,
    cause: String,
}

/// The words of one file.
#[derive(Debug)]
pub struct WordList {
    kind: ListKind,
    /// In the order of the file.
    pub entries: Vec<ListEntry>,
    /// The number of each line that has no effect, or perhaps not the intended one, and why.
    pub unusable: Vec<(usize, String)>,
    /// Whether a header names the column of the words.
    pub has_header: bool,
}

/// A line's number, and its cells.
type Row = (usize, Vec<String>);

impl WordList {
    /// Reads a file's text. `is_table` says that its name is that of a CSV or TSV file.
    pub fn parse(text: &str, kind: ListKind, is_table: bool) -> Result<Self, ListError> {
        if json::is_json(text) {
            return json::parse(text, Self::new(kind));
        }
        Ok(Self::parse_lines(text, kind, is_table))
    }

    fn parse_lines(text: &str, kind: ListKind, is_table: bool) -> Self {
        let rows: Vec<Row> = lines(text)
            .map(|(number, line)| (number, cells::split(line)))
            .collect();
        let has_tabs = text.contains('\t') && lines(text).all(|(_, line)| line.contains('\t'));
        Self::of_rows(rows, kind, is_table || has_tabs)
    }

    /// Whether a table's header has a usual name for the column of the words.
    pub fn names_words(header: Vec<String>) -> bool {
        table::word_column(&(0, header)).is_some()
    }

    /// Reads the rows of a workbook, each with its number.
    pub fn of_table(rows: Vec<(usize, Vec<String>)>, kind: ListKind) -> Self {
        let trim = |cells: Vec<String>| cells.iter().map(|cell| cell.trim().into()).collect();
        Self::of_rows(
            rows.into_iter()
                .map(|(number, cells)| (number, trim(cells)))
                .collect(),
            kind,
            true,
        )
    }

    fn new(kind: ListKind) -> Self {
        Self {
            kind,
            entries: Vec::new(),
            unusable: Vec::new(),
            has_header: false,
        }
    }

    fn of_rows(mut rows: Vec<Row>, kind: ListKind, is_table: bool) -> Self {
        let mut list = Self::new(kind);
        rows.retain(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()));
        if is_table {
            let titles = rows.drain(..table::title_rows(&rows, kind));
            let explain = |(number, cells): Row| {
                (number, format!("{:?} is taken for a title", cells.concat()))
            };
            list.unusable.extend(titles.map(explain));
        }
        table::drop_row_numbers(&mut rows);
        list.has_header = table::has_header(&rows, is_table);
        if kind == ListKind::Synonyms {
            for (number, cells) in &rows[usize::from(table::has_header(&rows, true))..] {
                list.add_group(
                    *number,
                    cells.iter().flat_map(|cell| cells::words(cell)).collect(),
                );
            }
        } else if let Some(table) = table::Layout::of(&mut rows, kind, is_table) {
            if matches!(table, table::Layout::CategoryRows) {
                list.unusable.push((
                    rows[0].0,
                    "the table is wide, so each row is taken for a category and its words".into(),
                ));
            }
            table.each_entry(&rows, |number, entry| list.add(number, entry));
        } else {
            rows.iter()
                .for_each(|(number, cells)| list.add_line(*number, cells));
        }
        list
    }

    /// Adds a line of a list that is no table: one of jieba's, or several words.
    fn add_line(&mut self, number: usize, cells: &[String]) {
        let is_figure = |cell: &String| table::is_number(cell);
        let is_tag = |cell: &String| {
            jieba_line::is_known_tag(cell)
                || self.kind == ListKind::Dict && jieba_line::is_tag(cell) && cells.len() <= 3
        };
        let filled: Vec<_> = cells.iter().filter(|cell| !cell.is_empty()).collect();
        if let [word, rest @ ..] = &filled[..]
            && !rest.is_empty()
            && !is_figure(word)
            && rest.iter().all(|cell| {
                is_figure(cell) || is_tag(cell) && (word.ends_with(is_han) || is_figure(rest[0]))
            })
        {
            let frequency = rest
                .iter()
                .find(|cell| is_figure(cell))
                .and_then(|cell| table::frequency(cell));
            let tag = rest
                .iter()
                .find(|cell| !is_figure(cell))
                .map(|cell| cell.to_string());
            return self.add(
                number,
                ListEntry {
                    frequency,
                    tag,
                    ..ListEntry::of(word)
                },
            );
        }
        // A lexicon may have a line for each category, as in `技术：大数据、云计算`.
        let headed = filled
            .first()
            .and_then(|first| first.split_once([':', '：']))
            .filter(|(_, words)| self.kind == ListKind::Lexicon && words.contains('、'));
        let category = headed.map(|(category, _)| category.trim().to_owned());
        let cells = headed.map(|(_, words)| words).into_iter().chain(
            filled
                .iter()
                .skip(usize::from(headed.is_some()))
                .map(|cell| cell.as_str()),
        );
        for word in cells.flat_map(cells::words).collect::<Vec<_>>() {
            let entry = jieba_line::parse(word);
            // Outside a dictionary, `iPhone 12` is more likely a word than a word and its frequency.
            let is_jiebas = self.kind == ListKind::Dict
                || entry.word.ends_with(is_han)
                || entry.frequency.is_some() && entry.tag.is_some();
            self.add(
                number,
                ListEntry {
                    category: category.clone(),
                    ..if is_jiebas {
                        entry
                    } else {
                        ListEntry::of(word)
                    }
                },
            );
        }
    }

    fn add_group(&mut self, number: usize, words: Vec<&str>) {
        for word in &words {
            self.add(
                number,
                ListEntry {
                    category: Some(words[0].into()),
                    ..ListEntry::of(word)
                },
            );
        }
    }

    fn add(&mut self, number: usize, entry: ListEntry) {
        let word = &entry.word;
        let problem = match self.kind {
            _ if word.is_empty() => return,
            ListKind::StopWords => None,
            ListKind::Lexicon if emoji::spell(word).is_some() => None,
            _ if !is_term(word) => Some("has no letter or digit, so it cannot be a term"),
            _ if word.starts_with("# ") || word.contains(" # ") => {
                Some("looks like a comment, which a list cannot have")
            }
            _ => None,
        };
        match problem {
            Some(problem) => self.unusable.push((number, format!("{word:?} {problem}"))),
            None => self.entries.push(entry),
        }
    }
}

/// The entries of a dictionary's lines.
#[derive(Debug, Default)]
pub struct Dictionary {
    /// In the order of their lines.
    pub words: Vec<UserWord>,
    /// The number of each line that can have no effect, and why.
    pub unusable: Vec<(usize, String)>,
}

impl Dictionary {
    /// Short for [`WordList::parse`], for text that is not JSON.
    pub fn parse(text: &str) -> Self {
        let WordList {
            entries, unusable, ..
        } = WordList::parse_lines(text, ListKind::Dict, false);
        Self {
            words: entries.into_iter().map(Into::into).collect(),
            unusable,
        }
    }
}

/// Short for [`WordList::parse`], for a stop list that is not JSON.
pub fn parse_stop_words(text: &str) -> Vec<String> {
    WordList::parse_lines(text, ListKind::StopWords, false)
        .entries
        .into_iter()
        .map(|entry| entry.word)
        .collect()
}

/// NLTK's list for `zh` or `en`. That for `zh` also has the Traditional forms.
pub fn built_in_stop_words(language: &str) -> Option<Vec<String>> {
    const TRADITIONAL: &str = include_str!(concat!(env!("OUT_DIR"), "/traditional_stop_words"));
    let words = stop_words::lookup(language).filter(|_| matches!(language, "zh" | "en"))?;
    let traditional = TRADITIONAL.lines().filter(|_| language == "zh");
    Some(
        words
            .iter()
            .copied()
            .chain(traditional)
            .map(|word| word.trim().into())
            .collect(),
    )
}

/// The lines that are not blank, numbered, whatever ends them.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text
        .split('\n')
        .flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..)
        .zip(lines.map(|line| line.trim_start_matches('\u{feff}')))
        .filter(|(_, line)| !line.trim().is_empty())
}
