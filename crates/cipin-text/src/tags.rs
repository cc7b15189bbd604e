//! The grammar of `word/tag` text, as the People's Daily corpus, ICTCLAS and NLPIR write it.
//!
//! The `tagged` analyzer cuts by it, and a reader of files tells such text and its articles by it.

/// The bytes of the id that begins each line of the People's Daily corpus, such as `19980127-09-003-006`.
pub const LINE_ID_LEN: usize = 19;

/// The article, such as `19980127-09-003`, of a line that begins with a line id.
pub fn article(line: &[u8]) -> Option<&[u8]> {
    const SHAPE: &[u8; LINE_ID_LEN] = b"00000000-00-000-000";
    let fits = |(byte, shape): (&u8, &u8)| {
        if *shape == b'0' {
            byte.is_ascii_digit()
        } else {
            byte == shape
        }
    };
    let id = line.get(..LINE_ID_LEN)?;
    id.iter()
        .zip(SHAPE)
        .all(fits)
        .then(|| &id[..LINE_ID_LEN - "-000".len()])
}

/// One word of tagged text.
#[derive(Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// With any bracket and pinyin note.
    pub word: &'a str,
    /// Empty if it has none.
    pub tag: &'a str,
    /// The bytes of both, and of the tag of a compound that ends here.
    pub len: usize,
}

impl<'a> Token<'a> {
    /// The first token of `text`, which has no spaces. It has more than one only where spaces were left out.
    pub fn first(text: &'a str) -> Self {
        for slash in memchr::memchr_iter(b'/', text.as_bytes()).filter(|&slash| slash > 0) {
            let (word, tag) = (&text[..slash], leading_tag(&text[slash + 1..]));
            let mut rest = &text[slash + 1 + tag.len()..];
            // A compound such as `[青藏/jb 高原/n]ns` closes with a tag of its own.
            if let Some(closing) = rest.strip_prefix(']') {
                let closing = closing.strip_prefix('/').unwrap_or(closing);
                rest = &closing[leading_tag(closing).len()..];
            }
            if !tag.is_empty() && (rest.is_empty() || begins_next_word(word, tag, rest)) {
                return Self {
                    word,
                    tag,
                    len: text.len() - rest.len(),
                };
            }
        }
        Self {
            word: text,
            tag: "",
            len: text.len(),
        }
    }
}

/// Whether `rest` is another word, as in `北京/ns大雪`, and not more of this one, as in `TCP/IP协议`.
fn begins_next_word(word: &str, tag: &str, rest: &str) -> bool {
    let looks_like_tag = tag.len() <= 5 && !tag.bytes().skip(1).any(|b| b.is_ascii_uppercase());
    let follows_han = !word.ends_with(|c: char| c.is_ascii());
    let begins_word = |c: char| match c {
        '0'..='9' | '[' => follows_han,
        _ => !c.is_ascii() || c.is_ascii_punctuation() && rest[1..].starts_with('/'),
    };
    looks_like_tag && rest.starts_with(begins_word)
}

fn leading_tag(text: &str) -> &str {
    if !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return "";
    }
    let len = text
        .bytes()
        .take_while(|&b| b.is_ascii_alphanumeric() || b == b'_')
        .count();
    let tag = &text[..len];
    // Only NLPIR's `ude1` and its like end in a digit. In `于/p2008年/t` the digits begin the next word.
    let letters = tag.trim_end_matches(|c: char| c.is_ascii_digit());
    let keeps_digit =
        len == text.len() || text[len..].starts_with(']') || letters == "ude" && len == 4;
    if keeps_digit { tag } else { letters }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_token_ends_where_the_next_word_begins() {
        let first = |text| {
            let Token { word, tag, len } = Token::first(text);
            (word, tag, &text[len..])
        };
        assert_eq!(first("北京/ns大雪/n"), ("北京", "ns", "大雪/n"));
        assert_eq!(first("TCP/IP协议/n"), ("TCP/IP协议", "n", ""));
        assert_eq!(first("于/p2008年/t"), ("于", "p", "2008年/t"));
        assert_eq!(first("高原/n]ns"), ("高原", "n", ""));
        assert_eq!(first("//w"), ("/", "w", ""));
    }

    #[test]
    fn an_article_is_a_line_id_without_its_last_part() {
        assert_eq!(
            article(b"19980127-09-003-006/m"),
            Some(&b"19980127-09-003"[..])
        );
        assert_eq!(article(b"19980127-09-003"), None);
    }
}
