//! Remembers whole lines of the corpus with their translations.
//!
//! Where lines recur, as words do in spelling, a few frequent ones drown out all others in the statistics.
//! So the lines that were seen go into a table of their own, and all later stages learn from distinct pairs,
//! which say more about unseen lines.

mod feature;
mod table;
mod training;

use std::path::PathBuf;

use crate::error::Result;
use crate::model::FeatureSpec;
use crate::storage::hash_stored;
use crate::train::{NumberedText, PartDefinition, Recipe, Stages, Training};

pub(super) const PART: PartDefinition = PartDefinition {
    is_default: |situation| situation.recipe == Recipe::Full && situation.modes.is_spelling(),
    add_features: |model| {
        for kind in [feature::KIND, FeatureSpec::LANGUAGE_MODEL] {
            model.features.push(FeatureSpec::new(kind, Some(PathBuf::new())));
        }
    },
    feature_order: 1,
    ..PartDefinition::new(
        "memory",
        "Lines that were seen are remembered whole, and all else learns from distinct pairs",
        Training::BeforeAlignment(train),
    )
};

fn train(text: &mut NumberedText, stages: &mut Stages) -> Result<()> {
    let inputs = text.pairs.each_ref().map(hash_stored);
    stages.feature_table(feature::KIND, &inputs, |_| Ok(training::learn(&text.pairs)))?;
    training::drop_repeated_pairs(text);
    let [_, distinct_targets] = &text.pairs;
    text.target_text = distinct_targets.clone();
    stages.language_model(&text.target_text)
}
