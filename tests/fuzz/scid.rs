#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    plyscan_store::testing::oracles::scid(bytes);
});
