//! jieba's lines: a word, then perhaps a frequency and a tag.

use super::ListEntry;
use crate::chars::is_han;

pub(super) fn parse(line: &str) -> ListEntry {
    // HanLP has pairs of a tag and a frequency, the commonest first.
    let parts: Vec<_> = line.split_whitespace().collect();
    let is_pair =
        |pair: &[&str]| matches!(pair, [tag, count] if is_tag(tag) && count.parse::<u32>().is_ok());
    if parts.len() > 3 && parts[0].ends_with(is_han) && parts[1..].chunks(2).all(is_pair) {
        let frequency = parts[2..]
            .iter()
            .filter_map(|count| count.parse().ok())
            .fold(0, u32::saturating_add);
        return ListEntry {
            frequency: Some(frequency),
            tag: Some(parts[1].into()),
            ..ListEntry::of(parts[0])
        };
    }
    // jieba has the frequency first, and HanLP the tag.
    let (word, last_tag) = split_tag(line.trim_end());
    let (word, frequency) = split_frequency(word);
    let (word, tag) = if last_tag.is_none() && frequency.is_some() {
        split_tag(word)
    } else {
        (word, last_tag)
    };
    ListEntry {
        frequency,
        tag: tag.map(Into::into),
        ..ListEntry::of(word)
    }
}

pub(super) fn is_tag(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn split_last(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once(char::is_whitespace)
        .map(|(rest, last)| (rest.trim_end(), last))
}

fn split_frequency(text: &str) -> (&str, Option<u32>) {
    // After Latin letters a fraction is a version, as in `Python 3.11`.
    let is_number = |&(rest, last): &(&str, &str)| {
        last.bytes()
            .all(|b| b.is_ascii_digit() || b == b'.' && rest.ends_with(is_han))
    };
    let split = split_last(text)
        .filter(is_number)
        .and_then(|(rest, number)| Some((rest, number.parse::<f64>().ok()?)));
    split.map_or((text, None), |(rest, number)| {
        (rest, Some(number.ceil() as u32))
    })
}

/// jieba takes any last word in small letters for a tag, and so loses half of `machine learning`.
fn split_tag(text: &str) -> (&str, Option<&str>) {
    let is_tag = |&(rest, tag): &(&str, &str)| {
        let is_likely = (rest.ends_with(is_han) || split_frequency(rest).1.is_some())
            && !tag.contains(char::is_uppercase);
        tag.bytes().all(|b| b.is_ascii_alphabetic())
            && (is_likely || is_known_tag(tag) || text[rest.len()..].contains('\t'))
    };
    split_last(text)
        .filter(is_tag)
        .map_or((text, None), |(rest, tag)| (rest, Some(tag)))
}

/// The tags of jieba's own dictionary that are not also English words.
pub(super) fn is_known_tag(tag: &str) -> bool {
    const TAGS: &str = "b d eng f i j l m n ng nr nrfg nrt ns nt nx nz q r s t v vd vg vi vn x z";
    TAGS.split(' ').any(|known| known == tag)
}
