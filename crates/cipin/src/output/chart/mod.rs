//! Charts of lines or bars, and clouds, as SVG that needs no other file.

mod cloud;
mod marks;
mod svg;

pub(crate) use self::cloud::cloud;
use self::svg::{FONT_SIZE, Svg, ems};
use super::wording::clip;
use crate::{Result, Usage, grouped};

/// The room above the plot.
const TOP: f64 = 20.0;

const LEGEND_LINE: f64 = 22.0;
const KEY_WIDTH: f64 = 36.0;

pub(crate) struct Series {
    pub name: String,
    /// One for each place. A line has a gap where there is none.
    pub values: Vec<Option<f64>>,
}

#[derive(Default)]
pub(crate) struct Chart {
    pub x_title: String,
    pub y_title: String,
    pub is_line: bool,
    /// Whether the values go by powers of ten.
    pub is_logarithmic: bool,
    /// A compact chart can be read on a phone. Its legend is below it, and is left out for one series without a name.
    pub is_compact: bool,
    /// The names along the bottom.
    pub places: Vec<String>,
    pub series: Vec<Series>,
}

/// How wide the widest of some texts may be. Some fonts are a good deal wider than the usual one.
fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    1.2 * FONT_SIZE * texts.into_iter().map(|text| ems(text)).fold(0.0, f64::max)
}

impl Chart {
    pub const MOST_SERIES: usize = 20;
    pub const MOST_POINTS: usize = 20_000;
    const MOST_BARS: usize = 300;

    pub fn to_svg(&self) -> Result<String> {
        let most_places = if self.is_line {
            Self::MOST_POINTS
        } else {
            Self::MOST_BARS / self.series.len().max(1)
        };
        if self.series.len() > Self::MOST_SERIES || self.places.len() > most_places {
            return Err(Usage::LargeChart(Self::MOST_SERIES, most_places).into());
        }
        let mut drawing = Drawing::new(self);
        drawing.axes();
        let [right, bottom] = drawing.series();
        let title = format!("{} / {}", clip(&self.y_title, 50), clip(&self.x_title, 60));
        Ok(drawing.svg.finish([0.0, 0.0, right, bottom], &title))
    }

    /// Round values from the least to at least the greatest, each with its label.
    fn ticks(&self) -> Vec<(f64, String)> {
        let values = || {
            self.series
                .iter()
                .flat_map(|series| series.values.iter().flatten())
        };
        let most = values().copied().fold(0.0, f64::max);
        if self.is_logarithmic {
            let powers = (0..=most.log10().ceil().max(1.0) as u32).map(|power| 10u64.pow(power));
            return powers.map(|value| (value as f64, grouped(value))).collect();
        }
        let least_step = if values().all(|value| value.fract() == 0.0) {
            1.0
        } else {
            0.0
        };
        let rough = if most > 0.0 { most / 6.0 } else { 1.0 }.max(least_step);
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|factor| factor * power)
            .into_iter()
            .find(|&step| step >= rough)
            .unwrap_or(rough);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let label = |value: f64| {
            if decimals == 0 {
                grouped(value as u64)
            } else {
                format!("{value:.decimals$}")
            }
        };
        (0..=(most / step).ceil().max(1.0) as u32)
            .map(|tick| f64::from(tick) * step)
            .map(|value| (value, label(value)))
            .collect()
    }
}

/// A chart whose parts have their places.
struct Drawing<'a> {
    chart: &'a Chart,
    svg: Svg,
    ticks: Vec<(f64, String)>,
    places: Vec<String>,
    /// The plot's edges.
    left: f64,
    right: f64,
    bottom: f64,
    /// The width that each place has.
    slot: f64,
    /// How far down and to the left the places' names reach if they are turned, and otherwise 0.
    slant: f64,
}

impl<'a> Drawing<'a> {
    fn new(chart: &'a Chart) -> Self {
        let ticks = chart.ticks();
        let places: Vec<_> = chart.places.iter().map(|place| clip(place, 16)).collect();
        let (width, height): (f64, _) = if chart.is_compact {
            (300.0, 220.0)
        } else {
            (640.0, 340.0)
        };
        // A line can do with every few names. Bars need all of theirs, so those are turned and the plot grows.
        let width = if chart.is_line {
            width
        } else {
            width.max(20.0 * places.len() as f64)
        };
        let slot = width / places.len().max(1) as f64;
        let is_turned = !chart.is_line && widest(&places) + 6.0 > slot;
        let slant = if is_turned {
            0.71 * widest(&places)
        } else {
            0.0
        };
        let left = (40.0 + widest(ticks.iter().map(|(_, label)| label))).max(slant);
        Self {
            chart,
            svg: Svg::default(),
            ticks,
            places,
            left,
            right: left + width,
            bottom: TOP + height,
            slot,
            slant,
        }
    }

