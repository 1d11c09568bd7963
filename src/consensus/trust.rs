//! Fits the trust in each system to a dev set. Trust decides the backbone, so it is settled before the
//! networks are built: no feature weight could undo a word order that a majority of weak systems has imposed.

use super::combination::Combination;
use super::combiner::Combiner;
use super::network::SystemWeights;
use super::system_output::SystemOutput;
use crate::error::Result;
use crate::metrics::Scorer;
use crate::records::SILENT;
use crate::text::Pipeline;
use crate::tune::{CandidateSource, argmax};

/// The rates to try at which trust falls with each point that a system lies behind the best one. They range
/// from not at all to trusting the best system alone.
const STEEPNESS: [f64; 4] = [0.0, 0.1, 0.5, 1000.0];

impl SystemWeights {
    /// Tries several ways to trust the better systems more, and returns the one whose plain vote scores best
    /// on a dev set.
    pub fn fit_trust(&self, outputs: &[Vec<SystemOutput>], text: &Pipeline, scorer: &Scorer) -> Result<Self> {
        // With the metric's sign, a higher score is always better.
        let signed_score = |lines: Vec<String>| scorer.metric().sign() * scorer.corpus_score(&lines);
        let system_scores: Vec<f64> =
            (0..self.trust().len()).map(|system| signed_score(best_lines(system, outputs, text))).collect();
        let best_score = system_scores.iter().copied().fold(f64::MIN, f64::max);
        let candidates = STEEPNESS.map(|steepness| {
            let discount = |(trust, score): (&f64, &f64)| trust * (steepness * (score - best_score)).exp();
            let trust: Vec<f64> = self.trust().iter().zip(&system_scores).map(discount).collect();
            self.with_trust(&trust)
        });
        let mut vote_scores = Vec::new();
        for candidate in &candidates {
            let combiner = Combiner { system_weights: candidate, language_model: None };
            let lists = Combination::new(combiner, text, outputs).k_best(&combiner.weights(), 1, SILENT)?;
            vote_scores.push(signed_score(lists.into_iter().flatten().map(|best| best.text).collect()));
        }
        Ok(candidates[argmax(vote_scores)].clone())
    }
}

/// Returns one system's best translation of each sentence, turned from tokens back into text.
fn best_lines(system: usize, outputs: &[Vec<SystemOutput>], text: &Pipeline) -> Vec<String> {
    let best_line =
        |sentence: &Vec<SystemOutput>| match sentence.iter().find(|output| output.system == system) {
            Some(output) => text.detokenize(&output.text),
            None => String::new(),
        };
    outputs.iter().map(best_line).collect()
}
