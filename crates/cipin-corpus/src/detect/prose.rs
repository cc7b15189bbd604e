//! Finding the body by what the columns hold, when none has a usual name.

use std::collections::{HashMap, HashSet};

use crate::format::text::json;
use crate::format::{Cell, Value};
use crate::record::columns::{Columns, Mapping, Role};
use crate::record::date::DateName;
use crate::{Date, Findings, Names, Options, Problem, Timezone};

/// So many of a file's first records are looked at.
pub(crate) const SURVEYED: usize = 200;

/// A text with this [`amount`] of prose is about a sentence.
pub(crate) const SENTENCE: usize = 20;

/// Less prose than this is not worth a notice when it is left out.
pub(crate) const PHRASE: usize = 5;

/// The body must have so many times the prose of any other column.
const MARGIN: usize = 3;

/// How much prose a cell has, in Chinese characters. Three Latin letters say about as much as one of those.
/// A link, an id, a number or a date has none.
pub(crate) fn amount(cell: &str) -> usize {
    let cell = cell.trim();
    let is_link = cell.contains("://") && cell.starts_with("http") && !cell.contains(' ');
    if is_link || cell.bytes().all(|byte| byte.is_ascii_graphic()) || is_numeric(cell) {
        return 0;
    }
    let letters = cell.chars().filter(|c| c.is_alphabetic());
    letters
        .map(|c| if c.len_utf8() < 3 { 1 } else { 3 })
        .sum::<usize>()
        / 3
}

/// Whether a column's name is one that scrapers give to the text, though it is not among the usual names.
fn suggests_body(name: &str) -> bool {
    [
        "内容", "內容", "正文", "全文", "文本", "评论", "短评", "弹幕",
    ]
    .iter()
    .any(|end| name.trim().ends_with(end))
}

/// Whether a cell is a number, a date or a time.
pub(crate) fn is_numeric(cell: &str) -> bool {
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    digits > 0 && digits >= cell.chars().filter(|c| c.is_alphabetic()).count()
}

/// The distinct values of each column in a file's first records.
#[derive(Default)]
pub(crate) struct Survey {
    names: Vec<String>,
    values: HashMap<String, HashSet<String>>,
    pub records: usize,
    /// Whether the records have different columns.
    names_vary: bool,
    /// The columns that hold lists of records with prose.
    with_records: HashSet<String>,
}

impl Survey {
    pub fn of_rows(names: &[String], rows: &[Vec<String>]) -> Self {
        let mut survey = Self {
            names: names.into(),
            records: rows.len(),
            ..Self::default()
        };
        for (name, cell) in rows.iter().flat_map(|row| names.iter().zip(row)) {
            survey
                .values
                .entry(name.clone())
                .or_default()
                .insert(cell.clone());
        }
        survey
    }

    pub fn add_record(&mut self, cells: &[Cell]) {
        self.names_vary |=
            self.records > 0 && !self.names.iter().eq(cells.iter().map(|cell| &cell.name));
        for cell in cells {
            match (cell.text(), &cell.value) {
                // What is nested too deep to be read must still keep a lesser column from passing for the body.
                (Err(_), Value::Json(nested)) => {
                    if nested.get().starts_with('[') && json::prose(nested) >= 2 * PHRASE {
                        self.with_records.insert(cell.name.to_string());
                    }
                    self.add(&cell.name, nested.get());
                }
                (text, _) => self.add(&cell.name, &text.unwrap_or_default()),
            }
        }
        self.records += 1;
    }

