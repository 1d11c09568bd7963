//! Translates whole lines. A model of single words searches each word of a line on its own.

use super::decoder::Decoder;
use crate::lattice::Candidate;
use crate::model::SparseCounter;
use crate::text::{RunningText, Sentence};

impl Decoder {
    /// The words of a line that are searched one by one, unless the model takes the line as a whole.
    pub fn running_text<'s>(&self, sentence: &'s Sentence) -> Option<RunningText<'s>> {
        self.weighted.system.model.text.running_text(sentence)
    }

    /// The text of the best translation.
    pub fn translate(&self, sentence: &Sentence) -> String {
        self.word_by_word(sentence, |sentence| {
            let decoded = self.search_for_best(sentence);
            decoded.text(&decoded.best_after_reranking())
        })
    }

    /// Gives `translate` the sentence or else each of its words, and puts the results together.
    pub fn word_by_word(&self, sentence: &Sentence, translate: impl Fn(&Sentence) -> String) -> String {
        let Some(running) = self.running_text(sentence) else { return translate(sentence) };
        let words = Vec::from_iter(running.words().iter().map(translate));
        running.write(words.iter().map(String::as_str))
    }

    /// The `k` best distinct translations.
    pub fn k_best(&self, sentence: &Sentence, k: usize) -> Vec<Candidate> {
        let Some(running) = self.running_text(sentence) else { return self.search(sentence).k_best(k) };
        let lists = Vec::from_iter(running.words().iter().map(|word| self.search(word).k_best(k)));
        let mut counter = SparseCounter::default();
        let mut sparse_terms = Vec::new();
        let mut candidates = Vec::new();
        for words in best_combinations(&lists, |word| word.score, k) {
            let mut values = vec![0.0; self.weighted.weights.values.len()];
            for word in &words {
                for (sum, value) in values.iter_mut().zip(&word.values) {
                    *sum += value;
                }
                for (name, value) in word.sparse.iter() {
                    counter.add(name, value);
                }
            }
            sparse_terms.push(counter.take());
            let text = running.write(words.iter().map(|word| &*word.text));
            candidates.push(Candidate {
                text,
                values,
                score: words.iter().map(|word| word.score).sum(),
                ..Candidate::default()
            });
        }
        for (candidate, sparse) in candidates.iter_mut().zip(counter.finish(sparse_terms)) {
            candidate.sparse = sparse;
        }
        candidates
    }
}

/// One entry for the latest list, after a combination of entries for the lists before.
struct Combination {
    score: f64,
    before: usize,
    entry: usize,
}

/// The `k` ways to take one entry of each list that have the highest sum of scores. Each list is best first.
pub(crate) fn best_combinations<T>(lists: &[Vec<T>], score: impl Fn(&T) -> f64, k: usize) -> Vec<Vec<&T>> {
    let mut layers = vec![vec![Combination { score: 0.0, before: 0, entry: 0 }]];
    for (index, list) in lists.iter().enumerate() {
        let mut layer = Vec::new();
        for (before, earlier) in layers[index].iter().enumerate() {
            // At least (before + 1) × (entry + 1) combinations are as good as this one.
            for (entry, item) in list.iter().enumerate().take(k / (before + 1)) {
                layer.push(Combination { score: earlier.score + score(item), before, entry });
            }
        }
        layer.sort_by(|a, b| b.score.total_cmp(&a.score));
        layer.truncate(k);
        layers.push(layer);
    }
    let entries_of = |mut rank: usize| {
        let mut entries = Vec::with_capacity(lists.len());
        for (list, layer) in lists.iter().zip(&layers[1..]).rev() {
            entries.push(&list[layer[rank].entry]);
            rank = layer[rank].before;
        }
        entries.reverse();
        entries
    };
    (0..layers[lists.len()].len()).map(entries_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn combinations_are_the_best_of_all_sums() {
        let lists = [vec![0.0, -1.0, -7.0], vec![-0.5, -2.25], vec![0.0, -0.125, -3.0, -3.5]];
        let mut all = vec![0.0];
        for list in &lists {
            all = all.iter().flat_map(|sum| list.iter().map(move |score| sum + score)).collect();
        }
        all.sort_by(|a, b| f64::total_cmp(b, a));
        for k in 1..30 {
            let found = best_combinations(&lists, |&score| score, k)
                .into_iter()
                .map(|entries| entries.into_iter().sum());
            assert_eq!(Vec::<f64>::from_iter(found), all[..k.min(all.len())]);
        }
    }
}
