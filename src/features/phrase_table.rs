//! The phrase table's own scores: usually p(f|e), lex(f|e), p(e|f) and lex(e|f) (Koehn, Och and Marcu 2003).

use super::{AnyFeature, FeatureKind, Phrase, PhraseFeature, Scores};
use crate::model::{FeatureSpec, TableSettings};

struct TableScores;

impl PhraseFeature for TableScores {
    fn score(&self, phrase: &Phrase, scores: &mut Scores) {
        // A copied word has no entry, and all its values are 0.
        let Some(entry) = phrase.entry() else { return };
        for (index, &log_probability) in entry.scores().iter().enumerate() {
            scores.add(index, log_probability.into());
        }
    }
}

inventory::submit!(FeatureKind {
    name: FeatureSpec::PHRASE_TABLE,
    label: "TranslationModel",
    weights: |spec| Ok(vec![0.2; TableSettings::from_spec(spec)?.scores]),
    tuned: true,
    in_noisy_channel: true,
    build: |_, _| Ok(AnyFeature::new(TableScores)),
});
