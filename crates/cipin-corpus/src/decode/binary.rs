//! Files that are not text: what they are instead, to tell the user.

use infer::{MatcherType, archive, image};

use crate::Problem;

/// Text, or a file that is something else.
pub(crate) type OrBinary<T> = Result<T, NotText>;

/// What a file is, as in "a PDF file", if that is known.
#[derive(Clone, Copy)]
pub(crate) struct NotText(pub Option<&'static str>);

impl NotText {
    /// What `head` begins, unless it is text.
    pub fn of(head: &[u8]) -> Option<Self> {
        // Many signatures are two or three plain letters, which text can begin with too. Those only name a file that
        // is known to be binary.
        let is_sure = [
            archive::is_pdf,
            archive::is_rtf,
            archive::is_rar,
            archive::is_7z,
            image::is_png,
            image::is_jpeg,
        ];
        let start = &head[..head.len().min(16)];
        if !is_sure.iter().any(|matches| matches(start)) && !has_many_controls(head) {
            return None;
        }
        let kind = infer::get(head).filter(|kind| kind.matcher_type() != MatcherType::Text);
        let name = kind.and_then(|kind| match (kind.matcher_type(), kind.extension()) {
            (_, "pdf") => Some("a PDF file"),
            (_, "rtf") => Some("an RTF file"),
            (_, "doc" | "xls" | "ppt" | "msi") => {
                Some("a Word, Excel or PowerPoint file of the old kind")
            }
            (_, "rar") => Some("a RAR archive"),
            (_, "7z") => Some("a 7z archive"),
            (_, "zip") => Some("a zip archive"),
            (MatcherType::Image, _) => Some("a picture"),
            (MatcherType::Audio | MatcherType::Video, _) => Some("a recording"),
            _ => None,
        });
        Some(Self(name))
    }

    pub fn name(self) -> &'static str {
        self.0.unwrap_or("a binary file")
    }

    pub fn problem(self) -> Problem {
        self.0.map_or(Problem::Binary, Problem::NotText)
    }
}

fn has_many_controls(head: &[u8]) -> bool {
    // Nearly all text has no such byte, and this test takes many bytes at a time.
    if !head.iter().fold(false, |any, &byte| {
        any | (byte < 9) | (14..32).contains(&byte)
    }) {
        return false;
    }
    // Real text files are padded with runs of NUL, so only a lone one counts, as in UTF-16 without a BOM.
    let lone_nuls = head
        .windows(3)
        .filter(|w| (w[0] != 0) & (w[1] == 0) & (w[2] != 0))
        .count();
    let controls = lone_nuls
        + head
            .iter()
            .filter(|byte| matches!(byte, 1..=8 | 14..=25 | 28..=31))
            .count();
    let filled = head.iter().filter(|&&byte| byte != 0).count();
    // The fewer there are, the larger their share must be.
    let least_percent = match controls {
        8.. => 3,
        3.. => 10,
        _ => 25,
    };
    controls * 100 > filled * least_percent
}
