//! Where the loop's candidates come from.

use rayon::prelude::*;

use crate::error::Result;
use crate::lattice::Candidate;
use crate::model::Weights;
use crate::records::{Event, Observer};
use crate::search::{Decoder, System};

/// Anything that lists translations of the dev set under given weights.
#[allow(clippy::len_without_is_empty, reason = "an empty dev set is refused when it is read")]
pub trait Source: Sync {
    /// The number of sentences.
    fn len(&self) -> usize;

    /// From one to `k` translations of each sentence, best first. Reports a step for each sentence.
    fn k_best(&self, weights: &Weights, k: usize, observer: &dyn Observer) -> Result<Vec<Vec<Candidate>>>;

    /// The searches that translate the sentences in turn, for learners that need more than lists.
    fn searches(&self) -> Vec<&Decoding<'_>> {
        Vec::new()
    }
}

/// The usual source: our own search.
pub struct Decoding<'a> {
    /// The model.
    pub system: &'a std::sync::Arc<System>,
    /// The source sentences, as the user wrote them.
    pub sentences: &'a [String],
    /// The hypotheses kept per stack.
    pub beam: usize,
}

impl Decoding<'_> {
    /// The best translation of each sentence.
    pub fn translate(&self, weights: &Weights, observer: &dyn Observer) -> Result<Vec<String>> {
        self.each_once(weights, observer, |decoder, sentence| decoder.translate(sentence))
    }

    /// Like [`each`](Self::each), but a sentence that recurs gets a copy. In spelling, most words do.
    fn each_once<T: Send + Clone>(
        &self,
        weights: &Weights,
        observer: &dyn Observer,
        work: impl Fn(&Decoder, &str) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut firsts = indexmap::IndexMap::new();
        self.sentences.iter().enumerate().for_each(|(id, sentence)| _ = firsts.entry(sentence).or_insert(id));
        (firsts.len()..self.sentences.len()).for_each(|_| observer.notify(&Event::Stepped));
        let distinct: Vec<String> = firsts.keys().map(|&sentence| sentence.clone()).collect();
        let mut fresh = Decoding { sentences: &distinct, ..*self }.each(weights, observer, work)?.into_iter();
        let mut results: Vec<T> = Vec::with_capacity(self.sentences.len());
        for sentence in self.sentences {
            let result = results.get(firsts[sentence]).cloned().or_else(|| fresh.next());
            results.extend(result);
        }
        Ok(results)
    }

    /// Does `work` on the tokens of every sentence, in parallel, and reports a step for each.
    pub fn each<T: Send>(
        &self,
        weights: &Weights,
        observer: &dyn Observer,
        work: impl Fn(&Decoder, &str) -> T + Sync,
    ) -> Result<Vec<T>> {
        let decoder = Decoder::new(self.system, weights, self.beam)?;
        let results = self
            .sentences
            .par_iter()
            .with_max_len(4)
            .map(|sentence| work(&decoder, &decoder.prepare(sentence)));
        Ok(results.inspect(|_| observer.notify(&Event::Stepped)).collect())
    }
}

impl Source for Decoding<'_> {
    fn len(&self) -> usize {
        self.sentences.len()
    }

    fn k_best(&self, weights: &Weights, k: usize, observer: &dyn Observer) -> Result<Vec<Vec<Candidate>>> {
        self.each_once(weights, observer, |decoder, sentence| decoder.search(sentence).k_best(k))
    }

    fn searches(&self) -> Vec<&Decoding<'_>> {
        vec![self]
    }
}

/// A decoder for each of the searches that translate a set in turn.
pub(crate) struct Decoders<'a>(Vec<(Decoder, &'a [String])>);

impl<'a> Decoders<'a> {
    pub fn new(searches: impl IntoIterator<Item = &'a Decoding<'a>>, weights: &Weights) -> Result<Self> {
        let part = |it: &Decoding<'a>| Ok((Decoder::new(it.system, weights, it.beam)?, it.sentences));
        searches.into_iter().map(part).collect::<Result<_>>().map(Self)
    }

    /// The decoder of a sentence, and the sentence as the user wrote it.
    pub fn of(&self, mut sentence: usize) -> (&Decoder, &'a str) {
        let mut part = 0;
        while let Some(later) = sentence.checked_sub(self.0[part].1.len()) {
            (sentence, part) = (later, part + 1);
        }
        (&self.0[part].0, &self.0[part].1[sentence])
    }

    /// Does `work` on the tokens of some sentences, in parallel.
    pub fn each<T: Send>(
        &self,
        sentences: impl IntoParallelIterator<Item = usize>,
        work: impl Fn(usize, &Decoder, &str) -> T + Sync,
    ) -> Vec<T> {
        let one = |sentence| {
            let (decoder, line) = self.of(sentence);
            work(sentence, decoder, &decoder.prepare(line))
        };
        sentences.into_par_iter().map(one).collect()
    }
}
