//! Adds a feature from outside the crate: a count of the phrases that begin with an article.
//!
//!     cargo run --example own_feature

use beamtune::features::{self, AnyFeature, FeatureKind, Phrase, PhraseFeature, Scores};
use beamtune::model::{FeatureSpec, NamedWeights};
use beamtune::{Translator, TranslatorOptions};

struct Articles;

impl PhraseFeature for Articles {
    fn score(&self, phrase: &Phrase, scores: &mut Scores) {
        if phrase.target().next().is_some_and(|word| ["a", "an", "the"].contains(&word)) {
            scores.add(0, 1.0);
        }
    }
}

// From here on, any model or experiment of this program can name `type: articles`.
features::submit!(FeatureKind {
    name: "articles",
    label: "Articles",
    weights: |spec| FeatureKind::without_settings(spec, &[0.0]),
    tuned: true,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(Articles)),
});

fn main() -> beamtune::Result<()> {
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/corpora/tiny");
    for (weight, article_count) in [(-10.0, 0), (10.0, 2)] {
        let options = TranslatorOptions {
            features: vec![FeatureSpec::new("articles", None)],
            weights: vec![NamedWeights::parse(&format!("Articles0={weight}"))?],
            ..Default::default()
        };
        let text = Translator::open_with(model, &options)?.translate("Mann beißt Hund")?.text;
        println!("at weight {weight}: {text}");
        assert_eq!(text.split(' ').filter(|&word| word == "a").count(), article_count);
    }
    Ok(())
}
