//! The charts' numbers. Places are percentages of the plot, and the template draws them.

use serde_json::{Value, json};

use super::survey::Histogram;

use crate::grouped;

fn percent(part: f64, whole: f64) -> f64 {
    (1000.0 * part / whole).round() / 10.0
}

/// Count against rank, both on log scales.
pub(super) fn ranks(terms_by_count: &Histogram) -> Value {
    let decades = |most: u64| (most as f64).log10().ceil().max(1.0);
    let (width, height) = (
        decades(terms_by_count.values().sum()),
        decades(terms_by_count.keys().last().copied().unwrap_or(1)),
    );
    let (mut points, mut rank) = (Vec::new(), 0);
    for (&count, &terms) in terms_by_count.iter().rev() {
        let y = percent((count as f64).log10(), height);
        points.extend(
            [rank + 1, rank + terms].map(|rank| [percent((rank as f64).log10(), width), y]),
        );
        rank += terms;
    }
    points.dedup();
    let ticks = |decades: f64| {
        let label = |power: usize| {
            format!(
                "{}{}",
                10u32.pow(power as u32 % 3),
                ["", "K", "M", "G", "T", "P", "E"][power / 3]
            )
        };
        (0..=decades as usize)
            .map(|power| json!({"at": percent(power as f64, decades), "label": label(power)}))
            .collect::<Vec<_>>()
    };
    json!({"points": points, "x": ticks(width), "y": ticks(height)})
}

fn bars(bars: Vec<(String, u64)>) -> Vec<Value> {
    let longest = bars
        .iter()
        .map(|(_, value)| *value)
        .max()
        .unwrap_or(0)
        .max(1);
    bars.iter()
        .map(|(label, value)| json!({"label": label, "value": value, "width": percent(*value as f64, longest as f64)}))
        .collect()
}

/// Documents by length, in bins that double.
pub(super) fn lengths(documents_by_length: &Histogram) -> Vec<Value> {
    let bin = |length: u64| u64::BITS - length.leading_zeros();
    let mut filled = documents_by_length
        .keys()
        .map(|&length| bin(length))
        .filter(|&bin| bin > 0);
    let bins = filled
        .next()
        .map(|first| first..=filled.next_back().unwrap_or(first));
    let empty = documents_by_length
        .get(&0)
        .map(|&documents| ("0".into(), documents));
    let bar = |bin: u32| {
        let (low, high) = (1 << (bin - 1), u64::MAX >> (64 - bin));
        let label = if low == high {
            grouped(low)
        } else {
            format!("{}–{}", grouped(low), grouped(high))
        };
        (
            label,
            documents_by_length
                .range(low..=high)
                .map(|(_, documents)| documents)
                .sum(),
        )
    };
    bars(
        empty
            .into_iter()
            .chain(bins.into_iter().flatten().map(bar))
            .collect(),
    )
}

/// The terms that each `--min-df` leaves.
pub(super) fn survivors(terms_by_df: &Histogram) -> Vec<Value> {
    let left = |min_df: u64| {
        (
            grouped(min_df),
            terms_by_df.range(min_df..).map(|(_, terms)| terms).sum(),
        )
    };
    bars(
        [1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000]
            .into_iter()
            .map(left)
            .filter(|(_, terms)| *terms > 0)
            .collect(),
    )
}
