//! Decodes a few sentences again under the weights of every iteration.

use std::collections::BTreeSet;
use std::iter::repeat_n;
use std::slice;

use crate::error::Result;
use crate::experiment::config::Config;
use crate::experiment::data::Dataset;
use crate::lattice::Candidate;
use crate::model::{SparseValues, Weights};
use crate::records::{Observer, RecordedCandidate, RecordedIteration, RecordedSearch, RecordedSentence};
use crate::search::Decoder;
use crate::text::Sentence;
use crate::translator::{drawn_stacks, phrases};
use crate::tune::{CandidateList, Decoders, Decoding, Pool, argmax, envelope};

/// About this many candidates of a sentence are kept.
const MAX_CANDIDATES: usize = 600;
/// The search of a sentence with more tokens is not drawn.
const MAX_DRAWN_TOKENS: usize = 60;
/// A search with a wider beam is not drawn, because its trace would fill the memory.
const MAX_DRAWN_BEAM: usize = 5000;

/// All that is needed to repeat a run's decoding of some dev sentences.
pub struct Replay<'a> {
    /// The searches that translate the dev set's sentences in turn.
    pub searches: &'a [Decoding<'a>],
    pub config: &'a Config,
    pub dev: &'a Dataset,
    /// The weights of each frame.
    pub weights: &'a [Weights],
    pub frames: &'a [RecordedIteration],
}

/// One sentence, decoded under the weights of one iteration.
struct DecodedSentence {
    attempt: RecordedSearch,
    k_best: Vec<Candidate>,
}

