//! Lists that are tables: which column has the words, and which their categories.

use foldhash::HashSet;

use super::jieba_line::is_tag;
use super::{ListEntry, ListKind, Row, cells};
use crate::chars::is_han;

const WORD_NAMES: [&str; 17] = [
    "词语",
    "词",
    "词汇",
    "单词",
    "词条",
    "关键词",
    "特征词",
    "停用词",
    "标准词",
    "詞語",
    "關鍵詞",
    "word",
    "words",
    "term",
    "terms",
    "keyword",
    "keywords",
];
/// A column whose name has one of these in it.
const CATEGORY_NAMES: [&str; 12] = [
    "类别",
    "類別",
    "分类",
    "类型",
    "维度",
    "主题",
    "极性",
    "categor",
    "class",
    "label",
    "type",
    "sentiment",
];
const FREQUENCY_NAMES: [&str; 4] = ["词频", "频率", "freq", "count"];
const TAG_NAMES: [&str; 3] = ["词性", "tag", "pos"];
/// Two columns under such names are two categories, however short they are.
const OPPOSITES: [&str; 6] = ["积极", "消极", "正面", "负面", "positive", "negative"];

pub(super) enum Layout {
    /// Each row has a word, and perhaps these beside it.
    Rows {
        word: usize,
        category: Option<usize>,
        frequency: Option<usize>,
        tag: Option<usize>,
    },
    /// Each column has the words of the category that heads it.
    Columns(Vec<String>),
    /// Each row has a category, and then its words.
    CategoryRows,
}

fn cell(row: &Row, column: usize) -> &str {
    row.1.get(column).map_or("", String::as_str)
}

pub(super) fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok() && !is_tag(cell)
}

pub(super) fn frequency(cell: &str) -> Option<u32> {
    cell.parse::<f64>()
        .ok()
        .filter(|&number| number >= 0.0)
        .map(|number| number.ceil() as u32)
}

pub(super) fn word_column(header: &Row) -> Option<usize> {
    header.1.iter().position(|name| {
        WORD_NAMES
            .iter()
            .any(|known| known.eq_ignore_ascii_case(name))
    })
}

/// In a plain list the first line may be the word 关键词 itself, so there it takes a second name.
pub(super) fn has_header(rows: &[Row], is_table: bool) -> bool {
    let Some(first) = rows.first().filter(|first| word_column(first).is_some()) else {
        return false;
    };
    let has_other_name = named(first, &CATEGORY_NAMES)
        .or(named(first, &FREQUENCY_NAMES))
        .or(named(first, &TAG_NAMES))
        .is_some();
    (is_table || has_other_name) && rows.len() > 1
}

fn named(header: &Row, names: &[&str]) -> Option<usize> {
    header
        .1
        .iter()
        .position(|own| names.iter().any(|name| own.to_lowercase().contains(name)))
}

/// How many of the first rows are a title: they have one cell each, and stand above a header.
pub(super) fn title_rows(rows: &[Row], kind: ListKind) -> usize {
    let has_one_cell = |row: &&Row| row.1.iter().filter(|cell| !cell.is_empty()).count() == 1;
    let begins_with_header = |first: &usize| {
        let mut sample: Vec<_> = rows[*first..].iter().take(100).cloned().collect();
        drop_row_numbers(&mut sample);
        let has_names = |names: &[String]| names.iter().all(|name| !name.is_empty());
        // In one column, a word such as 关键词 may stand anywhere.
        let is_wide = sample.first().is_some_and(|row| !has_one_cell(&row));
        (*first == 0 || is_wide) && has_header(&sample, true)
            || matches!(Layout::of(&mut sample, kind, true), Some(Layout::Columns(names)) if has_names(&names))
    };
    let most = rows.iter().take(3).take_while(has_one_cell).count();
    (0..=most).find(begins_with_header).unwrap_or(0)
}

/// Takes off a first column that only numbers the rows.
pub(super) fn drop_row_numbers(rows: &mut [Row]) {
    let is_numbered = |(_, cells): &Row| {
        cells.len() > 1 && cells[0].parse::<u32>().is_ok() && !is_number(&cells[1])
    };
    let below_header = &rows[usize::from(rows.len() > 1)..];
    let ascends =
        below_header.is_sorted_by(|a, b| cell(a, 0).parse::<u32>().ok() < cell(b, 0).parse().ok());
    if !rows.is_empty() && ascends && below_header.iter().all(is_numbered) && rows[0].1.len() > 1 {
        rows.iter_mut().for_each(|(_, cells)| drop(cells.remove(0)));
    }
}

