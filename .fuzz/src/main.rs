//! Fuzzes the parser that `PARSER` names, one of those in `parsers.rs` or in `ENCODED`:
//!
//!     PARSER=lm.arpa cargo fuzz run --fuzz-dir .fuzz --sanitizer none parse -- -max_total_time=600
#![no_main]

mod parsers;

use std::sync::LazyLock;

static PARSER: LazyLock<String> =
    LazyLock::new(|| std::env::var("PARSER").expect("PARSER names a file kind"));
static BENCH: LazyLock<parsers::Bench> = LazyLock::new(parsers::Bench::new);

/// Samples that are not UTF-8 text. Only the reader of lines sees them.
const ENCODED: [(&str, &[u8]); 5] = [
    ("text.gz", include_bytes!("../../tests/data/compressed/joined.gz")),
    ("text.bz2", include_bytes!("../../tests/data/compressed/joined.bz2")),
    ("text.xz", include_bytes!("../../tests/data/compressed/joined.xz")),
    ("text.zst", include_bytes!("../../tests/data/compressed/joined.zst")),
    ("text.utf16", b"\xff\xfea\0\r\0\n\0"),
];

// An input's first two bytes pick a place in the sound sample, where the rest goes. So the fuzzer needs no seeds.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [from, length, rest @ ..] = data {
        let texts = parsers::SAMPLES.map(|(name, text)| (name, text.as_bytes()));
        let (_, sample) =
            texts.iter().chain(&ENCODED).find(|(name, _)| *name == *PARSER).expect("a known file kind");
        let mut bytes = sample.to_vec();
        let from = usize::from(*from) * bytes.len() / 255;
        let to = if *length == u8::MAX { bytes.len() } else { bytes.len().min(from + usize::from(*length)) };
        bytes.splice(from..to, rest.iter().copied());
        _ = BENCH.read(&PARSER, &bytes);
    }
});
