//! Choosing documents by their columns.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use cipin_corpus::{Date, Names, Timezone};

use super::column::{Column, Period, compare_numbers, is_number};
use crate::{DocumentRow, Error, Mismatch, Result, ResultFolder, Usage};

/// Each operator, with how a document's value may compare with the given one. Longer ones come first.
const OPERATORS: [(&str, &[Ordering]); 7] = [
    ("!=", &[Equal]),
    ("==", &[Equal]),
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("=", &[Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

/// A test of one column, such as `year>=2020` or `source=新华社,人民网`. Get one with `parse`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    column: String,
    operator: &'static str,
    accepted: &'static [Ordering],
    value: String,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let operator_at = |(at, _)| {
            OPERATORS
                .into_iter()
                .find(|(sign, _)| text[at..].starts_with(sign))
                .map(|operator| (at, operator))
        };
        let found = text
            .char_indices()
            .find_map(operator_at)
            .filter(|&(at, _)| at > 0);
        let (at, (operator, accepted)) = found.ok_or_else(|| Usage::NotACondition(text.into()))?;
        Ok(Self {
            column: text[..at].trim().into(),
            operator,
            accepted,
            value: text[at + operator.len()..].trim().into(),
        })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.column, self.operator, self.value)
    }
}

/// Some conditions, made ready for one result.
pub(crate) struct Selection(Vec<Test>);

struct Test {
    condition: Condition,
    column: Column,
    /// Any of them will do.
    values: Vec<String>,
}

impl Selection {
    /// Refuses a value that no document has, since that is nearly always a slip of the pen.
    pub fn new(result: &ResultFolder, conditions: &[Condition]) -> Result<Self> {
        let mut tests = Vec::new();
        for condition in conditions {
            let column = Column::named(result, &condition.column)?;
            let mut test = Test {
                condition: condition.clone(),
                column,
                values: Vec::new(),
            };
            test.values = if condition.accepted == [Equal] {
                test.known_values(result)?
            } else {
                vec![test.bound()?]
            };
            tests.push(test);
        }
        let selection = Self(tests);
        if selection.0.iter().any(Test::needs_numbers) {
            result.each_document(|row| selection.check_numbers(&row))?;
        }
        Ok(selection)
    }

    pub fn takes(&self, row: &DocumentRow) -> bool {
        self.0.iter().all(|test| test.takes(row))
    }

    /// A value that is no number is neither above a bound nor below it, so its document would vanish from both sides.
    fn check_numbers(&self, row: &DocumentRow) -> Result {
        let odd_value = |test: &Test| {
            let own = test
                .column
                .of(row)
                .filter(|own| test.needs_numbers() && !is_number(own));
            own.map(String::from)
        };
        let odd = self
            .0
            .iter()
            .find_map(|test| Some((test, odd_value(test)?)));
        match odd {
            Some((test, value))
                if self
                    .0
                    .iter()
                    .all(|other| odd_value(other).is_some() || other.takes(row)) =>
            {
                Err(Mismatch::NotANumber(test.condition.column.clone(), value).into())
            }
            _ => Ok(()),
        }
    }
}

impl Test {
    fn takes(&self, row: &DocumentRow) -> bool {
        let own = self.column.of(row).unwrap_or_default();
        self.values.iter().any(|value| self.holds(&own, value)) != (self.condition.operator == "!=")
    }

    fn needs_numbers(&self) -> bool {
        self.condition.accepted != [Equal]
            && !self.is_of_dates()
            && is_number(&self.condition.value)
    }
    fn is_of_dates(&self) -> bool {
        matches!(self.column, Column::Date | Column::Period(_))
    }

    /// A value in the column's own form, if it is a date in any other.
    fn spell(&self, value: &str) -> Option<String> {
        let quarter = value
            .to_uppercase()
            .split_once('Q')
            .map(|(year, quarter)| format!("{}-Q{quarter}", year.trim_end_matches(['-', ' '])));
        let date = || Date::read(value, Timezone::default()).map(|date| date.to_string());
        match self.column {
            Column::Period(Period::Quarter) => quarter.or_else(|| {
                date().map(|date| Period::Quarter.of(&date).map_or(date.clone(), Into::into))
            }),
            Column::Period(period) => {
                date().map(|date| period.of(&date).map_or(date.clone(), Into::into))
            }
            Column::Date => date(),
            _ => Some(value.into()),
        }
    }

    fn bound(&self) -> Result<String> {
        let bound = self
            .spell(&self.condition.value)
            .filter(|bound| !bound.is_empty());
        Ok(bound.ok_or_else(|| Usage::NotACondition(self.condition.to_string()))?)
    }

    /// An empty `own` is a document without a value, which only `=` with no value asks for.
    fn holds(&self, own: &str, value: &str) -> bool {
        let order = match own {
            _ if own.is_empty() || value.is_empty() => (own == value).then_some(Equal),
            // Every day of March is `<=2020-03`.
            _ if self.is_of_dates() => own.get(..value.len()).map(|own| own.cmp(value)),
            _ if is_number(value) => compare_numbers(own, value),
            _ => Some(own.cmp(value)),
        };
        order.is_some_and(|order| self.condition.accepted.contains(&order))
    }

    /// The values between commas, or the whole if a document has that. Each must be some document's.
    fn known_values(&self, result: &ResultFolder) -> Result<Vec<String>> {
        const LISTED: usize = 41;
        let whole = self.condition.value.as_str();
        let spell = |value: &str| self.spell(value.trim()).unwrap_or(value.into());
        let values: Vec<_> = whole.split([',', '，']).map(spell).collect();
        let (mut missing, mut has_whole, mut known) = (values.clone(), false, BTreeSet::new());
        result.each_document(|row| {
            let own = self.column.of(&row).unwrap_or_default();
            has_whole |= values.len() > 1 && own == whole;
            missing.retain(|value| !self.holds(&own, value));
            if !missing.is_empty() && known.len() < LISTED && !own.is_empty() {
                known.insert(own.into_owned());
            }
            Ok(())
        })?;
        match missing.into_iter().find(|value| !value.is_empty()) {
            _ if has_whole => Ok(vec![whole.into()]),
            Some(value) => {
                Err(
                    Mismatch::NoSuchValue(self.condition.column.clone(), value, Names::of(known))
                        .into(),
                )
            }
            None => Ok(values),
        }
    }
}