impl Replay<'_> {
    /// The translations and candidates of the dev sentences with these indices, through all iterations.
    pub fn sentences(&self, sample: &[usize], observer: &dyn Observer) -> Result<Vec<RecordedSentence>> {
        let mut sentences: Vec<_> = sample.iter().map(|&index| self.empty_record(index)).collect();
        let mut pool = Pool::new(&self.dev.scorer, self.dev.source.len(), self.weights[0].values.len());
        // The pool subtracts the sparse values of a sentence's first entry from those of all its entries.
        let mut sparse_offsets: Vec<SparseValues> = Vec::new();
        for (frame, weights) in self.frames.iter().zip(self.weights) {
            observer.check_cancelled()?;
            let decode =
                |index, decoder: &Decoder, line: &Sentence| self.decode(decoder, weights, index, line);
            let decoded = Decoders::new(self.searches, weights)?.map_sentences(sample.to_vec(), decode);
            let decoded = decoded.into_iter().collect::<Result<Vec<_>>>()?;
            if sparse_offsets.is_empty() {
                sparse_offsets = decoded.iter().map(|sentence| sentence.k_best[0].sparse.clone()).collect();
            }
            let was_merged = frame.oracle.is_some();
            let mut lists = vec![Vec::new(); self.dev.source.len()];
            let mut attempts = Vec::new();
            for (&index, sentence) in sample.iter().zip(decoded) {
                attempts.push(sentence.attempt);
                if was_merged {
                    lists[index] = sentence.k_best;
                }
            }
            pool.merge(lists);
            for (sentence, attempt) in sentences.iter_mut().zip(attempts) {
                sentence
                    .attempts
                    .push(RecordedSearch { pool_size: pool.list(sentence.line - 1).len(), ..attempt });
            }
        }

        let points: Vec<_> = self.weights.iter().map(|weights| pool.point(weights)).collect();
        for (sentence, offset) in sentences.iter_mut().zip(sparse_offsets) {
            sentence.candidates = self.candidates(pool.list(sentence.line - 1), &sentence.attempts, &points);
            for candidate in &mut sentence.candidates {
                for (sparse_score, weights) in candidate.sparse.iter_mut().zip(self.weights) {
                    *sparse_score += weights.sparse.dot(offset.iter()) as f32;
                }
            }
        }
        Ok(sentences)
    }

    /// Whether any iteration had sparse weights.
    pub fn has_sparse(&self) -> bool {
        self.weights.iter().any(|weights| weights.sparse.iter().next().is_some())
    }

    /// The record of a sentence, without its candidates and translations.
    fn empty_record(&self, index: usize) -> RecordedSentence {
        let mut by_sentence =
            self.searches.iter().flat_map(|search| repeat_n(search, search.sentences.len()));
        let search = by_sentence.nth(index).unwrap_or(&self.searches[0]);
        let source = &self.dev.source[index];
        RecordedSentence {
            line: index + 1,
            is_named: self.config.report.sentences.contains(&(index + 1)),
            source: source.clone(),
            tokens: search.system.model.text.read(source).legible_tokens(),
            references: self.dev.references[index].clone(),
            candidates: Vec::new(),
            attempts: Vec::new(),
        }
    }

    /// Decodes the dev sentence with this index, whose tokens are `line`.
    fn decode(
        &self,
        decoder: &Decoder,
        weights: &Weights,
        index: usize,
        line: &Sentence,
    ) -> Result<DecodedSentence> {
        let is_drawn = line.tokens().len() <= MAX_DRAWN_TOKENS && self.config.beam() <= MAX_DRAWN_BEAM;
        let (decoded, trace) =
            if is_drawn { decoder.trace(line) } else { (decoder.search(line), Vec::new()) };
        let rescorers = &self.searches[0].system.rescorers;
        let length = rescorers.list_length(self.config.k_best());
        let (paths, k_best): (Vec<_>, Vec<_>) =
            decoded.k_best_of(decoded.lattice().distinct_paths(), length).into_iter().unzip();
        // Running text is searched word by word, so the drawing of the whole line is not its derivation.
        let is_whole = decoder.running_text(line).is_none();
        let mut k_best = if is_whole { k_best } else { decoder.k_best(line, length) };
        let texts: Vec<String> = k_best.iter().map(|entry| entry.text.clone()).collect();
        let source = &self.dev.source[index];
        rescorers.rerank(&[source], slice::from_mut(&mut k_best), weights, self.config.k_best())?;
        let winner = texts.iter().position(|text| *text == k_best[0].text).unwrap_or(0);
        let attempt = RecordedSearch {
            text: k_best[0].text.clone(),
            score: self.dev.scorer.sentence_score(index, &k_best[0].text) as f32,
            phrases: if is_whole { phrases(&decoded, &paths[winner]) } else { Vec::new() },
            pool_size: 0,
            stacks: if is_whole { drawn_stacks(&trace) } else { Vec::new() },
        };
        Ok(DecodedSentence { attempt, k_best })
    }

    /// The entries of a sentence's list that the report shows. `points` are the frames' weights, in the order
    /// in which the list's pool numbers the features.
    fn candidates(
        &self,
        list: &CandidateList,
        attempts: &[RecordedSearch],
        points: &[Vec<f64>],
    ) -> Vec<RecordedCandidate> {
        let metric = self.dev.scorer.metric();
        let metric_scores: Vec<f64> =
            list.metric_scores(|statistics| metric.sentence_score(statistics)).collect();
        let dense_count = self.weights[0].values.len();
        let has_sparse = self.has_sparse();
        let mut candidates = Vec::new();
        for entry in self.shown_entries(list, attempts, points, &metric_scores) {
            let sparse_score = |point: &Vec<f64>| {
                let values = list.rows().values(entry).skip(dense_count);
                values.map(|(feature, value)| point[feature] * value).sum::<f64>() as f32
            };
            candidates.push(RecordedCandidate {
                text: list.text(entry).into(),
                values: list.values(entry).to_vec(),
                score: metric_scores[entry] as f32,
                since: attempts.partition_point(|attempt| attempt.pool_size <= entry),
                sparse: if has_sparse { points.iter().map(sparse_score).collect() } else { Vec::new() },
            });
        }
        candidates
    }

    /// An even sample of the list's entries, and every entry that ever was the winner, the oracle, or on the
    /// upper envelope of a line search. So the winners and oracles on the page are the run's own.
    fn shown_entries(
        &self,
        list: &CandidateList,
        attempts: &[RecordedSearch],
        points: &[Vec<f64>],
        metric_scores: &[f64],
    ) -> BTreeSet<usize> {
        if list.len() <= MAX_CANDIDATES {
            return (0..list.len()).collect();
        }
        let mut shown: BTreeSet<usize> =
            (0..list.len()).step_by(list.len().div_ceil(MAX_CANDIDATES)).collect();
        let sign = self.dev.scorer.metric().sign();
        let dense_count = self.weights[0].values.len();
        for ((frame, point), attempt) in self.frames.iter().zip(points).zip(attempts) {
            let size = attempt.pool_size;
            let model_scores = |point: &[f64]| list.rows().scores(point).into_iter().take(size);
            shown.insert(argmax(model_scores(point)));
            shown.insert(argmax(metric_scores[..size].iter().map(|score| sign * score)));
            if point.len() != dense_count {
                continue;
            }
            let scores =
                |vector: &Vec<f64>| model_scores(vector).map(|score| score as f32).collect::<Vec<_>>();
            let mut show_envelope = |intercepts: &[f32], slopes: &[f32], end: f64| {
                shown.extend(envelope(intercepts, slopes, end).into_iter().map(|(_, entry)| entry));
            };
            if let Some(search) = &frame.line_search {
                show_envelope(&scores(&search.origin), &scores(&search.direction), search.end);
            }
            if let Some(climb) = &frame.climb {
                let slopes_by_direction: Vec<_> = climb.directions.iter().map(scores).collect();
                let mut intercepts = scores(&climb.origin);
                for step in &climb.moves {
                    let slopes = &slopes_by_direction[step.direction];
                    show_envelope(&intercepts, slopes, step.end);
                    for (intercept, slope) in intercepts.iter_mut().zip(slopes) {
                        *intercept += step.distance as f32 * slope;
                    }
                }
            }
        }
        shown
    }
}
