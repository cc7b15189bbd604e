//! MapWritable, and Writables whose class is known only at run time.

use crate::{Bytes, Double, Error, Float, RawText, Result, VInt, VLong, Writable, take, to_count};

const MAX_DEPTH: usize = 64;

/// In one map and all those inside it. An entry of two bytes takes a hundred in memory.
const MAX_ENTRIES: usize = 1 << 22;

type ReadOther<'a> = dyn Fn(&str, &mut &[u8]) -> Result<()> + 'a;

fn refuse(class: &str, _: &mut &[u8]) -> Result<()> {
    Err(Error::UnknownClass(class.into()))
}

/// Hadoop's MapWritable. Its entries keep the order they had on the wire, which in Java is a hash table's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Map(pub Vec<(Value, Value)>);

macro_rules! values {
    ($($variant:ident($type:ty) = $id:expr),*) => {
        /// Any of Hadoop's own Writables that describes itself. An ArrayWritable does not: its bytes lack the item's class.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum Value {
            $(#[doc = concat!("Hadoop's ", stringify!($variant), " class.")] $variant($type),)*
            /// A value of the user's own class in a [`Map`]. See [`Map::read_with`].
            Other {
                /// Its Java class.
                class: String,
                /// As they were stored.
                bytes: Vec<u8>,
            },
        }

        $(impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        })*

        /// Each class with the id that every MapWritable has for it. One without goes by name, in the map's header.
        const CLASSES: &[(&str, Option<i8>)] = &[$((<$type>::CLASS, $id)),*];

        impl Value {
            /// Its Java class.
            pub fn class(&self) -> &str {
                match self { $(Self::$variant(_) => <$type>::CLASS,)* Self::Other { class, .. } => class }
            }

            fn id(&self) -> Option<i8> {
                match self { $(Self::$variant(_) => $id,)* Self::Other { .. } => None }
            }

            fn write(&self, out: &mut Vec<u8>) {
                match self { $(Self::$variant(value) => value.write(out),)* Self::Other { bytes, .. } => out.extend(bytes) }
            }

            fn hash_code(&self) -> i32 {
                match self { $(Self::$variant(value) => value.hash_code(),)* Self::Other { .. } => 0 }
            }

            fn read(class: &str, input: &mut &[u8], depth: usize, room: &mut usize, other: &ReadOther) -> Result<Self> {
                match class {
                    _ if class == Map::CLASS => Map::read_nested(input, depth + 1, room, other).map(Self::Map),
                    $(_ if class == <$type>::CLASS => <$type>::read(input).map(Self::$variant),)*
                    _ => {
                        let before = *input;
                        other(class, input)?;
                        Ok(Self::Other { class: class.into(), bytes: before[..before.len() - input.len()].into() })
                    }
                }
            }
        }
    };
}

values!(
    Text(RawText) = Some(-116),
    Int(i32) = Some(-123),
    Long(i64) = Some(-122),
    Null(()) = Some(-119),
    Boolean(bool) = Some(-126),
    Byte(i8) = None,
    Short(i16) = None,
    VInt(VInt) = Some(-114),
    VLong(VLong) = Some(-113),
    Float(Float) = Some(-124),
    Double(Double) = None,
    Bytes(Bytes) = Some(-125),
    Map(Map) = Some(-121)
);

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(RawText(text.into()))
    }
}

impl Value {
    /// Reads a value of the Java class `class`, which must fill `bytes`.
    pub fn from_bytes(class: &str, mut bytes: &[u8]) -> Result<Self> {
        let value = Self::read(class, &mut bytes, 0, &mut { MAX_ENTRIES }, &refuse)?;
        if bytes.is_empty() {
            Ok(value)
        } else {
            Err(Error::LeftOver {
                bytes: bytes.len(),
                class: Self::check_class(class)?,
            })
        }
    }

    /// Refuses a class that is not one of the variants.
    pub fn check_class(class: &str) -> Result<&'static str> {
        CLASSES
            .iter()
            .map(|&(known, _)| known)
            .find(|known| *known == class)
            .ok_or_else(|| Error::UnknownClass(class.into()))
    }
}

impl Map {
    /// Reads a map that holds classes of your own. A value has no length, so `other` must take it from the input,
    /// given its class.
    pub fn read_with(
        input: &mut &[u8],
        other: impl Fn(&str, &mut &[u8]) -> Result<()>,
    ) -> Result<Self> {
        Self::read_nested(input, 1, &mut { MAX_ENTRIES }, &other)
    }

    fn read_nested(
        input: &mut &[u8],
        depth: usize,
        room: &mut usize,
        other: &ReadOther,
    ) -> Result<Self> {
        if depth > MAX_DEPTH {
            return Err(Error::TooDeep(MAX_DEPTH));
        }
        let mut named = Vec::new();
        for _ in 0..i8::read(input)? {
            let (id, len) = (i8::read(input)?, i16::read(input)? as u16);
            named.push((
                str::from_utf8(take(input, len.into())?).map_err(|_| Error::NotUtf8)?,
                Some(id),
            ));
        }
        let count = to_count(i32::read(input)?)?;
        // A count beyond the input's length is damage, which running out of input will show.
        *room = room
            .checked_sub(count.min(input.len()))
            .ok_or(Error::TooManyEntries(MAX_ENTRIES))?;
        let mut value = || {
            let id = i8::read(input)?;
            let class = CLASSES
                .iter()
                .chain(&named)
                .find(|(_, known)| *known == Some(id));
            Value::read(
                class
                    .ok_or_else(|| Error::UnknownClass(format!("number {id} of a MapWritable")))?
                    .0,
                input,
                depth,
                room,
                other,
            )
        };
        (0..count)
            .map(|_| Ok((value()?, value()?)))
            .collect::<Result<_>>()
            .map(Self)
    }
}

impl Writable for Map {
    const CLASS: &'static str = "org.apache.hadoop.io.MapWritable";

    fn write(&self, out: &mut Vec<u8>) {
        let values = || self.0.iter().flat_map(|(key, value)| [key, value]);
        let mut named = Vec::new();
        for value in values().filter(|value| value.id().is_none()) {
            if !named.contains(&value.class()) {
                named.push(value.class());
            }
        }
        out.push(named.len() as u8);
        for (class, id) in named.iter().zip(1..) {
            out.push(id);
            (class.len() as i16).write(out);
            out.extend_from_slice(class.as_bytes());
        }
        (self.0.len() as i32).write(out);
        for value in values() {
            value
                .id()
                .unwrap_or_else(|| {
                    1 + named
                        .iter()
                        .take_while(|class| **class != value.class())
                        .count() as i8
                })
                .write(out);
            value.write(out);
        }
    }

    fn read(input: &mut &[u8]) -> Result<Self> {
        Self::read_with(input, refuse)
    }

    fn hash_code(&self) -> i32 {
        self.0.iter().fold(1, |sum: i32, (key, value)| {
            sum.wrapping_add(key.hash_code() ^ value.hash_code())
        })
    }
}
