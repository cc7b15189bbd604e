//! Turning bytes into text: the one place, for corpora and word lists alike.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, DecoderResult, Encoding, GB18030, GBK, UTF_8};
use serde::{Deserialize, Serialize};

use super::binary::{NotText, OrBinary};
use crate::decode::blocks::Blocks;
use crate::list::origin::Origin;
use crate::{Error, Problem, Result};

/// The detector is slow, and one invalid sequence changes its answer. So it is shown only this much.
pub(crate) const SAMPLE: usize = 512;

/// The detector is often wrong about fewer bytes than these.
const TOO_SHORT: usize = 128;

/// How far to look for a byte that is not ASCII.
const LONGEST_SEARCH: usize = 16 << 20;

/// The invalid byte sequences that were replaced in some text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repairs {
    /// The sequences that were replaced.
    pub invalid: u64,
    /// The characters beyond ASCII, those sequences among them.
    pub non_ascii: u64,
}

impl std::ops::AddAssign for Repairs {
    fn add_assign(&mut self, other: Self) {
        self.invalid += other.invalid;
        self.non_ascii += other.non_ascii;
    }
}

impl Repairs {
    /// Refuses a whole file's repairs if they are too many to be accidents.
    pub fn check(self, file: &str, encoding: &str) -> Result {
        let Self { invalid, non_ascii } = self;
        if invalid <= 3 || invalid * 100 <= non_ascii {
            return Ok(());
        }
        Err(Error::Unsuitable {
            file: file.into(),
            problem: Problem::WrongEncoding(encoding.into(), invalid, non_ascii),
        })
    }
}

/// The encoding of a file, and of the bytes that its [`Blocks`] give.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Decoding {
    pub encoding: &'static Encoding,
    pub is_transcoded: bool,
    has_bom: bool,
}

impl Decoding {
    fn new(encoding: &'static Encoding) -> Self {
        // Sogou's paragraph mark is outside strict GBK.
        Self {
            encoding: if encoding == GBK { GB18030 } else { encoding },
            is_transcoded: false,
            has_bom: false,
        }
    }

    pub fn name(self) -> &'static str {
        if self.encoding == GB18030 {
            "GB18030"
        } else {
            self.encoding.name()
        }
    }

    /// Turns the stream into UTF-8 before it is cut, for when its bytes could be taken for ASCII marks.
    pub fn transcode(&mut self, blocks: &mut Blocks) {
        if self.encoding != UTF_8 && !std::mem::replace(&mut self.is_transcoded, true) {
            let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
            builder.encoding(Some(self.encoding)).bom_sniffing(false);
            blocks.wrap(|bytes| Ok(Box::new(builder.build(bytes))));
        }
    }

    /// Replaces `text` with the decoded `bytes`.
    pub fn decode(self, mut bytes: &[u8], text: &mut String) -> Repairs {
        let mut decoder = if self.is_transcoded {
            UTF_8
        } else {
            self.encoding
        }
        .new_decoder_without_bom_handling();
        let mut invalid = 0;
        text.clear();
        loop {
            text.reserve(bytes.len() / 2 * 3 + 16);
            let (result, read) = decoder.decode_to_string_without_replacement(bytes, text, true);
            bytes = &bytes[read..];
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => {
                    invalid += 1;
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
        }
        // The transcoder does not say what it replaced. But a BOM cannot be wrong, so then these are the text's own.
        if self.is_transcoded && !self.has_bom {
            invalid = text.matches(char::REPLACEMENT_CHARACTER).count() as u64;
        }
        // Short sums of bytes let the compiler count 16 or more at a time.
        let lead_bytes =
            |chunk: &[u8]| u64::from(chunk.iter().map(|&byte| u8::from(byte >= 0xc0)).sum::<u8>());
        Repairs {
            invalid,
            non_ascii: text.as_bytes().chunks(224).map(lead_bytes).sum(),
        }
    }
}

