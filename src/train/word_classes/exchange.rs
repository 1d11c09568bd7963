//! Word classes by exchange clustering (Kneser and Ney 1993; Martin, Liermann and Ney 1998): each word in
//! turn moves to the class under which a bigram model of classes finds the text likeliest.

use std::cmp::Reverse;

use super::table::WordClasses;
use crate::error::Result;
use crate::records::Observer;
use crate::storage::Ragged;
use crate::text::{Vocabulary, WordId};
use crate::train::corpus::{IdCount, Sentences, by_frequency};

const PASSES: usize = 8;
/// A class has at least this many words on average. Otherwise the classes of an alphabet would be its
/// letters.
const MIN_WORDS_PER_CLASS: usize = 3;
/// For counts below this, `n log n` is looked up in a table.
const TABULATED_COUNTS: usize = 1 << 16;
const WORDS_PER_CANCELLATION_CHECK: usize = 1024;
/// The index of what follows a word or class, in the arrays that are indexed by direction.
const AFTER: usize = 0;
/// The index of what precedes it.
const BEFORE: usize = 1;

/// The bigram counts of classes. The last class stands for the edges of sentences.
struct ClassBigrams {
    /// The number of classes, including that last one.
    width: usize,
    /// For each direction, a square matrix whose rows are classes and whose columns are their neighbours.
    bigrams: [Vec<u32>; 2],
    /// How often each class occurs.
    sizes: Vec<u32>,
    n_log_n: Vec<f64>,
}

/// The counts that a word takes along when it moves to another class.
struct WordCounts {
    /// For each direction, the classes of the word's neighbours other than itself.
    neighbours: [Vec<IdCount>; 2],
    /// How often the word occurs.
    count: u32,
    /// How often it follows itself.
    repeats: u32,
}

/// Sorts the words of a text into at most `max_classes` classes. Each is named after its most frequent word.
pub fn cluster(text: &Sentences, max_classes: usize, observer: &dyn Observer) -> Result<WordClasses> {
    let counts = text.counts();
    let class_count = max_classes.min(text.words.len().div_ceil(MIN_WORDS_PER_CLASS)).max(1);
    let mut frequent_first: Vec<usize> = (0..counts.len()).collect();
    frequent_first.sort_by_key(|&word| Reverse(counts[word]));
    // The most frequent words start in classes of their own, and all others share one.
    let mut class_of = vec![class_count as u32; counts.len() + 1];
    for (rank, &word) in frequent_first.iter().enumerate() {
        class_of[word] = rank.min(class_count - 1) as u32;
    }

    let neighbours = [AFTER, BEFORE].map(|direction| neighbours(text, direction));
    let mut bigrams = ClassBigrams::new(class_count + 1, &neighbours[AFTER], &class_of);
    let mut scratch = vec![0; class_count + 1];
    for (step, &word) in std::iter::repeat_n(&frequent_first, PASSES).flatten().enumerate() {
        if step.is_multiple_of(WORDS_PER_CANCELLATION_CHECK) {
            observer.check_cancelled()?;
        }
        let itself = neighbours[AFTER][word].iter().find(|neighbour| neighbour.id as usize == word);
        let moved = WordCounts {
            neighbours: neighbours.each_ref().map(|all| by_class(&all[word], word, &class_of, &mut scratch)),
            count: counts[word],
            repeats: itself.map_or(0, |neighbour| neighbour.count),
        };
        bigrams.add_word(class_of[word], &moved, -1);
        class_of[word] = bigrams.best_class(&moved);
        bigrams.add_word(class_of[word], &moved, 1);
    }

    let mut names = Vocabulary::default();
    let mut new_ids = vec![None; class_count];
    for &word in &frequent_first {
        let name_class = || names.intern(&format!("[{}]", text.words.word(word as WordId)));
        class_of[word] = *new_ids[class_of[word] as usize].get_or_insert_with(name_class);
    }
    // An unseen word is most like the words that were seen once, so it gets the class that has most of them.
    let mut singletons = vec![0u32; class_count + 1];
    for word in (0..counts.len()).filter(|&word| counts[word] == 1) {
        singletons[class_of[word] as usize] += 1;
    }
    class_of[counts.len()] =
        (0..names.len() as u32).max_by_key(|&class| singletons[class as usize]).unwrap_or(0);
    Ok(WordClasses { words: text.words.clone(), classes: class_of.into(), names })
}

/// The words after or before each word. The id after the last word's stands for the edge of a sentence.
fn neighbours(text: &Sentences, direction: usize) -> Ragged<IdCount> {
    let edge = [text.words.len() as WordId];
    let bigrams = text.rows.iter().flat_map(|row| edge.iter().chain(row).zip(row.iter().chain(&edge)));
    let keyed =
        bigrams.map(|(&first, &second)| if direction == AFTER { (first, second) } else { (second, first) });
    Ragged::group_by_row(text.words.len() + 1, keyed).iter().map(by_frequency).collect()
}

