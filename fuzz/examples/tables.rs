#![no_main]

use cipin_corpus::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    [None, Some(Format::Csv), Some(Format::Jsonl)]
        .into_iter()
        .for_each(|format| cipin_fuzz::read(bytes, format));
});
