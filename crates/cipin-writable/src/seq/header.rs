use std::collections::BTreeMap;
use std::io::Read;

use super::Codec;
use super::stream::ByteStream;
use crate::{Error, Result, Writable};

/// What a SequenceFile compresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compression {
    /// Nothing.
    #[default]
    None,
    /// Each value by itself.
    Record(Codec),
    /// Keys and values, about a megabyte at a time.
    Block(Codec),
}

impl Compression {
    /// The codec, if there is one.
    pub fn codec(self) -> Option<Codec> {
        match self {
            Self::None => None,
            Self::Record(codec) | Self::Block(codec) => Some(codec),
        }
    }
}

/// What a SequenceFile says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The Java class of the keys.
    pub key_class: String,
    /// The Java class of the values.
    pub value_class: String,
    /// How the records are compressed.
    pub compression: Compression,
    /// Whatever the writer chose to note.
    pub metadata: BTreeMap<String, String>,
    /// Recurs in the file wherever a split may begin.
    pub sync: [u8; 16],
}

impl Header {
    /// A header for these types, with a random sync marker.
    pub fn new<K: Writable, V: Writable>(compression: Compression) -> Self {
        let sync = fastrand::u128(..).to_be_bytes();
        Self {
            key_class: K::CLASS.into(),
            value_class: V::CLASS.into(),
            compression,
            metadata: BTreeMap::new(),
            sync,
        }
    }

    /// Refuses types that are plainly not the file's. Where either side is a class of the user's, or an array, only
    /// the bytes can tell.
    pub fn check<K: Writable, V: Writable>(&self) -> Result<()> {
        let is_exact = |class: &str| crate::Value::check_class(class).is_ok();
        for (expected, found) in [(K::CLASS, &self.key_class), (V::CLASS, &self.value_class)] {
            if expected != found && is_exact(expected) && is_exact(found) {
                return Err(Error::WrongClass {
                    expected,
                    found: found.clone(),
                });
            }
        }
        Ok(())
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"SEQ\x06");
        self.key_class.write(out);
        self.value_class.write(out);
        self.compression.codec().is_some().write(out);
        matches!(self.compression, Compression::Block(_)).write(out);
        self.compression
            .codec()
            .iter()
            .for_each(|codec| codec.class().write(out));
        (self.metadata.len() as i32).write(out);
        self.metadata
            .iter()
            .flat_map(|(key, value)| [key, value])
            .for_each(|text| text.write(out));
        out.extend_from_slice(&self.sync);
    }

    pub(super) fn read(source: &mut ByteStream<impl Read>) -> Result<Self> {
        match source.peek(4)? {
            [b'S', b'E', b'Q', 6, ..] => source.take(4)?,
            &[b'S', b'E', b'Q', version @ ..6, ..] => return Err(Error::Version(version)),
            _ => return Err(Error::NotSequenceFile),
        };
        let text = |source: &mut ByteStream<_>| {
            Ok::<_, Error>(String::from_utf8_lossy(source.sized()?).into_owned())
        };
        // A class's name goes into messages, so a damaged one must not be of any length.
        let class = |source: &mut ByteStream<_>| {
            text(source).map(|name| name.chars().take(300).collect::<String>())
        };
        let (key_class, value_class) = (class(source)?, class(source)?);
        let compression = match <(bool, bool)>::from_bytes(source.take(2)?)? {
            (false, false) => Compression::None,
            (true, false) => Compression::Record(class(source)?.parse()?),
            (true, true) => Compression::Block(class(source)?.parse()?),
            (false, true) => return Err(Error::Damaged("it has blocks but no codec".into())),
        };
        let count = crate::to_count(source.int()?)?;
        let metadata = (0..count)
            .map(|_| Ok((text(source)?, text(source)?)))
            .collect::<Result<_>>()?;
        let sync = *source.take(16)?.first_chunk().ok_or(Error::Cut)?;
        Ok(Self {
            key_class,
            value_class,
            compression,
            metadata,
            sync,
        })
    }
}
