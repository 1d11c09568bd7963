//! Loads a model, translates a sentence, tunes the weights on a dev set, and translates it again.
//!
//!     cargo run --example decode_and_tune

use std::path::Path;

use beamtune::model::Description;
use beamtune::records::SILENT;
use beamtune::search::{Decoder, System};
use beamtune::tune::{Decoding, TuningLoop, optimizers};
use beamtune::{Place, features, metrics};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/tiny");
    let description = Description::read(&folder)?;
    let start = features::noisy_channel(&description, &features::weights(&description)?)?;
    let system = System::load(description)?;
    let beam = system.default_beam();
    assert_eq!(Decoder::new(&system, &start, beam)?.translate("Mann beißt Hund"), "dog bites man");

    let source = folder.join("dev.de");
    let dev = beamtune::io::read_lines(&source)?;
    let references = metrics::read_references(&[folder.join("dev.en")], (&source, dev.len()))?;
    let tuner = TuningLoop {
        source: &Decoding { system: &system, sentences: &dev, beam },
        scorer: &metrics::Scorer::new(metrics::by_name("bleu", &Default::default())?, &references),
        optimizer: &optimizers::by_name(
            "mert",
            beamtune::io::yaml::mapping(&Default::default()),
            &Place::default(),
        )?,
        k_best: 10,
        max_iterations: 10,
        seed: 1,
        observer: SILENT,
    };
    let tuned = tuner.tune(start)?.best.weights;
    let translation = Decoder::new(&system, &tuned, beam)?.translate("Mann beißt Hund");
    assert_eq!(translation, "a man bites a dog");
    println!("{translation}");
    Ok(())
}
