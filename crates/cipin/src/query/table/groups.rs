//! Adding documents up by their values in some columns.

use std::cmp::Ordering;

use cipin_mapreduce::Runner;
use foldhash::HashMap;

use super::TableRow;
use crate::budget::job_runner;
use crate::query::column::{Column, listing_order};
use crate::{DocumentRow, Mismatch, Result};

pub(super) struct Groups<'a> {
    by: &'a [Column],
    groups: HashMap<Vec<String>, Group>,
    measures: usize,
    /// The bytes that more groups may take.
    room: usize,
    /// The place of the first column that is a period, and the earliest and latest dates that have one.
    period: Option<usize>,
    dates: Option<[String; 2]>,
    keys: Vec<String>,
}

#[derive(Clone)]
struct Group {
    documents: u64,
    words: Option<u64>,
    counts: Vec<u64>,
}

impl Group {
    fn new(measures: usize) -> Self {
        Self {
            documents: 0,
            words: Some(0),
            counts: vec![0; measures],
        }
    }
}

impl<'a> Groups<'a> {
    pub fn new(by: &'a [Column], measures: usize, runner: &Runner) -> Result<Self> {
        // Where each document is a group, or one period lies in another, there are no gaps to fill.
        let is_period = |column: &Column| matches!(column, Column::Period(_));
        let has_gaps = by
            .iter()
            .filter(|column| is_period(column) || matches!(column, Column::Id | Column::Date))
            .count()
            == 1;
        let period = by.iter().position(is_period).filter(|_| has_gaps);
        Ok(Self {
            by,
            groups: HashMap::default(),
            measures,
            room: job_runner(runner, 0)?.memory / 2,
            period,
            dates: None,
            keys: vec![String::new(); by.len()],
        })
    }

    pub fn add(&mut self, row: &DocumentRow, hits: &[(usize, u64)]) -> Result {
        for (key, column) in self.keys.iter_mut().zip(self.by) {
            column.of(row).unwrap_or_default().as_ref().clone_into(key);
        }
        if !self.groups.contains_key(&self.keys) {
            self.begin_group(row)?;
        }
        let group = self.groups.get_mut(&self.keys).expect("it has begun");
        group.documents += 1;
        group.words = group.words.zip(row.words).map(|(sum, words)| sum + words);
        hits.iter()
            .for_each(|&(measure, count)| group.counts[measure] += count);
        Ok(())
    }

    fn begin_group(&mut self, row: &DocumentRow) -> Result {
        let bytes =
            200 + 8 * self.measures + self.keys.iter().map(|key| 32 + key.len()).sum::<usize>();
        self.room = self
            .room
            .checked_sub(bytes)
            .ok_or(Mismatch::ManyGroups(self.groups.len()))?;
        self.groups
            .insert(self.keys.clone(), Group::new(self.measures));
        if let Some(date) = row.date.filter(|_| {
            self.period
                .is_some_and(|place| !self.keys[place].is_empty())
        }) {
            let [first, last] = self.dates.get_or_insert_with(|| [date.into(), date.into()]);
            (*first, *last) = (date.min(first).into(), date.max(last).into());
        }
        Ok(())
    }

    /// Gives the groups in order. A period without documents gets a row of zeros, beside each set of the other values.
    pub fn each(self, mut each: impl FnMut(&TableRow) -> Result) -> Result {
        let order = |a: &Vec<String>, b: &Vec<String>| {
            a.iter()
                .zip(b)
                .map(|(a, b)| listing_order(a, b))
                .find(|order| order.is_ne())
                .unwrap_or(Ordering::Equal)
        };
        let mut all: Vec<_> = self.groups.keys().cloned().collect();
        if let (Some(place), Some([first, last])) = (self.period, &self.dates)
            && let Column::Period(period) = self.by[place]
        {
            let (periods, mut others) = (period.all(first, last), all.clone());
            others.iter_mut().for_each(|keys| keys[place].clear());
            others.sort_by(order);
            others.dedup();
            if others
                .len()
                .saturating_mul(periods.len())
                .saturating_mul(64 * self.by.len())
                > self.room
            {
                return Err(Mismatch::ManyGroups(self.groups.len()).into());
            }
            for (keys, period) in others
                .iter()
                .flat_map(|keys| periods.iter().map(move |period| (keys, period)))
            {
                all.push(
                    [
                        &keys[..place],
                        std::slice::from_ref(period),
                        &keys[place + 1..],
                    ]
                    .concat(),
                );
            }
        }
        all.sort_by(order);
        all.dedup();
        let empty = Group::new(self.measures);
        all.iter().try_for_each(|keys| {
            let Group {
                documents,
                words,
                counts,
            } = self.groups.get(keys).unwrap_or(&empty);
            each(&TableRow {
                keys,
                documents: *documents,
                words: *words,
                counts,
            })
        })
    }
}
