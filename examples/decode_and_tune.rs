//! Opens a model, translates a sentence, tunes the weights on a dev set, and translates it again.
//!
//!     cargo run --example decode_and_tune

use std::path::Path;

use beamtune::io::read_lines;
use beamtune::{Monitor, Translator, TranslatorOptions, Tuner, TuningOptions};

fn main() -> beamtune::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/tiny");
    let options = TranslatorOptions { noisy_channel: true, ..Default::default() };
    let translator = Translator::open_with(&folder, &options)?;
    assert_eq!(translator.translate("Mann beißt Hund")?.text, "dog bites man");

    let sentences = read_lines(&folder.join("dev.de"))?;
    let references = read_lines(&folder.join("dev.en"))?;
    let tuner = Tuner::new(&translator, &sentences, &[references], &TuningOptions::default())?;
    let tuned = tuner.tune(&Monitor::default())?;

    let translation = tuned.translator.translate("Mann beißt Hund")?;
    assert_eq!(translation.text, "a man bites a dog");
    println!("{}", translation.text);
    Ok(())
}
