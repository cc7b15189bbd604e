#![no_main]

use cipin_corpus::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    [
        Format::Csv,
        Format::Jsonl,
        Format::Xml,
        Format::Subtitles,
        Format::Html,
        Format::Markdown,
    ]
    .map(Some)
    .into_iter()
    .chain([None])
    .for_each(|format| cipin_fuzz::read(bytes, format));
});
