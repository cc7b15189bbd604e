//! Files that are text, but no corpus.

use crate::decode::lines;
use crate::format::text::xml;

pub(crate) fn markup_kind(head: &[u8], extension: &str) -> Option<&'static str> {
    let head = String::from_utf8_lossy(head).to_ascii_lowercase();
    let start = head.trim_start_matches(lines::is_space);
    let is_html = start.starts_with('<')
        && (start.contains("<!doctype html") || start.contains("<html"))
        && xml::find_open(start).is_none();
    match extension {
        _ if is_html => Some("an HTML page"),
        "html" | "htm" | "xhtml" | "mht" => Some("an HTML page"),
        "pdf" => Some("a PDF file"),
        "doc" | "docx" => Some("a Word file"),
        "svg" => Some("a picture"),
        _ => None,
    }
}
