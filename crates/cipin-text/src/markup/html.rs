//! HTML's tags in text that may also have other angle brackets, as in `x<y` and `<红楼梦>`.

use super::Mark;

/// Elements that may stand in the middle of a word, as a search engine's highlight does. Sorted.
const INLINE: [&str; 23] = [
    "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "dfn", "em", "font", "i", "ins",
    "kbd", "mark", "nobr", "o:p", "s", "small", "span", "strong", "u", "wbr",
];

/// The other elements of HTML. Sorted.
const OTHERS: [&str; 100] = [
    "a",
    "address",
    "area",
    "article",
    "aside",
    "audio",
    "base",
    "blockquote",
    "body",
    "br",
    "button",
    "canvas",
    "caption",
    "center",
    "col",
    "colgroup",
    "data",
    "datalist",
    "dd",
    "details",
    "dialog",
    "div",
    "dl",
    "dt",
    "embed",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "frame",
    "frameset",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "head",
    "header",
    "hgroup",
    "hr",
    "html",
    "iframe",
    "img",
    "input",
    "label",
    "legend",
    "li",
    "link",
    "main",
    "map",
    "marquee",
    "menu",
    "meta",
    "meter",
    "nav",
    "noscript",
    "object",
    "ol",
    "optgroup",
    "option",
    "output",
    "p",
    "param",
    "picture",
    "pre",
    "progress",
    "q",
    "rp",
    "rt",
    "ruby",
    "samp",
    "script",
    "search",
    "section",
    "select",
    "slot",
    "source",
    "strike",
    "style",
    "sub",
    "summary",
    "sup",
    "svg",
    "table",
    "tbody",
    "td",
    "template",
    "textarea",
    "tfoot",
    "th",
    "thead",
    "time",
    "title",
    "tr",
    "track",
    "tt",
    "ul",
    "video",
];

/// What is between these is no text for a reader.
const HIDDEN: [(&str, &str); 3] = [
    ("<!--", "-->"),
    ("<script", "</script>"),
    ("<style", "</style>"),
];

#[derive(Default)]
pub(super) struct Tags {
    /// For each of [`HIDDEN`], whether the rest of the text lacks its end. Searching again would take quadratic time.
    is_endless: [bool; HIDDEN.len()],
}

impl Tags {
    /// The length of the tag that `text` begins with, or of the whole comment, script or style.
    pub fn at_start(&mut self, text: &str) -> Option<(usize, Mark)> {
        let tag = tag(text);
        for ((open, close), is_endless) in HIDDEN.into_iter().zip(&mut self.is_endless) {
            let is_open = text.starts_with(open)
                && (open == "<!--" || tag.is_some_and(|(len, _)| !text[..len].ends_with("/>")));
            if is_open && !*is_endless {
                match text[open.len()..].find(close) {
                    Some(len) => return Some((open.len() + len + close.len(), Mark::Break)),
                    None => *is_endless = true,
                }
            }
        }
        tag
    }
}

pub(super) fn is_tag(text: &str) -> bool {
    tag(text).is_some()
}

fn tag(text: &str) -> Option<(usize, Mark)> {
    let inner = text.strip_prefix('<')?;
    let inner = inner.strip_prefix('/').unwrap_or(inner);
    let (name, rest) = inner.split_at(
        inner
            .bytes()
            .take(12)
            .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b':')
            .count(),
    );
    let mark = mark(name)?;
    let attributes = &rest[..attributes_len(rest)?];
    // In `a<b and c>d`, the words are no attributes.
    let bare = attributes.trim_end_matches('/').trim_ascii();
    let is_tag = bare.is_empty()
        || attributes.starts_with(|c: char| c.is_ascii_whitespace()) && has_attribute(bare);
    is_tag.then_some((text.len() - rest.len() + attributes.len() + 1, mark))
}

fn mark(name: &str) -> Option<Mark> {
    // `List<Object>` is a program's text.
    let has_one_case = !name.contains(|c: char| c.is_ascii_uppercase())
        || !name.contains(|c: char| c.is_ascii_lowercase());
    let name = name.to_ascii_lowercase();
    let among = |names: &[&str], mark| names.binary_search(&&*name).ok().map(|_| mark);
    among(&INLINE, Mark::Inline)
        .or_else(|| among(&OTHERS, Mark::Break))
        .filter(|_| has_one_case)
}

/// Where the tag's `>` is. One in a quoted value does not end it, but no tag runs past the start of another.
fn attributes_len(text: &str) -> Option<usize> {
    let bytes = &text.as_bytes()[..memchr::memchr(b'<', text.as_bytes()).unwrap_or(text.len())];
    let mut at = 0;
    loop {
        at += memchr::memchr2(b'>', b'=', &bytes[at..])?;
        match bytes[at..] {
            [b'>', ..] => return Some(at),
            [_, quote @ (b'"' | b'\''), ..] => {
                at += 2 + memchr::memchr(quote, &bytes[at + 2..]).map_or(0, |len| len + 1)
            }
            _ => at += 1,
        }
    }
}

fn has_attribute(attributes: &str) -> bool {
    let is_name = |names: &str| {
        names
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_: \t\r\n".contains(&byte))
    };
    attributes.split_once('=').is_some_and(|(names, _)| {
        names.starts_with(|c: char| c.is_ascii_alphabetic()) && is_name(names)
    })
}

#[test]
fn the_names_are_sorted() {
    assert!(INLINE.is_sorted() && OTHERS.is_sorted());
}
