//! Subtitles: SubRip, WebVTT and ASS. Only what is said is text.

use std::sync::LazyLock;

use regex::Regex;

use super::Visible;
use crate::decode::lines;

/// A style such as `<i>` or `{\an8}`, a speaker's name, or a time within a cue.
static STYLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)</?(?:[bicuv]|font|lang|ruby|rt)>|<(?:c\.|v[ .]|font |lang )[^<>]*>|<[0-9:.]{9,12}>|\{\\[^{}]*\}")
        .expect("the pattern is valid")
});

pub(crate) fn read(text: &str) -> Visible {
    let said = if text.contains("[Events]") {
        dialogue(text)
    } else if lines::all(text).any(is_timing) {
        cues(text)
    } else {
        // This is some other text, and must not vanish.
        text.into()
    };
    Visible {
        title: String::new(),
        body: STYLE.replace_all(&said, "").into(),
    }
}

/// In ASS, what is said comes after nine other cells.
fn dialogue(text: &str) -> String {
    let events = lines::all(text).filter_map(|line| line.trim_start().strip_prefix("Dialogue:"));
    let said: Vec<_> = events
        .filter_map(|cells| cells.splitn(10, ',').nth(9))
        .collect();
    said.join("\n")
        .replace("\\N", "\n")
        .replace("\\n", "\n")
        .replace("\\h", " ")
}

fn cues(text: &str) -> String {
    let is_web_vtt = text
        .trim_start_matches(lines::is_space)
        .starts_with("WEBVTT");
    let (mut said, mut is_in_cue) = (String::new(), false);
    let mut all = lines::all(text)
        .map(|line| line.trim_matches(lines::is_space))
        .peekable();
    while let Some(line) = all.next() {
        let is_number = line.bytes().all(|byte| byte.is_ascii_digit());
        let numbers_next_cue = is_number && all.peek().is_some_and(|next| is_timing(next));
        if is_timing(line) {
            is_in_cue = true;
        } else if line.is_empty() {
            // WebVTT has notes and styles between its cues. In SubRip, text after a blank line is still said.
            is_in_cue &= !is_web_vtt;
        } else if is_in_cue && !numbers_next_cue {
            said.extend([line, "\n"]);
        }
    }
    said
}

fn is_timing(line: &str) -> bool {
    line.contains("-->") && line.trim_start().starts_with(|c: char| c.is_ascii_digit())
}
