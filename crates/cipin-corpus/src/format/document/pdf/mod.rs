//! PDF files.
//!
//! The library gives pieces of text with their places. Its own way of joining them is made for text with spaces, and
//! runs Chinese columns together. So the pieces become lines here, in the order that the file draws them.

mod edges;
mod fonts;
mod line;
mod paragraphs;

use pdf_oxide::PdfDocument;
use pdf_oxide::extractors::SpanMergingConfig;
use pdf_oxide::layout::TextSpan;

use self::fonts::Fonts;
use super::{Extracted, LARGEST_FILE};
use crate::record::document::check_size;
use crate::{Findings, Problem};

pub(super) fn read(bytes: Vec<u8>, keep_lines: bool) -> Result<Extracted, Problem> {
    let damaged = |error: pdf_oxide::Error| Problem::Damaged(error.to_string());
    let file = PdfDocument::from_bytes(bytes).map_err(damaged)?;
    if file.is_encrypted() && !file.is_authenticated() {
        return Err(Problem::Password);
    }
    let (mut pages, mut fonts) = (Vec::new(), Fonts::default());
    let (mut unread_pages, mut unpacked, mut text_bytes) = (0, 0, 0);
    for page in 0..file.page_count().map_err(damaged)? {
        let drawing = match file.get_page_content_data(page) {
            // The library stops a stream at 256 MiB, and has no kind of error for that.
            Err(error) if error.to_string().contains("safety limit") => {
                return Err(Problem::HugeFile);
            }
            drawing => drawing.ok(),
        };
        unpacked += drawing.as_ref().map_or(0, Vec::len);
        if unpacked > LARGEST_FILE {
            return Err(Problem::HugeFile);
        }
        let mut pieces = pieces(&file, page);
        unread_pages +=
            usize::from(pieces.is_empty() && !drawing.is_some_and(|drawing| is_blank(&drawing)));
        fonts.drop_unreadable(&mut pieces);
        text_bytes += pieces.iter().map(|piece| piece.text.len()).sum::<usize>();
        check_size(text_bytes)?;
        pages.push(line::gather(&pieces));
    }

    if fonts.dropped > fonts.kept {
        return Ok(Extracted::Nothing(
            "a PDF file whose fonts give symbols in place of its text, so it needs OCR",
        ));
    }
    if fonts.kept == 0 {
        return Ok(Extracted::Nothing(
            "a PDF file with no text layer: it is a scan, or damaged",
        ));
    }
    let mut findings = Findings::default();
    if unread_pages > 0 {
        let all = pages.len();
        findings.leave_out(format!(
            "{unread_pages} of its {all} pages, which are scanned or damaged and have no text"
        ));
    }
    if fonts.dropped > 0 {
        findings.leave_out(format!(
            "{} characters whose fonts give symbols in their place",
            fonts.dropped
        ));
    }
    let body = if keep_lines {
        pages
            .iter()
            .flatten()
            .flat_map(|line| [&line.text, "\n"])
            .collect()
    } else {
        findings.edge_lines = edges::drop_repeated(&mut pages);
        let body = paragraphs::join(&pages);
        findings.is_mended = body.lines().count() < pages.iter().map(Vec::len).sum();
        body
    };
    Ok(Extracted::Body(body, findings))
}

/// A page's pieces of text, as they are drawn. A page that cannot be read has none.
fn pieces(file: &PdfDocument, page: usize) -> Vec<TextSpan> {
    // Pieces are merged only if the gap between them is above this, so none is.
    let unmerged = SpanMergingConfig {
        severe_overlap_threshold_pt: f32::INFINITY,
        ..SpanMergingConfig::default()
    };
    let mut pieces = file
        .extract_spans_with_config(page, unmerged)
        .unwrap_or_default();
    pieces.sort_by_key(|piece| piece.sequence);
    pieces
}

/// Whether a page's drawing commands are too few to show anything, and place no picture.
fn is_blank(drawing: &[u8]) -> bool {
    (1..200).contains(&drawing.len())
        && drawing.is_ascii()
        && memchr::memmem::find(drawing, b"Do").is_none()
}
