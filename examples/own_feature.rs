//! Adds a feature from outside the crate: a count of the phrases that begin with an article.
//!
//!     cargo run --example own_feature

use beamtune::features::{self, AnyFeature, Kind, Phrase, PhraseFeature, Scores};
use beamtune::model::{Description, FeatureSpec};
use beamtune::search::{Decoder, System};

struct Articles;

impl PhraseFeature for Articles {
    fn score(&self, phrase: &Phrase, scores: &mut Scores) {
        if phrase.target().next().is_some_and(|word| ["a", "an", "the"].contains(&word)) {
            scores.add(0, 1.0);
        }
    }
}

// From here on, any model or experiment of this program can name `type: articles`.
features::submit!(Kind {
    name: "articles",
    label: "Articles",
    weights: |spec| Kind::without_settings(spec, &[0.0]),
    tuned: true,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(Articles)),
});

fn main() -> beamtune::Result<()> {
    let mut description = Description::read(concat!(env!("CARGO_MANIFEST_DIR"), "/corpora/tiny").as_ref())?;
    description.features.push(FeatureSpec::new("articles", None));
    let mut weights = features::weights(&description)?;
    let system = System::load(description)?;

    for (weight, count) in [(-10.0, 0), (10.0, 2)] {
        weights.values.last_mut().into_iter().for_each(|of_articles| *of_articles = weight);
        let translation =
            Decoder::new(&system, &weights, system.default_beam())?.translate("Mann beißt Hund");
        println!("at weight {weight}: {translation}");
        assert_eq!(translation.split(' ').filter(|&word| word == "a").count(), count);
    }
    Ok(())
}
