//! Hadoop's Writables, with Hadoop's bytes, order and `hashCode`, and its [SequenceFiles](seq).
//!
//! | Hadoop | Rust |
//! |---|---|
//! | Text | [`Text`] or `String`; [`RawText`] when it may not be UTF-8 |
//! | BytesWritable, NullWritable, BooleanWritable | [`Bytes`], `()`, `bool` |
//! | ByteWritable, ShortWritable, IntWritable, LongWritable | `i8`, `i16`, `i32`, `i64` |
//! | VIntWritable, VLongWritable | [`VInt`], [`VLong`]; `u32` and `u64` are written as VLongs |
//! | FloatWritable, DoubleWritable | `f32`, `f64`; as keys, [`Float`] and [`Double`] |
//! | ArrayWritable | `Vec<T>` |
//! | MapWritable | [`Map`], whose keys and values are [`Value`]s |
//! | a WritableComparable of your own | a tuple, or a struct that derives `Writable` and `Ord` |
//! | GenericWritable | an enum that derives `Writable` |
//!
//! A derived struct is its fields in order. A derived enum is one byte, the variant's position, and then its fields.
//! `#[writable(class = "…")]` names the Java class that a SequenceFile's header should give.
//!
//! ```
//! use cipin_writable::{Text, Writable};
//!
//! #[derive(Writable, Debug, PartialEq)]
//! enum Seen {
//!     Nowhere,
//!     In { title: Text, times: i32 },
//! }
//!
//! let seen = Seen::In { title: "a".into(), times: 2 };
//! assert_eq!(seen.to_bytes(), [1, 1, b'a', 0, 0, 0, 2]);
//! assert_eq!(Seen::from_bytes(&seen.to_bytes())?, seen);
//! # Ok::<(), cipin_writable::Error>(())
//! ```

mod composite;
mod error;
mod number;
pub mod seq;
mod text;
mod value;

pub use cipin_derive::Writable;
pub use error::{Error, Result};
pub use number::{Double, Float, VInt, VLong};
pub use text::{Bytes, RawText, Text};
pub use value::{Map, Value};

/// A value with Hadoop's serialization.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not Writable",
    note = "put `#[derive(Writable)]` on your own types; use `u64` for `usize`, and `Bytes` for `Vec<u8>`"
)]
pub trait Writable: Sized {
    /// The Java class with the same bytes.
    const CLASS: &'static str;

    /// Appends the value's bytes.
    fn write(&self, out: &mut Vec<u8>);

    /// Reads one value from the front of `input`, and leaves the rest there.
    fn read(input: &mut &[u8]) -> Result<Self>;

    /// Java's `hashCode`, which picks a key's partition.
    fn hash_code(&self) -> i32;

    /// The value's bytes, in a new vector.
    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }

    /// Reads a value that must fill `bytes`.
    #[inline]
    fn from_bytes(mut bytes: &[u8]) -> Result<Self> {
        let value = Self::read(&mut bytes)?;
        if bytes.is_empty() {
            Ok(value)
        } else {
            Err(Error::LeftOver {
                bytes: bytes.len(),
                class: Self::CLASS,
            })
        }
    }
}

/// The partition that Hadoop's HashPartitioner gives `key`.
pub fn hash_partition(key: &impl Writable, partitions: usize) -> usize {
    (key.hash_code() & i32::MAX) as usize % partitions
}

/// Splits `len` bytes off the front. The length comes from the data, so it is checked before anything is allocated.
#[inline]
fn take<'a>(input: &mut &'a [u8], len: i64) -> Result<&'a [u8]> {
    // Here and in other hot paths, `ok_or` would build an error and drop it again for every value.
    match usize::try_from(len).map(|len| input.split_off(..len)) {
        Ok(Some(bytes)) => Ok(bytes),
        Ok(None) => Err(Error::Cut),
        Err(_) => Err(Error::BadLength(len)),
    }
}

fn to_count(count: i32) -> Result<usize> {
    usize::try_from(count).map_err(|_| Error::BadLength(count.into()))
}
