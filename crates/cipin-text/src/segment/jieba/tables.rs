//! What the build script has made of jieba's data. The tables are a part of the program, and cost nothing until read.

use super::codes::{Code, END};
use super::trie::Node;

include!(concat!(env!("OUT_DIR"), "/constants.rs"));

#[repr(C, align(64))]
struct Aligned<T: ?Sized>(T);

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name() -> &'static [$item] {
            static BYTES: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/", stringify!($name))));
            bytemuck::cast_slice(&BYTES.0)
        }
    )*};
}

tables! {
    /// By code point, up to U+FFFF.
    codes: Code;
    /// Each code's code point.
    characters: u16;
    nodes: Node;
    /// By id, as are the next three.
    frequencies: u32;
    scores: f64;
    /// Places in [`TAG_NAMES`].
    tags: u16;
    /// Where each word ends in [`SPELLINGS`].
    spelling_ends: u32;
    /// By code, the HMM's score for each state.
    emissions: [f32; 4];
}

pub static SPELLINGS: &str = include_str!(concat!(env!("OUT_DIR"), "/spellings"));

#[inline]
pub fn code(c: char) -> Code {
    codes().get(c as usize).copied().unwrap_or(END)
}

#[inline]
pub fn character(code: Code) -> char {
    char::from_u32(characters()[usize::from(code)].into()).unwrap_or_default()
}
