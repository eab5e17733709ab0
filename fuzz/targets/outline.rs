#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| pathfix::fuzzing::outline(input));
