//! What documents can be chosen and grouped by.

use std::borrow::Cow;
use std::cmp::Ordering;

use chrono::NaiveDate;
use cipin_corpus::Names;

use crate::{DocumentRow, Mismatch, Result, ResultFolder};

/// A stretch of time. Its values are `2020`, `2020-Q1`, `2020-01` or `2020-01-02`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Period {
    Year,
    Quarter,
    Month,
    Day,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Column {
    Id,
    Label,
    File,
    /// As exact as the input gave it.
    Date,
    Period(Period),
    Kept(usize),
}

const BUILT_IN: [(&str, Column); 8] = [
    ("label", Column::Label),
    ("id", Column::Id),
    ("file", Column::File),
    ("year", Column::Period(Period::Year)),
    ("quarter", Column::Period(Period::Quarter)),
    ("month", Column::Period(Period::Month)),
    ("day", Column::Period(Period::Day)),
    ("date", Column::Date),
];

impl Column {
    /// A kept column hides a built-in one of its name.
    pub fn named(result: &ResultFolder, name: &str) -> Result<Self> {
        let manifest = result.manifest();
        let kept = manifest
            .kept
            .iter()
            .enumerate()
            .map(|(place, name)| (name.as_str(), Self::Kept(place)));
        let all = kept.chain(BUILT_IN);
        let found = all
            .clone()
            .find(|(own, _)| *own == name)
            .or_else(|| all.clone().find(|(own, _)| own.eq_ignore_ascii_case(name)));
        match found.map(|(_, column)| column) {
            None => Err(
                Mismatch::NoSuchColumn(name.into(), Names::of(all.map(|(name, _)| name))).into(),
            ),
            Some(Self::Date | Self::Period(_))
                if manifest.dated_documents == 0 && manifest.subset.is_empty() =>
            {
                Err(Mismatch::NoDates(name.into()).into())
            }
            Some(column) => Ok(column),
        }
    }

    /// `None` if the document has no value there.
    pub fn of<'a>(self, row: &DocumentRow<'a>) -> Option<Cow<'a, str>> {
        match self {
            Self::Id => Some(row.id.into()),
            Self::Label => row.label.map(Into::into),
            Self::File => Some(row.source.into()),
            Self::Date => row.date.map(Into::into),
            Self::Period(period) => period.of(row.date?),
            Self::Kept(place) => Some(row.kept[place].as_str())
                .filter(|value| !value.is_empty())
                .map(Into::into),
        }
    }
}

impl Period {
    /// `None` if the date is not so exact.
    pub fn of(self, date: &str) -> Option<Cow<'_, str>> {
        match self {
            Self::Year => date.get(..4).map(Into::into),
            Self::Quarter => Some(
                format!(
                    "{}-Q{}",
                    date.get(..4)?,
                    date.get(5..7)?.parse::<u8>().ok()?.div_ceil(3)
                )
                .into(),
            ),
            Self::Month => date.get(..7).map(Into::into),
            Self::Day => date.get(..10).map(Into::into),
        }
    }

    /// Every value from the one that holds the date `first` to the one that holds `last`.
    pub fn all(self, first: &str, last: &str) -> Vec<String> {
        let day = |date: &str| {
            let mut parts = date.split('-').map(|part| part.parse::<u32>().ok());
            NaiveDate::from_ymd_opt(
                parts.next()?? as i32,
                parts.next().unwrap_or(Some(1))?,
                parts.next().unwrap_or(Some(1))?,
            )
        };
        let days = day(first)
            .into_iter()
            .flat_map(|first| first.iter_days())
            .take_while(|&own| Some(own) <= day(last));
        let mut all: Vec<String> = days
            .filter_map(|day| Some(self.of(&day.to_string())?.into()))
            .collect();
        all.dedup();
        all
    }
}

/// Whether a kept column of this name holds years.
pub(crate) fn names_a_year(name: &str) -> bool {
    matches!(&*name.to_lowercase(), "year" | "年份" | "年度")
}

/// Sites give their likes and views as `1,024`, `1.2万` or `10万+`.
fn number(value: &str) -> Option<f64> {
    const UNITS: [(&str, &str); 5] = [
        ("万", "e4"),
        ("萬", "e4"),
        ("亿", "e8"),
        ("億", "e8"),
        ("w", "e4"),
    ];
    let spelled_out = || {
        let is_grouped = value
            .split(',')
            .skip(1)
            .all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3);
        let may_be_number = value.starts_with(|c: char| c.is_ascii_digit()) && is_grouped;
        let plain = may_be_number.then(|| value.trim_end_matches('+').replace(',', ""))?;
        UNITS
            .iter()
            .fold(plain, |text, (unit, power)| text.replace(unit, power))
            .parse()
            .ok()
    };
    value
        .parse()
        .ok()
        .or_else(spelled_out)
        .filter(|number: &f64| number.is_finite())
}

/// How two values compare if both are numbers. An id of 19 digits is too long for a float.
pub(crate) fn compare_numbers(a: &str, b: &str) -> Option<Ordering> {
    let by_float = number(a)?.partial_cmp(&number(b)?)?;
    Some(by_float.then_with(|| {
        a.parse::<i128>()
            .ok()
            .zip(b.parse().ok())
            .map_or(Ordering::Equal, |(a, b)| a.cmp(&b))
    }))
}

pub(crate) fn is_number(value: &str) -> bool {
    number(value).is_some()
}

/// The order that values are listed in: numbers, then text, and last the documents that have none.
pub(crate) fn listing_order(a: &str, b: &str) -> Ordering {
    let by_number = || {
        number(a)
            .unwrap_or(f64::INFINITY)
            .total_cmp(&number(b).unwrap_or(f64::INFINITY))
    };
    a.is_empty()
        .cmp(&b.is_empty())
        .then_with(by_number)
        .then(a.cmp(b))
}
