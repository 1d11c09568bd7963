//! Decodes a few sentences again under the weights of every iteration.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::stacks::stacks;
use crate::error::Result;
use crate::experiment::{Config, Dataset};
use crate::lattice::Translation;
use crate::model::Weights;
use crate::records::{Attempt, Candidate, Frame, Sentence};
use crate::search::{Decoder, System};
use crate::text::{Side, legible, tokens};
use crate::tune::{List, Pool, envelope, first_best};

/// About this many candidates of a sentence are kept.
const MOST_CANDIDATES: usize = 600;
/// The search of a sentence with more tokens is not drawn.
const MOST_STACKS: usize = 60;
/// Nor is one with a wider beam, whose trace would fill the memory.
const WIDEST_BEAM: usize = 5000;

pub(super) struct Replay<'a> {
    pub system: &'a System,
    pub config: &'a Config,
    pub dev: &'a Dataset,
    /// Those of each frame.
    pub weights: &'a [Weights],
    pub frames: &'a [Frame],
}

impl Replay<'_> {
    /// The story of each of these dev sentences.
    pub fn sentences(&self, sample: &[usize]) -> Result<Vec<Sentence>> {
        let mut sentences: Vec<Sentence> = sample.iter().map(|&index| self.begin(index)).collect();
        let mut pool = Pool::new(&self.dev.scorer, self.dev.source.len(), self.weights[0].values.len());
        for (frame, weights) in self.frames.iter().zip(self.weights) {
            let decoder = Decoder::new(self.system, weights, self.config.search.beam)?;
            let (attempts, found): (Vec<_>, Vec<_>) =
                sentences.par_iter().map(|sentence| self.attempt(&decoder, sentence)).unzip();
            if frame.oracle.is_some() {
                let mut lists = vec![Vec::new(); self.dev.source.len()];
                sample.iter().zip(found).for_each(|(&index, list)| lists[index] = list);
                pool.merge(lists);
            }
            for (sentence, attempt) in sentences.iter_mut().zip(attempts) {
                sentence
                    .attempts
                    .push(Attempt { pool_size: pool.lists()[sentence.line - 1].len(), ..attempt });
            }
        }
        for sentence in &mut sentences {
            sentence.candidates = self.candidates(&pool.lists()[sentence.line - 1], &sentence.attempts);
        }
        Ok(sentences)
    }

    pub fn has_sparse(&self) -> bool {
        self.weights.iter().any(|weights| weights.sparse.iter().next().is_some())
    }

    fn begin(&self, index: usize) -> Sentence {
        let source = self.dev.source[index].clone();
        Sentence {
            line: index + 1,
            tokens: tokens(&self.system.model.text.prepare(Side::Source, &source)).map(legible).collect(),
            source,
            references: self.dev.references[index].clone(),
            candidates: Vec::new(),
            attempts: Vec::new(),
        }
    }

    /// One search, and its k-best list.
    fn attempt(&self, decoder: &Decoder, sentence: &Sentence) -> (Attempt, Vec<Translation>) {
        let line = decoder.prepare(&sentence.source);
        let is_drawn = sentence.tokens.len() <= MOST_STACKS && self.config.search.beam <= WIDEST_BEAM;
        let (decoded, traced) =
            if is_drawn { decoder.trace(&line) } else { (decoder.search(&line), Vec::new()) };
        let best = decoded.best();
        let text = decoded.text(&best);
        let attempt = Attempt {
            score: self.dev.scorer.sentence_score(sentence.line - 1, &text) as f32,
            text,
            phrases: crate::experiment::explain::phrases(&decoded, &best),
            pool_size: 0,
            stacks: stacks(&traced),
        };
        (attempt, decoded.k_best(self.config.k_best()))
    }

    fn candidates(&self, list: &List, attempts: &[Attempt]) -> Vec<Candidate> {
        let metric = self.dev.scorer.metric();
        let scores: Vec<f64> = list.metric_scores(|statistics| metric.sentence_score(statistics)).collect();
        let mut kept: BTreeSet<usize> =
            (0..list.len()).step_by(list.len().div_ceil(MOST_CANDIDATES).max(1)).collect();
        // Whatever the sample, every winner and oracle that the page shows is the run's own.
        for (frame, size) in
            self.frames.iter().zip(attempts.iter().map(|it| it.pool_size)).filter(|it| it.1 > 0)
        {
            let totals = |values: &[f64]| -> Vec<f64> {
                let weights = self.weights[0].with_values(values.to_vec());
                (0..size).map(|entry| weights.dot(list.values(entry))).collect()
            };
            kept.insert(first_best(totals(&frame.weights)));
            kept.insert(first_best(scores[..size].iter().map(|score| metric.sign() * score)));
            if let Some(search) = &frame.line_search {
                let [heights, slopes] = [&search.origin, &search.direction]
                    .map(|values| totals(values).into_iter().map(|total| total as f32).collect::<Vec<_>>());
                kept.extend(envelope(&heights, &slopes, search.end).into_iter().map(|(_, entry)| entry));
            }
        }
        let candidate = |entry: usize| Candidate {
            text: list.text(entry).into(),
            values: list.values(entry).to_vec(),
            score: scores[entry] as f32,
            since: attempts.partition_point(|attempt| attempt.pool_size <= entry),
        };
        kept.into_iter().map(candidate).collect()
    }
}
