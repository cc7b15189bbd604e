//! A table of words as a chart.

use std::io::Write;

use crate::output::chart::{Chart, Series};
use crate::output::new_file::NewFile;
use crate::query::column::{Column, is_number, listing_order, names_a_year};
use crate::{CellValue, Result, TableRows, Usage, grouped};

impl TableRows<'_> {
    /// Time runs along the chart, or else the first column does. The other columns make a series for each value.
    pub(super) fn write_chart(&self, file: &mut NewFile) -> Result<u64> {
        let is_time = |place: &usize| {
            matches!(self.by[*place], Column::Period(_) | Column::Date)
                || names_a_year(&self.table.by[*place])
        };
        let time = (0..self.by.len()).find(is_time);
        let along = time.unwrap_or(0);
        let (mut points, mut rows) = (Vec::new(), 0);
        self.each(|row| {
            rows += 1;
            if points.len() > Chart::MOST_SERIES * Chart::MOST_POINTS {
                return Err(Usage::LargeChart(Chart::MOST_SERIES, Chart::MOST_POINTS).into());
            }
            let others: Vec<_> = row
                .keys
                .iter()
                .enumerate()
                .filter(|&(place, _)| place != along)
                .map(|(_, key)| or_none(key))
                .collect();
            let values = self
                .cells(row)
                .skip(self.keys() + usize::from(!self.by.is_empty()) + 1);
            for (measure, cell) in self.measures().iter().zip(values) {
                let name = others
                    .iter()
                    .copied()
                    .chain((others.is_empty() || self.measures().len() > 1).then_some(&**measure));
                points.push((
                    name.collect::<Vec<_>>().join(" · "),
                    row.keys[along].clone(),
                    cell.number(),
                ));
            }
            Ok(())
        })?;

        // The documents without a date have no place on a line of time.
        points.retain(|(_, x, _)| time.is_none() || !x.is_empty());
        let mut places: Vec<_> = points.iter().map(|(_, x, _)| x.clone()).collect();
        places.sort_by(|a, b| listing_order(a, b));
        places.dedup();
        let mut series = Vec::<Series>::new();
        for (name, x, value) in points {
            if series.iter().all(|own| own.name != name) && series.len() <= Chart::MOST_SERIES {
                series.push(Series {
                    name: name.clone(),
                    values: vec![None; places.len()],
                });
            }
            let place = places
                .binary_search_by(|own| listing_order(own, &x))
                .unwrap_or_default();
            series
                .iter_mut()
                .filter(|own| own.name == name)
                .for_each(|own| {
                    own.values[place] = value.map(|value| value + own.values[place].unwrap_or(0.0))
                });
        }
        let chart = Chart {
            x_title: self.header().swap_remove(along),
            y_title: self.measure_title(),
            is_line: time.is_some()
                || places.len() > 12 && places.iter().all(|place| is_number(place)),
            places: places.iter().map(|place| or_none(place).into()).collect(),
            series,
            ..Chart::default()
        };
        Ok(file.write_all(chart.to_svg()?.as_bytes()).map(|()| rows)?)
    }

    fn measure_title(&self) -> String {
        let (what, of) = if self.table.value == CellValue::Df {
            ("Documents", "documents")
        } else {
            ("Occurrences", "words")
        };
        let title = match self.table.per {
            Some(per) if per.fract() == 0.0 => format!("{what} per {} {of}", grouped(per as u64)),
            Some(per) => format!("{what} per {per} {of}"),
            None => what.into(),
        };
        if let ([measure], 2..) = (self.measures(), self.by.len()) {
            format!("{measure}: {title}")
        } else {
            title
        }
    }
}

fn or_none(key: &str) -> &str {
    if key.is_empty() { "(none)" } else { key }
}