pub(crate) fn by_label(label: &str) -> Result<&'static Encoding> {
    // These are Windows' and Python's names, which the WHATWG list lacks.
    let encoding = match label.to_lowercase().replace('_', "-").as_str() {
        "cp936" => Some(GBK),
        "cp950" => Some(BIG5),
        "utf-8-sig" => Some(UTF_8),
        "latin-1" => Some(encoding_rs::WINDOWS_1252),
        _ => Encoding::for_label_no_replacement(label.as_bytes()),
    };
    encoding.ok_or_else(|| Error::Options(Problem::UnknownEncoding(label.into())))
}

/// Takes off any BOM, and finds the encoding: the BOM's, the one `given`, or the detector's answer.
pub(crate) fn find(
    blocks: &mut Blocks,
    origin: &Origin,
    mut given: Option<&'static Encoding>,
) -> Result<OrBinary<Decoding>> {
    if let Some(wrong) = given.filter(|given| is_utf8_instead(blocks, given)) {
        // This file is UTF-8, though another encoding was given. Among many files that is common, and it is read as
        // UTF-8. If the user named this one, the option is a mistake.
        if origin.is_named {
            return Err(origin.unsuitable(Problem::Utf8Instead(wrong.name())));
        }
        given = Some(UTF_8);
    }
    let declared = declared(blocks, given);
    if let Some(kind) = NotText::of(blocks.head(8 << 10)) {
        return Ok(Err(kind));
    }
    declared.map_or_else(|| detect(blocks, origin), Ok).map(Ok)
}

fn declared(blocks: &mut Blocks, given: Option<&'static Encoding>) -> Option<Decoding> {
    let (encoding, bom) =
        Encoding::for_bom(blocks.head(3)).or(given.map(|encoding| (encoding, 0)))?;
    blocks.skip(bom);
    let mut decoding = Decoding {
        has_bom: bom > 0,
        ..Decoding::new(encoding)
    };
    if !encoding.is_ascii_compatible() {
        decoding.transcode(blocks);
    }
    Some(decoding)
}

/// UTF-8 read as GB18030 has few invalid sequences, so their count alone would let it through as garbled terms.
fn is_utf8_instead(blocks: &mut Blocks, given: &'static Encoding) -> bool {
    let head = blocks.head(8 << 10);
    let valid = &head[..Encoding::utf8_valid_up_to(head)];
    let long_characters = valid.iter().filter(|&&byte| byte >= 0xe0).count();
    given != UTF_8
        && Encoding::for_bom(head).is_none()
        && valid.len() + 3 >= head.len()
        && long_characters >= 3
}

fn detect(blocks: &mut Blocks, origin: &Origin) -> Result<Decoding> {
    let mut size = 64 << 10;
    let first = loop {
        let head = blocks.head(size);
        let first = Encoding::ascii_valid_up_to(head);
        if first < head.len() || head.len() < size || size >= LONGEST_SEARCH {
            break first;
        }
        size *= 4;
    };
    // The byte before the first tells whether an accented letter is in a Latin word.
    let sample = &blocks.head(first + SAMPLE)[first.saturating_sub(1)..];
    // Old files often end in half a character and a line end. Unfinished, that half is no fault.
    let sample = &sample[..sample
        .iter()
        .rposition(|byte| !byte.is_ascii())
        .map_or(0, |last| last + 1)];
    let is_too_short =
        (1..TOO_SHORT).contains(&sample.iter().filter(|byte| !byte.is_ascii()).count());
    let encoding = match origin.usual_encoding {
        _ if is_plainly_utf8(sample) => Ok(UTF_8),
        Some(usual) if is_too_short || usual == GBK && is_common_gbk(sample) => Ok(usual),
        _ => guess(sample),
    };
    encoding
        .map(Decoding::new)
        .map_err(|problem| origin.unsuitable(problem))
}

