//! The page's charts and tables, ready for its template.

use serde::Serialize;

use super::language::{Both, both};
use crate::output::chart::{Chart, Series};
use crate::output::wording::clip;
use crate::{Result, grouped};

/// A table whose first column is text.
#[derive(Serialize)]
pub(super) struct Sheet {
    pub header: Vec<Both>,
    /// Each is a name and its figures.
    pub rows: Vec<(String, Vec<String>)>,
}

/// A chart in both languages, and its figures.
#[derive(Serialize)]
pub(super) struct Figure {
    pub svg: Both,
    pub sheet: Sheet,
}

/// What a chart is made from.
#[derive(Default)]
pub(super) struct Plot {
    pub x_title: Both,
    pub y_title: Both,
    pub is_line: bool,
    pub is_logarithmic: bool,
    pub places: Vec<String>,
    pub series: Vec<(String, Vec<Option<f64>>)>,
}

impl Plot {
    /// Bars of one series.
    pub fn of(x_title: Both, y_title: Both, values: impl Iterator<Item = (String, u64)>) -> Self {
        let (places, values) = values
            .map(|(place, value)| (place, Some(value as f64)))
            .unzip();
        Self {
            x_title,
            y_title,
            places,
            series: vec![(String::new(), values)],
            ..Self::default()
        }
    }

    pub fn draw(self) -> Result<Figure> {
        let chart = |language: usize| Chart {
            x_title: self.x_title[language].clone(),
            y_title: self.y_title[language].clone(),
            is_line: self.is_line,
            is_logarithmic: self.is_logarithmic,
            is_compact: true,
            places: self.places.clone(),
            series: self
                .series
                .iter()
                .map(|(name, values)| Series {
                    name: name.clone(),
                    values: values.clone(),
                })
                .collect(),
        };
        let name = |(name, _): &(String, _)| {
            if name.is_empty() {
                self.y_title.clone()
            } else {
                both(clip(name, 60), clip(name, 60))
            }
        };
        let row = |(place, name): (usize, &String)| {
            (
                clip(name, 60),
                self.series
                    .iter()
                    .map(|(_, values)| values[place].map(number).unwrap_or_default())
                    .collect(),
            )
        };
        let sheet = Sheet {
            header: std::iter::once(self.x_title.clone())
                .chain(self.series.iter().map(name))
                .collect(),
            rows: self.places.iter().enumerate().map(row).collect(),
        };
        Ok(Figure {
            svg: [chart(0).to_svg()?, chart(1).to_svg()?],
            sheet,
        })
    }
}

pub(super) fn number(value: f64) -> String {
    if value.fract() == 0.0 {
        grouped(value as u64)
    } else {
        format!("{value:.2}")
    }
}
