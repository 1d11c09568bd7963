//! What a search knows about whether each token of a translation is right.

use hashbrown::HashMap;

use super::confidence::{Evidence, JudgedToken};
use super::decoded::Decoded;
use crate::io::tokens;
use crate::lattice::Path;
use crate::model::{FeatureSpec, LmState};
use crate::records::Origin;
use crate::text::TargetToken;

/// Scores become log probabilities when the weights are scaled to this size.
const SHARPNESS: f64 = 16.0;
/// At this share of the usual scale, weak rivals count too.
const FLATTENING: f64 = 0.3;
/// No log probability counts for less. Moses' tables and unknown words can have extreme ones.
const LOWEST_LOG_PROBABILITY: f64 = -10.0;

/// A token's log10 probabilities under the language model.
#[derive(Clone, Copy)]
struct Fluency {
    in_context: f32,
    alone: f32,
}

impl Decoded<'_> {
    /// The tokens of the best translation, each judged by whether a reference has it. References are the model's tokens.
    pub fn judge(&self, references: &[String]) -> Vec<JudgedToken> {
        let path = self.best_after_reranking();
        let target = self.target_tokens(&path.arcs);
        let judge = |(token, evidence): (&TargetToken, Evidence)| {
            let count_in = |reference: &String| tokens(reference).filter(|&form| form == token.form).count();
            let wanted = references.iter().map(count_in).max().unwrap_or(0);
            let written = target.iter().filter(|other| other.form == token.form).count();
            JudgedToken { evidence, rightness: wanted.min(written) as f64 / written as f64 }
        };
        target.iter().zip(self.evidence(&path, &target)).map(judge).collect()
    }

    /// The evidence on each of `target`, which are the tokens of `path`.
    pub(super) fn evidence(&self, path: &Path, target: &[TargetToken]) -> Vec<Evidence> {
        let scale = SHARPNESS / self.weighted.weights.tunable_size();
        let posteriors = self.word_posteriors(target, scale);
        let flat = self.word_posteriors(target, FLATTENING * scale);
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len().max(1) as f64;
        let bounded = |log: f32| f64::from(log).clamp(LOWEST_LOG_PROBABILITY, 0.0);
        let sentence_posterior = mean(&flat);
        let fluency = self.fluency(target);
        let entries: HashMap<u32, _> = path
            .arcs
            .iter()
            .map(|&arc| (self.lattice().arcs()[arc as usize].span.start, self.phrase(arc).entry()))
            .collect();
        let evidence = |(index, token): (usize, &TargetToken)| {
            let entry = entries.get(&token.span.start).copied().flatten();
            let scores =
                Vec::from_iter(entry.iter().flat_map(|entry| entry.scores()).map(|&log| bounded(log)));
            let is_piece = token
                .copy_of
                .is_some_and(|position| self.source.tokens()[position as usize].piece().is_some());
            [
                1.0,
                posteriors[index],
                flat[index],
                mean(&flat[index.saturating_sub(1)..target.len().min(index + 2)]),
                sentence_posterior,
                (target.len() as f64).ln(),
                f64::from(is_piece),
                f64::from(token.origin == Origin::Copied && !is_piece),
                f64::from(token.origin == Origin::Guessed),
                f64::from(token.links == 0),
                mean(&scores),
                f64::from(entry.and_then(|entry| entry.count()).unwrap_or(1)).ln_1p(),
                bounded(fluency[index].in_context),
                bounded(fluency[index].alone),
            ]
        };
        Vec::from_iter(target.iter().enumerate().map(evidence))
    }

    fn fluency(&self, target: &[TargetToken]) -> Vec<Fluency> {
        let system = &self.weighted.system;
        let spec = system.description.features.iter().find(|spec| spec.kind == FeatureSpec::LANGUAGE_MODEL);
        let Some(model) = spec.and_then(|spec| system.model.language_model(spec).ok()) else {
            return vec![Fluency { in_context: -2.0, alone: -3.0 }; target.len()];
        };
        let mut state = model.start();
        let score = |token: &TargetToken| {
            let word = model.word_id(token.form);
            let (in_context, next_state) = model.score(state, word);
            state = next_state;
            Fluency { in_context, alone: model.score(LmState::default(), word).0 }
        };
        target.iter().map(score).collect()
    }

    /// The word posterior probability of each token (Ueffing and Ney 2007): the share of all paths in which the
    /// phrase that covers the token's source word has that token.
    fn word_posteriors(&self, tokens: &[TargetToken], scale: f64) -> Vec<f64> {
        let lattice = self.lattice();
        let anchor = |token: &TargetToken| token.linked().next().unwrap_or(token.span.start as usize);
        let mut by_anchor: HashMap<usize, Vec<usize>> = HashMap::new();
        for (index, token) in tokens.iter().enumerate() {
            by_anchor.entry(anchor(token)).or_default().push(index);
        }
        let mut posteriors = vec![0.0; tokens.len()];
        for ((id, arc), posterior) in (0..).zip(lattice.arcs()).zip(lattice.posteriors(scale).arcs) {
            for &index in arc.span.range().filter_map(|position| by_anchor.get(&position)).flatten() {
                if lattice.words(id).iter().any(|&word| lattice.word(word) == tokens[index].form) {
                    posteriors[index] = f64::min(posteriors[index] + posterior, 1.0);
                }
            }
        }
        posteriors
    }
}
