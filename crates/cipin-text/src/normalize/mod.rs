//! Folding the many ways to write one thing into one way.
//!
//! This is NFKC for letters only. On symbols NFKC invents terms: `10²` would become `102`, and `℃` the letter `c`.

mod simplify;

use std::sync::Arc;

use icu_normalizer::ComposingNormalizerBorrowed;

use self::simplify::Simplifier;
use crate::Settings;
use crate::chars::{is_letter, is_mark, prose_len};

#[derive(Clone)]
pub(crate) struct Normalizer {
    keep_case: bool,
    simplifier: Option<Arc<Simplifier>>,
}

impl Normalizer {
    pub fn new(settings: &Settings) -> Self {
        Self {
            keep_case: settings.keep_case,
            simplifier: settings.simplify.then(|| Arc::new(Simplifier::new())),
        }
    }

    /// A word from a list or a query, as it would be in text.
    pub fn word(&self, word: &str) -> String {
        crate::markup::emoji::spell(word.trim())
            .unwrap_or_else(|| self.apply(word, &mut String::new()).trim().into())
    }

    /// `text` normalized, in `buffer`.
    pub fn apply<'a>(&self, text: &str, buffer: &'a mut String) -> &'a str {
        self.fold(text, buffer);
        self.fold_ascii_case(buffer);
        buffer
    }

    /// Replaces `out` with `text`, folded in all but the case of ASCII letters.
    pub fn fold(&self, text: &str, out: &mut String) {
        self.fold_whole(text, out);
        // References come second because Sogou writes them in full width, and what they stand for needs folding too.
        if let Some(decoded) = decode_references(out) {
            self.fold_whole(&decoded, out);
        }
        if let Some(simplifier) = &self.simplifier {
            *out = simplifier.convert(out);
        }
    }

    /// This step moves no byte, so it may also come after segmenting.
    pub fn fold_ascii_case(&self, text: &mut str) {
        if !self.keep_case {
            text.make_ascii_lowercase();
        }
    }

    pub fn keeps_case(&self) -> bool {
        self.keep_case
    }

    /// Whether Han characters and Chinese punctuation come out as they went in.
    pub fn keeps_prose(&self) -> bool {
        self.simplifier.is_none()
    }

    /// Appends a stretch between prose, normalized. `false` means that it has a reference or a combining mark, and
    /// that the whole text must be normalized at once.
    #[inline]
    pub fn append_gap(&self, gap: &str, out: &mut String) -> bool {
        let start = out.len();
        let has_marks = self.append_folded(gap, out);
        let has_references =
            out.as_bytes()[start..].contains(&b'&') && decode_references(&out[start..]).is_some();
        self.fold_ascii_case(&mut out[start..]);
        !has_marks && !has_references
    }

    fn fold_whole(&self, text: &str, out: &mut String) {
        out.clear();
        out.reserve(text.len());
        if self.append_folded(text, out) {
            *out = ComposingNormalizerBorrowed::new_nfc()
                .normalize(out)
                .into_owned();
        }
    }

    /// Folds each character by itself, and says whether any may combine with the one before.
    fn append_folded(&self, text: &str, out: &mut String) -> bool {
        let (mut at, mut has_marks) = (0, false);
        loop {
            let kept = unchanged_len(&text.as_bytes()[at..]);
            out.push_str(&text[at..at + kept]);
            at += kept;
            let Some(c) = text[at..].chars().next() else {
                break;
            };
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            at += c.len_utf8();
            match c {
                '０'..='９' => {
                    out.push(narrow(c));
                    if groups_wide_digits(&text[..at], after) {
                        out.push(',');
                        at += '，'.len_utf8();
                    }
                }
                '！'..='～' => {
                    if !narrow(c).is_ascii_alphabetic() && ends_with_url(before) {
                        out.push('，');
                    }
                    out.push(narrow(c));
                }
                '’' if out.ends_with(is_latin) && after.starts_with(is_latin) => out.push('\''),
                // Invisible characters, which would split a word or make two spellings of it.
                '\u{ad}'
                | '\u{200b}'..='\u{200f}'
                | '\u{2060}'
                | '\u{20e3}'
                | '\u{feff}'
                | '\u{fe00}'..='\u{fe0f}'
                | '\u{e0100}'..='\u{e01ef}' => {}
                // U+E40C is Sogou's paragraph mark.
                _ if c.is_whitespace() || c.is_control() || c == '\u{e40c}' => {
                    if !out.ends_with(' ') {
                        out.push(' ');
                    }
                }
                'À'..='ı' | 'Α'..='ω' | 'Ѐ'..='џ' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '가'..='힣' => {
                    self.push_cased(c, out)
                }
                // The second range is Kangxi radicals, which text copied from a PDF has in place of Han characters.
                _ if is_letter(c) || is_mark(c) || matches!(c, '\u{2f00}'..='\u{2fd5}') => {
                    for c in
                        ComposingNormalizerBorrowed::new_nfkc().normalize_iter(std::iter::once(c))
                    {
                        has_marks |= is_mark(c) || matches!(c, '\u{1100}'..='\u{11ff}');
                        self.push_cased(c, out);
                    }
                }
                _ => out.push(c),
            }
        }
        has_marks
    }

    fn push_cased(&self, c: char, out: &mut String) {
        match c {
            _ if self.keep_case => out.push(c),
            'ς' => out.push('σ'),
            'İ' => out.push('i'),
            // Unicode 18 added these capitals. Stored results have them unfolded, whatever the compiler knows of them.
            '\u{a7dd}' | '\u{a7e2}' | '\u{ab6c}' | '\u{ab6d}' | '\u{1df40}'..='\u{1df7f}' => {
                out.push(c)
            }
            _ => out.extend(c.to_lowercase()),
        }
    }
}