    fn add(&mut self, name: &str, cell: &str) {
        let values = self.values.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            HashSet::new()
        });
        values.insert(cell.into());
    }

    fn values(&self, column: usize) -> impl Iterator<Item = &String> {
        self.values.get(&self.names[column]).into_iter().flatten()
    }

    /// A value that is repeated, such as a category or a video's name, counts once.
    fn prose(&self, column: usize) -> usize {
        self.values(column).map(|value| amount(value)).sum()
    }

    /// The column with the most prose.
    pub fn fullest(&self) -> Option<usize> {
        (0..self.names.len()).max_by_key(|&column| self.prose(column))
    }

    /// Refuses columns that have no body, or that lack one that the user named.
    pub fn findings(&self, columns: &Columns) -> Result<Findings, Problem> {
        // Records may each use another of the usual names. The names are then judged one at a time.
        let alone =
            |column: usize| Some(columns.map(&self.names[column..=column]).ok()?.first()?.1);
        let together = columns.map(&self.names).ok().filter(|_| !self.names_vary);
        let role = |column: usize| match &together {
            Some(mapping) => mapping
                .iter()
                .find(|(own, _)| *own == column)
                .map(|&(_, role)| role),
            None => alone(column),
        };
        let mut free: Vec<_> = (0..self.names.len())
            .filter(|&column| matches!(role(column), None | Some(Role::Kept(_))))
            .map(|column| (self.prose(column), column))
            .collect();
        free.sort_by_key(|&(prose, _)| std::cmp::Reverse(prose));
        let earlier_body = self.column(columns.precedent.body.as_ref());
        let body = match columns.require(&self.names) {
            Err(Problem::NoBody(_)) if earlier_body.is_some() => {
                free.retain(|&(_, column)| Some(column) != earlier_body);
                earlier_body
            }
            Err(no_body @ Problem::NoBody(_)) => {
                let titles = (0..self.names.len())
                    .filter(|&column| role(column) == Some(Role::Field(Options::TITLE)));
                let in_title: usize = titles.map(|column| self.prose(column)).sum();
                let least = SENTENCE.max(3 * self.records).max(in_title);
                let body = self.by_content(&free, least).ok_or(no_body)??;
                free.retain(|&(_, column)| column != body);
                Some(body)
            }
            required => required.map(|()| None)?,
        };
        // Where the body was a guess, the user must also hear of lesser columns, such as titles under another name.
        let least = if body.is_some() { 3 } else { SENTENCE };
        free.retain(|&(prose, column)| {
            (prose >= least * self.records.max(1) || self.has_records(column))
                && role(column).is_none()
        });
        let name = |column: usize| self.names[column].clone();
        let mut findings = Findings {
            body: body.map(name),
            ..Findings::default()
        };
        free.into_iter()
            .for_each(|(_, column)| findings.leave_out_column(&self.names[column]));
        let date = self
            .column(columns.precedent.date.as_ref())
            .or_else(|| self.date())
            .filter(|&column| columns.needs_date && body != Some(column));
        findings.date = date.map(name);
        let named = (0..self.names.len()).filter_map(|column| Some((role(column)?, column)));
        let named = named
            .filter(|(role, _)| !matches!(role, Role::Kept(_)))
            .chain(date.map(|column| (Role::Date, column)));
        for (role, column) in named.chain(body.map(|column| (Role::Field(Options::BODY), column))) {
            findings
                .roles
                .push((columns.name(role).into(), name(column)));
        }
        Ok(findings)
    }

    /// The body among some columns, which come with their prose, the fullest first. `None` if none has enough.
    fn by_content(&self, free: &[(usize, usize)], least: usize) -> Option<Result<usize, Problem>> {
        let (&(most, fullest), others) = free.split_first()?;
        let telling: Vec<_> = free
            .iter()
            .map(|&(_, column)| column)
            .filter(|&column| self.is_named_as_text(column))
            .collect();
        let is_close = |&&(prose, column): &&(usize, usize)| {
            most < MARGIN * prose && !self.has_records(column)
        };
        match (&telling[..], others.iter().find(is_close)) {
            // The last page of a scrape may have one short comment.
            (&[only], _) if most < least => Some(Ok(only)),
            _ if most < least => None,
            (_, Some(&(_, close))) => Some(Err(self.compete(fullest, close))),
            // Users' signatures may well be longer than their comments.
            (&[named, ..], _) if !telling.contains(&fullest) => {
                Some(Err(self.compete(named, fullest)))
            }
            _ => Some(Ok(fullest)),
        }
    }

    /// Whether a column's name suggests the text, and its values bear that out: they are more than a flag, or a link's caption.
    fn is_named_as_text(&self, column: usize) -> bool {
        let texts = self.values(column).filter(|value| amount(value) > 1);
        suggests_body(&self.names[column]) && texts.count() >= self.records.clamp(1, 3)
    }

    /// Whether a column holds lists of records with prose, such as the replies to a comment.
    fn has_records(&self, column: usize) -> bool {
        self.with_records.contains(&self.names[column])
    }

    fn column(&self, name: Option<&String>) -> Option<usize> {
        self.names.iter().position(|own| Some(own) == name)
    }

    /// The likeliest of the columns that have a date's name, and mostly dates.
    fn date(&self) -> Option<usize> {
        let ranked = |column: usize| {
            let name = DateName::of(&self.names[column])?;
            let filled = || self.values(column).filter(|value| !value.trim().is_empty());
            let dates: Vec<_> = filled()
                .filter_map(|value| Date::read(value, Timezone::default()))
                .collect();
            // A bare 2015 under `playtime` is more likely a number than a year.
            let lacks_days = !dates.iter().any(Date::has_day);
            let recent = filled()
                .filter(|value| {
                    Date::is_recent(value) && Date::read(value, Timezone::default()).is_none()
                })
                .count();
            (2 * (dates.len() + recent) > filled().count()).then_some((
                name == DateName::Secondary,
                lacks_days,
                name,
                column,
            ))
        };
        (0..self.names.len())
            .filter_map(ranked)
            .min()
            .map(|(.., column)| column)
    }

    fn compete(&self, a: usize, b: usize) -> Problem {
        let longest = |column| {
            self.values(column)
                .max_by_key(|value| (amount(value), *value))
        };
        let samples = [a, b].into_iter().filter_map(longest);
        Problem::ProseCompetes(
            Names::of([&self.names[a], &self.names[b]]),
            Names::of(samples),
        )
    }

    /// The one column without a role, if there is just one, that repeats a few short values.
    pub fn label(&self, taken: &Mapping) -> Option<String> {
        let is_label = |&column: &usize| {
            let filled = || self.values(column).filter(|value| !value.trim().is_empty());
            taken
                .iter()
                .all(|&(other, role)| other != column || matches!(role, Role::Kept(_)))
                && (1..=self.records / 2).contains(&filled().count())
                && filled().all(|value| amount(value) < SENTENCE)
        };
        match (0..self.names.len()).filter(is_label).collect::<Vec<_>>()[..] {
            [column] => Some(self.names[column].clone()),
            _ => None,
        }
    }
}
