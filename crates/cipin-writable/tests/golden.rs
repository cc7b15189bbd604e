//! Against bytes that Hadoop 3.5.0 wrote. `golden/README.md` describes them.

use std::fmt::Debug;
use std::io::Cursor;

use cipin_writable::seq::Reader;
use cipin_writable::{
    Bytes, Double, Float, Map, RawText, Text, VInt, VLong, Value, Writable, hash_partition,
};
use serde_json::{Value as Json, json};

#[derive(Writable, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct TextPair(Text, Text);

#[derive(Writable, Debug, PartialEq)]
struct TfPair {
    doc: i64,
    tf: i32,
}

#[derive(Writable, Debug, PartialEq)]
enum TermValue {
    Vector(Vec<TfPair>),
    Df(i32),
    One(TfPair),
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/golden/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn lines(name: &str) -> Vec<Json> {
    serde_json::Deserializer::from_slice(&file(name))
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

fn hex(json: &Json) -> Vec<u8> {
    json.as_str()
        .unwrap()
        .as_bytes()
        .chunks(2)
        .map(|pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap())
        .collect()
}

trait Golden: Writable + Debug + PartialEq {
    fn from_json(json: &Json) -> Self;
}

macro_rules! golden {
    ($($type:ty: $json:ident => $value:expr;)*) => {$(
        impl Golden for $type {
            fn from_json($json: &Json) -> Self {
                $value
            }
        }
    )*};
}

golden! {
    i64: json => json.as_i64().unwrap();
    i32: json => i64::from_json(json) as i32;
    i16: json => i64::from_json(json) as i16;
    i8: json => i64::from_json(json) as i8;
    VInt: json => VInt(i32::from_json(json));
    VLong: json => VLong(i64::from_json(json));
    bool: json => json.as_bool().unwrap();
    (): _json => ();
    Float: json => Float(f32::from_be_bytes(hex(&json["bits"]).try_into().unwrap()));
    Double: json => Double(f64::from_be_bytes(hex(&json["bits"]).try_into().unwrap()));
    Bytes: json => Bytes(hex(json));
    Text: json => json.as_str().unwrap().into();
    RawText: json => RawText(json.as_str().map_or_else(|| hex(&json["invalid_utf8"]), Into::into));
    TextPair: json => TextPair(Text::from_json(&json[0]), Text::from_json(&json[1]));
    TfPair: json => TfPair { doc: i64::from_json(&json[0]), tf: i32::from_json(&json[1]) };
    Map: json => Map(json.as_array().unwrap().iter().map(|entry| (value(&entry[0]), value(&entry[1]))).collect());
    TermValue: json => match json["tag"].as_u64().unwrap() {
        0 => TermValue::Vector(Golden::from_json(&json["value"])),
        1 => TermValue::Df(Golden::from_json(&json["value"])),
        _ => TermValue::One(Golden::from_json(&json["value"])),
    };
}

impl<T: Golden> Golden for Vec<T> {
    fn from_json(json: &Json) -> Self {
        json.as_array().unwrap().iter().map(T::from_json).collect()
    }
}

/// Calls `$check::<T>` for the type that a golden line names, or else evaluates `$other`.
macro_rules! by_type {
    ($line:expr, $check:ident, $other:expr) => {
        match $line["type"].as_str().unwrap() {
            "Text" => $check::<RawText>($line),
            "BytesWritable" => $check::<Bytes>($line),
            "BooleanWritable" => $check::<bool>($line),
            "NullWritable" => $check::<()>($line),
            "ByteWritable" => $check::<i8>($line),
            "ShortWritable" => $check::<i16>($line),
            "IntWritable" => $check::<i32>($line),
            "LongWritable" => $check::<i64>($line),
            "VIntWritable" => $check::<VInt>($line),
            "VLongWritable" => $check::<VLong>($line),
            "FloatWritable" => $check::<Float>($line),
            "DoubleWritable" => $check::<Double>($line),
            other => $other(other),
        }
    };
}

fn value(json: &Json) -> Value {
    fn convert<T: Golden + Into<Value>>(json: &Json) -> Value {
        T::from_json(&json["value"]).into()
    }
    by_type!(json, convert, |name| match name {
        "TfPair" => Value::Other {
            class: "oracle.TfPair".into(),
            bytes: TfPair::from_json(&json["value"]).to_bytes()
        },
        _ => convert::<Map>(json),
    })
}

#[test]
fn bytes_and_hashes_are_hadoops() {
    fn check<T: Golden>(line: &Json) {
        let (value, bytes) = (T::from_json(&line["value"]), hex(&line["hex"]));
        assert_eq!(T::from_bytes(&bytes).unwrap(), value, "{line}");
        assert_eq!(value.to_bytes(), bytes, "{line}");
        if !line["hash"].is_null() {
            assert_eq!(
                json!([value.hash_code(), hash_partition(&value, 7)]),
                json!([line["hash"], line["partition7"]]),
                "{line}"
            );
        }
    }
    fn check_map(line: &Json) {
        let read = |mut bytes: &[u8]| {
            Map::read_with(&mut bytes, |_, input| TfPair::read(input).map(drop)).unwrap()
        };
        let (map, bytes) = (Map::from_json(&line["value"]), hex(&line["hex"]));
        assert_eq!([&read(&bytes), &read(&map.to_bytes())], [&map; 2], "{line}");
        // Java numbers a map's named classes in the order they were put, which the wire's order need not show.
        assert!(
            map.to_bytes() == bytes || bytes[0] > 1 && map.to_bytes().len() == bytes.len(),
            "{line}"
        );
    }
    for line in &lines("writables.jsonl") {
        by_type!(line, check, |name| match name {
            "ArrayWritable<IntWritable>" => check::<Vec<i32>>(line),
            "ArrayWritable<Text>" => check::<Vec<Text>>(line),
            "ArrayWritable<TfPair>" => check::<Vec<TfPair>>(line),
            "MapWritable" => check_map(line),
            "TextPair" => check::<TextPair>(line),
            "TfPair" => check::<TfPair>(line),
            _ => check::<TermValue>(line),
        });
    }
}

#[test]
fn order_is_hadoops() {
    fn check<T: Golden + Ord>(line: &Json) {
        let values: Vec<T> = line["sorted"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| T::from_json(&entry["value"]))
            .collect();
        let signs: Vec<Vec<i8>> = values
            .iter()
            .map(|a| values.iter().map(|b| a.cmp(b) as i8).collect())
            .collect();
        assert_eq!(json!(signs), line["cmp"], "{}", line["type"]);
    }
    for line in &lines("sort.jsonl") {
        by_type!(line, check, |_| check::<TextPair>(line));
    }
}

#[test]
fn sequence_files_and_their_splits_read_as_in_hadoop() {
    fn check<K: Golden, V: Golden>(line: &Json) {
        let bytes = file(&format!("seq/{}", line["file"].as_str().unwrap()));
        let expected = lines(&format!("seq/{}", line["expected"].as_str().unwrap()));
        let expected: Vec<_> = expected
            .iter()
            .map(|record| (K::from_json(&record["key"]), V::from_json(&record["value"])))
            .collect();
        let all = |mut reader: Reader<_>| {
            std::iter::from_fn(|| reader.read::<K, V>().unwrap()).collect::<Vec<_>>()
        };

        let reader = Reader::new(Cursor::new(&bytes)).unwrap();
        let header = reader.header();
        let found = json!([
            header.compression.codec().map(|codec| codec.class()),
            Vec::from_iter(&header.metadata),
            reader.position()
        ]);
        assert_eq!(
            found,
            json!([line["codec"], line["metadata"], line["header_len"]])
        );
        assert_eq!(all(reader), expected);

        let mut rest = &expected[..];
        for split in line["splits"].as_array().unwrap() {
            let [start, end, records] =
                ["start", "end", "records"].map(|name| split[name].as_u64().unwrap());
            let records = rest.split_off(..records as usize).unwrap();
            assert_eq!(
                all(Reader::split(Cursor::new(&bytes), start..end).unwrap()),
                records,
                "{} {split}",
                line["file"]
            );
        }
    }
    for line in &lines("seq/manifest.jsonl") {
        match line["expected"].as_str().unwrap() {
            "terms.jsonl" => check::<Text, TermValue>(line),
            "big.jsonl" => check::<i64, Text>(line),
            "autosync.jsonl" => check::<i32, Text>(line),
            "nullkey.jsonl" => check::<(), Bytes>(line),
            _ => check::<Text, i32>(line),
        }
    }
}
