//! Word and PowerPoint files: paragraphs, tables, text boxes and footnotes.
//!
//! The library's own plain text has page headers, reviewers' comments, and words of its own such as `[Notes]`.

use std::io::{Cursor, Read, Write};

use office_oxide::ir::{Element, InlineContent, List, Note};
use office_oxide::options::{OnIncomplete, ParseOptions};
use office_oxide::pptx::layout::MASTER_TEXT_SECTION_TITLE;
use office_oxide::{Document, DocumentFormat};
use regex::Regex;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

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
    let bytes = without_pinyin(&bytes).unwrap_or(bytes);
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

/// The library drops a word that has pinyin above it. If a file has any, this is a copy with the words alone.
fn without_pinyin(bytes: &[u8]) -> Option<Vec<u8>> {
    const TEXT: &str = "word/document.xml";
    let (mut zip, mut text) = (ZipArchive::new(Cursor::new(bytes)).ok()?, String::new());
    zip.by_name(TEXT)
        .ok()
        .filter(|part| part.size() < LARGEST_PART)?
        .take(LARGEST_PART)
        .read_to_string(&mut text)
        .ok()?;
    memchr::memmem::find(text.as_bytes(), b"<w:ruby>")?;

    // The word is a run inside the run that holds both, so the outer one is closed before it and opened after it.
    let text = Regex::new("(?s)<w:ruby>.*?<w:rubyBase>")
        .ok()?
        .replace_all(&text, "</w:r>");
    let text = Regex::new(r"</w:rubyBase>\s*</w:ruby>")
        .ok()?
        .replace_all(&text, "<w:r>");
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let place = zip.index_for_name(TEXT)?;
    for other in (0..zip.len()).filter(|&other| other != place) {
        copy.raw_copy_file(zip.by_index_raw(other).ok()?).ok()?;
    }
    copy.start_file(
        TEXT,
        SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
    )
    .ok()?;
    copy.write_all(text.as_bytes()).ok()?;
    Some(copy.finish().ok()?.into_inner())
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