/// A few GBK characters can be valid UTF-8 too, but then as accented letters that belong to no Latin word. And GBK
/// has far more invalid sequences than the stray byte that a UTF-8 file may have.
pub(crate) fn is_plainly_utf8(sample: &[u8]) -> bool {
    let (mut long_characters, mut invalid) = (0, 0);
    for chunk in sample.utf8_chunks() {
        long_characters += chunk.valid().bytes().filter(|&byte| byte >= 0xe0).count();
        invalid += usize::from(!chunk.invalid().is_empty());
        if invalid > long_characters + 4 {
            return false;
        }
    }
    let first = Encoding::ascii_valid_up_to(sample);
    let in_latin_word =
        sample[..first].last().is_some_and(u8::is_ascii_alphabetic) && first < sample.len();
    long_characters > 4 * invalid
        || in_latin_word && (invalid == 0 || Encoding::utf8_valid_up_to(sample) + 3 >= SAMPLE)
}

/// Whether nearly all of a sample is GBK's common characters, whose second bytes are never ASCII. In Big5 and Shift_JIS
/// two in five are. Among GBK files, that saves asking the slow detector about each.
fn is_common_gbk(sample: &[u8]) -> bool {
    let runs = sample.split(u8::is_ascii).filter(|run| !run.is_empty());
    let (bytes, halves) = runs.fold((0, 0), |(bytes, halves), run| {
        (bytes + run.len(), halves + run.len() % 2)
    });
    40 * halves <= bytes
}

/// The encoding of some short texts taken together. `None` if they are mostly UTF-8, which needs no help.
pub(crate) fn of_neighbours(texts: impl Iterator<Item: AsRef<[u8]>>) -> Option<&'static Encoding> {
    let (mut sample, mut utf8_bytes) = (Vec::new(), 0);
    for text in texts {
        let text = text.as_ref();
        match str::from_utf8(text) {
            _ if text.is_ascii() || text.len() > 8 * SAMPLE || NotText::of(text).is_some() => {}
            Ok(_) => utf8_bytes += text.len(),
            Err(_) => sample.extend(text.iter().chain(b"\n")),
        }
        if sample.len().max(utf8_bytes) >= SAMPLE {
            break;
        }
    }
    (sample.len() > utf8_bytes.max(TOO_SHORT / 4)).then(|| guess(&sample).ok())?
}

/// The sample without the few bytes that begin no character of GBK or Big5. One would make the detector rule both out.
fn without_strays(sample: &[u8]) -> Cow<'_, [u8]> {
    let (mut kept, mut rest, mut pairs) = (Vec::with_capacity(sample.len()), sample, 0);
    while !rest.is_empty() {
        let (len, is_kept) = match rest {
            [..=0x7f, ..] | [0x81..=0xfe] => (1, true),
            [0x81..=0xfe, 0x40..=0x7e | 0x80..=0xfe, ..] => (2, true),
            [0x81..=0xfe, b'0'..=b'9', 0x81..=0xfe, b'0'..=b'9', ..] => (4, true),
            _ => (1, false),
        };
        kept.extend(rest[..len].iter().filter(|_| is_kept));
        pairs += usize::from(len > 1);
        rest = &rest[len..];
    }
    if 16 * (sample.len() - kept.len()) <= pairs {
        kept.into()
    } else {
        sample.into()
    }
}

/// The detector's answer, if it is one that cipin takes without being told.
fn guess(sample: &[u8]) -> Result<&'static Encoding, Problem> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    if Encoding::utf8_valid_up_to(sample) + 3 >= sample.len() {
        detector.feed(sample, false);
    } else {
        detector.feed(&without_strays(sample), false);
    }
    match detector.guess(None, Utf8Detection::Allow) {
        guess if [UTF_8, GBK, BIG5].contains(&guess) => Ok(guess),
        guess => Err(Problem::OtherEncoding(guess.name())),
    }
}
