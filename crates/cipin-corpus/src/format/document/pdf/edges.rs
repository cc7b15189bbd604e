//! Page numbers, and the headers and footers that most pages repeat.

use std::collections::{HashMap, HashSet};

use super::line::Line;

/// A header or a footer has at most so many rows.
const MOST_ROWS: usize = 3;

/// Drops such lines, and returns how many there were.
pub(super) fn drop_repeated(pages: &mut [Vec<Line>]) -> u64 {
    let at_edges: Vec<_> = pages.iter().map(|page| at_edges(page)).collect();
    let mut pages_with = HashMap::<String, usize>::new();
    for (page, places) in pages.iter().zip(&at_edges) {
        let shapes: HashSet<_> = places
            .iter()
            .map(|&place| shape(&page[place].text))
            .collect();
        shapes
            .into_iter()
            .for_each(|shape| *pages_with.entry(shape).or_default() += 1);
    }
    // Left and right pages may each have a header of their own, which a cover lacks.
    let least = (pages.len() * 2).div_ceil(5).max(2);
    let mut dropped = 0;
    for (page, places) in pages.iter_mut().zip(at_edges) {
        for place in places {
            let text = &mut page[place].text;
            if pages_with[&shape(text)] >= least || is_page_number(text) {
                text.clear();
                dropped += 1;
            }
        }
        page.retain(|line| !line.text.is_empty());
    }
    dropped
}

/// A line without its spaces, and with one `0` for each number.
fn shape(text: &str) -> String {
    let mut shape: Vec<_> = text
        .chars()
        .filter(|c| !c.is_whitespace())
        .map(|c| if c.is_numeric() { '0' } else { c })
        .collect();
    shape.dedup_by(|a, b| *a == '0' && *b == '0');
    shape.into_iter().collect()
}

fn is_page_number(text: &str) -> bool {
    let letters: String = shape(text)
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    let is_bare = letters == "0"
        && text.chars().filter(|c| c.is_numeric()).count() <= 3
        && !text.contains('%');
    is_bare
        || matches!(
            &*letters.to_lowercase(),
            "第0页" | "第0頁" | "第0页共0页" | "page0" | "page0of0"
        )
}

/// The places of the lines at a page's top and bottom that are set apart from the rest.
fn at_edges(page: &[Line]) -> HashSet<usize> {
    let mut by_height: Vec<_> = (0..page.len()).collect();
    by_height.sort_by(|&a, &b| page[a].baseline.total_cmp(&page[b].baseline));
    let lowest = set_apart(page, &by_height).to_vec();
    by_height.reverse();
    set_apart(page, &by_height)
        .iter()
        .copied()
        .chain(lowest)
        .collect()
}

/// The first few of `inwards`, up to a gap or a larger font.
fn set_apart<'a>(page: &[Line], inwards: &'a [usize]) -> &'a [usize] {
    let (mut rows, mut len) = (0, 0);
    for (before, pair) in (1..).zip(inwards.windows(2)) {
        let (outer, inner) = (&page[pair[0]], &page[pair[1]]);
        let gap = (outer.baseline - inner.baseline).abs() / outer.size;
        if gap < 0.7 {
            continue;
        }
        rows += 1;
        // A page number is no text, so a footer may stand further in.
        let is_number = is_page_number(&outer.text);
        if gap > 2.2 || inner.size > outer.size + 0.4 || is_number {
            len = before;
        }
        if rows == MOST_ROWS || len == before && !is_number {
            break;
        }
    }
    &inwards[..len]
}
