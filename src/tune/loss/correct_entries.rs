//! Decides which entries of each list count as correct.

use rayon::prelude::*;
use serde::Deserialize;

use super::Loss;
use crate::io::tokens;
use crate::model::Weights;
use crate::records::Losses;
use crate::tune::Pool;

/// What to do with a sentence none of whose candidates matches a reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unreachable {
    /// Learn nothing from it.
    Discard,
    /// Take the candidates with the best metric score as correct (Liang et al. 2006).
    #[default]
    Substitute,
    /// Learn from the point at which the search lost the reference (Collins and Roark 2004).
    Early,
}

/// The entries of each list that count as correct, in held-out lists too.
pub struct CorrectEntries {
    /// The correct entries of each sentence, in rising order. A discarded sentence has none.
    pub by_sentence: Vec<Vec<usize>>,
    /// The number of sentences to learn from in which no entry matches a reference.
    pub unreachable: usize,
}

impl CorrectEntries {
    /// Finds the entries that match a reference. Where none does, `policy` decides.
    pub fn new(pool: &Pool, policy: Unreachable) -> Self {
        let find = |sentence| find_correct(pool, sentence, policy);
        let found: Vec<Found> = (0..pool.sentence_count()).into_par_iter().map(find).collect();
        Self {
            unreachable: found[..pool.lists().len()].iter().filter(|found| !found.is_reachable).count(),
            by_sentence: found.into_iter().map(|found| found.entries).collect(),
        }
    }

    /// The mean of each loss over the sentences that are learned from and not discarded.
    pub fn losses(&self, pool: &Pool, weights: &Weights) -> Option<Losses> {
        let losses = [Loss::SentenceError, Loss::RankingError, Loss::Likelihood, Loss::Log];
        let [sentence_error, ranking_error, likelihood_loss, log_loss] =
            self.mean_losses(pool, &pool.point(weights), losses)?;
        Some(Losses { sentence_error, ranking_error, likelihood: 1.0 - likelihood_loss, log_loss })
    }

    /// The mean of each of these losses at a point, unless every sentence is discarded.
    pub(in crate::tune) fn mean_losses<const N: usize>(
        &self,
        pool: &Pool,
        point: &[f64],
        losses: [Loss; N],
    ) -> Option<[f64; N]> {
        let per_sentence: Vec<[f64; N]> = pool
            .lists()
            .par_iter()
            .zip(&self.by_sentence)
            .filter(|(_, correct)| !correct.is_empty())
            .map(|(list, correct)| {
                let scores = list.rows().scores(point);
                losses.map(|loss| loss.exact(&scores, correct))
            })
            .collect();
        if per_sentence.is_empty() {
            return None;
        }
        let count = per_sentence.len() as f64;
        Some(std::array::from_fn(|i| per_sentence.iter().map(|values| values[i]).sum::<f64>() / count))
    }
}

/// The correct entries of one sentence.
struct Found {
    entries: Vec<usize>,
    /// Whether they match a reference, or only stand in for one.
    is_reachable: bool,
}

fn find_correct(pool: &Pool, sentence: usize, policy: Unreachable) -> Found {
    let list = pool.list(sentence);
    let references: Vec<&str> = pool.scorer().references(sentence).collect();
    let matches_reference =
        |entry| references.iter().any(|reference| tokens(reference).eq(tokens(list.text(entry))));
    // A match of the only reference has the highest gain, and gains are quicker to compare than texts.
    let gains = list.gains(pool.metric());
    let top_gain = gains.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let may_match = |entry: usize| references.len() > 1 || gains[entry] == top_gain;

    let mut entries: Vec<usize> =
        (0..list.len()).filter(|&entry| may_match(entry) && matches_reference(entry)).collect();
    let is_reachable = !entries.is_empty();
    if !is_reachable && policy != Unreachable::Discard {
        entries.extend((0..list.len()).filter(|&entry| gains[entry] == top_gain));
    }
    Found { entries, is_reachable }
}
