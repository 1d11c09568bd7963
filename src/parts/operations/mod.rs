//! The operation sequence model: a language model over the operations that generate a sentence pair.

mod feature;
mod sequence;
mod training;

use std::path::PathBuf;

pub use self::feature::KIND;
pub use self::sequence::for_each_operation;
use crate::error::Result;
use crate::model::FeatureSpec;
use crate::train::{AlignedText, PartDefinition, Stages, Training};

pub(super) const PART: PartDefinition = PartDefinition {
    add_features: |model| model.features.push(FeatureSpec::new(KIND, Some(PathBuf::new()))),
    training_order: -1,
    ..PartDefinition::new(
        "operations",
        "A language model over the operations that make a sentence pair",
        Training::AfterAlignment(train),
    )
};

fn train(text: &AlignedText, stages: &mut Stages) -> Result<()> {
    stages.feature_table(KIND, &[text.corpus_key], |observer| training::learn(&text.corpus, observer))
}
