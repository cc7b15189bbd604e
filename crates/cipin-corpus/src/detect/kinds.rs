//! Files that are no corpus: what they are instead, to tell the user.

use crate::decode::lines;
use crate::format::text::xml;

/// Text, or what the file is instead, as in "a PDF file".
pub(crate) type OrKind<T> = Result<T, &'static str>;

pub(crate) fn binary_kind(head: &[u8]) -> Option<&'static str> {
    const SIGNATURES: [(&[u8], &str); 10] = [
        (b"%PDF-", "a PDF file"),
        (b"\xd0\xcf\x11\xe0", "a Word, Excel or PowerPoint file of the old kind"),
        (b"{\\rtf", "an RTF file"),
        (b"\x89PNG", "a picture"),
        (b"\xff\xd8\xff", "a picture"),
        (b"GIF87a", "a picture"),
        (b"GIF89a", "a picture"),
        (b"Rar!\x1a", "a RAR archive"),
        (b"7z\xbc\xaf", "a 7z archive"),
        (b"PK\x03\x04", "a zip archive"),
    ];
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| head.starts_with(signature)) {
        return Some(kind);
    }
    // Real text files are padded with runs of NUL, so only a lone one counts, as in UTF-16 without a BOM.
    let lone_nuls = head.windows(3).filter(|w| (w[0] != 0) & (w[1] == 0) & (w[2] != 0)).count();
    let controls = lone_nuls + head.iter().filter(|byte| matches!(byte, 1..=8 | 14..=25 | 28..=31)).count();
    let filled = head.iter().filter(|&&byte| byte != 0).count();
    (controls >= 8 && controls * 100 > filled * 3 || controls >= 3 && controls * 10 > filled || controls * 4 > filled)
        .then_some("a binary file (if it is UTF-16 without a BOM, add --encoding utf-16le)")
}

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
