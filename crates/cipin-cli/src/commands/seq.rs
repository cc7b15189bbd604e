use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use cipin::{Error, Location, Result};
use cipin_writable::seq::{Compression, Reader};
use cipin_writable::{Bytes, Double, Float, Map, RawText, Value};
use serde_json::{Value as Json, json};

use crate::print::{Style, Table, TableArgs, write_json};

/// Show a Hadoop SequenceFile's records or its header
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin seq info exported/df/part-m-00000
  cipin seq cat exported/df")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print each record as {"key":…,"value":…}, with bytes in hex
    Cat {
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// Print keys and values as the hex of their bytes, which works for any class
        #[arg(long)]
        raw: bool,
    },
    /// Print the classes, the compression and the metadata
    Info {
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        table: TableArgs,
    },
}

impl Args {
    pub fn run(self) -> Result {
        match self.action {
            Action::Cat { files, raw } => parts(files).iter().try_for_each(|file| cat(file, raw)),
            Action::Info { files, table } => info(&parts(files), table.style()),
        }
    }
}

/// A folder stands for the parts in it.
fn parts(paths: Vec<PathBuf>) -> Vec<Location> {
    let expand = |location: Location| {
        let names = location
            .list()
            .into_iter()
            .flatten()
            .map(|entry| entry.name);
        let names = names.filter(|name| name.as_encoded_bytes().starts_with(b"part-"));
        let parts: Vec<_> = names.map(|name| location.join(&*name)).collect();
        if parts.is_empty() {
            vec![location]
        } else {
            parts
        }
    };
    cipin::expand_wildcards(paths)
        .into_iter()
        .map(Location::from)
        .flat_map(expand)
        .collect()
}

fn named(file: &Location) -> impl Fn(cipin_writable::Error) -> Error {
    move |error| {
        let is_unknown = matches!(error, cipin_writable::Error::UnknownClass(_));
        let advice = if is_unknown {
            ": add --raw to see its bytes"
        } else {
            ""
        };
        Error::Other(format!("{file}: {error}{advice}").into())
    }
}

fn open(file: &Location) -> Result<Reader<Box<dyn Read + Send>>> {
    Reader::new(if file.path() == "-" {
        Box::new(io::stdin())
    } else {
        file.stream()?
    })
    .map_err(named(file))
}

fn cat(file: &Location, raw: bool) -> Result {
    let (mut reader, mut out) = (
        open(file)?,
        BufWriter::with_capacity(64 << 10, io::stdout().lock()),
    );
    loop {
        let record = match raw {
            true => reader
                .read_raw()
                .map(|record| record.map(|(key, value)| (hex(key), hex(value)))),
            false => reader
                .read_values()
                .map(|record| record.map(|(key, value)| (to_json(key), to_json(value)))),
        };

        let Some((key, value)) = record.map_err(named(file))? else {
            return Ok(out.flush()?);
        };
        write_json(&mut out, &Json::from_iter([("key", key), ("value", value)]))?;
        out.write_all(b"\n")?;
    }
}

fn info(files: &[Location], style: Style) -> Result {
    const COLUMNS: [&str; 7] = [
        "file",
        "key_class",
        "value_class",
        "compression",
        "codec",
        "metadata",
        "sync_marker",
    ];
    let mut table = Table::new(
        style,
        if style == Style::Aligned {
            &["property", "value"][..]
        } else {
            &COLUMNS
        }
        .iter()
        .copied(),
    );
    for file in files {
        let header = open(file)?.header().clone();
        let compression = match header.compression {
            Compression::None => "none",
            Compression::Record(_) => "record",
            Compression::Block(_) => "block",
        };
        let (codec, metadata) = (
            header.compression.codec().map(|codec| codec.class()),
            json!(header.metadata),
        );
        let metadata = if style == Style::Json {
            metadata
        } else {
            metadata.to_string().into()
        };
        let cells = [
            json!(file.to_string()),
            json!(header.key_class),
            json!(header.value_class),
            json!(compression),
            json!(codec),
            metadata,
            hex(&header.sync),
        ];
        match style {
            Style::Aligned => COLUMNS
                .into_iter()
                .zip(cells)
                .try_for_each(|(name, cell)| table.row(vec![name.into(), cell]))?,
            _ => table.row(cells.into())?,
        }
    }
    table.finish()
}

fn hex(bytes: &[u8]) -> Json {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits
        .map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)]))
        .collect::<String>()
        .into()
}

fn to_json(value: Value) -> Json {
    match value {
        Value::Text(RawText(bytes)) => String::from_utf8(bytes).map_or_else(
            |error| json!({"invalid_utf8": hex(error.as_bytes())}),
            Json::from,
        ),
        Value::Bytes(Bytes(bytes)) | Value::Other { bytes, .. } => hex(&bytes),
        Value::Null(()) => Json::Null,
        Value::Boolean(value) => value.into(),
        Value::Byte(value) => value.into(),
        Value::Short(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Long(value) => value.into(),
        Value::VInt(value) => value.0.into(),
        Value::VLong(value) => value.0.into(),
        Value::Float(Float(value)) if value.is_finite() => value.into(),
        Value::Double(Double(value)) if value.is_finite() => value.into(),
        // JSON has no NaN and no infinity.
        Value::Float(value) => value.to_string().into(),
        Value::Double(value) => value.to_string().into(),
        Value::Map(Map(entries)) => {
            let name = |key| match to_json(key) {
                Json::String(name) => name,
                other => other.to_string(),
            };
            Json::Object(
                entries
                    .into_iter()
                    .map(|(key, value)| (name(key), to_json(value)))
                    .collect(),
            )
        }
    }
}
