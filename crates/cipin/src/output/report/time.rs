//! A corpus over time: its documents, the words that rise and fall, and a lexicon's categories.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cipin_mapreduce::{Runner, pool};
use cipin_writable::Double;
use serde_json::{Value, json};

use super::figure::{Figure, Plot, Sheet, number};
use super::language::{Both, both};
use crate::output::wording::clip;
use crate::query::column::{Column, Period, names_a_year};
use crate::query::labels::{Labels, Share, keyness};
use crate::query::ranking::Ranking;
use crate::{Result, ResultFolder, Side, Table, grouped};

/// The finest period is taken of which the corpus spans no more than so many.
const USUAL_PERIODS: usize = 60;
const MOST_PERIODS: usize = 400;

const LISTED_WORDS: usize = 10;
const DRAWN_WORDS: usize = 5;
const DRAWN_CATEGORIES: usize = 10;

/// A word has changed if its log-likelihood is past this, which chance gives once in twenty times.
const LEAST_CHANGE: f64 = 3.84;

pub(super) struct Timeline {
    column: Column,
    title: Both,
    /// Each period in order, with its documents.
    periods: Vec<(String, u64)>,
}

impl Timeline {
    /// From the dates, or else from a kept column of years. One period alone makes none.
    pub fn of(result: &ResultFolder) -> Result<Option<Self>> {
        let manifest = result.manifest();
        let source = match manifest.kept.iter().position(|name| names_a_year(name)) {
            _ if manifest.dated_documents > 0 => Column::Date,
            Some(place) => Column::Kept(place),
            None => return Ok(None),
        };
        let mut dates = BTreeMap::<String, u64>::new();
        result.each_document(|row| {
            let is_year =
                |value: &str| value.len() == 4 && value.bytes().all(|byte| byte.is_ascii_digit());
            if let Some(date) = source
                .of(&row)
                .filter(|value| source == Column::Date || is_year(value))
            {
                *dates.entry(date.into()).or_default() += 1;
            }
            Ok(())
        })?;
        let choices = [
            (Period::Day, both("Day", "日期")),
            (Period::Month, both("Month", "月份")),
            (Period::Quarter, both("Quarter", "季度")),
            (Period::Year, both("Year", "年份")),
        ];
        let timeline = |(period, title)| {
            let column = if source == Column::Date {
                Column::Period(period)
            } else {
                source
            };
            Some(Self {
                column,
                title,
                periods: periods(&dates, period)?,
            })
        };
        Ok(choices
            .into_iter()
            .find_map(timeline)
            .filter(|timeline| timeline.periods.len() > 1))
    }

    fn plot(&self, y_title: Both, series: Vec<(String, Vec<Option<f64>>)>) -> Result<Figure> {
        let places = self.periods.iter().map(|(name, _)| name.clone()).collect();
        Plot {
            x_title: self.title.clone(),
            y_title,
            is_line: true,
            places,
            series,
            ..Plot::default()
        }
        .draw()
    }

    fn place(&self, period: &str) -> Option<usize> {
        self.periods
            .binary_search_by(|(name, _)| name.as_str().cmp(period))
            .ok()
    }

    /// How many periods make the earlier half, which has as nearly half of the documents as can be.
    fn earlier_periods(&self) -> usize {
        let documents =
            |periods: &[(String, u64)]| periods.iter().map(|(_, documents)| documents).sum::<u64>();
        (1..self.periods.len())
            .min_by_key(|&len| {
                documents(&self.periods[..len]).abs_diff(documents(&self.periods[len..]))
            })
            .unwrap_or(1)
    }

    pub fn section(
        &self,
        result: &ResultFolder,
        is_listed: &(dyn Fn(&str) -> bool + Sync),
        runner: &Runner,
    ) -> Result<Value> {
        let documents = self.periods.iter().map(|&(_, documents)| documents);
        let change = Change::new(self, result)?;
        let [rising, falling] = change
            .best(result, is_listed, runner)?
            .map(|best| change.figure(best));
        let (earlier, later) = self.periods.split_at(change.earlier);
        let span = |periods: &[(String, u64)]| match periods {
            [(first, _), .., (last, _)] => format!("{first} – {last}"),
            _ => periods[0].0.clone(),
        };
        Ok(json!({
            "documents": self.plot(both("Documents", "文档数"), vec![(String::new(), documents.clone().map(|n| Some(n as f64)).collect())])?,
            "outside": result.manifest().documents - documents.sum::<u64>(),
            "earlier": span(earlier),
            "later": span(later),
            "rising": rising?,
            "falling": falling?,
        }))
    }
}

