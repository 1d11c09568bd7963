//! A small neural network that sees both languages (Devlin et al. 2014), and also predicts where the
//! translation goes next (Wang et al. 2018).
//!
//! Each target word is a move to a source position, or an insertion. One hidden layer sees the source words
//! around that position and the last one, the target words before, and the length of the jump. Its product
//! with the word's vector says how much likelier the move and the word are here than they are out of context.

mod feature;
mod matrices;
mod table;
mod training;

use std::path::PathBuf;

use crate::error::Result;
use crate::model::{Description, FeatureSpec};
use crate::storage::hash_stored;
use crate::train::{AlignedText, PartDefinition, Stages, Training};

/// With a network, the estimates are sharp enough that a wider beam finds no better translations.
const BEAM: usize = 30;

/// The first weights of the standard features in a model with a network.
/// They are near the mean of what MIRA found on the dev sets of three language pairs.
const START_WEIGHTS: [(&str, &[f64]); 7] = [
    (FeatureSpec::REORDERING, &[0.05, 0.0, 0.1, 0.1, -0.05, 0.1]),
    ("distortion", &[0.2]),
    (FeatureSpec::LANGUAGE_MODEL, &[0.4]),
    ("word-count", &[-0.5]),
    ("phrase-count", &[0.25]),
    (FeatureSpec::PHRASE_TABLE, &[0.45, 0.2, 0.3, 0.4]),
    ("unknown-words", &[1.0]),
];

pub(super) const PART: PartDefinition = PartDefinition {
    add_features,
    ..PartDefinition::new(
        "network",
        "A small neural network that sees both languages' context",
        Training::AfterAlignment(train),
    )
};

fn add_features(model: &mut Description) {
    for (kind, weights) in START_WEIGHTS {
        if let Some(spec) = model.features.iter_mut().find(|spec| spec.kind == kind) {
            spec.start = Some(weights.into());
        }
    }
    model.beam = Some(BEAM);
    model.features.push(FeatureSpec::new(feature::KIND, Some(PathBuf::new())));
}

fn train(text: &AlignedText, stages: &mut Stages) -> Result<()> {
    let classes = text.word_classes(stages)?;
    let inputs = [text.corpus_key, hash_stored(text.target_text)];
    stages.feature_table(feature::KIND, &inputs, |observer| training::learn(&text.corpus, classes, observer))
}
