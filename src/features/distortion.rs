//! Distance-based reordering. The value is minus the number of source words that are jumped over between phrases.

use super::{AnyFeature, Feature, FeatureKind, Scores, Step};

struct Distortion;

impl Feature for Distortion {
    type State = ();
    type PhraseData = ();

    fn jump(&self, _: &(), step: &Step, scores: &mut Scores) {
        scores.add(0, -f64::from(step.previous_end.abs_diff(step.span.start)));
        // Any completion must still jump back to the first untranslated word, and later over the words that
        // are already covered (Moore and Quirk 2007).
        if !step.is_last() {
            let back_to_gap = step.span.end.abs_diff(step.coverage.gap());
            scores.estimate(0, -f64::from(back_to_gap + step.coverage.covered_ahead()));
        }
    }
}

inventory::submit!(FeatureKind {
    name: "distortion",
    label: "Distortion",
    weights: |spec| FeatureKind::without_settings(spec, &[0.3]),
    tuned: true,
    in_noisy_channel: false,
    build: |_, _| Ok(AnyFeature::new(Distortion)),
});
