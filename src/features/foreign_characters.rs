//! The number of output characters that the target language does not use, such as those of a copied name.

use hashbrown::HashSet;
use serde::Deserialize;

use super::{AnyFeature, FeatureKind, Phrase, PhraseFeature, Scores};
use crate::error::Result;
use crate::model::{FeatureSpec, Model};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// All characters of the language. By default, they are those of the phrase table's target words.
    characters: Option<String>,
}

struct ForeignCharacters {
    /// The characters that the target language uses.
    native: HashSet<char>,
}

impl ForeignCharacters {
    fn build(spec: &FeatureSpec, model: &Model) -> Result<AnyFeature> {
        let native = match spec.settings::<Settings>()?.characters {
            Some(characters) => characters.chars().collect(),
            None => model.table.target_words().words().flat_map(str::chars).collect(),
        };
        Ok(AnyFeature::new(Self { native }))
    }
}

impl PhraseFeature for ForeignCharacters {
    fn score(&self, phrase: &Phrase, scores: &mut Scores) {
        let foreign =
            phrase.target().flat_map(str::chars).filter(|character| !self.native.contains(character));
        scores.add(0, foreign.count() as f64);
    }
}

inventory::submit!(FeatureKind {
    name: "foreign-characters",
    label: "ForeignCharacters",
    weights: |spec| spec.settings().map(|_: Settings| vec![-0.1]),
    tuned: true,
    in_noisy_channel: false,
    build: ForeignCharacters::build,
});
