//! Word and PowerPoint files: paragraphs, tables, text boxes and footnotes.
//!
//! The library's own plain text has page headers, reviewers' comments, and words of its own such as `[Notes]`.

use std::io::Cursor;

use office_oxide::ir::{Element, InlineContent, List, Note};
use office_oxide::options::{OnIncomplete, ParseOptions};
use office_oxide::pptx::layout::MASTER_TEXT_SECTION_TITLE;
use office_oxide::{Document, DocumentFormat};

use super::{Extracted, LARGEST_FILE};
use crate::decode::lines;
use crate::{Findings, Problem};

/// The most bytes that one part of a file may unpack to. A novel of a million characters takes about 20 MiB.
const LARGEST_PART: u64 = 128 << 20;

pub(super) fn read(bytes: Vec<u8>, format: DocumentFormat) -> Result<Extracted, Problem> {
    let mut options = ParseOptions::default();
    options.limits.package_bytes = LARGEST_FILE as u64;
    options.limits.part_bytes = LARGEST_PART;
    options.on_incomplete = OnIncomplete::Report;
    let file = Document::from_reader_with(Cursor::new(bytes), format, &options);
    let content = file
        .map_err(|error| Problem::Unreadable(error.to_string()))?
        .to_ir();
    if content.metadata.text_truncated {
        return Err(Problem::Damaged(content.metadata.warnings.join("; ")));
    }

    let mut body = String::new();
    // A slide master holds prompts such as "Click to edit", which no slide shows.
    let shown = content
        .sections
        .iter()
        .filter(|section| section.title.as_deref() != Some(MASTER_TEXT_SECTION_TITLE));
    for section in shown {
        push_elements(&section.elements, &mut body);
        push_elements(
            section.speaker_notes.as_deref().unwrap_or_default(),
            &mut body,
        );
    }
    if lines::is_blank(&body) {
        return Ok(Extracted::Nothing(
            "a Word or PowerPoint file with no text, perhaps only pictures",
        ));
    }
    Ok(Extracted::Body(body, Findings::default()))
}

fn push_elements(elements: &[Element], body: &mut String) {
    for element in elements {
        match element {
            Element::Heading(heading) => push_paragraph(&heading.content, body),
            Element::Paragraph(paragraph) => push_paragraph(&paragraph.content, body),
            Element::Table(table) => {
                let cells = table.rows.iter().flat_map(|row| &row.cells);
                cells.for_each(|cell| push_elements(&cell.content, body));
            }
            Element::List(list) => push_list(list, body),
            Element::TextBox(text_box) => push_elements(&text_box.content, body),
            Element::Footnote(note) | Element::Endnote(note) if !is_comment(note) => {
                push_elements(&note.content, body)
            }
            Element::CodeBlock(code) => body.extend([&code.content, "\n"]),
            _ => {}
        }
    }
}

/// The library gives a reviewer's comment as a note with such a marker.
fn is_comment(note: &Note) -> bool {
    note.author.is_some()
        || note
            .marker
            .as_deref()
            .is_some_and(|marker| marker.starts_with("Comment"))
}

fn push_list(list: &List, body: &mut String) {
    for item in &list.items {
        push_elements(&item.content, body);
        item.nested
            .iter()
            .for_each(|nested| push_list(nested, body));
    }
}

fn push_paragraph(content: &[InlineContent], body: &mut String) {
    for piece in content {
        match piece {
            InlineContent::Text(run) => body.push_str(&run.text),
            InlineContent::LineBreak => body.push('\n'),
            _ => {}
        }
    }
    body.push('\n');
}
