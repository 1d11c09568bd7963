//! Decodes a few sentences again under the weights of every iteration.

use std::collections::BTreeSet;
use std::iter::repeat_n;

use super::stacks::stacks;
use crate::error::Result;
use crate::experiment::{Config, Dataset};
use crate::io::tokens;
use crate::lattice::Candidate;
use crate::model::Weights;
use crate::records::{Attempt, Frame, RecordedCandidate, RecordedSentence};
use crate::search::Decoder;
use crate::text::{Side, legible};
use crate::translator::phrases;
use crate::tune::{Decoders, Decoding, List, Pool, envelope, first_best};

/// About this many candidates of a sentence are kept.
const MOST_CANDIDATES: usize = 600;
/// The search of a sentence with more tokens is not drawn.
const MOST_STACKS: usize = 60;
/// Nor is one with a wider beam, whose trace would fill the memory.
const WIDEST_BEAM: usize = 5000;

pub(super) struct Replay<'a> {
    /// They translate the dev set's sentences in turn.
    pub searches: &'a [Decoding<'a>],
    pub config: &'a Config,
    pub dev: &'a Dataset,
    /// Those of each frame.
    pub weights: &'a [Weights],
    pub frames: &'a [Frame],
}

impl Replay<'_> {
    /// The story of each of these dev sentences.
    pub fn sentences(&self, sample: &[usize]) -> Result<Vec<RecordedSentence>> {
        let (mut sentences, mut firsts) =
            (Vec::from_iter(sample.iter().map(|&index| self.outline(index))), None);
        let mut pool = Pool::new(&self.dev.scorer, self.dev.source.len(), self.weights[0].values.len());
        for (frame, weights) in self.frames.iter().zip(self.weights) {
            let attempt = |index, decoder: &Decoder, line: &str| self.attempt(decoder, index, line);
            let (attempts, lists): (Vec<_>, Vec<_>) =
                Decoders::new(self.searches, weights)?.each(sample.to_vec(), attempt).into_iter().unzip();
            firsts.get_or_insert_with(|| Vec::from_iter(lists.iter().map(|list| list[0].sparse.clone())));
            let mut found = vec![Vec::new(); self.dev.source.len()];
            if frame.oracle.is_some() {
                sample.iter().zip(lists).for_each(|(&index, list)| found[index] = list);
            }
            pool.merge(found);
            for (sentence, attempt) in sentences.iter_mut().zip(attempts) {
                sentence.attempts.push(Attempt { pool_size: pool.list(sentence.line - 1).len(), ..attempt });
            }
        }
        let points: Vec<_> = self.weights.iter().map(|weights| pool.point(weights)).collect();
        for (sentence, first) in sentences.iter_mut().zip(firsts.unwrap_or_default()) {
            sentence.candidates = self.candidates(pool.list(sentence.line - 1), &sentence.attempts, &points);
            // The pool keeps sparse values less those of the first entry.
            for candidate in &mut sentence.candidates {
                let sums = candidate.sparse.iter_mut().zip(self.weights);
                sums.for_each(|(sum, weights)| *sum += weights.sparse.dot(first.iter()) as f32);
            }
        }
        Ok(sentences)
    }

    pub fn has_sparse(&self) -> bool {
        self.weights.iter().any(|weights| weights.sparse.iter().next().is_some())
    }

    /// A sentence without its candidates and attempts.
    fn outline(&self, index: usize) -> RecordedSentence {
        let mut by_sentence = self.searches.iter().flat_map(|it| repeat_n(it, it.sentences.len()));
        let (search, source) = (by_sentence.nth(index).unwrap_or(&self.searches[0]), &self.dev.source[index]);
        RecordedSentence {
            line: index + 1,
            is_named: self.config.report.sentences.contains(&(index + 1)),
            source: source.clone(),
            tokens: tokens(&search.system.model.text.prepare(Side::Source, source)).map(legible).collect(),
            references: self.dev.references[index].clone(),
            candidates: Vec::new(),
            attempts: Vec::new(),
        }
    }

    fn attempt(&self, decoder: &Decoder, index: usize, line: &str) -> (Attempt, Vec<Candidate>) {
        let is_drawn = tokens(line).count() <= MOST_STACKS && self.config.beam() <= WIDEST_BEAM;
        let (decoded, traced) =
            if is_drawn { decoder.trace(line) } else { (decoder.search(line), Vec::new()) };
        let (paths, list): (Vec<_>, Vec<_>) =
            decoded.list(decoded.lattice().distinct_paths(), self.config.k_best()).into_iter().unzip();
        let attempt = Attempt {
            text: list[0].text.clone(),
            score: self.dev.scorer.sentence_score(index, &list[0].text) as f32,
            phrases: phrases(&decoded, &paths[0]),
            pool_size: 0,
            stacks: stacks(&traced),
        };
        (attempt, list)
    }

    /// `points` are the frames' weights as the list's pool numbers them.
    fn candidates(&self, list: &List, attempts: &[Attempt], points: &[Vec<f64>]) -> Vec<RecordedCandidate> {
        let metric = self.dev.scorer.metric();
        let scores: Vec<f64> = list.metric_scores(|statistics| metric.sentence_score(statistics)).collect();
        let mut kept: BTreeSet<usize> =
            (0..list.len()).step_by(list.len().div_ceil(MOST_CANDIDATES).max(1)).collect();
        let (width, has_sparse) = (self.weights[0].values.len(), self.has_sparse());
        // Whatever the sample, every winner and oracle that the page shows is the run's own.
        for ((frame, point), attempt) in
            self.frames.iter().zip(points).zip(attempts).filter(|_| !list.is_empty())
        {
            let size = attempt.pool_size;
            let totals = |point: &[f64]| list.rows().scores(point).into_iter().take(size);
            kept.insert(first_best(totals(point)));
            kept.insert(first_best(scores[..size].iter().map(|score| metric.sign() * score)));
            if let Some(search) = frame.line_search.as_ref().filter(|_| point.len() == width) {
                let [heights, slopes] = [&search.origin, &search.direction]
                    .map(|values| totals(values).map(|total| total as f32).collect::<Vec<_>>());
                kept.extend(envelope(&heights, &slopes, search.end).into_iter().map(|(_, entry)| entry));
            }
        }
        let sparse = |entry, point: &[f64]| {
            list.rows().values(entry).skip(width).map(|(i, value)| point[i] * value).sum::<f64>() as f32
        };
        let candidate = |entry: usize| RecordedCandidate {
            text: list.text(entry).into(),
            values: list.values(entry).to_vec(),
            score: scores[entry] as f32,
            since: attempts.partition_point(|attempt| attempt.pool_size <= entry),
            sparse: points.iter().filter(|_| has_sparse).map(|point| sparse(entry, point)).collect(),
        };
        kept.into_iter().map(candidate).collect()
    }
}