/// Each period from the first date to the last with its documents, if this kind of period suits the dates.
fn periods(dates: &BTreeMap<String, u64>, period: Period) -> Option<Vec<(String, u64)>> {
    let exact: Vec<_> = dates
        .iter()
        .filter(|(date, _)| period.of(date).is_some())
        .collect();
    let documents: u64 = exact.iter().map(|(_, documents)| **documents).sum();
    if 10 * documents < 9 * dates.values().sum::<u64>() {
        return None;
    }
    // A few dates far off, such as a scraper's 1970, should not squeeze all the others into one year.
    let past_the_first_hundredth = |dates: &mut dyn Iterator<Item = &(&String, &u64)>| {
        let mut passed = 0;
        let mut is_past = |&&(_, own): &&(&String, &u64)| {
            passed += own;
            100 * passed > documents
        };
        dates
            .filter(&mut is_past)
            .map(|(date, _)| date.to_string())
            .next()
    };
    let middle = period.all(
        &past_the_first_hundredth(&mut exact.iter())?,
        &past_the_first_hundredth(&mut exact.iter().rev())?,
    );
    if middle.len()
        > if period == Period::Year {
            MOST_PERIODS
        } else {
            USUAL_PERIODS
        }
    {
        return None;
    }
    let all = period.all(exact.first()?.0, exact.last()?.0);
    let mut periods: BTreeMap<_, _> = if all.len() <= 2 * middle.len() + 2 {
        all
    } else {
        middle
    }
    .into_iter()
    .map(|name| (name, 0))
    .collect();
    for (date, documents) in exact {
        periods
            .get_mut(&*period.of(date)?)
            .into_iter()
            .for_each(|sum| *sum += documents);
    }
    Some(periods.into_iter().collect())
}

fn rate(count: u64, words: u64) -> Option<f64> {
    (words > 0).then(|| Side { count, words }.rate())
}

fn rate_title() -> Both {
    both("Per 10,000 words", "每万词出现次数")
}

/// Compares each word's rate in the later periods with that in the earlier ones.
struct Change<'a> {
    timeline: &'a Timeline,
    labels: Labels,
    /// A merge with a result of format 1 has only tfs.
    has_counts: bool,
    /// By a label's number, its place on the timeline.
    places: Vec<Option<usize>>,
    /// By place.
    words: Vec<u64>,
    earlier: usize,
}

/// Each word has its count by place.
type Changed = Ranking<Double, Vec<u64>>;

impl<'a> Change<'a> {
    fn new(timeline: &'a Timeline, result: &ResultFolder) -> Result<Self> {
        let labels = Labels::read(result, timeline.column)?;
        let has_counts = labels.knows_words && result.manifest().knows_counts();
        let places = labels
            .names
            .iter()
            .map(|name| timeline.place(name))
            .chain([None])
            .collect();
        let mut change = Self {
            timeline,
            labels,
            has_counts,
            places,
            words: Vec::new(),
            earlier: timeline.earlier_periods(),
        };
        change.words = change.by_place(change.labels.sizes.iter().copied().enumerate());
        Ok(change)
    }

    fn by_place(&self, shares: impl Iterator<Item = (usize, Share)>) -> Vec<u64> {
        let mut counts = vec![0; self.timeline.periods.len()];
        for (label, share) in shares {
            self.places[label].into_iter().for_each(|place| {
                counts[place] = if self.has_counts {
                    share.count
                } else {
                    share.tf
                }
            });
        }
        counts
    }

    /// The count and the words of the earlier half, and of the later.
    fn halves(&self, counts: &[u64]) -> [[u64; 2]; 2] {
        [0..self.earlier, self.earlier..counts.len()].map(|half| {
            [
                counts[half.clone()].iter().sum(),
                self.words[half].iter().sum(),
            ]
        })
    }

