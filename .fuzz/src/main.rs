//! Fuzzes the parser that `PARSER` names, one of those in `parsers.rs`:
//!
//!     PARSER=lm.arpa cargo fuzz run --fuzz-dir .fuzz --sanitizer none parse -- -max_total_time=600
#![no_main]

mod parsers;

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("PARSER names a file kind"));
static BENCH: LazyLock<parsers::Bench> = LazyLock::new(parsers::Bench::new);

// An input's first two bytes pick a place in the sound sample, where the rest goes. So the fuzzer needs no seeds.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [from, length, rest @ ..] = data {
        let (_, sample) = parsers::SAMPLES.iter().find(|(name, _)| *name == *PARSER).expect("a known file kind");
        let mut bytes = sample.as_bytes().to_vec();
        let from = usize::from(*from) * bytes.len() / 255;
        let to = if *length == u8::MAX { bytes.len() } else { bytes.len().min(from + usize::from(*length)) };
        bytes.splice(from..to, rest.iter().copied());
        _ = BENCH.read(&PARSER, &bytes);
    }
});
