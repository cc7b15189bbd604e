#![no_main]

use cipin_corpus::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cipin_fuzz::read(bytes, Some(Format::Sogou));
    cipin_fuzz::read(bytes, Some(Format::Xml));
});
