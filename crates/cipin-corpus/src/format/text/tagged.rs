//! The documents of `word/tag` text. The tags themselves are the analyzer's business.

use std::ops::Range;

use crate::decode::lines;
use crate::format::{Each, Record};
use crate::{Problem, Result};
use cipin_text::tags::{LINE_ID_LEN, Token, article};

/// `#/w` is a token, not the mark of a title.
fn is_title(line: &[u8]) -> bool {
    line.starts_with(b"#") && !matches!(line, [_, b'/', tag, ..] if tag.is_ascii_alphabetic())
}

/// Splits off the id and the label that may come first, untagged, each before a tab.
fn split_cells(mut line: &str) -> ([&str; 2], &str) {
    let cells = [(); 2].map(|()| match line.split_once('\t') {
        Some((cell, rest)) if !cell.contains('/') => {
            line = rest;
            cell
        }
        _ => "",
    });
    (cells, line)
}

/// Files that were joined end to end have a BOM before a line.
const BOM: &str = "\u{feff}";

fn filled_lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    lines::filled(text).map(|(span, line)| (span, line.strip_prefix(BOM).unwrap_or(line)))
}

pub(crate) fn has_titles(sample: &str) -> bool {
    filled_lines(sample).any(|(_, line)| is_title(line.as_bytes()))
}

pub(crate) fn is_tagged(sample: &str) -> bool {
    const LONGEST_TAG: usize = 10;
    let (mut tokens, mut tagged, mut certain) = (0, 0, 0);
    let lines = filled_lines(sample).map(|(_, line)| {
        line.strip_prefix('#')
            .filter(|_| is_title(line.as_bytes()))
            .unwrap_or(line)
    });
    for token in lines
        .flat_map(|line| split_cells(line).1.split(lines::is_space))
        .filter(|token| !token.is_empty())
        .take(2000)
    {
        tokens += 1;
        let Token { word, tag, .. } = Token::first(token);
        if (1..=LONGEST_TAG).contains(&tag.len())
            && token.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ']')
        {
            tagged += 1;
            // A list of paths or units ends in slashes and letters too. It seldom has them after a Han word.
            let follows_han =
                !word.ends_with(|c: char| c.is_ascii()) && !word.contains('/') && tag.len() <= 5;
            certain +=
                usize::from(follows_han || tag.starts_with("NN") || matches!(tag, "DT" | "IN"));
        }
    }
    tokens > 0 && tagged * 10 >= tokens * 9 && certain * 4 >= tokens
}

pub(crate) fn boundary(bytes: &[u8], from: usize, has_titles: bool) -> Option<usize> {
    // The article of the last line that was seen, or `Some(None)` if that line had no id.
    let mut last_article = None;
    let mut at = from;
    loop {
        at = lines::next_start(bytes, at)?;
        let line = bytes[at..]
            .strip_prefix(BOM.as_bytes())
            .unwrap_or(&bytes[at..]);
        // A line is judged by its first bytes, so all of those must be there.
        if line.len() < LINE_ID_LEN {
            return None;
        }
        if has_titles {
            if is_title(line) {
                return Some(at);
            }
            continue;
        }
        // A blank line does not end an article. Before decoding, only ASCII shows that a line is not blank.
        if !line
            .iter()
            .take_while(|byte| !b"\r\n".contains(byte))
            .any(u8::is_ascii_graphic)
        {
            continue;
        }
        let article = article(line);
        if last_article.is_some_and(|last: Option<&[u8]>| last.is_none() || last != article) {
            return Some(at);
        }
        last_article = Some(article);
    }
}

pub(crate) fn parse(text: &str, has_titles: bool, each: &mut Each) -> Result {
    let mut lines = filled_lines(text).peekable();
    let mut body = String::new();
    while let Some((Range { start, mut end }, first)) = lines.next() {
        let title = is_title(first.as_bytes()).then(|| &first[1..]);
        let article = article(first.as_bytes());
        let ([id, label], words) = if title.is_some() {
            (["", ""], "")
        } else {
            split_cells(first)
        };
        body.clear();
        body += words;
        let belongs = |line: &[u8]| {
            if has_titles {
                !is_title(line)
            } else {
                article.is_some() && self::article(line) == article
            }
        };
        while let Some((span, line)) = lines.next_if(|(_, line)| belongs(line.as_bytes())) {
            body.extend(["\n", line]);
            end = span.end;
        }
        let id = article.map_or(id, |article| &first[..article.len()]);
        let record = match title {
            Some(_) if !has_titles => Record::Bad(Problem::LateTitle),
            _ => Record::Fixed([id, label, title.unwrap_or_default(), &body]),
        };
        each(start..end, record)?;
    }
    Ok(())
}
