//! Subtitles: SubRip, WebVTT and ASS. Only what is said is text.

use super::Visible;
use crate::decode::lines;

pub(crate) fn read(text: &str) -> Visible {
    let (mut body, mut is_in_cue) = (String::new(), false);
    let is_ass = text.contains("[Events]");
    let mut all = lines::all(text)
        .map(|line| line.trim_matches(lines::is_space))
        .peekable();
    while let Some(line) = all.next() {
        if is_ass {
            // What is said comes after nine other cells.
            let said = line
                .strip_prefix("Dialogue:")
                .and_then(|cells| cells.splitn(10, ',').nth(9));
            let breaks = |said: &str| {
                said.replace("\\N", "\n")
                    .replace("\\n", "\n")
                    .replace("\\h", " ")
            };
            said.into_iter()
                .for_each(|said| push_without_styles(&breaks(said), &mut body));
        } else if is_timing(line) {
            is_in_cue = true;
        } else if line.is_empty() {
            // WebVTT has notes and styles between its cues. In SubRip, text after a blank line is still said.
            is_in_cue &= !text
                .trim_start_matches(lines::is_space)
                .starts_with("WEBVTT");
        } else {
            let numbers_next_cue = line.bytes().all(|byte| byte.is_ascii_digit())
                && all.peek().is_some_and(|next| is_timing(next));
            if is_in_cue && !numbers_next_cue {
                push_without_styles(line, &mut body);
            }
        }
    }
    // A file with no cue at all is some other text, and must not vanish.
    let has_cues = is_ass || lines::all(text).any(is_timing);
    Visible {
        title: String::new(),
        body: if has_cues { body } else { text.into() },
    }
}

fn is_timing(line: &str) -> bool {
    line.contains("-->") && line.trim_start().starts_with(|c: char| c.is_ascii_digit())
}

/// Styles are written as `<i>` or `{\an8}`, and never have Chinese in their first place.
fn push_without_styles(mut said: &str, body: &mut String) {
    while let Some(open) = said.find(['<', '{']) {
        let (before, rest) = said.split_at(open);
        let Some(end) = rest.find(['>', '}']) else {
            break;
        };
        let is_style =
            rest[1..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/' || c == '\\');
        body.extend([before, if is_style { "" } else { &rest[..=end] }]);
        said = &rest[end + 1..];
    }
    body.extend([said, "\n"]);
}