/// What a column holds.
struct Column {
    filled: usize,
    distinct: usize,
    are_numbers: bool,
    are_tags: bool,
    /// Whether most of its cells list several words.
    has_lists: bool,
}

impl Column {
    fn of(rows: &[Row], column: usize) -> Self {
        let filled: Vec<_> = rows
            .iter()
            .map(|row| cell(row, column))
            .filter(|cell| !cell.is_empty())
            .collect();
        Self {
            distinct: filled.iter().collect::<HashSet<_>>().len(),
            are_numbers: filled.iter().all(|cell| is_number(cell)),
            are_tags: filled.iter().all(|cell| is_tag(cell)),
            has_lists: 2 * filled.iter().filter(|cell| cell.contains('、')).count() > filled.len(),
            filled: filled.len(),
        }
    }

    fn repeats(&self) -> bool {
        3 * self.distinct <= 2 * self.filled
    }
}

impl Layout {
    /// `None` if the rows are only lines of words. A header is taken out of them.
    pub fn of(rows: &mut Vec<Row>, kind: ListKind, is_table: bool) -> Option<Self> {
        if !is_table {
            part_pairs(rows, kind);
        }
        let width = rows.iter().map(|(_, cells)| cells.len()).max()?;
        if has_header(rows, is_table) {
            let header = rows.remove(0);
            let word = word_column(&header)?;
            let columns: Vec<_> = (0..width).map(|column| Column::of(rows, column)).collect();
            let (frequency, tag) = (named(&header, &FREQUENCY_NAMES), named(&header, &TAG_NAMES));
            let may_be_category = |&column: &usize| {
                column != word && Some(column) != tag && !columns[column].are_numbers
            };
            let category = named(&header, &CATEGORY_NAMES).or_else(|| {
                (0..width)
                    .filter(may_be_category)
                    .find(|&column| width == 2 || columns[column].repeats())
            });
            return Some(Self::Rows {
                word,
                category,
                frequency,
                tag,
            });
        }
        let is_even = rows.iter().all(|(_, cells)| cells.len() == width);
        if width == 1 || !is_even && !is_table {
            return None;
        }

        // A header of unknown names shows itself above a column of numbers.
        let is_unknown_header = rows.len() > 2
            && (0..width).any(|column| {
                let (below, name) = (Column::of(&rows[1..], column), cell(&rows[0], column));
                below.are_numbers
                    && below.filled == rows.len() - 1
                    && !name.is_empty()
                    && !is_number(name)
            });
        let columns: Vec<_> = (0..width)
            .map(|column| Column::of(&rows[usize::from(is_unknown_header)..], column))
            .collect();
        let layout = Self::without_header(rows, &columns, kind, is_table)?;
        if is_unknown_header || matches!(layout, Self::Columns(_)) {
            rows.remove(0);
        }
        Some(layout)
    }

