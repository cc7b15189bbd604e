//! Plain text whose words were broken when it was laid out: by wrapping, or by a space after every character.

use std::ops::Range;

use cipin_text::{Analyzer, Settings};
use serde::{Deserialize, Serialize};

use crate::decode::lines;

/// So many of a text's first lines are measured.
const MEASURED: usize = 400;

/// The widths, in half-width columns, at which people wrap text. Verse is narrower.
const WIDTHS: Range<usize> = 30..200;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mending {
    /// A line that is at least so wide goes on in the next.
    Unwrap {
        full: usize,
        /// The line ends between two lines of a paragraph. Some converters leave a blank line after every line.
        spacing: u64,
    },
    CloseUp,
}

impl Mending {
    pub fn needed_by(sample: &str) -> Option<Self> {
        if is_spaced(sample) {
            return Some(Self::CloseUp);
        }
        let full = full_width(sample)?;
        let spacing = [1, 2]
            .into_iter()
            .find(|&spacing| breaks_words(sample, full, spacing))?;
        Some(Self::Unwrap { full, spacing })
    }

    /// A place between two paragraphs, at or after `from`.
    pub fn boundary(self, bytes: &[u8], from: usize) -> Option<usize> {
        let mut start = lines::next_start(bytes, from)?;
        let Self::Unwrap { full, spacing } = self else {
            return Some(start);
        };
        // In every encoding a line has at least as many bytes as characters, so one of few bytes ends its paragraph.
        loop {
            let next = lines::next_start(bytes, start)?;
            if next - start < full / 2 || lines::count(&bytes[start..next]) > spacing {
                return Some(next);
            }
            start = next;
        }
    }

    /// The mended text, with a line for each paragraph.
    pub fn apply(self, text: &str) -> String {
        self.paragraphs(text)
            .map(|(_, paragraph)| paragraph + "\n")
            .collect()
    }

    /// The mended paragraphs, each with its place.
    pub fn paragraphs(self, text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
        let mut lines = lines::filled(text).peekable();
        std::iter::from_fn(move || {
            let (first, line) = lines.next()?;
            let Self::Unwrap { full, spacing } = self else {
                return Some((first, close_up(line)));
            };
            let (mut last, mut paragraph) = (first.clone(), line.trim_end().to_owned());
            while let Some((next, line)) =
                lines.next_if(|(next, _)| goes_on(text, &last, next, full, spacing))
            {
                append_wrapped(&mut paragraph, line.trim_end());
                last = next;
            }
            Some((first.start..last.end, paragraph))
        })
    }
}

/// Adds the next line of a paragraph.
pub(crate) fn append_wrapped(paragraph: &mut String, line: &str) {
    // Latin text is wrapped at its spaces.
    if paragraph.ends_with(|c: char| c.is_ascii_graphic())
        && line.starts_with(|c: char| c.is_ascii())
    {
        paragraph.push(' ');
    }
    paragraph.push_str(line);
}

/// Only the common characters, which the dictionary knows, are evidence.
fn is_han(c: char) -> bool {
    ('一'..='鿿').contains(&c)
}

fn width(line: &str) -> usize {
    if line.len() > 2 * WIDTHS.end {
        return line.len();
    }
    line.trim_end()
        .bytes()
        .map(|byte| usize::from(byte < 0x80) + 2 * usize::from(byte >= 0xc0))
        .sum()
}

/// Whether a full line is followed by one that begins no paragraph, as a blank line or an indent would.
fn goes_on(
    text: &str,
    line: &Range<usize>,
    next: &Range<usize>,
    full: usize,
    spacing: u64,
) -> bool {
    let own = text[line.clone()].trim_end();
    // Some programs wrap at a number of characters, so a line with Latin letters is narrower.
    let has_full_count = || {
        own.ends_with(char::is_alphanumeric)
            && !own.is_ascii()
            && (full..2 * full).contains(&(2 * own.chars().count()))
    };
    ((full..2 * full).contains(&width(own)) || has_full_count())
        && lines::count(&text.as_bytes()[line.end..next.start]) <= spacing
        && !text[next.clone()].starts_with(char::is_whitespace)
}

