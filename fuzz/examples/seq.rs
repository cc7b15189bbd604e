#![no_main]

use std::io::Cursor;

use cipin_writable::seq::Reader;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let middle = bytes.len() as u64 / 2;
    for range in [0..u64::MAX, 0..middle, middle..u64::MAX] {
        let Ok(mut reader) = Reader::split(Cursor::new(bytes), range) else {
            return;
        };
        while let Ok(Some(_)) = reader.read_values() {}
    }
});
