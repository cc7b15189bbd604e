#![no_main]

use cipin_corpus::Format;
use cipin_text::{Kind, Settings};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cipin_fuzz::read(bytes, Some(Format::Tagged));
    cipin_fuzz::cut(
        &String::from_utf8_lossy(bytes),
        Settings {
            name: Kind::Tagged,
            ..Settings::default()
        },
    );
});
