//! Web pages.

use std::sync::LazyLock;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use regex::Regex;

use super::Visible;

/// Tags that may stand in the middle of a word. Any other parts the text before it from the text after it.
const INLINE: [&str; 27] = [
    "a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "ins", "label", "mark",
    "nobr", "o:p", "rb", "rp", "rt", "ruby", "s", "small", "span", "strong", "sub", "sup", "u",
    "wbr",
];

/// Elements whose text a browser does not show as part of the page.
const HIDDEN: [&str; 7] = [
    "script", "style", "template", "noscript", "noframes", "iframe", "title",
];

/// These hold the pinyin above a word. They need not be closed, so any tag ends them.
const PRONUNCIATION: [&str; 2] = ["rt", "rp"];

/// XHTML may close a script in its opening tag. The tokenizer would take the rest of the page for that script.
static CLOSED_AT_ONCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<(?:script|style|iframe|title|textarea)(?: [^<>]*)?/>")
        .expect("the pattern is valid")
});

/// Whether a tag, as it is written, may open an element whose text is not shown.
pub(super) fn may_hide(tag: &str) -> bool {
    let name = tag.split(['<', '>', ' ', '/']).nth(1).unwrap_or_default();
    HIDDEN
        .iter()
        .chain(&["textarea"])
        .any(|hidden| hidden.eq_ignore_ascii_case(name))
}

pub(crate) fn read(page: &str) -> Visible {
    let page = CLOSED_AT_ONCE.replace_all(page, " ");
    let mut is_pronunciation = false;
    let mut emitter = DefaultEmitter::default();
    // Without this, a `<` in a script would begin a tag.
    emitter.naively_switch_states(true);
    let (mut visible, mut hidden) = (Visible::default(), None);
    let among = |tags: &[&'static str], name: &[u8]| {
        tags.iter().copied().find(|tag| tag.as_bytes() == name)
    };
    for token in Tokenizer::new_with_emitter(&*page, emitter).flatten() {
        let name = match (token, hidden) {
            (Token::String(text), None) if !is_pronunciation => {
                visible.body += &String::from_utf8_lossy(&text);
                continue;
            }
            // A drawing may have a title too, but the page's comes first.
            (Token::String(text), Some("title")) if visible.title.is_empty() => {
                visible.title += &String::from_utf8_lossy(&text);
                continue;
            }
            (Token::StartTag(tag), None) => {
                is_pronunciation = among(&PRONUNCIATION, &tag.name).is_some();
                hidden = among(&HIDDEN, &tag.name).filter(|_| !tag.self_closing);
                tag.name
            }
            (Token::EndTag(tag), _) => {
                is_pronunciation = false;
                hidden = hidden.filter(|open| open.as_bytes() != &tag.name[..]);
                tag.name
            }
            _ => continue,
        };
        if among(&INLINE, &name).is_none() && !visible.body.ends_with('\n') {
            visible.body.push('\n');
        }
    }
    visible
}
