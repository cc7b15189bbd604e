//! What scraped text has besides words: HTML tags, stickers, mentions and emoji. They are found before normalization,
//! which would make a full-width bracket look like theirs.

pub(crate) mod emoji;
mod html;

use std::ops::Range;

use crate::chars::{is_han, is_letter, is_number, is_word_char};
use crate::finder::is_in_url;
use crate::{Kind, Settings};

/// The most characters in the name of a sticker or a user.
const LONGEST_NAME: usize = 30;

/// What becomes of some markup.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    /// It goes, and a word may run across it.
    Inline,
    /// It is a space.
    Break,
    /// It is one term.
    Term,
}

/// A range of a text, by what becomes of it. Inline markup is in no piece.
pub(crate) enum Piece {
    Text(Range<usize>),
    Break(Range<usize>),
    Term(Range<usize>),
}

/// Which markup an analyzer looks for.
#[derive(Clone, Copy)]
pub(crate) struct Markup {
    tags: bool,
    names: bool,
    emoji: bool,
    /// Whether an emoji has a part of speech after it.
    is_tagged: bool,
}

impl Markup {
    pub fn new(settings: &Settings) -> Self {
        // In text that has been cut, a sticker or a mention is a word already.
        let is_cut = matches!(settings.name, Kind::Whitespace | Kind::Tagged);
        let tags = !settings.keep_markup;
        Self {
            tags,
            names: tags && !is_cut,
            emoji: settings.emoji,
            is_tagged: settings.name == Kind::Tagged,
        }
    }

    /// The pieces of a text, in order.
    pub fn pieces(self, text: &str) -> impl Iterator<Item = Piece> {
        let mut at = 0;
        let marks = self
            .find(text)
            .chain([(text.len()..text.len(), Mark::Inline)]);
        marks.flat_map(move |(range, mark)| {
            let before = Piece::Text(at.min(range.start)..range.start);
            at = range.end;
            let own = match mark {
                Mark::Inline => None,
                Mark::Break => Some(Piece::Break(range)),
                Mark::Term => {
                    at = text.len() - self.after_term(&text[at..]).len();
                    Some(Piece::Term(range))
                }
            };
            std::iter::once(before).chain(own)
        })
    }

    /// The markup of a text, in order.
    fn find(self, text: &str) -> impl Iterator<Item = (Range<usize>, Mark)> {
        let mut signs = Signs {
            text,
            at: 0,
            markup: self,
            tags: html::Tags::default(),
        };
        let (mut at, mut next) = (0, signs.next());
        std::iter::from_fn(move || {
            let end = next.as_ref().map_or(text.len(), |(range, _)| range.start);
            if self.emoji
                && let Some(found) = emoji::find(&text[at..end])
            {
                let range = at + found.start..at + found.end;
                at = range.end;
                return Some((range, Mark::Term));
            }
            at = next.as_ref()?.0.end;
            std::mem::replace(&mut next, signs.next())
        })
    }

    /// The text after an emoji, without its part of speech.
    fn after_term(self, text: &str) -> &str {
        let after_tag = text
            .strip_prefix('/')
            .map(|tag| tag.trim_start_matches(|c: char| c.is_ascii_alphabetic()));
        after_tag.filter(|_| self.is_tagged).unwrap_or(text)
    }
}

/// Finds the markup that begins with an ASCII sign.
struct Signs<'a> {
    text: &'a str,
    at: usize,
    markup: Markup,
    tags: html::Tags,
}

impl Signs<'_> {
    fn next(&mut self) -> Option<(Range<usize>, Mark)> {
        while self.markup.tags {
            let start =
                self.at + memchr::memchr3(b'<', b'[', b'@', &self.text.as_bytes()[self.at..])?;
            let (before, rest) = self.text.split_at(start);
            let name_len = match rest.as_bytes()[0] {
                b'[' if self.markup.names => sticker_len(rest),
                b'@' if self.markup.names => mention_len(rest),
                _ => None,
            };
            // Weibo puts `//@name` straight after a link.
            let name_len = name_len.filter(|_| before.ends_with("//") || !is_in_url(before, ""));
            let found = name_len
                .map(|len| (len, Mark::Term))
                .or_else(|| self.tags.at_start(rest));
            self.at = start + found.map_or(1, |(len, _)| len);
            if let Some((_, mark)) = found {
                return Some((start..self.at, mark));
            }
        }
        None
    }
}

/// The run of name characters after a text's first byte, or `None` if it is too long for a name.
fn name(text: &str) -> Option<&str> {
    let belongs = |c: char| is_han(c) || is_word_char(c) || c == '_' || c == '-';
    let len = text[1..]
        .chars()
        .take(LONGEST_NAME + 1)
        .take_while(|&c| belongs(c))
        .map(char::len_utf8)
        .sum();
    Some(&text[1..][..len]).filter(|name| name.chars().count() <= LONGEST_NAME)
}

fn sticker_len(text: &str) -> Option<usize> {
    let name = name(text).filter(|name| text[1 + name.len()..].starts_with(']'))?;
    let is_sticker = name.chars().all(is_han) && name.chars().count() <= 4
        || name.bytes().all(|byte| byte.is_ascii_alphabetic())
        || name.contains('_');
    (is_sticker && name.contains(|c| is_han(c) || is_letter(c))).then_some(name.len() + 2)
}

fn mention_len(text: &str) -> Option<usize> {
    let name = name(text)?;
    let rest = &text[1 + name.len()..];
    let ends_well = rest.is_empty()
        || rest.starts_with(|c: char| c.is_whitespace() || matches!(c, ':' | '：' | '@'))
        || html::is_tag(rest);
    let is_name = name.chars().nth(1).is_some()
        && !name.starts_with(is_number)
        && name.contains(|c| is_han(c) || is_word_char(c));
    (ends_well && is_name).then_some(1 + name.len())
}

/// Whether a term is an emoji.
pub fn is_emoji(term: &str) -> bool {
    emoji::spell(term).is_some()
}

/// Whether a term is a sticker.
pub(crate) fn is_sticker(term: &str) -> bool {
    term.starts_with('[') && sticker_len(term) == Some(term.len())
}

/// Whether a term is a mention.
pub(crate) fn is_mention(term: &str) -> bool {
    term.starts_with('@') && mention_len(term) == Some(term.len())
}
