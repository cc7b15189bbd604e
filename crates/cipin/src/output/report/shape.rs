//! The charts of a corpus's shape.

use super::figure::{Figure, Plot};
use super::language::both;
use super::survey::Histogram;
use crate::{Result, grouped};

/// 1, 2, 5, 10, 20 and so on.
fn round_numbers() -> impl Iterator<Item = u64> {
    (0..18).flat_map(|power| [1, 2, 5].map(|factor| factor * 10u64.pow(power)))
}

/// The count of the term at each of some ranks. Both go by powers of ten.
pub(super) fn ranks(terms_by_count: &Histogram) -> Result<Figure> {
    let count_at = |rank: u64| {
        let mut passed = 0;
        let (&count, _) = terms_by_count.iter().rev().find(|&(_, terms)| {
            passed += terms;
            passed >= rank
        })?;
        Some((grouped(rank), count))
    };
    let plot = Plot::of(
        both("Rank", "排名"),
        both("Count", "词频"),
        round_numbers().map_while(count_at),
    );
    Plot {
        is_line: true,
        is_logarithmic: true,
        ..plot
    }
    .draw()
}

pub(super) fn lengths(documents_by_length: &Histogram) -> Result<Figure> {
    let bounds: Vec<_> = [0].into_iter().chain(round_numbers()).collect();
    let documents = |&[low, high]: &[u64; 2]| {
        (
            low,
            documents_by_length
                .range(low..high)
                .map(|(_, documents)| documents)
                .sum(),
        )
    };
    let longest = documents_by_length.keys().last().copied().unwrap_or(0);
    let bins = bounds
        .array_windows()
        .map(documents)
        .skip_while(|&(_, documents)| documents == 0)
        .take_while(|&(low, _)| low <= longest);
    Plot::of(
        both("Length in words, from", "长度（词数）下限"),
        both("Documents", "文档数"),
        bins.map(|(low, documents)| (grouped(low), documents)),
    )
    .draw()
}

/// The terms that each `--min-df` leaves.
pub(super) fn survivors(terms_by_df: &Histogram) -> Result<Figure> {
    let left = |least: u64| {
        (
            grouped(least),
            terms_by_df.range(least..).map(|(_, terms)| terms).sum(),
        )
    };
    let bars = round_numbers()
        .take(10)
        .map(left)
        .filter(|&(_, terms)| terms > 0);
    Plot::of(
        both("In at least so many documents", "至少出现在多少篇文档中"),
        both("Terms", "词数"),
        bars,
    )
    .draw()
}
