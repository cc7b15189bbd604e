//! Laying words out as a cloud.

use super::svg::{Svg, colour, ems, escape};
use crate::grouped;
use crate::output::wording::clip;

const LARGEST_SIZE: f64 = 96.0;
const SMALLEST_SIZE: f64 = 11.0;

/// What a line of text takes above and below its baseline, in ems.
const ASCENT: f64 = 0.94;
const DESCENT: f64 = 0.24;

/// A browser rounds a line's height to its own pixels, which are large where the cloud is shown small.
const LEEWAY: f64 = 2.0;

/// The cloud is so much wider than it is high, as a slide is.
const WIDTH_TO_HEIGHT: f64 = 1.8;

/// The colours that are dark enough for small words.
const COLOURS: [usize; 7] = [0, 1, 2, 7, 0, 3, 2];

#[derive(Clone, Copy)]
struct Area {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Area {
    fn around(x: f64, y: f64, [width, height]: [f64; 2]) -> Self {
        let (left, top) = ((x - width / 2.0).round(), (y - height / 2.0).round());
        Self {
            left,
            top,
            right: left + width,
            bottom: top + height,
        }
    }

    fn meets(&self, other: &Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    fn with(self, other: &Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

/// The cloud of these words and their counts. Every word gets a place, since the picture grows to hold them.
pub(crate) fn cloud(words: &[(&str, u64)], title: &str) -> String {
    let mut words = words.to_vec();
    words.sort_by_key(|&(word, count)| (std::cmp::Reverse(count), word));
    let most = words.first().map_or(1, |&(_, count)| count.max(1)) as f64;
    let (mut svg, mut taken) = (Svg::default(), Vec::new());
    for (rank, &(word, count)) in words.iter().enumerate() {
        let word = clip(word, 24);
        let size = (SMALLEST_SIZE
            + (LARGEST_SIZE - SMALLEST_SIZE) * (count as f64 / most).powf(0.8))
        .round();
        // The viewer's font is not known, so each word is fitted to the width that was kept for it.
        let (width, space) = ((size * ems(&word)).ceil(), 4.0 + (size / 6.0).round());
        let area = first_free(
            [
                width + space,
                (size * (ASCENT + DESCENT)).ceil() + 2.0 * LEEWAY,
            ],
            rank,
            &taken,
        );
        taken.push(area);
        let weight = if size > LARGEST_SIZE / 3.0 {
            "bold"
        } else {
            "normal"
        };
        svg.add(format_args!(
            "<g {}><title>{}: {}</title>",
            colour(COLOURS[rank % COLOURS.len()]),
            escape(&word),
            grouped(count)
        ));
        let attributes = format!(
            r#"font-size="{size}" font-weight="{weight}" textLength="{width}" lengthAdjust="spacingAndGlyphs""#
        );
        svg.text(
            [area.left + space / 2.0, area.top + LEEWAY + size * ASCENT],
            &attributes,
            &word,
        );
        svg.add(format_args!("</g>"));
    }
    const MARGIN: f64 = 16.0;
    let all = taken
        .iter()
        .fold(Area::around(0.0, 0.0, [480.0, 240.0]), Area::with);
    svg.finish(
        [
            all.left - MARGIN,
            all.top - MARGIN,
            all.right - all.left + 2.0 * MARGIN,
            all.bottom - all.top + 2.0 * MARGIN,
        ],
        title,
    )
}

/// Follows a spiral out from the middle. Each word sets out in another direction, so the cloud grows evenly.
fn first_free(size: [f64; 2], rank: usize, taken: &[Area]) -> Area {
    const GOLDEN_ANGLE: f64 = 2.4;
    let step = (size[1] / 5.0).max(4.0);
    let (mut angle, mut radius, mut last_met) = (GOLDEN_ANGLE * rank as f64, 0.0, 0);
    loop {
        let area = Area::around(
            WIDTH_TO_HEIGHT * radius * angle.cos(),
            radius * angle.sin(),
            size,
        );
        // What was in the way at the last step mostly still is.
        if !taken.get(last_met).is_some_and(|other| other.meets(&area)) {
            match taken.iter().position(|other| other.meets(&area)) {
                Some(other) => last_met = other,
                None => return area,
            }
        }
        let turn = step / radius.max(step);
        (angle, radius) = (angle + turn, radius + step * turn / std::f64::consts::TAU);
    }
}
