//! How far each system is trusted. That decides the backbone, so it is settled before any network is
//! built: no weight could undo the word order that a weak majority has imposed.

use super::{Combination, Combiner, SystemOutput, SystemWeights};
use crate::error::Result;
use crate::metrics::Scorer;
use crate::records::SILENT;
use crate::text::Pipeline;
use crate::tune::{Source, first_best};

/// How steeply trust falls with each point behind the best system: from not at all, to trusting it alone.
const STEEPNESS: [f64; 4] = [0.0, 0.1, 0.5, 1000.0];

impl SystemWeights {
    /// The panel whose plain vote scores best on a dev set, among some that trust its better systems more.
    pub fn fitted(&self, opinions: &[Vec<SystemOutput>], text: &Pipeline, scorer: &Scorer) -> Result<Self> {
        let gain = |lines: Vec<String>| scorer.metric().sign() * scorer.corpus_score(&lines);
        let output = |system: usize| {
            let line = |all: &Vec<SystemOutput>| {
                Some(text.restore(all.iter().find(|it| it.system == system)?.text.clone()))
            };
            opinions.iter().map(|all| line(all).unwrap_or_default()).collect()
        };
        let gains: Vec<f64> = (0..self.trust().len()).map(output).map(gain).collect();
        let best = gains.iter().copied().fold(f64::MIN, f64::max);
        let panels = STEEPNESS.map(|steepness| {
            let trust = self
                .trust()
                .iter()
                .zip(&gains)
                .map(|(trust, gain)| trust * (steepness * (gain - best)).exp());
            self.with_trust(&trust.collect::<Vec<_>>())
        });
        let vote = |panel| {
            let combiner = Combiner { panel, language_model: None };
            let lists = Combination::new(combiner, text, opinions).k_best(&combiner.weights(), 1, SILENT)?;
            Ok(gain(lists.into_iter().flatten().map(|best| best.text).collect()))
        };
        let votes = panels.iter().map(vote).collect::<Result<Vec<f64>>>()?;
        Ok(panels[first_best(votes)].clone())
    }
}
