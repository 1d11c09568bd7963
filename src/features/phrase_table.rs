//! The phrase table's own scores: usually p(f|e), lex(f|e), p(e|f) and lex(e|f) (Koehn, Och and Marcu 2003).

use super::{AnyFeature, Kind, Phrase, PhraseFeature, Scores};
use crate::model::{Entry, FeatureSpec, TableSettings};

struct TableScores;

impl PhraseFeature for TableScores {
    fn score(&self, phrase: &Phrase, scores: &mut Scores) {
        for (i, &log) in phrase.entry.map_or(&[][..], Entry::scores).iter().enumerate() {
            scores.add(i, log.into());
        }
    }
}

inventory::submit!(Kind {
    name: FeatureSpec::PHRASE_TABLE,
    label: "TranslationModel",
    weights: |spec| Ok(vec![0.2; TableSettings::of(spec)?.scores]),
    tuned: true,
    in_noisy_channel: true,
    build: |_, _| Ok(AnyFeature::new(TableScores)),
});
