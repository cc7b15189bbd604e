//! SequenceFiles. The key is the id. A Text or Bytes value is the body, and a MapWritable's entries are columns.

use std::io::Read;

use cipin_writable::{Bytes, Map, RawText, Value, Writable, seq};

use crate::decode::blocks::Blocks;
use crate::decode::encoding::{self, Decoding};
use crate::detect::prose::SURVEYED;
use crate::format::Cell;
use crate::record::columns::Role;
use crate::record::rows::Rows;
use crate::{Options, Problem, Reader, Repairs, Result};

/// The encoding is found from the records that hold this many bytes.
const SAMPLE: usize = 1 << 20;

pub(crate) fn read(stream: impl Read, reader: &Reader, out: &mut Rows) -> Result {
    let origin = out.origin;
    let mut file = seq::Reader::new(stream).map_err(|error| origin.damaged(error))?;
    let seq::Header {
        key_class,
        value_class,
        ..
    } = file.header().clone();
    Value::check_class(&key_class)
        .map_err(|error| origin.unsuitable(Problem::Unreadable(error.to_string())))?;
    if ![RawText::CLASS, Bytes::CLASS, Map::CLASS].contains(&&*value_class) {
        return Err(origin.unsuitable(Problem::SeqClass(value_class)));
    }
    let mut records = std::iter::from_fn(|| file.read_values().transpose());

    // Hadoop does not check that a Text is UTF-8, so these files hold GBK as often as any other.
    let (mut first, mut sample) = (Vec::new(), Vec::new());
    while sample.len() < SAMPLE && first.last().is_none_or(Result::is_ok) {
        let Some(record) = records.next() else { break };
        record
            .iter()
            .for_each(|(_, value)| add_text(value, &mut sample));
        first.push(record);
    }
    let decoding = encoding::find(
        &mut Blocks::new(Box::new(&sample[..])),
        origin,
        reader.encoding,
    )?;
    let decoding = decoding.map_err(|kind| origin.unsuitable(kind.problem()))?;
    if decoding.is_transcoded {
        return Err(origin.unsuitable(Problem::SeqEncoding(decoding.name())));
    }
    out.encoding = Some(decoding.name());

    let entries = first.iter().flatten().filter_map(|(_, value)| {
        if let Value::Map(Map(entries)) = value {
            Some(entries)
        } else {
            None
        }
    });
    out.survey(entries.take(SURVEYED).map(|entries| {
        cells(entries, |value| {
            text(value, decoding, &mut Repairs::default())
        })
    }))?;
    for (number, record) in (1..).zip(first.into_iter().chain(records)) {
        let (key, value) =
            record.map_err(|error| origin.damaged(format!("record {number}: {error}")))?;
        let mut text = |value: &Value| text(value, decoding, &mut out.repairs);
        let id = text(&key);
        let built = if let Value::Map(Map(entries)) = &value {
            let cells = cells(entries, text);
            out.build(&cells)
        } else {
            let body = text(&value);
            out.builder.fill(&[(0, Role::Field(Options::BODY))], |_| {
                Ok(Some(body.as_str().into()))
            })
        };
        if !id.is_empty() && (reader.options.id.is_none() || out.builder.document.id.is_empty()) {
            out.builder.document.id = id;
        }
        out.push(number, built)?;
    }
    Ok(())
}

fn cells(entries: &[(Value, Value)], mut text: impl FnMut(&Value) -> String) -> Vec<Cell<'static>> {
    entries
        .iter()
        .map(|(name, value)| Cell::of_text(text(name), text(value)))
        .collect()
}

fn add_text(value: &Value, sample: &mut Vec<u8>) {
    match value {
        Value::Text(RawText(bytes)) | Value::Bytes(Bytes(bytes)) => sample.extend_from_slice(bytes),
        Value::Map(Map(entries)) => entries
            .iter()
            .flat_map(|(name, value)| [name, value])
            .for_each(|part| add_text(part, sample)),
        _ => {}
    }
    sample.push(b'\n');
}

fn text(value: &Value, decoding: Decoding, repairs: &mut Repairs) -> String {
    match value {
        Value::Text(RawText(bytes)) | Value::Bytes(Bytes(bytes)) => {
            let mut text = String::new();
            *repairs += decoding.decode(bytes, &mut text);
            text
        }
        Value::Map(Map(entries)) => entries
            .iter()
            .map(|(_, value)| text(value, decoding, repairs))
            .collect::<Vec<_>>()
            .join("\n"),
        Value::Null(()) | Value::Other { .. } => String::new(),
        Value::Boolean(value) => value.to_string(),
        Value::Byte(value) => value.to_string(),
        Value::Short(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::Long(value) => value.to_string(),
        Value::VInt(value) => value.to_string(),
        Value::VLong(value) => value.to_string(),
        Value::Float(value) => value.to_string(),
        Value::Double(value) => value.to_string(),
    }
}