/// The least width of a full line, if a quarter of the Chinese text is in lines of about one width.
fn full_width(sample: &str) -> Option<usize> {
    // A converter may put each number and mark on a line of its own, and Latin lines have another width.
    let chinese = lines::filled(sample)
        .take(MEASURED)
        .filter(|(_, line)| line.chars().filter(|&c| is_han(c)).nth(3).is_some());
    let mut widths: Vec<_> = chinese.map(|(_, line)| width(line)).collect();
    widths.sort_unstable();
    // Punctuation and Latin words make the edge ragged.
    let least = |widest: usize| widest - widest / 6;
    let in_full_lines = |widest: usize| {
        let from = widths.partition_point(|&width| width < least(widest));
        widths[from..]
            .iter()
            .take_while(|&&width| width <= widest)
            .sum::<usize>()
    };
    let widest = widths
        .iter()
        .copied()
        .filter(|width| WIDTHS.contains(width))
        .max_by_key(|&width| in_full_lines(width))?;
    (4 * in_full_lines(widest) >= widths.iter().sum()).then_some(least(widest))
}

/// Whether the ends of full lines often fall inside a word. That is so for two in five of wrapped lines. For headlines,
/// or snippets that were cut to one length, it happens only by chance.
fn breaks_words(sample: &str, full: usize, spacing: u64) -> bool {
    let Ok(analyzer) = Analyzer::new(Settings {
        hmm: false,
        ..Settings::default()
    }) else {
        return false;
    };
    let spans: Vec<_> = lines::filled(sample)
        .take(MEASURED)
        .map(|(span, _)| span)
        .collect();
    let (mut cutter, mut ends, mut broken) = (analyzer.cutter(), 0, 0);
    for pair in spans
        .windows(2)
        .filter(|pair| goes_on(sample, &pair[0], &pair[1], full, spacing))
    {
        let (line, next) = (sample[pair[0].clone()].trim_end(), &sample[pair[1].clone()]);
        let before = &line[line.trim_end_matches(is_han).len()..];
        let after = &next[..next.len() - next.trim_start_matches(is_han).len()];
        if before.is_empty() || after.is_empty() {
            continue;
        }
        let (mut at, mut is_between_words) = (0, false);
        let cut = cutter.each_term(&[before, after].concat(), |word| {
            at += word.len();
            is_between_words |= at == before.len();
            Ok::<_, cipin_text::Error>(())
        });
        ends += 1;
        broken += usize::from(cut.is_ok() && !is_between_words);
    }
    // One end inside a word outweighs five that are not, and it takes two to begin with.
    5 * broken >= ends - broken + 8
}

/// Whether no two Chinese characters stand together, though there are many in a line. Text that has been cut into words
/// has words of two.
pub(crate) fn is_spaced(sample: &str) -> bool {
    let pairs = sample.chars().zip(sample.chars().skip(1)).take(2000);
    let mut spaced = 0;
    for (_, next) in pairs.filter(|&(c, _)| is_han(c)) {
        if is_han(next) {
            return false;
        }
        spaced += usize::from(next == ' ');
    }
    let start = &sample[..sample.floor_char_boundary(2000)];
    spaced >= 20 && spaced >= 3 * lines::filled(start).count()
}

/// A space stays only between two Latin words or numbers that were not spelled out.
fn close_up(line: &str) -> String {
    let (mut closed, mut last) = (String::new(), "");
    for piece in line.split(' ') {
        let parts_words =
            last.is_ascii() && piece.is_ascii() && (last.len() > 1 || piece.len() > 1);
        closed.extend([
            if parts_words || piece.is_empty() {
                " "
            } else {
                ""
            },
            piece,
        ]);
        last = piece;
    }
    closed
}
