//! Reordering rules: short sequences of source classes or tags whose two halves often change places.

mod feature;
mod table;
mod training;

use std::path::PathBuf;

use crate::error::Result;
use crate::model::FeatureSpec;
use crate::storage::hash_value;
use crate::train::{AlignedText, PartDefinition, Stages, Training};

pub(super) const PART: PartDefinition = PartDefinition {
    is_default: |situation| situation.has_tags,
    add_features: |model| model.features.push(FeatureSpec::new(feature::KIND, Some(PathBuf::new()))),
    ..PartDefinition::new(
        "rules",
        "Reordering rules over word classes or tags",
        Training::AfterAlignment(train),
    )
};

fn train(text: &AlignedText, stages: &mut Stages) -> Result<()> {
    let inputs = [text.corpus_key, hash_value(&text.tags)];
    stages.feature_table(feature::KIND, &inputs, |observer| training::learn(text, observer))
}
