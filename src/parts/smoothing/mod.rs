//! Switches on the smoothing of phrase scores, and adds a feature that counts rare phrase pairs.

mod feature;

use crate::model::FeatureSpec;
use crate::train::{PartDefinition, Training};

pub(super) const PART: PartDefinition = PartDefinition {
    add_features: |model| model.features.push(FeatureSpec::new(feature::KIND, None)),
    ..PartDefinition::new(
        "smoothing",
        "Smoothed phrase scores, and indicators for rare pairs",
        Training::Switch(|switches| switches.smoothing = true),
    )
};
