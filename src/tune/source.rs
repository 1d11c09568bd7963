//! Where the loop's candidates come from.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use crate::error::Result;
use crate::lattice::Candidate;
use crate::model::Weights;
use crate::records::{Event, Observer};
use crate::search::{Decoder, System};
use crate::text::Sentence;

/// Anything that lists translations of the dev set under given weights.
#[allow(clippy::len_without_is_empty, reason = "an empty dev set is refused when it is read")]
pub trait CandidateSource: Sync {
    /// The number of sentences.
    fn len(&self) -> usize;

    /// From one to `k` translations of each sentence, best first. Reports a step for each sentence.
    fn k_best(&self, weights: &Weights, k: usize, observer: &dyn Observer) -> Result<Vec<Vec<Candidate>>>;

    /// The searches behind the lists, for optimizers that need lattices or forced decoding.
    /// Each search translates the sentences that follow those of the one before.
    fn searches(&self) -> Vec<&Decoding<'_>> {
        Vec::new()
    }
}

/// The usual source of candidates: beam search over a set of sentences.
pub struct Decoding<'a> {
    /// The model.
    pub system: &'a Arc<System>,
    /// The source sentences, as the user wrote them.
    pub sentences: &'a [String],
    /// The number of hypotheses kept in each stack.
    pub beam: usize,
}

impl Decoding<'_> {
    /// The best translation of each sentence.
    pub fn translate(&self, weights: &Weights, observer: &dyn Observer) -> Result<Vec<String>> {
        if !self.system.rescorers.is_empty() {
            return Ok(self
                .k_best(weights, 1, observer)?
                .into_iter()
                .flatten()
                .map(|best| best.text)
                .collect());
        }
        self.map_distinct(weights, observer, |decoder, sentence| decoder.translate(sentence))
    }

    /// Calls `work` with every sentence, in parallel, and reports a step for each.
    pub fn map_sentences<T: Send>(
        &self,
        weights: &Weights,
        observer: &dyn Observer,
        work: impl Fn(&Decoder, &Sentence) -> T + Sync,
    ) -> Result<Vec<T>> {
        let decoder = Decoder::new(self.system, weights, self.beam)?;
        let decode = |sentence: &String| {
            observer.check_cancelled()?;
            let result = work(&decoder, &decoder.read(sentence));
            observer.notify(&Event::Stepped);
            Ok(result)
        };
        self.sentences.par_iter().with_max_len(4).map(decode).collect()
    }

    /// Calls `work` once for each distinct sentence, and copies the result to its repeats.
    /// When the sentences are single words, as in spelling normalisation, most of them are repeats.
    fn map_distinct<T: Send + Clone>(
        &self,
        weights: &Weights,
        observer: &dyn Observer,
        work: impl Fn(&Decoder, &Sentence) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut first_positions = IndexMap::new();
        for (position, sentence) in self.sentences.iter().enumerate() {
            first_positions.entry(sentence).or_insert(position);
        }
        for _repeat in first_positions.len()..self.sentences.len() {
            observer.notify(&Event::Stepped);
        }
        let distinct: Vec<String> = first_positions.keys().map(|&sentence| sentence.clone()).collect();
        let mut decoded =
            Decoding { sentences: &distinct, ..*self }.map_sentences(weights, observer, work)?.into_iter();
        let mut results: Vec<T> = Vec::with_capacity(self.sentences.len());
        for sentence in self.sentences {
            match results.get(first_positions[sentence]) {
                Some(earlier) => results.push(earlier.clone()),
                None => results.extend(decoded.next()),
            }
        }
        Ok(results)
    }
}

impl CandidateSource for Decoding<'_> {
    fn len(&self) -> usize {
        self.sentences.len()
    }

    fn k_best(&self, weights: &Weights, k: usize, observer: &dyn Observer) -> Result<Vec<Vec<Candidate>>> {
        let rescorers = &self.system.rescorers;
        let length = rescorers.list_length(k);
        let mut lists =
            self.map_distinct(weights, observer, |decoder, sentence| decoder.k_best(sentence, length))?;
        rescorers.rerank(self.sentences, &mut lists, weights, k)?;
        Ok(lists)
    }

    fn searches(&self) -> Vec<&Decoding<'_>> {
        vec![self]
    }
}

/// The decoders of a set of sentences that is split among several searches.
pub(crate) struct Decoders<'a> {
    parts: Vec<Part<'a>>,
}

/// Consecutive sentences of the set, and their decoder.
struct Part<'a> {
    decoder: Decoder,
    sentences: &'a [String],
}

impl<'a> Decoders<'a> {
    pub fn new(searches: impl IntoIterator<Item = &'a Decoding<'a>>, weights: &Weights) -> Result<Self> {
        let mut parts = Vec::new();
        for search in searches {
            let decoder = Decoder::new(search.system, weights, search.beam)?;
            parts.push(Part { decoder, sentences: search.sentences });
        }
        Ok(Self { parts })
    }

    /// Calls `work` with the number, the decoder and each of these sentences, in parallel.
    pub fn map_sentences<T: Send>(
        &self,
        sentences: impl IntoParallelIterator<Item = usize>,
        work: impl Fn(usize, &Decoder, &Sentence) -> T + Sync,
    ) -> Vec<T> {
        let decode = |sentence| {
            let (Part { decoder, sentences }, position) = self.locate(sentence);
            work(sentence, decoder, &decoder.read(&sentences[position]))
        };
        sentences.into_par_iter().map(decode).collect()
    }

    /// Does the same, but decodes no further sentence once `observer` has cancelled.
    pub fn map_until_cancelled<T: Send>(
        &self,
        sentences: impl IntoParallelIterator<Item = usize>,
        observer: &dyn Observer,
        work: impl Fn(usize, &Decoder, &Sentence) -> T + Sync,
    ) -> Result<Vec<T>> {
        let results = self.map_sentences(sentences, |sentence, decoder, line| {
            observer.check_cancelled()?;
            Ok(work(sentence, decoder, line))
        });
        results.into_iter().collect()
    }

    /// The part that holds a sentence, and the sentence's position in it.
    fn locate(&self, sentence: usize) -> (&Part<'a>, usize) {
        let mut part = 0;
        let mut position = sentence;
        while position >= self.parts[part].sentences.len() {
            position -= self.parts[part].sentences.len();
            part += 1;
        }
        (&self.parts[part], position)
    }
}
