//! Charts of lines or bars, as SVG that needs no other file. Each series differs by more than its colour, for print.

use std::fmt::Write;

use super::wording::clip;
use crate::{Result, Usage, grouped};

/// Okabe and Ito's colours, which the colour-blind can tell apart, and a few more.
const COLOURS: [&str; 10] = [
    "#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9", "#882255",
    "#777777", "#999933",
];
const DASHES: [&str; 4] = ["none", "8 4", "2 3", "10 3 2 3"];
/// A circle, a square, a triangle, a diamond and a cross, each around the pen's place.
const MARKERS: [&str; 5] = [
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5l4.5 8h-9z",
    "m0-5l5 5l-5 5l-5-5z",
    "m-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
];
/// What is drawn on a bar's colour, in a tile of 6 by 6.
const HATCHES: [&str; 5] = ["", "M0 6L6 0", "M0 3h6", "M0 0L6 6", "M3 0v6"];

const FONT_SIZE: f64 = 13.0;
/// The plot's size, and the room above it.
const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 340.0;
const TOP: f64 = 20.0;

pub(crate) struct Series {
    pub name: String,
    /// One for each place. A line has a gap where there is none.
    pub values: Vec<Option<f64>>,
}

pub(crate) struct Chart {
    pub x_title: String,
    pub y_title: String,
    pub is_line: bool,
    /// The names along the bottom.
    pub places: Vec<String>,
    pub series: Vec<Series>,
}

/// Users' text as the text of an element.
pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], " ")
}

/// About how wide a text is, in ems. It errs on the wide side.
fn width(text: &str) -> f64 {
    text.chars()
        .map(|c| if c.is_ascii() { 0.64 } else { 1.0 })
        .sum()
}

fn widest<'a>(texts: impl Iterator<Item = &'a String>) -> f64 {
    FONT_SIZE * texts.map(|text| width(text)).fold(0.0, f64::max)
}

/// Round values from 0 to at least `most`, each with its label.
fn ticks(most: f64, are_whole: bool) -> Vec<(f64, String)> {
    let rough = if most > 0.0 { most / 6.0 } else { 1.0 }.max(if are_whole { 1.0 } else { 0.0 });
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
        let mut svg = String::new();
        self.draw(&mut svg).expect("a string takes any text");
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> std::fmt::Result {
        let values = || {
            self.series
                .iter()
                .flat_map(|series| series.values.iter().flatten())
        };
        let ticks = ticks(
            values().copied().fold(0.0, f64::max),
            values().all(|value| value.fract() == 0.0),
        );
        let places: Vec<_> = self.places.iter().map(|place| clip(place, 16)).collect();
        let names: Vec<_> = self
            .series
            .iter()
            .map(|series| clip(&series.name, 24))
            .collect();

        // Time can do with every few labels. Bars need all of theirs, so those are turned and the plot grows.
        let plot_width = if self.is_line {
            WIDTH
        } else {
            WIDTH.max(20.0 * places.len() as f64)
        };
        let (slot, label_width) = (
            plot_width / places.len().max(1) as f64,
            widest(places.iter()),
        );
        let is_turned = !self.is_line && label_width + 6.0 > slot;
        let label_step = if self.is_line {
            ((label_width + 8.0) / slot).ceil() as usize
        } else {
            1
        };
        let left = (44.0 + widest(ticks.iter().map(|(_, label)| label))).max(if is_turned {
            0.71 * label_width
        } else {
            0.0
        });
        let (right, bottom) = (left + plot_width, TOP + HEIGHT);
        let x_title_at = bottom + 46.0 + if is_turned { 0.71 * label_width } else { 0.0 };
        let (legend_at, height) = (
            right + 20.0,
            (x_title_at + 14.0).max(TOP + 22.0 * names.len() as f64 + 10.0),
        );
        let full_width = legend_at + 52.0 + widest(names.iter());
        let x = |place: usize| left + slot * (place as f64 + 0.5);
        let y = |value: f64| bottom - HEIGHT * value / ticks[ticks.len() - 1].0;

        let (x_title, y_title) = (
            escape(&clip(&self.x_title, 60)),
            escape(&clip(&self.y_title, 50)),
        );
        writeln!(
            svg,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{full_width:.0}" height="{height:.0}" viewBox="0 0 {full_width:.0} {height:.0}" role="img" font-size="{FONT_SIZE}" font-family="{FONTS}">"#
        )?;
        writeln!(
            svg,
            r##"<title>{y_title} / {x_title}</title><rect width="100%" height="100%" fill="#fff"/>"##
        )?;
        for (value, label) in &ticks {
            let (at, colour) = (y(*value), if *value == 0.0 { "#000" } else { "#ddd" });
            writeln!(
                svg,
                r#"<path d="M{left:.1} {at:.1}H{right:.1}" stroke="{colour}"/><text x="{:.1}" y="{:.1}" text-anchor="end">{label}</text>"#,
                left - 8.0,
                at + 4.5
            )?;
        }
        for (place, label) in places.iter().enumerate().step_by(label_step.max(1)) {
            let (at, turn) = (
                x(place),
                if is_turned {
                    r#"rotate(-45)" text-anchor="end"#
                } else {
                    r#"" text-anchor="middle"#
                },
            );
            writeln!(
                svg,
                r##"<path d="M{at:.1} {bottom}v5" stroke="#000"/><text transform="translate({at:.1} {}){turn}">{}</text>"##,
                bottom + 20.0,
                escape(label)
            )?;
        }
        writeln!(
            svg,
            r#"<text x="{:.1}" y="{x_title_at:.1}" text-anchor="middle" font-weight="bold">{x_title}</text>"#,
            (left + right) / 2.0
        )?;
        writeln!(
            svg,
            r#"<text transform="translate(20 {})rotate(-90)" text-anchor="middle" font-weight="bold">{y_title}</text>"#,
            TOP + HEIGHT / 2.0
        )?;

        for (number, (series, name)) in self.series.iter().zip(&names).enumerate() {
            let (points, key_at) = (
                series
                    .values
                    .iter()
                    .enumerate()
                    .map(|(place, value)| value.map(|value| (x(place), y(value)))),
                TOP + 8.0 + 22.0 * number as f64,
            );
            if self.is_line {
                let key =
                    [legend_at, legend_at + 18.0, legend_at + 36.0].map(|at| Some((at, key_at)));
                draw_line(svg, number, &points.collect::<Vec<_>>(), |place| {
                    place % places.len().div_ceil(40) == 0
                })?;
                draw_line(svg, number, &key, |place| place == 1)?;
            } else {
                let bar = 0.8 * slot / self.series.len() as f64;
                let bars = points.flatten().map(|(middle, top)| {
                    [
                        middle - 0.4 * slot + bar * number as f64,
                        top,
                        bar,
                        bottom - top,
                    ]
                });
                draw_bars(
                    svg,
                    number,
                    bars.chain([[legend_at, key_at - 7.0, 36.0, 14.0]]),
                )?;
            }
            writeln!(
                svg,
                r#"<text x="{:.1}" y="{:.1}">{}</text>"#,
                legend_at + 44.0,
                key_at + 4.5,
                escape(name)
            )?;
        }
        writeln!(svg, "</svg>")
    }
}