/// Whether `rest` begins with a full-width comma between full-width digits. Elsewhere that comma is punctuation.
#[inline]
pub(crate) fn groups_wide_digits(before: &str, rest: &str) -> bool {
    let is_digit = |c| matches!(c, '０'..='９');
    rest.strip_prefix('，')
        .is_some_and(|after| after.starts_with(is_digit))
        && before.ends_with(is_digit)
}

fn narrow(wide: char) -> char {
    char::from((wide as u32 - 0xfee0) as u8)
}

fn is_latin(c: char) -> bool {
    c < 'ɐ' && is_letter(c)
}

/// Full-width punctuation ends a half-width URL. Once folded it would pass for a part of it.
fn ends_with_url(text: &str) -> bool {
    let ascii = &text[text.len() - text.bytes().rev().take_while(u8::is_ascii_graphic).count()..];
    ascii.len() > 4 && (ascii.contains("://") || ascii.contains("www."))
}

/// The length of the text that needs no folding: prose, and ASCII words with single spaces between them.
#[inline]
fn unchanged_len(bytes: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += prose_len(&bytes[at..]);
        if !bytes.get(at).is_some_and(u8::is_ascii_graphic) {
            return at;
        }
        at += plain_ascii_len(&bytes[at..]);
    }
}

/// The length of the visible ASCII characters and single spaces that `bytes` begins with. The first is visible.
#[inline]
fn plain_ascii_len(bytes: &[u8]) -> usize {
    let follows =
        |pair: &[u8]| pair[1].is_ascii_graphic() | ((pair[1] == b' ') & (pair[0] != b' '));
    let mut last = 0;
    // A test of a whole block, with no early exit, compiles to vector instructions.
    while let Some(block) = bytes[last..].first_chunk::<17>()
        && (0..16).fold(true, |all, at| all & follows(&block[at..]))
    {
        last += 16;
    }
    last + 1
        + bytes[last..]
            .windows(2)
            .take_while(|pair| follows(pair))
            .count()
}

/// `text` with its character references decoded, if it has any.
///
/// Unlike a browser, this wants the semicolon. Otherwise `&region=cn` in a URL would begin with `®`.
fn decode_references(text: &str) -> Option<String> {
    const LONGEST: usize = 34;
    let (mut decoded, mut copied) = (String::new(), 0);
    for at in memchr::memchr_iter(b'&', text.as_bytes()) {
        let rest = &text[at..];
        let name = rest
            .bytes()
            .skip(1)
            .take(LONGEST)
            .take_while(|&b| b.is_ascii_alphanumeric() || b == b'#')
            .count();
        let reference = rest
            .get(..name + 2)
            .filter(|reference| reference.ends_with(';'));
        let (len, meaning) = match reference {
            Some(named) if htmlize::ENTITIES.contains_key(named.as_bytes()) => {
                (named.len(), htmlize::unescape(named))
            }
            Some(number) if number.starts_with("&#") => (number.len(), htmlize::unescape(number)),
            _ if rest.starts_with("&nbsp") => ("&nbsp".len(), " ".into()),
            _ => continue,
        };
        decoded.extend([&text[copied..at], &meaning]);
        copied = at + len;
    }
    (copied > 0).then(|| decoded + &text[copied..])
}
