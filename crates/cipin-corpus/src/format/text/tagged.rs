//! The documents of `word/tag` text. The tags themselves are the analyzer's business.

use std::ops::Range;

use crate::Result;
use crate::decode::lines;
use crate::format::{Each, Record};

/// `#/w` is a token, not the mark of a title.
fn is_title(line: &[u8]) -> bool {
    line.starts_with(b"#") && !matches!(line, [_, b'/', tag, ..] if tag.is_ascii_alphabetic())
}

/// The `19980127-09-003` of a line that begins with the People's Daily id `19980127-09-003-006`.
fn article(line: &[u8]) -> Option<&[u8]> {
    let fits = |(i, byte): (usize, &u8)| if matches!(i, 8 | 11 | 15) { *byte == b'-' } else { byte.is_ascii_digit() };
    line.get(..19)?.iter().enumerate().all(fits).then(|| &line[..15])
}

/// The word and the tag of a token that ends in one.
fn split_tag(token: &str) -> Option<(&str, &str)> {
    let (word, tag) = token.rsplit_once('/')?;
    let tag = tag.split(']').next()?;
    let is_tag = tag.starts_with(|c: char| c.is_ascii_alphabetic()) && tag.len() <= 10;
    (is_tag && !word.is_empty() && tag.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')).then_some((word, tag))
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
    let (mut tokens, mut tagged, mut certain) = (0, 0, 0);
    let lines = filled_lines(sample)
        .map(|(_, line)| line.strip_prefix('#').filter(|_| is_title(line.as_bytes())).unwrap_or(line));
    for token in
        lines.flat_map(|line| split_cells(line).1.split(lines::is_space)).filter(|token| !token.is_empty()).take(2000)
    {
        tokens += 1;
        if let Some((word, tag)) = split_tag(token) {
            tagged += 1;
            // A list of paths or units ends in slashes and letters too. It seldom has them after a Han word.
            let follows_han = !word.ends_with(|c: char| c.is_ascii()) && !word.contains('/') && tag.len() <= 5;
            certain += usize::from(follows_han || tag.starts_with("NN") || matches!(tag, "DT" | "IN"));
        }
    }
    tokens > 0 && tagged * 10 >= tokens * 9 && certain * 4 >= tokens
}

pub(crate) fn boundary(bytes: &[u8], from: usize, has_titles: bool) -> Option<usize> {
    let mut starts = std::iter::successors(lines::next_start(bytes, from), |&at| lines::next_start(bytes, at))
        // A line is judged by its first bytes, so all of those must be there.
        .take_while(|&at| at + BOM.len() + 19 <= bytes.len());
    let line = |at: usize| bytes[at..].strip_prefix(BOM.as_bytes()).unwrap_or(&bytes[at..]);
    if has_titles {
        return starts.find(|&at| is_title(line(at)));
    }
    // A blank line does not end an article, so a cut comes only before a line that is surely not blank.
    let (mut last, is_blank) =
        (None, |line: &[u8]| !line.iter().take_while(|b| !b"\r\n".contains(b)).any(u8::is_ascii_graphic));
    starts.filter(|&at| !is_blank(&bytes[at..])).find(|&at| {
        let article = article(line(at));
        last.replace(article).is_some_and(|last| last.is_none() || last != article)
    })
}

pub(crate) fn parse(text: &str, has_titles: bool, each: &mut Each) -> Result {
    let mut lines = filled_lines(text).peekable();
    let mut body = String::new();
    while let Some((Range { start, mut end }, first)) = lines.next() {
        let title = is_title(first.as_bytes()).then(|| &first[1..]);
        let article = article(first.as_bytes());
        let ([id, label], words) = if title.is_some() { (["", ""], "") } else { split_cells(first) };
        body.clear();
        body += words;
        let belongs = |line: &[u8]| {
            if has_titles { !is_title(line) } else { article.is_some() && self::article(line) == article }
        };
        while let Some((span, line)) = lines.next_if(|(_, line)| belongs(line.as_bytes())) {
            body.extend(["\n", line]);
            end = span.end;
        }
        let id = if article.is_some() { &first[..15] } else { id };
        let record = match title {
            Some(_) if !has_titles => {
                Record::Bad("this is a title, but the lines at the file's start have none".into())
            }
            _ => Record::Fixed([id, label, title.unwrap_or_default(), &body]),
        };
        each(start..end, record)?;
    }
    Ok(())
}