/// Sums the neighbours of a word, other than itself, by class. `sums` is all zeros before and after.
fn by_class(neighbours: &[IdCount], word: usize, class_of: &[u32], sums: &mut [u32]) -> Vec<IdCount> {
    let others = || neighbours.iter().filter(|neighbour| neighbour.id as usize != word);
    for neighbour in others() {
        sums[class_of[neighbour.id as usize] as usize] += neighbour.count;
    }
    others()
        .map(|neighbour| class_of[neighbour.id as usize])
        .map(|id| IdCount { id, count: std::mem::take(&mut sums[id as usize]) })
        .filter(|class| class.count > 0)
        .collect()
}

impl ClassBigrams {
    fn new(width: usize, successors: &Ragged<IdCount>, class_of: &[u32]) -> Self {
        let mut bigrams = [vec![0; width * width], vec![0; width * width]];
        let mut sizes = vec![0; width];
        for (successors, &class) in successors.iter().zip(class_of) {
            for &IdCount { id, count } in successors {
                let first = class as usize;
                let second = class_of[id as usize] as usize;
                bigrams[AFTER][first * width + second] += count;
                bigrams[BEFORE][second * width + first] += count;
                sizes[first] += count;
            }
        }
        let n_log_n = (0..TABULATED_COUNTS).map(|n| n as f64 * (n.max(1) as f64).ln()).collect();
        Self { width, bigrams, sizes, n_log_n }
    }

    /// Puts a word into a class if `sign` is 1, and takes it out if `sign` is -1.
    fn add_word(&mut self, class: u32, word: &WordCounts, sign: i32) {
        let add = |sum: &mut u32, count: u32| *sum = sum.wrapping_add_signed(sign * count as i32);
        let itself = IdCount { id: class, count: word.repeats };
        let class = class as usize;
        add(&mut self.sizes[class], word.count);
        for (direction, neighbours) in word.neighbours.iter().enumerate() {
            for &IdCount { id, count } in neighbours.iter().chain((direction == AFTER).then_some(&itself)) {
                let other = id as usize;
                add(&mut self.bigrams[direction][class * self.width + other], count);
                add(&mut self.bigrams[1 - direction][other * self.width + class], count);
            }
        }
    }

    /// The class that raises the log likelihood most by taking a word, which must be in no class.
    fn best_class(&self, word: &WordCounts) -> u32 {
        let n_log_n = |n: u32| {
            self.n_log_n.get(n as usize).copied().unwrap_or_else(|| f64::from(n) * f64::from(n).ln())
        };
        let rise = |before: u32, added: u32| n_log_n(before + added) - n_log_n(before);
        let mut gains: Vec<f64> =
            self.sizes[..self.width - 1].iter().map(|&size| -2.0 * rise(size, word.count)).collect();
        // The count of a class after itself grows by the word's neighbours on both sides and by its repeats.
        // Those three are added up first, and their gain is worked out together at the end.
        let mut added_within = vec![word.repeats; self.width];
        for (neighbours, bigrams) in word.neighbours.iter().zip(self.bigrams.iter().rev()) {
            for &IdCount { id, count } in neighbours {
                let other = id as usize;
                let row = &bigrams[other * self.width..];
                for (gain, &before) in gains.iter_mut().zip(row) {
                    *gain += rise(before, count);
                }
                if let Some(gain) = gains.get_mut(other) {
                    *gain -= rise(row[other], count);
                }
                added_within[other] += count;
            }
        }
        let mut best_gain = f64::NEG_INFINITY;
        let mut best_class = 0;
        for (class, (mut gain, added)) in gains.into_iter().zip(added_within).enumerate() {
            if added > 0 {
                gain += rise(self.bigrams[AFTER][class * (self.width + 1)], added);
            }
            if gain > best_gain {
                best_gain = gain;
                best_class = class as u32;
            }
        }
        best_class
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_stand_in_the_same_places_share_a_class() {
        let kinds = [["the", "a", "this"], ["dog", "cat", "cow"], ["runs", "eats", "sits"]];
        let line = |i: usize| [kinds[0][i % 3], kinds[1][i / 3 % 3], kinds[2][i / 9]].join(" ");
        let text = Sentences::new(&(0..27).map(line).collect::<Vec<_>>());
        let classes = cluster(&text, 3, crate::records::SILENT).unwrap();
        let found = kinds.map(|words| words.map(|word| classes.class_of(word)));
        assert!(found.iter().all(|same| *same == [same[0]; 3]) && classes.names.len() == 3, "{found:?}");
    }
}
