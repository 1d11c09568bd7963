//! Prints the median time of one call of `Translator::translate`, in microseconds.
//! `scripts/benchmark_python.py` sets it against the same call from Python.
//!
//!     cargo run --release --example time_one_line -- MODEL LINE CALLS

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use beamtune::Translator;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [model, line, calls] = &arguments[..] else { return Err("expected MODEL LINE CALLS".into()) };
    let translator = Translator::open(model)?;
    let mut times = Vec::new();
    for _ in 0..calls.parse::<usize>()?.max(1) {
        let start = Instant::now();
        black_box(translator.translate(line)?.text);
        times.push(start.elapsed());
    }
    times.sort();
    println!("{}", times[times.len() / 2].as_secs_f64() * 1e6);
    Ok(())
}
