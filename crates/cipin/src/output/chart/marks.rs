//! The lines and bars of a series. Each series differs by more than its colour, for print.

use super::svg::{Svg, colour};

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

/// A point that has no neighbour gets a marker in any case, since no line shows it.
pub(super) fn line(
    svg: &mut Svg,
    number: usize,
    points: &[Option<[f64; 2]>],
    has_marker: impl Fn(usize) -> bool,
) {
    let (mut line, mut markers) = (String::new(), String::new());
    for (place, &point) in points.iter().enumerate() {
        let Some([x, y]) = point else { continue };
        let goes_on = place > 0 && points[place - 1].is_some();
        line += &format!("{}{x:.1} {y:.1}", if goes_on { 'L' } else { 'M' });
        if has_marker(place) || !goes_on && points.get(place + 1).is_none_or(Option::is_none) {
            markers += &format!("M{x:.1} {y:.1}{}", MARKERS[number % MARKERS.len()]);
        }
    }
    let (colour, dashes) = (colour(number), DASHES[number % DASHES.len()]);
    svg.add(format_args!(
        r#"<g {colour}><path d="{line}" fill="none" stroke="currentColor" stroke-width="2" stroke-dasharray="{dashes}"/><path d="{markers}"/></g>"#
    ));
}

/// Each bar is its left, top, width and height.
pub(super) fn bars(svg: &mut Svg, number: usize, bars: impl Iterator<Item = [f64; 4]>) {
    // The colours repeat after ten series, and then the hatches are shifted by one.
    let hatch = HATCHES[(number + number / 10) % HATCHES.len()];
    svg.add(format_args!("<g {}>", colour(number)));
    let mut fill = String::new();
    if !hatch.is_empty() {
        fill = format!(r#" fill="url(#bars{number})""#);
        svg.add(format_args!(
            r##"<pattern id="bars{number}" width="6" height="6" patternUnits="userSpaceOnUse"><path d="M0 0h6v6H0z"/><path d="{hatch}" stroke="#fff"/></pattern>"##
        ));
    }
    for [x, y, width, height] in bars {
        svg.add(format_args!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}"{fill}/>"#
        ));
    }
    svg.add(format_args!("</g>"));
}
