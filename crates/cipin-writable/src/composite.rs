//! Writables made of other Writables.

use std::cmp::Reverse;

use crate::{Result, Writable, to_count};

fn mix(hash: i32, part: &impl Writable) -> i32 {
    hash.wrapping_mul(31).wrapping_add(part.hash_code())
}

impl<T: Writable> Writable for Vec<T> {
    const CLASS: &'static str = "org.apache.hadoop.io.ArrayWritable";

    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as i32).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Result<Self> {
        let count = to_count(i32::read(input)?)?;
        // The count may be damaged, so the vector grows only as items really arrive.
        let mut items = Vec::with_capacity(count.min(1024));
        for _ in 0..count {
            items.push(T::read(input)?);
        }
        Ok(items)
    }

    fn hash_code(&self) -> i32 {
        self.iter().fold(1, mix)
    }
}

/// A Boolean, and then the value if there is one.
impl<T: Writable> Writable for Option<T> {
    const CLASS: &'static str = "cipin.Option";

    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    fn read(input: &mut &[u8]) -> Result<Self> {
        bool::read(input)?.then(|| T::read(input)).transpose()
    }

    fn hash_code(&self) -> i32 {
        self.iter().fold(0, mix)
    }
}

/// The same bytes as `T`, in descending order.
impl<T: Writable> Writable for Reverse<T> {
    const CLASS: &'static str = T::CLASS;

    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
    }

    fn read(input: &mut &[u8]) -> Result<Self> {
        T::read(input).map(Reverse)
    }

    fn hash_code(&self) -> i32 {
        self.0.hash_code()
    }
}

macro_rules! tuple {
    ($class:literal: $($type:ident $index:tt),*) => {
        impl<$($type: Writable),*> Writable for ($($type,)*) {
            const CLASS: &'static str = $class;

            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$index.write(out);)*
            }

            #[inline]
            fn read(input: &mut &[u8]) -> Result<Self> {
                Ok(($($type::read(input)?,)*))
            }

            fn hash_code(&self) -> i32 {
                let hash = 0;
                $(let hash = mix(hash, &self.$index);)*
                hash
            }
        }
    };
}
tuple!("cipin.Tuple2": A 0, B 1);
tuple!("cipin.Tuple3": A 0, B 1, C 2);
tuple!("cipin.Tuple4": A 0, B 1, C 2, D 3);
