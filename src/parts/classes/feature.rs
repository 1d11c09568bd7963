//! The language model feature, with each target word's class in place of the word.

use super::table::ClassModel;
use crate::features::{FeatureKind, LanguageModelFeature, WordMapping};
use crate::train::WordClasses;

/// The `type` of the feature in YAML.
pub const KIND: &str = "class-model";

impl WordMapping for WordClasses {
    const RANKS_TABLE: bool = false;

    fn token<'a>(&'a self, word: &'a str) -> &'a str {
        self.names.word(self.class_of(word))
    }
}

inventory::submit!(FeatureKind {
    name: KIND,
    label: "ClassLM",
    weights: |spec| FeatureKind::with_table(spec, &[0.15]),
    tuned: true,
    in_noisy_channel: false,
    build: |spec, model| {
        let ClassModel { classes, lm } = model.open_table(spec)?;
        Ok(LanguageModelFeature::build(lm.into(), classes, model))
    },
});
