//! The lines of a page.

use pdf_oxide::layout::TextSpan;

/// Places are measured along the direction of writing and across it, so that vertical and turned text is like any other.
pub(super) struct Line {
    pub text: String,
    pub start: f32,
    pub end: f32,
    /// Higher lines have greater ones.
    pub baseline: f32,
    /// Of the font, which is the width of a Chinese character.
    pub size: f32,
    /// Whether it has gaps as wide as those between a table's cells.
    pub has_cells: bool,
}

struct Placed<'a> {
    piece: &'a TextSpan,
    start: f32,
    end: f32,
    baseline: f32,
    size: f32,
}

impl<'a> Placed<'a> {
    fn new(piece: &'a TextSpan) -> Self {
        let degrees = if piece.wmode == 1 {
            -90.0
        } else {
            piece.rotation_degrees
        };
        let (sin, cos) = degrees.to_radians().sin_cos();
        let (x, y, size) = (piece.bbox.x, piece.bbox.y, piece.font_size.abs().max(1.0));
        let start = x * cos + y * sin;
        let estimate = || {
            piece
                .text
                .chars()
                .map(|c| if c.is_ascii() { size / 2.0 } else { size })
                .sum()
        };
        let length = if degrees == 0.0 {
            piece.bbox.width
        } else {
            estimate()
        };
        Self {
            piece,
            start,
            end: start + length,
            baseline: y * cos - x * sin,
            size,
        }
    }
}

/// Pieces that are drawn one after another at the same height make a line.
pub(super) fn gather(pieces: &[TextSpan]) -> Vec<Line> {
    let mut placed: Vec<_> = pieces.iter().map(Placed::new).collect();
    let is_level =
        |a: &Placed, b: &Placed| (a.baseline - b.baseline).abs() < 0.7 * a.size.max(b.size);
    placed
        .chunk_by_mut(is_level)
        .map(join)
        .filter(|line| !line.text.is_empty())
        .collect()
}

fn join(pieces: &mut [Placed]) -> Line {
    pieces.sort_by(|a, b| a.start.total_cmp(&b.start));
    // A raised footnote mark must not give the line its height or size.
    let longest = pieces
        .iter()
        .max_by_key(|placed| placed.piece.text.len())
        .expect("a line has a piece");
    let (start, baseline, size) = (pieces[0].start, longest.baseline, longest.size);
    let mut line = Line {
        text: String::new(),
        start,
        end: start,
        baseline,
        size,
        has_cells: false,
    };
    let (mut has_guessed_space, mut last_size) = (false, 0.0);
    for placed in &*pieces {
        let text = &placed.piece.text;
        // The library guesses at spaces from small gaps. Between Chinese characters those only justify the line.
        if placed.piece.offset_semantic && text.trim().is_empty() {
            has_guessed_space = true;
            continue;
        }
        let gap = (placed.start - line.end) / size;
        let is_spaced_script = |c: char| c < '\u{2e80}';
        let is_footnote_mark =
            placed.size < 0.85 * last_size && text.starts_with(|c: char| c.is_ascii_digit());
        last_size = placed.size;
        let parts_words =
            (std::mem::take(&mut has_guessed_space) || gap > 0.17 || is_footnote_mark)
                && line.text.ends_with(is_spaced_script)
                && text.starts_with(is_spaced_script);
        if (gap > 0.7 || parts_words) && !line.text.ends_with(' ') {
            line.text.push(' ');
        }
        line.has_cells |= gap > 1.8;
        line.text += text;
        line.end = line.end.max(placed.end);
    }
    line.text = line.text.trim().into();
    line
}
