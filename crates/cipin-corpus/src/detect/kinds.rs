//! Files that are known by their names.

use crate::Format;
use crate::format::text::xml;

/// What a file is, if it may look like text but is no corpus.
pub(crate) fn unread_kind(extension: &str) -> Option<&'static str> {
    match extension {
        "mht" => Some("a web archive"),

        "svg" => Some("a picture"),
        _ => None,
    }
}

/// The format of a file that is one document with markup. `start` is its first text that is not blank.
pub(crate) fn document_format(start: &str, extension: &str) -> Option<Format> {
    let is_html = start.starts_with('<') && {
        let head = start[..start.floor_char_boundary(1024)].to_ascii_lowercase();
        ["<!doctype html", "<html>", "<html ", "<html\n", "<html\r"]
            .iter()
            .any(|tag| head.contains(tag))
            && xml::find_open(&head).is_none()
    };
    match extension {
        _ if is_html => Some(Format::Html),
        "html" | "htm" | "xhtml" => Some(Format::Html),
        "md" | "markdown" => Some(Format::Markdown),
        "srt" | "vtt" | "ass" | "ssa" => Some(Format::Subtitles),
        _ => None,
    }
}
