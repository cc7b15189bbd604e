//! Cutting a JSON or XML file whose records lie inside other values or elements.
//!
//! What is open at a cut is closed at the end of one block, and opened again at the start of the next. So each block is
//! a small, sound file, which any thread can parse.

use quick_xml::events::Event;

/// How far a scan has come, and what is open there, outermost first.
pub(crate) struct Cut {
    pub at: usize,
    open: Vec<Open>,
}

struct Open {
    opening: Vec<u8>,
    closing: Vec<u8>,
}

impl Cut {
    /// Closes what is open at the end of `block`, and returns what opens it again.
    pub fn close(self, block: &mut Vec<u8>) -> Vec<u8> {
        block.truncate(self.at);
        block.pop_if(|last| *last == b',');
        block.extend(self.open.iter().rev().flat_map(|open| &open.closing));
        self.open
            .into_iter()
            .flat_map(|open| open.opening)
            .collect()
    }
}

/// The first place at or after `from` that is between two values, and inside at most `depth` objects and arrays.
pub(crate) fn in_json(bytes: &[u8], from: usize, depth: usize) -> Option<Cut> {
    // Each open bracket, with the key that the value inside it is under.
    let mut open: Vec<(u8, &[u8])> = Vec::new();
    let (mut at, mut last_string) = (0, &bytes[..0]);
    loop {
        let byte = *bytes.get(at)?;
        at += 1;
        match byte {
            b'"' => {
                let end = string_end(bytes, at)?;
                (last_string, at) = (&bytes[at - 1..end], end);
            }
            b':' => open
                .iter_mut()
                .next_back()
                .into_iter()
                .for_each(|(_, key)| *key = last_string),
            b'{' | b'[' => open.push((byte, b"")),
            b'}' | b']' => drop(open.pop()),
            _ => {}
        }
        let is_between =
            byte == b',' && open.len() <= depth || matches!(byte, b'}' | b']') && open.is_empty();
        if is_between && at >= from {
            break;
        }
    }
    // The innermost goes on with a key of its own.
    open.iter_mut()
        .next_back()
        .into_iter()
        .for_each(|(_, key)| *key = b"");
    let describe = |(bracket, key): (u8, &[u8])| Open {
        opening: if key.is_empty() {
            vec![bracket]
        } else {
            [&[bracket], key, b":"].concat()
        },
        closing: vec![if bracket == b'{' { b'}' } else { b']' }],
    };
    Some(Cut {
        at,
        open: open.into_iter().map(describe).collect(),
    })
}

fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
        if bytes[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

/// The first end of an element at or after `from` that is not inside an element named `record`.
pub(crate) fn in_xml(bytes: &[u8], from: usize, record: &str) -> Option<Cut> {
    // An invalid byte is a fault of one record, but it would stop the parser. Any ASCII in its place keeps the places.
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|_| '_'));
    }
    // The parser would pass over a BOM, and leave it out of its positions.
    if text.starts_with('\u{feff}') {
        text.replace_range(..3, "   ");
    }
    let mut parser = quick_xml::Reader::from_str(&text);
    let config = parser.config_mut();
    (
        config.allow_dangling_amp,
        config.allow_unmatched_ends,
        config.check_end_names,
    ) = (true, true, false);
    let mut open: Vec<&str> = Vec::new();
    loop {
        let start = parser.buffer_position() as usize;
        match parser.read_event().ok()? {
            Event::Start(tag) => {
                open.push(text.get(start + 1..)?.get(..tag.name().as_ref().len())?);
                continue;
            }
            // Closing all that is inside the element too keeps one unclosed tag from hiding every later record.
            Event::End(tag) => {
                let innermost = open
                    .iter()
                    .rev()
                    .take(8)
                    .position(|name| name.as_bytes() == tag.name().as_ref().as_bytes());
                open.truncate(open.len() - innermost.map_or(0, |inside| inside + 1));
            }
            Event::Empty(_) => {}
            Event::Eof => return None,
            _ => continue,
        }
        let at = parser.buffer_position() as usize;
        if at >= from && !open.contains(&record) {
            let describe = |name| Open {
                opening: format!("<{name}>").into(),
                closing: format!("</{name}>").into(),
            };
            return Some(Cut {
                at,
                open: open.into_iter().map(describe).collect(),
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn halves(text: &str, cut: Cut) -> [String; 2] {
        let (mut first, rest) = (text.as_bytes().to_vec(), &text[cut.at..]);
        let reopening = cut.close(&mut first);
        [first, [&reopening, rest.as_bytes()].concat()].map(|half| String::from_utf8(half).unwrap())
    }

    #[test]
    fn both_halves_are_whole() {
        let json = r#"{"a\":": [1, {"b": "],"}, [2, 3]], "c": {"猫": [4, 5], "d": 6}, "e": 7}"#;
        for (from, depth) in
            (0..json.len() - 9).flat_map(|from| (1..4).map(move |depth| (from, depth)))
        {
            let halves = halves(json, in_json(json.as_bytes(), from, depth).unwrap());
            assert!(
                halves
                    .iter()
                    .all(|half| serde_json::from_str::<serde_json::Value>(half).is_ok()),
                "{halves:?}"
            );
        }
        let xml = "<a><b x='>'><r><!-- </r> --><r/><c>猫</c></r><r>2</r></b></a>";
        let expected = [
            "<a><b x='>'><r><!-- </r> --><r/><c>猫</c></r></b></a>",
            "<a><b><r>2</r></b></a>",
        ];
        assert_eq!(
            halves(xml, in_xml(xml.as_bytes(), 0, "r").unwrap()),
            expected
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_cut_between_characters(text in r#"(\u{feff}|[\[\]{}:,"\\猫 ]|</?[ab猫]/?>|<!--|-->|<!\[CDATA\[|<){0,20}"#, from in 0..20usize) {
            for cut in [in_json(text.as_bytes(), from, 2), in_xml(text.as_bytes(), from, "b")].into_iter().flatten() {
                prop_assert!(cut.at >= from);
                halves(&text, cut);
            }
        }
    }
}