    fn without_header(
        rows: &[Row],
        columns: &[Column],
        kind: ListKind,
        is_table: bool,
    ) -> Option<Self> {
        let all = || (0..columns.len()).filter(|&column| columns[column].filled > 0);
        let texts = || all().filter(|&column| !columns[column].are_numbers);
        let word = texts()
            .find(|&column| columns[column].has_lists)
            .or_else(|| texts().find(|&column| !columns[column].repeats()))
            .or(texts().next())?;
        if !is_table && rows.iter().any(|row| is_number(cell(row, 1))) && !columns[1].are_numbers {
            // Some lines have a frequency and others a second word.
            return None;
        }
        let frequency = all().find(|&column| columns[column].are_numbers);
        let tag = texts().find(|&column| {
            column != word
                && columns[column].are_tags
                && (!columns[word].are_tags || is_table || frequency.is_some())
        });
        // A score such as 1 or -1 is a category too.
        let is_score =
            |&column: &usize| columns[column].repeats() && columns[column].distinct <= 10;
        let repeating = texts().find(|&column| column != word && columns[column].repeats());
        let category = repeating
            .or(tag.filter(|_| frequency.is_none()))
            .or(frequency.filter(is_score).filter(|_| tag.is_none()));
        let by_rows = |category| {
            Some(Self::Rows {
                word,
                category,
                frequency,
                tag,
            })
        };

        let is_all_words = repeating.is_none()
            && frequency.is_none()
            && !columns[word].has_lists
            && (tag.is_none() || kind == ListKind::Lexicon && columns.len() > 2);
        let is_ragged = all().any(|column| columns[column].filled < rows.len());
        let are_opposites = rows[0].1.iter().all(|name| {
            OPPOSITES
                .iter()
                .any(|known| name.to_lowercase().starts_with(known))
        });
        // Among four words, some would share a category.
        let has_no_categories =
            rows.len() > 3 && all().all(|column| columns[column].distinct == rows.len());
        let has_categories_on_top = are_opposites
            || is_all_words
                && (is_table || is_ragged)
                && rows.len() > 1
                && (columns.len() > 2 || is_ragged || has_no_categories || rows.len() > 20);
        let other = texts().find(|&column| column != word);
        // A lexicon has far more words in a category than it has categories.
        let is_turned = columns.len() >= 8 && columns.len() > 2 * rows.len();
        match kind {
            ListKind::Lexicon if has_categories_on_top && is_turned => Some(Self::CategoryRows),
            ListKind::Lexicon if has_categories_on_top && rows[0].1.len() == columns.len() => {
                Some(Self::Columns(rows[0].1.clone()))
            }
            _ if !is_all_words => by_rows(category.or(other.filter(|_| columns[word].has_lists))),
            // Two cells on every line are a word and its category. But a stop list has no use for one.
            ListKind::Lexicon if columns.len() == 2 => by_rows(other),
            ListKind::Dict if columns.len() == 2 && rows.len() > 1 => by_rows(other),
            _ => None,
        }
    }

    pub fn each_entry(&self, rows: &[Row], mut each: impl FnMut(usize, ListEntry)) {
        let filled = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        match *self {
            Self::Rows {
                word,
                category,
                frequency: count,
                tag,
            } => {
                // A merged cell is stored in its first row alone, and then the category stands before the words.
                let mut last_category = None;
                for row in rows {
                    let own = category.and_then(|column| filled(cell(row, column)));
                    last_category = own.or(last_category.filter(|_| category < Some(word)));
                    let count = count.and_then(|column| frequency(cell(row, column)));
                    let tag = tag
                        .and_then(|column| filled(cell(row, column)))
                        .filter(|tag| is_tag(tag));
                    for word in cells::words(cell(row, word)) {
                        each(
                            row.0,
                            ListEntry {
                                word: word.into(),
                                frequency: count,
                                tag: tag.clone(),
                                category: last_category.clone(),
                            },
                        );
                    }
                }
            }
            Self::CategoryRows => {
                for row in rows {
                    for word in row.1.iter().skip(1).flat_map(|cell| cells::words(cell)) {
                        each(
                            row.0,
                            ListEntry {
                                category: filled(cell(row, 0)),
                                ..ListEntry::of(word)
                            },
                        );
                    }
                }
            }
            Self::Columns(ref names) => {
                for (column, name) in names.iter().enumerate() {
                    for (row, word) in rows.iter().flat_map(|row| {
                        cells::words(cell(row, column)).map(move |word| (row, word))
                    }) {
                        each(
                            row.0,
                            ListEntry {
                                category: filled(name),
                                ..ListEntry::of(word)
                            },
                        );
                    }
                }
            }
        }
    }
}

/// If every line is a Chinese word, a space and one more, those are two cells.
fn part_pairs(rows: &mut [Row], kind: ListKind) {
    fn pair(cells: &[String]) -> Option<[&str; 2]> {
        let [line] = cells else { return None };
        <[&str; 2]>::try_from(line.split_whitespace().collect::<Vec<_>>())
            .ok()
            .filter(|[word, _]| word.contains(is_han) && !line.contains('、'))
    }
    // A dictionary's own lines have a frequency or a tag there.
    let is_jiebas = |second: &str| kind == ListKind::Dict && second.is_ascii();
    if rows.len() > 1
        && rows
            .iter()
            .all(|(_, cells)| pair(cells).is_some_and(|[_, second]| !is_jiebas(second)))
    {
        for (_, cells) in rows {
            *cells = pair(cells).into_iter().flatten().map(Into::into).collect();
        }
    }
}