    fn x(&self, place: usize) -> f64 {
        self.left + self.slot * (place as f64 + 0.5)
    }

    fn y(&self, value: f64) -> f64 {
        let scaled = |value: f64| {
            if self.chart.is_logarithmic {
                value.max(1.0).log10()
            } else {
                value
            }
        };
        self.bottom
            - (self.bottom - TOP) * scaled(value) / scaled(self.ticks[self.ticks.len() - 1].0)
    }

    fn x_title_at(&self) -> f64 {
        self.bottom + 46.0 + self.slant
    }

    fn axes(&mut self) {
        let Self {
            left,
            right,
            bottom,
            ..
        } = *self;
        for (number, (value, label)) in self.ticks.iter().enumerate() {
            let (at, opacity) = (self.y(*value), if number == 0 { 1.0 } else { 0.15 });
            self.svg.add(format_args!(r#"<path d="M{left:.1} {at:.1}H{right:.1}" stroke="currentColor" opacity="{opacity}"/>"#));
            self.svg
                .text([left - 8.0, at + 4.5], r#"text-anchor="end""#, label);
        }
        let every = if self.chart.is_line {
            ((widest(&self.places) + 8.0) / self.slot).ceil() as usize
        } else {
            1
        };
        for (place, name) in self.places.iter().enumerate().step_by(every.max(1)) {
            let at = self.x(place);
            self.svg.add(format_args!(
                r#"<path d="M{at:.1} {bottom}v5" stroke="currentColor"/>"#
            ));
            if self.slant > 0.0 {
                self.svg
                    .turned_text([at, bottom + 20.0], 45, r#"text-anchor="end""#, name);
            } else {
                self.svg
                    .text([at, bottom + 20.0], r#"text-anchor="middle""#, name);
            }
        }
        let bold = r#"text-anchor="middle" font-weight="bold""#;
        self.svg.text(
            [(left + right) / 2.0, self.x_title_at()],
            bold,
            &clip(&self.chart.x_title, 60),
        );
        self.svg.turned_text(
            [20.0, (TOP + bottom) / 2.0],
            90,
            bold,
            &clip(&self.chart.y_title, 50),
        );
    }

    /// Draws the series and their legend, and gives the picture's right and bottom edges.
    fn series(&mut self) -> [f64; 2] {
        let Chart {
            series,
            is_line,
            is_compact,
            ..
        } = self.chart;
        let names: Vec<_> = series
            .iter()
            .map(|series| clip(&series.name, if *is_compact { 16 } else { 24 }))
            .collect();
        let entry_width = KEY_WIDTH + 16.0 + widest(&names);
        let (corner, in_row) = match is_compact {
            true => (
                [16.0, self.x_title_at() + 26.0],
                ((self.right / entry_width) as usize).max(1),
            ),
            false => ([self.right + 20.0, TOP + 8.0], 1),
        };
        // The last place's name may reach past the plot.
        let mut edges = [
            self.right + 8.0 + (widest(&self.places) - self.slot).max(0.0) / 2.0,
            self.x_title_at() + 14.0,
        ];
        for (number, (own, name)) in series.iter().zip(&names).enumerate() {
            let points: Vec<_> = (0..)
                .zip(&own.values)
                .map(|(place, value)| value.map(|value| [self.x(place), self.y(value)]))
                .collect();
            let [x, y] = [
                corner[0] + entry_width * (number % in_row) as f64,
                corner[1] + LEGEND_LINE * (number / in_row) as f64,
            ];
            let has_key = !name.is_empty();
            if *is_line {
                let every = points.len().div_ceil(if *is_compact { 20 } else { 40 });
                marks::line(&mut self.svg, number, &points, |place| place % every == 0);
                let key =
                    [0.0, 0.5, 1.0].map(|share| has_key.then_some([x + share * KEY_WIDTH, y]));
                marks::line(&mut self.svg, number, &key, |place| place == 1);
            } else {
                let (width, bottom) = (0.8 * self.slot / series.len() as f64, self.bottom);
                let start = width * number as f64 - 0.4 * self.slot;
                let bars = points
                    .iter()
                    .flatten()
                    .map(|&[middle, top]| [middle + start, top, width, bottom - top]);
                marks::bars(
                    &mut self.svg,
                    number,
                    bars.chain(has_key.then_some([x, y - 7.0, KEY_WIDTH, 14.0])),
                );
            }
            if has_key {
                self.svg.text([x + KEY_WIDTH + 8.0, y + 4.5], "", name);
                edges = [edges[0].max(x + entry_width), edges[1].max(y + LEGEND_LINE)];
            }
        }
        edges
    }
}
