//! Why this translation? Forced decoding tells search errors from model errors (Germann et al. 2001), and both
//! from strings that the model cannot produce (Auli, Lopez, Hoang and Koehn 2009).

use crate::error::{Error, Result};
use crate::io::tokens;
use crate::lattice::{ArcId, Candidate, Path};
use crate::model::{PhraseTable, Weights};
use crate::records::{Derivation, Explanation, Forced, PhrasePair, Verdict, Weighed};
use crate::search::{Decoded, Decoder, System, Unreachable};
use crate::text::{Side, WordId, legible};

/// So few hypotheses fit a given translation that this beam all but never drops one.
const FORCED_BEAM: usize = 5000;
/// The most tokens of a sentence whose translation is given.
const LONGEST_FORCED: usize = 250;
/// Scores that differ by less than this share differ only by rounding.
const ROUNDING: f64 = 1e-6;

/// A model with weights, ready to explain itself.
pub struct Explainer<'a> {
    system: &'a std::sync::Arc<System>,
    weights: &'a Weights,
    decoder: Decoder,
    /// For forced decoding: within the model's limits, without the table limit, and without both.
    forcers: [Decoder; 3],
}

impl<'a> Explainer<'a> {
    /// Explains the choices of a decoder with this `beam`.
    pub fn new(system: &'a std::sync::Arc<System>, weights: &'a Weights, beam: usize) -> Result<Self> {
        let wide = || Decoder::new(system, weights, beam.max(FORCED_BEAM));
        let decoder = Decoder::new(system, weights, beam)?;
        let forcers = [
            wide()?,
            wide()?.without_table_limit(),
            wide()?.without_table_limit().without_distortion_limit(),
        ];
        Ok(Self { system, weights, decoder, forcers })
    }

    /// Explains the translation of a user's line, and why it is not the `given` one.
    pub fn explain(&self, line: &str, given: Option<&str>) -> Result<Explanation> {
        let line = self.decoder.prepare(line);
        if given.is_some() && tokens(&line).count() > LONGEST_FORCED {
            return Err(Error::Refused(format!(
                "forced decoding takes at most {LONGEST_FORCED} source tokens"
            )));
        }
        let decoded = self.decoder.search(&line);
        // Different tokens can read the same once they are restored, so the second of the list may not do.
        let list = decoded.list(decoded.lattice().distinct_paths(), 100);
        let best = self.derivation(&decoded, &list[0]);
        let runner_up =
            list.iter().find(|(_, it)| it.text != best.text).map(|it| self.derivation(&decoded, it));
        let target = given.map(|text| self.system.model.text.prepare(Side::Target, text));
        Ok(Explanation {
            version: Explanation::VERSION,
            tokens: tokens(&line).map(legible).collect(),
            given: target.map(|target| self.judge(&line, &target, &best)),
            best,
            runner_up,
        })
    }

    fn judge(&self, line: &str, target: &str, chosen: &Derivation) -> Verdict {
        let force = |decoder: &Decoder| decoder.force(line, target).map(|decoded| self.forced(&decoded));
        let [limited, any_pair, any_order] = &self.forcers;
        let source: Vec<&str> = tokens(line).collect();
        if let Ok(forced) = force(limited) {
            return match forced.best.score - chosen.score {
                _ if forced.best.text == chosen.text => Verdict::Chosen(forced),
                lead if lead > ROUNDING * chosen.score.abs() => Verdict::SearchError(forced),
                _ => Verdict::ModelError(forced),
            };
        }
        if let Ok(decoded) = any_pair.force(line, target) {
            let is_cut = |&arc: &ArcId| {
                let words = source[decoded.lattice().arcs()[arc as usize].span.range()].join(" ");
                limited.force(&words, &decoded.lattice().text(&[arc])).is_err()
            };
            let cut = Path { arcs: decoded.best().arcs.into_iter().filter(is_cut).collect(), score: 0.0 };
            return Verdict::TableLimit { forced: self.forced(&decoded), cut: phrases(&decoded, &cut) };
        }
        match force(any_order) {
            Ok(forced) => {
                let ends = [0].into_iter().chain(forced.best.phrases.iter().map(|it| it.span[1]));
                let jumps = ends.zip(&forced.best.phrases).map(|(end, next)| end.abs_diff(next.span[0]));
                let longest_jump = jumps.max().unwrap_or(0);
                Verdict::DistortionLimit {
                    forced,
                    limit: self.system.description.distortion_limit,
                    longest_jump,
                }
            }
            Err(Unreachable { produced, open }) => {
                let target: Vec<&str> = tokens(target).collect();
                let [unmatched_source, unmatched_target] =
                    unmatched(&self.system.model.table, &source, &target);
                let target = target.into_iter().map(legible).collect();
                Verdict::Unreachable { target, produced, open, unmatched_source, unmatched_target }
            }
        }
    }

