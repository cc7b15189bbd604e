//! Turning bytes into text: the one place, for corpora and word lists alike.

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
    let (before, sample) = blocks.head(first + SAMPLE).split_at(first);
    // Old files often end in half a character and a line end. Unfinished, that half is no fault.
    let sample = &sample[..sample
        .iter()
        .rposition(|byte| !byte.is_ascii())
        .map_or(0, |last| last + 1)];
    // A few GBK characters can be valid UTF-8 too, but then as accented letters that belong to no Latin word.
    let valid = &sample[..Encoding::utf8_valid_up_to(sample)];
    let is_valid = valid.len() == sample.len() || valid.len() + 3 >= SAMPLE;
    let in_latin_word = before.last().is_some_and(u8::is_ascii_alphabetic);
    let is_plainly_utf8 = is_valid && (in_latin_word || valid.iter().any(|&byte| byte >= 0xe0));
    let is_too_short =
        (1..TOO_SHORT).contains(&sample.iter().filter(|byte| !byte.is_ascii()).count());
    let encoding = match origin.usual_encoding {
        _ if is_plainly_utf8 => Ok(UTF_8),
        Some(usual) if is_too_short => Ok(usual),
        _ => guess(sample),
    };
    encoding
        .map(Decoding::new)
        .map_err(|problem| origin.unsuitable(problem))
}

/// The detector's answer, if it is one that cipin takes without being told.
pub(crate) fn guess(sample: &[u8]) -> Result<&'static Encoding, Problem> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    match detector.guess(None, Utf8Detection::Allow) {
        guess if [UTF_8, GBK, BIG5].contains(&guess) => Ok(guess),
        guess => Err(Problem::OtherEncoding(guess.name())),
    }
}
