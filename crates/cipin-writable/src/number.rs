//! Numbers, Boolean and Null.

use std::cmp::Ordering;
use std::fmt;

use crate::{Error, Result, Writable, take};

macro_rules! fixed_width {
    ($($type:ty: $class:literal),*) => {$(
        impl Writable for $type {
            const CLASS: &'static str = concat!("org.apache.hadoop.io.", $class);

            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_be_bytes());
            }

            #[inline]
            fn read(input: &mut &[u8]) -> Result<Self> {
                let Some((bytes, rest)) = input.split_first_chunk() else { return Err(Error::Cut) };
                *input = rest;
                Ok(Self::from_be_bytes(*bytes))
            }

            // Unlike Java's Long, Hadoop's LongWritable ignores the high half.
            fn hash_code(&self) -> i32 {
                *self as i32
            }
        }
    )*};
}
fixed_width!(i8: "ByteWritable", i16: "ShortWritable", i32: "IntWritable", i64: "LongWritable");

/// Implements `Writable` for a type that is stored as another one.
macro_rules! stored_as {
    ($type:ty, $stored:ty, $class:literal, $to:expr, $from:expr) => {
        impl Writable for $type {
            const CLASS: &'static str = concat!("org.apache.hadoop.io.", $class);

            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                let stored: $stored = $to(*self);
                stored.write(out);
            }

            #[inline]
            fn read(input: &mut &[u8]) -> Result<Self> {
                <$stored>::read(input).and_then($from)
            }

            fn hash_code(&self) -> i32 {
                $to(*self).hash_code()
            }
        }
    };
}

/// An `i32` in one to five bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VInt(pub i32);

/// An `i64` in one to nine bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VLong(pub i64);

impl VLong {
    /// The length of the whole number that begins with `first`.
    pub(crate) fn size(first: u8) -> usize {
        match first as i8 {
            -112.. => 1,
            first @ -120.. => (-111 - first) as usize,
            first => (-119 - first) as usize,
        }
    }
}

impl Writable for VLong {
    const CLASS: &'static str = "org.apache.hadoop.io.VLongWritable";

    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        if (-112..=127).contains(&self.0) {
            return out.push(self.0 as u8);
        }
        let (base, magnitude) = if self.0 < 0 {
            (-120i8, !self.0)
        } else {
            (-112, self.0)
        };
        let zeros = magnitude.leading_zeros() as usize / 8;
        out.push((base - (8 - zeros) as i8) as u8);
        // Writing all eight bytes and taking some back is quicker than a copy of unknown length.
        out.extend_from_slice(&(magnitude << (8 * zeros)).to_be_bytes());
        out.truncate(out.len() - zeros);
    }

    #[inline]
    fn read(input: &mut &[u8]) -> Result<Self> {
        let first = i8::read(input)?;
        if first >= -112 {
            return Ok(Self(first.into()));
        }
        let bytes = take(input, Self::size(first as u8) as i64 - 1)?;
        let magnitude = bytes
            .iter()
            .fold(0, |sum, &byte| sum << 8 | i64::from(byte));
        Ok(Self(if first < -120 { !magnitude } else { magnitude }))
    }

    fn hash_code(&self) -> i32 {
        self.0 as i32
    }
}

fn narrow<T: TryFrom<i64>>(VLong(n): VLong) -> Result<T> {
    T::try_from(n).map_err(|_| Error::OutOfRange(n))
}

stored_as!(
    VInt,
    VLong,
    "VIntWritable",
    |n: VInt| VLong(n.0.into()),
    |n| narrow(n).map(VInt)
);
stored_as!(
    u32,
    VLong,
    "VLongWritable",
    |n: u32| VLong(n.into()),
    narrow
);
stored_as!(u64, VLong, "VLongWritable", |n: u64| VLong(n as i64), |n| {
    Ok(n.0 as u64)
});

/// Java writes every NaN with the same bits.
fn float_bits(x: f32) -> i32 {
    if x.is_nan() {
        0x7fc0_0000
    } else {
        x.to_bits() as i32
    }
}

fn double_bits(x: f64) -> i64 {
    if x.is_nan() {
        0x7ff8 << 48
    } else {
        x.to_bits() as i64
    }
}

stored_as!(f32, i32, "FloatWritable", float_bits, |bits| Ok(
    f32::from_bits(bits as u32)
));
stored_as!(f64, i64, "DoubleWritable", double_bits, |bits| Ok(
    f64::from_bits(bits as u64)
));

macro_rules! ordered_float {
    ($name:ident, $float:ty, $class:literal, $bits:ident) => {
        /// A float in Java's total order, so that it can be a key: -0.0 is below 0.0, and NaN is above all.
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name(pub $float);

        stored_as!($name, $float, $class, |x: $name| x.0, |x| Ok($name(x)));

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> Ordering {
                let canonical = |x| <$float>::from_bits($bits(x) as _);
                canonical(self.0).total_cmp(&canonical(other.0))
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $name {}
    };
}
ordered_float!(Float, f32, "FloatWritable", float_bits);
ordered_float!(Double, f64, "DoubleWritable", double_bits);

macro_rules! display_inner {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}
display_inner!(VInt, VLong, Float, Double);

impl Writable for bool {
    const CLASS: &'static str = "org.apache.hadoop.io.BooleanWritable";

    fn write(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn read(input: &mut &[u8]) -> Result<Self> {
        Ok(i8::read(input)? != 0)
    }

    // Hadoop really does hash true to 0.
    fn hash_code(&self) -> i32 {
        i32::from(!*self)
    }
}

impl Writable for () {
    const CLASS: &'static str = "org.apache.hadoop.io.NullWritable";

    fn write(&self, _: &mut Vec<u8>) {}

    fn read(_: &mut &[u8]) -> Result<Self> {
        Ok(())
    }

    fn hash_code(&self) -> i32 {
        0
    }
}
