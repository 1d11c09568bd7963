//! The features of a trained model.

use std::path::PathBuf;

use super::{Part, Settings};
use crate::model::{Description, FeatureSpec};
use crate::text::Modes;

/// A kind of feature, whether it has a table, and its first weights in a model with a network.
/// Those are near the mean of what MIRA found on the dev sets of three language pairs.
type Row = (&'static str, bool, &'static [f64]);

/// Those of Moses' standard recipe.
pub(super) const STANDARD_FEATURES: [Row; 7] = [
    (FeatureSpec::REORDERING, false, &[0.05, 0.0, 0.1, 0.1, -0.05, 0.1]),
    ("distortion", false, &[0.2]),
    (FeatureSpec::LANGUAGE_MODEL, true, &[0.4]),
    ("word-count", false, &[-0.5]),
    ("phrase-count", false, &[0.25]),
    (FeatureSpec::PHRASE_TABLE, true, &[0.45, 0.2, 0.3, 0.4]),
    ("unknown-words", false, &[1.0]),
];

/// With a network, the estimates are sharp enough that a wider beam finds no better translations.
const NETWORK_BEAM: usize = 30;

/// The model that [`train`](super::train) will make, with empty paths. It is enough for checking weights.
pub fn outline(settings: &Settings, modes: Modes) -> Description {
    let parts = [
        (Part::Smoothing, ("rare-pairs", false)),
        (Part::Classes, (crate::parts::classes::KIND, true)),
        (Part::Operations, (crate::parts::operations::KIND, true)),
        (Part::Network, (crate::parts::network::KIND, true)),
        (Part::Rules, (crate::parts::rules::KIND, true)),
        (Part::Memory, (crate::parts::memory::KIND, true)),
        (Part::Memory, (FeatureSpec::LANGUAGE_MODEL, true)),
    ];
    let added = parts.into_iter().filter(|&(part, _)| settings.uses(part, modes)).map(|(_, kind)| kind);
    let added = added.chain(settings.word_lists.iter().map(|_| (FeatureSpec::LANGUAGE_MODEL, true)));

    let has_network = settings.uses(Part::Network, modes);
    let spec = |(kind, has_table): (&str, bool)| FeatureSpec::new(kind, has_table.then(PathBuf::new));
    let standard = |(kind, has_table, start): Row| FeatureSpec {
        start: has_network.then(|| start.into()),
        ..spec((kind, has_table))
    };
    let mut model = Description::default();
    (model.text, model.beam) = (modes, has_network.then_some(NETWORK_BEAM));
    model.features = STANDARD_FEATURES.into_iter().map(standard).chain(added.map(spec)).collect();
    model.set_limits(modes.is_spelling().then_some(0), None);
    model
}