    /// The words that rise most, and those that fall most.
    fn best(
        &self,
        result: &ResultFolder,
        is_listed: &(dyn Fn(&str) -> bool + Sync),
        runner: &Runner,
    ) -> Result<[Changed; 2]> {
        let empty = [(); 2].map(|()| Changed::new(LISTED_WORDS));
        let parts = pool::map(runner.workers(), 0..result.parts(), |part| -> Result<_> {
            let mut best = empty.clone();
            self.labels
                .each_term(result, part, self.has_counts, |term, shares| {
                    // Most terms are in one document, which shows no change over time.
                    if matches!(shares, [(_, Share { df: 1, .. })]) {
                        return Ok(());
                    }
                    let counts = self.by_place(shares.iter().copied());
                    let [earlier, later] = self.halves(&counts);
                    for (best, score) in best
                        .iter_mut()
                        .zip([keyness(later, earlier), keyness(earlier, later)])
                    {
                        if let Some(score) = score.filter(|&score| {
                            score > LEAST_CHANGE
                                && best.admits(Double(score), term)
                                && is_listed(term)
                        }) {
                            best.add(Double(score), term, counts.clone());
                        }
                    }
                    Ok(runner.progress.check()?)
                })?;
            Ok(best)
        })?;
        Ok(parts.into_iter().fold(empty, |[rising, falling], [a, b]| {
            [rising.join(a), falling.join(b)]
        }))
    }

    fn figure(&self, best: Changed) -> Result<Value> {
        let words: Vec<_> = best.into_sorted().collect();
        if words.is_empty() {
            return Ok(Value::Null);
        }
        let line = |(_, term, counts): &(_, String, Vec<u64>)| {
            (
                term.clone(),
                counts
                    .iter()
                    .zip(&self.words)
                    .map(|(&count, &words)| rate(count, words))
                    .collect(),
            )
        };
        let row = |(_, term, counts): &(_, String, Vec<u64>)| {
            let rates = self
                .halves(counts)
                .map(|[count, words]| number(rate(count, words).unwrap_or(0.0)));
            (
                clip(term, 30),
                rates
                    .into_iter()
                    .chain([grouped(counts.iter().sum())])
                    .collect(),
            )
        };
        let header = vec![
            both("Word", "词语"),
            both("Earlier", "前期"),
            both("Later", "后期"),
            both("Count", "词频"),
        ];
        let figure = self.timeline.plot(
            rate_title(),
            words.iter().take(DRAWN_WORDS).map(line).collect(),
        )?;
        Ok(
            json!({"figure": figure, "sheet": Sheet { header, rows: words.iter().map(row).collect() }}),
        )
    }
}

/// The totals of the lexicon's largest categories, and their rates over time.
pub(super) fn categories(
    result: &ResultFolder,
    timeline: Option<&Timeline>,
    runner: &Runner,
) -> Result<Value> {
    if result.manifest().settings().lexicon.is_empty() {
        return Ok(Value::Null);
    }
    let table = Table {
        runner: runner.clone(),
        ..Table::default()
    };
    let mut rows = table.rows(result)?;
    rows.by = vec![timeline.map_or(Column::Period(Period::Year), |timeline| timeline.column)];
    let (mut totals, mut by_place) = (vec![0; rows.measures().len()], BTreeMap::new());
    rows.each(|row| {
        totals
            .iter_mut()
            .zip(row.counts)
            .for_each(|(total, count)| *total += count);
        let place = timeline.and_then(|timeline| timeline.place(&row.keys[0]));
        by_place.extend(place.map(|place| (place, (row.words.unwrap_or(0), row.counts.to_vec()))));
        Ok(())
    })?;
    let mut largest: Vec<_> = (0..totals.len()).collect();
    largest.sort_by_key(|&category| Reverse(totals[category]));
    largest.truncate(DRAWN_CATEGORIES);

    let name = |category: usize| rows.measures()[category].clone();
    let over_time = |timeline: &Timeline| {
        let rate_at = |category: usize, place| {
            by_place
                .get(&place)
                .and_then(|(words, counts)| rate(counts[category], *words))
        };
        let line = |&category: &usize| {
            (
                name(category),
                (0..timeline.periods.len())
                    .map(|place| rate_at(category, place))
                    .collect(),
            )
        };
        timeline.plot(rate_title(), largest.iter().map(line).collect())
    };
    let bars = largest
        .iter()
        .map(|&category| (name(category), totals[category]));
    Ok(json!({
        "total": totals.len(),
        "shown": largest.len(),
        "totals": Plot::of(both("Category", "类别"), both("Count", "词频"), bars).draw()?,
        "over_time": timeline.map(over_time).transpose()?,
    }))
}
