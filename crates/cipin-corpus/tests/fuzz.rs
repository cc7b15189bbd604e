//! Files made of each format's own marks in any order. No parser may panic, and splits may change nothing.
//!
//! `scripts/fuzz` runs these for much longer.

use cipin_corpus::{Cause, Consumer, Corpus, Document, Format, Note, Options, Reader};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Default)]
struct Collected {
    /// The lines of each split so far.
    lines: Vec<u64>,
    /// Each document's text or each bad record's cause, with its line.
    records: Vec<(Option<u64>, String)>,
}

impl Collected {
    fn push(&mut self, line: Option<cipin_corpus::Line>, text: String) {
        let line =
            line.map(|line| line.number + self.lines.iter().rev().take(line.splits_before as usize).sum::<u64>());
        self.records.push((line, text));
    }
}

impl Consumer for Collected {
    fn document(&mut self, Document { id, label, fields, line, .. }: &Document) -> Result<(), Cause> {
        self.push(*line, format!("{id:?} {label:?} {fields:?}"));
        Ok(())
    }

    fn note(&mut self, note: Note) -> Result<(), Cause> {
        if let Note::Skipped { line, cause, .. } = note {
            self.push(line, cause);
        }
        Ok(())
    }

    fn advance(&mut self, _: u64) -> Result<(), Cause> {
        Ok(())
    }
}

fn check(bytes: &[u8], format: Option<Format>, split_size: u64) -> Result<(), TestCaseError> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    let reader = Reader::new(Options { format, encoding: Some("utf-8".into()), skip_bad: true, ..Options::default() })?;
    let read = |split_size: u64| {
        let mut collected = Collected::default();
        let mut each = |split| Ok(reader.read(split, &mut collected).map(|lines| collected.lines.push(lines))?);
        let corpus = Corpus::list(vec![file.path().into()], &reader, None).unwrap();
        corpus
            .splits(&reader, &|_| split_size, Some(1 << 20), &mut each)
            .map(|()| collected.records)
            .map_err(|error| error.to_string())
    };
    prop_assert_eq!(read(split_size), read(u64::MAX / 2));
    Ok(())
}

fn text(start: &'static str, marks: &'static [&'static str]) -> impl Strategy<Value = String> {
    const COMMON: &[&str] = &["\n", "\r\n", "\r", " ", "\t", "猫", "a", "1", "\0", "\u{feff}", "\u{3000}"];
    let piece = prop_oneof![2 => prop::sample::select(marks), 1 => prop::sample::select(COMMON)];
    prop::collection::vec(piece, 0..60).prop_map(move |pieces| start.to_string() + &pieces.concat())
}

const MARKUP: &[&str] = &[
    "<doc>",
    "</doc>\n",
    "</DOC>",
    "<doc id=\"",
    "<doc/>",
    "<content>",
    "</content>",
    "<contenttitle>",
    "</contenttitle>",
    "<content>狗</content>",
    "<",
    ">",
    "/>",
    "\"",
    "'",
    "=",
    "&",
    "&amp;",
    "<![CDATA[",
    "]]>",
    "<!--",
    "-->",
    "<?",
    "<p>",
    " title=\"",
];
const TAGGED: &[&str] = &[
    "猫/n ",
    "#",
    "\n#",
    "#/w",
    "/",
    "\n19980101-01-001-001/m ",
    "\n19980101-01-002-001/m ",
    "\n19980101-01-001-002",
    "[",
    "]ns",
    "\n",
];
const TABLE: &[&str] = &["\"", "\"\"", ",", ",", ";", "|", "body", "title", "\n"];
const JSON: &[&str] = &["{\"body\":\"狗\"}\n", "{", "}", "[", "]", "\"", "\\", "\\u", "\"text\":", ":", ",", "null"];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sogou_and_xml(text in text("<doc><content>狗</content></doc>", MARKUP), is_sogou: bool, split_size in 1..80u64) {
        check(text.as_bytes(), Some(if is_sogou { Format::Sogou } else { Format::Xml }), split_size)?;
    }

    #[test]
    fn tagged(text in text("", TAGGED), split_size in 1..80u64) {
        check(text.as_bytes(), Some(Format::Tagged), split_size)?;
    }

    #[test]
    fn tables_and_json(text in prop_oneof![text("title,body\n", TABLE), text("title\tbody\n", TABLE), text("", TABLE), text("", JSON)], split_size in 1..80u64) {
        check(text.as_bytes(), None, split_size)?;
    }
}
