//! Web pages.

use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::Visible;

/// Tags that may stand in the middle of a word. Any other parts the text before it from the text after it.
const INLINE: [&str; 24] = [
    "a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "ins", "label", "mark",
    "nobr", "o:p", "ruby", "s", "small", "span", "strong", "sub", "sup", "u", "wbr",
];

/// Elements whose text a browser does not show as part of the page.
const HIDDEN: [&str; 7] = [
    "script", "style", "template", "noscript", "noframes", "iframe", "title",
];

pub(crate) fn read(page: &str) -> Visible {
    let mut emitter = DefaultEmitter::default();
    // Without this, a `<` in a script would begin a tag.
    emitter.naively_switch_states(true);
    let (mut visible, mut hidden) = (Visible::default(), None);
    let among = |tags: &[&'static str], name: &[u8]| {
        tags.iter().copied().find(|tag| tag.as_bytes() == name)
    };
    for token in Tokenizer::new_with_emitter(page, emitter).flatten() {
        let name = match (token, hidden) {
            (Token::String(text), None) => {
                visible.body += &String::from_utf8_lossy(&text);
                continue;
            }
            // A drawing may have a title too, but the page's comes first.
            (Token::String(text), Some("title")) if visible.title.is_empty() => {
                visible.title += &String::from_utf8_lossy(&text);
                continue;
            }
            (Token::StartTag(tag), None) => {
                hidden = among(&HIDDEN, &tag.name).filter(|_| !tag.self_closing);
                tag.name
            }
            (Token::EndTag(tag), _) => {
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