pub(crate) const FONTS: &str =
    "Helvetica, Arial, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif";

/// A point that has no neighbour gets a marker in any case, since no line shows it.
fn draw_line(
    svg: &mut String,
    number: usize,
    points: &[Option<(f64, f64)>],
    has_marker: impl Fn(usize) -> bool,
) -> std::fmt::Result {
    let (mut line, mut markers) = (String::new(), String::new());
    for (place, &point) in points.iter().enumerate() {
        let Some((x, y)) = point else { continue };
        let goes_on = place > 0 && points[place - 1].is_some();
        write!(line, "{}{x:.1} {y:.1}", if goes_on { 'L' } else { 'M' })?;
        if has_marker(place) || !goes_on && points.get(place + 1).is_none_or(Option::is_none) {
            write!(markers, "M{x:.1} {y:.1}{}", MARKERS[number % MARKERS.len()])?;
        }
    }
    let (colour, dashes) = (
        COLOURS[number % COLOURS.len()],
        DASHES[number % DASHES.len()],
    );
    writeln!(
        svg,
        r#"<path d="{line}" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"/><path d="{markers}" fill="{colour}"/>"#
    )
}

fn draw_bars(
    svg: &mut String,
    number: usize,
    bars: impl Iterator<Item = [f64; 4]>,
) -> std::fmt::Result {
    let (colour, hatch) = (
        COLOURS[number % COLOURS.len()],
        HATCHES[(number + number / COLOURS.len()) % HATCHES.len()],
    );
    writeln!(
        svg,
        r##"<pattern id="bars{number}" width="6" height="6" patternUnits="userSpaceOnUse"><path d="M0 0h6v6H0z" fill="{colour}"/><path d="{hatch}" stroke="#fff"/></pattern>"##
    )?;
    bars.into_iter().try_for_each(|[x, y, width, height]| writeln!(svg, r##"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="url(#bars{number})"/>"##))
}