    fn derivation(&self, decoded: &Decoded, (path, translation): &(Path, Candidate)) -> Derivation {
        let dense = translation
            .values
            .iter()
            .zip(&self.weights.values)
            .map(|(&value, &weight)| Weighed { value, weight });
        let sparse = translation.sparse.iter().map(|(name, value)| {
            (name.to_owned(), Weighed { value: value.into(), weight: self.weights.sparse.get(name) })
        });
        Derivation {
            text: translation.text.clone(),
            phrases: phrases(decoded, path),
            phrase_scores: path
                .arcs
                .iter()
                .map(|&arc| decoded.lattice().arcs()[arc as usize].score)
                .collect(),
            remarks: path.arcs.iter().flat_map(|&arc| decoded.remarks(arc)).collect(),
            features: self
                .weights
                .labels()
                .into_iter()
                .zip(dense)
                .chain(sparse.filter(|it| it.1.weight != 0.0))
                .collect(),
            score: translation.score,
        }
    }

    fn forced(&self, decoded: &Decoded) -> Forced {
        let lattice = decoded.lattice();
        let best = &decoded.list(lattice.distinct_paths(), 1)[0];
        let sum = |scale| lattice.sum_derivations(&[lattice.spell(&best.0.arcs)], scale)[0];
        // Features of the whole string are not in the lattice, and add the same to every derivation.
        let log_sum = sum(1.0) + best.1.score - best.0.score;
        // At scale 0 every derivation counts as 1.
        Forced { best: self.derivation(decoded, best), count: sum(0.0).exp().round(), log_sum }
    }
}

/// The phrases of a derivation, in target order.
pub(crate) fn phrases(decoded: &Decoded, path: &Path) -> Vec<PhrasePair> {
    let pair = |&arc: &ArcId| {
        let span = decoded.lattice().arcs()[arc as usize].span;
        PhrasePair { span: [span.start, span.end], words: legible(&decoded.lattice().text(&[arc])) }
    };
    path.arcs.iter().map(pair).collect()
}

/// The source and the target positions that lie in no phrase pair which fits both sentences.
fn unmatched(table: &PhraseTable, source: &[&str], target: &[&str]) -> [Vec<usize>; 2] {
    let ids: Vec<WordId> =
        source.iter().map(|word| table.source_words().find(word).unwrap_or(WordId::MAX)).collect();
    let mut matched = [source.len(), target.len()].map(|length| vec![false; length]);
    for start in 0..ids.len() {
        for end in start + 1..=ids.len().min(start + table.longest_source()) {
            let translations: Vec<Vec<&str>> = match table.rows_of(&ids[start..end]) {
                Some(rows) => rows.map(|row| table.entry(row).words().collect()).collect(),
                None if end == start + 1 => vec![vec![source[start]]],
                None => continue,
            };
            for words in translations {
                for at in (0..=target.len()).filter(|&at| target[at..].starts_with(&words)) {
                    matched[0][start..end].fill(true);
                    matched[1][at..at + words.len()].fill(true);
                }
            }
        }
    }
    matched.map(|side| (0..side.len()).filter(|&at| !side[at]).collect())
}
