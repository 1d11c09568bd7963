//! Finds out why the decoder did not choose a given translation.
//!
//! Forced decoding tells search errors from model errors (Germann et al. 2001), and both from strings that the
//! model cannot produce (Auli, Lopez, Hoang and Koehn 2009).

use std::sync::Arc;

use super::derivation::{describe, phrases};
use crate::error::Result;
use crate::io::tokens;
use crate::lattice::{ArcId, Path};
use crate::model::{PhraseTable, Weights};
use crate::records::{Derivation, ForcedDerivations, PhrasePair, Verdict};
use crate::search::{Decoded, Decoder, System, Unreachable};
use crate::text::{Sentence, legible};

/// The most tokens in a source sentence whose translation is given.
pub(super) const LONGEST_FORCED: usize = 250;
/// So few hypotheses fit a given translation that this beam almost never drops one.
const FORCED_BEAM: usize = 5000;
/// Scores that differ by less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-6;

/// Three decoders that try to produce a given translation, each with fewer limits than the one before.
pub(super) struct ForcedDecoders {
    system: Arc<System>,
    weights: Arc<Weights>,
    with_limits: Decoder,
    without_table_limit: Decoder,
    without_limits: Decoder,
}

impl ForcedDecoders {
    pub fn new(system: &Arc<System>, weights: &Arc<Weights>, beam: usize) -> Result<Self> {
        let wide_decoder = || Decoder::new(system, weights, beam.max(FORCED_BEAM));
        Ok(Self {
            system: system.clone(),
            weights: weights.clone(),
            with_limits: wide_decoder()?,
            without_table_limit: wide_decoder()?.without_table_limit(),
            without_limits: wide_decoder()?.without_table_limit().without_distortion_limit(),
        })
    }

    /// Says why `source` was translated by the `chosen` derivation and not as `target`. `target` is tokens.
    pub fn diagnose(&self, source: &Sentence, target: &str, chosen: &Derivation) -> Verdict {
        if let Ok(decoded) = self.with_limits.force(source, target) {
            let forced = self.summarize(&decoded);
            return if forced.best.text == chosen.text {
                Verdict::Chosen(forced)
            } else if forced.best.score - chosen.score > ROUNDING * chosen.score.abs() {
                Verdict::SearchError(forced)
            } else {
                Verdict::ModelError(forced)
            };
        }
        let source_tokens = source.forms();
        if let Ok(decoded) = self.without_table_limit.force(source, target) {
            let cut = self.pairs_beyond_table_limit(&decoded);
            return Verdict::TableLimit { forced: self.summarize(&decoded), cut };
        }
        match self.without_limits.force(source, target) {
            Ok(decoded) => {
                let forced = self.summarize(&decoded);
                let longest_jump = longest_jump(&forced.best.phrases);
                let limit = self.system.description.distortion_limit;
                Verdict::DistortionLimit { forced, limit, longest_jump }
            }
            Err(Unreachable { produced, open }) => {
                let target_tokens: Vec<&str> = tokens(target).collect();
                let unmatched = Unmatched::find(&self.system.model.table, &source_tokens, &target_tokens);
                Verdict::Unreachable {
                    target: target_tokens.into_iter().map(legible).collect(),
                    produced,
                    open,
                    unmatched_source: unmatched.source,
                    unmatched_target: unmatched.target,
                }
            }
        }
    }

    /// The phrase pairs of the best derivation that the table limit cuts.
    fn pairs_beyond_table_limit(&self, decoded: &Decoded) -> Vec<PhrasePair> {
        let lattice = decoded.lattice();
        let is_cut = |&arc: &ArcId| {
            let phrase = decoded.source().part(lattice.arcs()[arc as usize].span);
            self.with_limits.force(&phrase, &lattice.text(&[arc])).is_err()
        };
        let arcs = decoded.best().arcs.into_iter().filter(is_cut).collect();
        phrases(decoded, &Path { arcs, score: 0.0 })
    }

    /// The best derivation of a forced search, and the sum over all of them.
    fn summarize(&self, decoded: &Decoded) -> ForcedDerivations {
        let lattice = decoded.lattice();
        let (path, entry) = &decoded.k_best_of(lattice.distinct_paths(), 1)[0];
        let log_sum_at = |scale| lattice.sum_derivations(&[lattice.words_along(&path.arcs)], scale)[0];
        ForcedDerivations {
            best: describe(decoded, &self.weights, path, entry),
            // At scale 0 every derivation counts as 1.
            count: log_sum_at(0.0).exp().round(),
            // Features of the whole string are not in the lattice, and add the same to every derivation.
            log_sum: log_sum_at(1.0) + entry.score - path.score,
        }
    }
}

/// The longest distance from the end of one source phrase to the start of the next.
fn longest_jump(phrases: &[PhrasePair]) -> u32 {
    let mut longest = 0;
    let mut previous_end: u32 = 0;
    for phrase in phrases {
        let [start, end] = phrase.span;
        longest = longest.max(previous_end.abs_diff(start));
        previous_end = end;
    }
    longest
}

/// The positions that lie in no phrase pair which fits both sentences.
struct Unmatched {
    source: Vec<usize>,
    target: Vec<usize>,
}

impl Unmatched {
    fn find(table: &PhraseTable, source: &[&str], target: &[&str]) -> Self {
        let ids = table.source_words().find_all(source.iter().copied());
        let mut is_source_matched = vec![false; source.len()];
        let mut is_target_matched = vec![false; target.len()];
        for start in 0..ids.len() {
            for end in start + 1..=ids.len().min(start + table.max_source_length()) {
                let translations: Vec<Vec<&str>> = match table.rows_of(&ids[start..end]) {
                    Some(rows) => rows.map(|row| table.entry(row).words().collect()).collect(),
                    // An unknown word is copied.
                    None if end == start + 1 => vec![vec![source[start]]],
                    None => continue,
                };
                for words in translations {
                    for at in (0..=target.len()).filter(|&at| target[at..].starts_with(&words)) {
                        is_source_matched[start..end].fill(true);
                        is_target_matched[at..at + words.len()].fill(true);
                    }
                }
            }
        }
        let unmatched = |is_matched: &[bool]| (0..is_matched.len()).filter(|&at| !is_matched[at]).collect();
        Self { source: unmatched(&is_source_matched), target: unmatched(&is_target_matched) }
    }
}
