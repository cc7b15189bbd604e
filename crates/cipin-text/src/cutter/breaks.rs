//! The places in a text that neighbours do not reach across.

/// Where a [`Cutter`](crate::Cutter) puts [`TermIds::BREAK`](crate::TermIds::BREAK) among the ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Breaks {
    /// Nowhere.
    #[default]
    None,
    /// After each sentence and each line.
    Sentences,
    /// Wherever two words do not touch: at punctuation, at a dropped word, and under jieba at a space.
    Gaps,
}

/// The bytes of the text's first sentence, if that ends. In text that `is_cut`, a mark may have a tag after it.
pub(super) fn sentence_len(text: &str, is_cut: bool) -> Option<usize> {
    // A link may have such a mark inside it. Sogou writes its links in full width.
    let is_in_link = |before: &str, after: &str, width: std::ops::RangeInclusive<char>| {
        before.ends_with(|c| width.contains(&c))
            && after.starts_with(|c: char| width.contains(&c) && c.is_alphanumeric())
    };
    let ends = |&(at, mark): &(usize, &str)| {
        let (before, after) = (&text[..at], &text[at + mark.len()..]);
        match mark {
            "." => after.chars().next().is_none_or(char::is_whitespace),
            "!" | "?" => !is_in_link(before, after, '!'..='~'),
            "！" | "？" => !is_in_link(before, after, '！'..='～'),
            _ => true,
        }
    };
    // U+E40C is Sogou's paragraph mark.
    let is_mark = |c| {
        matches!(
            c,
            '。' | '！' | '？' | '.' | '!' | '?' | '\n' | '\r' | '\u{e40c}'
        )
    };
    let (at, mark) = text.match_indices(is_mark).find(ends)?;
    let rest = &text[at..];
    let token_len = if is_cut {
        rest.find(char::is_whitespace).unwrap_or(rest.len())
    } else {
        0
    };
    Some(at + token_len.max(mark.len()))
}

#[test]
fn a_mark_inside_a_word_ends_no_sentence() {
    let first = |text, is_cut| sentence_len(text, is_cut).map(|len| &text[..len]);
    assert_eq!(
        first("见 a.cn/?q=3.5 吗？2020年", false),
        Some("见 a.cn/?q=3.5 吗？")
    );
    assert_eq!(first("It is. So", false), Some("It is."));
    assert_eq!(first("好/a 。/w 是/v", true), Some("好/a 。/w"));
    assert_eq!(first("没有，句号", false), None);
}
