#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    plyscan::internals::oracles::time_control(bytes);
});
