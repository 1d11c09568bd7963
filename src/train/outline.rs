//! The features of a model, which are known before it is trained.

use std::path::PathBuf;

use super::settings::Settings;
use crate::model::{Description, FeatureSpec};
use crate::text::Modes;

/// The model that [`train`](super::train) will make, with empty paths. It is enough for checking weights.
pub fn outline(settings: &Settings, modes: Modes) -> Description {
    let with_table = |kind| FeatureSpec::new(kind, Some(PathBuf::new()));
    let without_table = |kind| FeatureSpec::new(kind, None);
    let mut model = Description::default();
    model.text = modes;
    model.protect = settings.protect.clone();
    // These are the features of Moses' standard recipe.
    model.features = vec![
        without_table(FeatureSpec::REORDERING),
        without_table("distortion"),
        with_table(FeatureSpec::LANGUAGE_MODEL),
        without_table("word-count"),
        without_table("phrase-count"),
        with_table(FeatureSpec::PHRASE_TABLE),
        without_table("unknown-words"),
    ];
    let mut parts = settings.parts(modes);
    parts.sort_by_key(|part| part.0.feature_order);
    for part in parts {
        (part.0.add_features)(&mut model);
    }
    for _ in &settings.word_lists {
        model.features.push(with_table(FeatureSpec::LANGUAGE_MODEL));
    }
    if modes.is_spelling() {
        model.distortion_limit = 0;
    }
    model
}
