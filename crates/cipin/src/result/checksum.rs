//! Checksums of JSON, as it would be with sorted keys and no spaces.
//!
//! A manifest may hold a dictionary of a million words, so this works on the text and builds no tree of it.

use std::collections::BTreeMap;

use crc32fast::Hasher;
use serde_json::value::RawValue;
use serde_json::{Result, Value};

/// An object's values, not yet parsed, by their sorted keys.
pub(super) type Object<'a> = BTreeMap<String, &'a RawValue>;

/// A manifest's checksum leaves out itself, and the analyzer's version, which has a check and a message of its own.
pub(super) fn of_manifest(mut manifest: Object) -> Result<u32> {
    manifest.insert("crc32".into(), RawValue::NULL);
    let mut hasher = Hasher::new();
    add_object(manifest, &mut hasher, |name, value, hasher| {
        if name != "analyzer" {
            return add(value, hasher);
        }
        let mut analyzer: Object = serde_json::from_str(value.get())?;
        analyzer.insert("version".into(), RawValue::NULL);
        add_object(analyzer, hasher, |_, value, hasher| add(value, hasher))
    })?;
    Ok(hasher.finalize())
}

pub(super) fn of(value: &RawValue) -> Result<u32> {
    let mut hasher = Hasher::new();
    add(value, &mut hasher)?;
    Ok(hasher.finalize())
}

fn add(value: &RawValue, hasher: &mut Hasher) -> Result<()> {
    add_nested(value, hasher, 0)
}

fn add_nested(value: &RawValue, hasher: &mut Hasher, depth: usize) -> Result<()> {
    const DEEPEST: usize = 32;
    let text = value.get();
    match text.as_bytes()[0] {
        _ if depth > DEEPEST => return Err(serde::de::Error::custom("it nests too deeply")),
        b'{' => add_object(serde_json::from_str(text)?, hasher, |_, value, hasher| {
            add_nested(value, hasher, depth + 1)
        })?,
        b'[' => {
            hasher.update(b"[");
            for (index, item) in serde_json::from_str::<Vec<&RawValue>>(text)?
                .into_iter()
                .enumerate()
            {
                hasher.update(if index == 0 { b"" } else { b"," });
                add_nested(item, hasher, depth + 1)?;
            }
            hasher.update(b"]");
        }
        b'"' if !text.contains('\\') => hasher.update(text.as_bytes()),
        _ => hasher.update(serde_json::from_str::<Value>(text)?.to_string().as_bytes()),
    }
    Ok(())
}

fn add_object(
    object: Object,
    hasher: &mut Hasher,
    add_value: impl Fn(&str, &RawValue, &mut Hasher) -> Result<()>,
) -> Result<()> {
    hasher.update(b"{");
    for (index, (name, value)) in object.into_iter().enumerate() {
        hasher.update(if index == 0 { b"" } else { b"," });
        hasher.update(serde_json::to_string(&name)?.as_bytes());
        hasher.update(b":");
        add_value(&name, value, hasher)?;
    }
    hasher.update(b"}");
    Ok(())
}

#[test]
fn spaces_escapes_and_the_order_of_keys_make_no_difference() {
    let loose =
        RawValue::from_string(r#"{ "b": [1, {"d": null, "c": "\u732b\n"}], "a": [] }"#.into())
            .unwrap();
    assert_eq!(
        of(&loose).unwrap(),
        crc32fast::hash(r#"{"a":[],"b":[1,{"c":"猫\n","d":null}]}"#.as_bytes())
    );
}
