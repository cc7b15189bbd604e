#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = cipin_mapreduce::read_frames(bytes);
});
