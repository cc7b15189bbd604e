//! Files made of each format's own marks in any order. No parser may panic, and splits may change nothing.

mod check;

use check::check;
use cipin_corpus::Format;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn text(start: &'static str, marks: &'static [&'static str]) -> impl Strategy<Value = String> {
    const COMMON: &[&str] = &[
        "\n", "\r\n", "\r", " ", "\t", "猫", "a", "1", "\0", "\u{feff}", "\u{3000}",
    ];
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
const JSON: &[&str] = &[
    "{\"body\":\"狗\"}\n",
    "{",
    "}",
    "[",
    "]",
    "\"",
    "\\",
    "\\u",
    "\"text\":",
    ":",
    ",",
    "null",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sogou_and_xml(text in text("<doc><content>狗</content></doc>", MARKUP), is_sogou: bool, split_size in 1..80u64) {
        check(text.as_bytes(), Some(if is_sogou { Format::Sogou } else { Format::Xml }), split_size);
    }

    #[test]
    fn tagged(text in text("", TAGGED), split_size in 1..80u64) {
        check(text.as_bytes(), Some(Format::Tagged), split_size);
    }

    #[test]
    fn tables_and_json(text in prop_oneof![text("title,body\n", TABLE), text("title\tbody\n", TABLE), text("", TABLE), text("", JSON)], split_size in 1..80u64) {
        check(text.as_bytes(), None, split_size);
    }
}

/// These formats cannot be cut by position, so the property above holds for them only if their blocks are small too.
#[test]
fn small_splits_do_cut_tables_and_json_arrays() {
    let table = "title,body\n".to_string() + &"a,\"b\nc\"\n".repeat(20);
    let array = format!("[{}]", vec!["{\"body\": \"}\"}"; 20].join(",\n"));
    for text in [table, array] {
        assert!(check(text.as_bytes(), None, 10) >= 10);
    }
}
