//! Word classes by exchange clustering (Kneser and Ney 1993; Martin, Liermann and Ney 1998): each word in turn
//! moves to the class under which a bigram model of classes finds the text likeliest.

use std::cmp::Reverse;

use crate::model::LanguageModel;
use crate::parts::classes::table::ClassModel;
use crate::parts::classes::table::WordClasses;
use crate::storage::Ragged;
use crate::text::{Vocabulary, WordId};
use crate::train::corpus::by_frequency;
use crate::train::{Sentences, kneser_ney};

const PASSES: usize = 8;
/// The fewest on average, or the classes of an alphabet would be its letters.
const WORDS_PER_CLASS: usize = 3;
/// A long context is affordable, since there are few classes (Wuebker et al. 2013).
const ORDER: usize = 7;
/// Counts below this have their `n log n` in a table.
const TABULATED: usize = 1 << 16;

/// A neighbouring word or class, and how often it is the neighbour.
type Neighbour = [u32; 2];

/// The bigram counts of classes. The last class stands for the edges of sentences.
struct Exchange {
    width: usize,
    /// By the first class and then the second, and the other way round.
    bigrams: [Vec<u32>; 2],
    sizes: Vec<u32>,
    n_log_n: Vec<f64>,
}

/// Sorts the words of a text into at `most` so many classes. Each is named after its most frequent word.
pub fn cluster(text: &Sentences, most: usize) -> WordClasses {
    let (counts, count) = (text.counts(), most.min(text.words.len().div_ceil(WORDS_PER_CLASS)).max(1));
    let mut by_count: Vec<usize> = (0..counts.len()).collect();
    by_count.sort_by_key(|&word| Reverse(counts[word]));
    let mut class_of = vec![count as u32; counts.len() + 1];
    by_count.iter().enumerate().for_each(|(rank, &word)| class_of[word] = rank.min(count - 1) as u32);

    let neighbours = [0, 1].map(|direction| neighbours(text, direction));
    let mut exchange = Exchange::new(count + 1, &neighbours[0], &class_of);
    let mut tally = vec![0; count + 1];
    for &word in std::iter::repeat_n(&by_count, PASSES).flatten() {
        let around = neighbours.each_ref().map(|all| by_class(&all[word], word, &class_of, &mut tally));
        let repeats = neighbours[0][word].iter().find(|it| it[0] as usize == word).map_or(0, |it| it[1]);
        exchange.shift(class_of[word], &around, [counts[word], repeats], -1);
        class_of[word] = exchange.best_class(&around, [counts[word], repeats]);
        exchange.shift(class_of[word], &around, [counts[word], repeats], 1);
    }

    let (mut names, mut renumbered) = (Vocabulary::default(), vec![None; count]);
    for &word in &by_count {
        let name = || names.intern(&format!("[{}]", text.words.word(word as WordId)));
        class_of[word] = *renumbered[class_of[word] as usize].get_or_insert_with(name);
    }
    // An unseen word is most like the words that were seen once.
    tally.fill(0);
    (0..counts.len()).filter(|&word| counts[word] == 1).for_each(|word| tally[class_of[word] as usize] += 1);
    class_of[counts.len()] = (0..names.len() as u32).max_by_key(|&class| tally[class as usize]).unwrap_or(0);
    WordClasses { words: text.words.clone(), classes: class_of.into(), names }
}

/// The user's own classes. A word keeps its first tag, and one without any gets `?`.
pub fn of_tags([tagged, tags]: [Vec<String>; 2]) -> WordClasses {
    let (mut words, mut names, mut classes) = (Vocabulary::default(), Vocabulary::default(), Vec::new());
    for (word, tag) in tagged.iter().zip(&tags) {
        if words.intern(word.trim()) as usize == classes.len() {
            classes.push(names.intern(tag.trim()));
        }
    }
    classes.push(names.intern("?"));
    WordClasses { words, classes: classes.into(), names }
}

/// The same sentences, with each word's class in its place.
pub fn replace_words(text: &Sentences, classes: &WordClasses) -> Sentences {
    let (class_of, mut rows): (Vec<u32>, _) =
        (text.words.words().map(|it| classes.of(it)).collect(), text.rows.clone());
    rows.items_mut().iter_mut().for_each(|word| *word = class_of[*word as usize]);
    Sentences { words: classes.names.clone(), rows }
}

pub fn language_model(text: &Sentences, classes: &WordClasses) -> ClassModel {
    let grams = kneser_ney::estimate(&replace_words(text, classes), ORDER);
    ClassModel { classes: classes.clone(), lm: LanguageModel::new(&grams) }
}

/// The words after (direction 0) or before each word. The id after the last word's is the sentence's edge.
fn neighbours(text: &Sentences, direction: usize) -> Ragged<Neighbour> {
    let edge = [text.words.len() as WordId];
    let bigrams = text.rows.iter().flat_map(|row| edge.iter().chain(row).zip(row.iter().chain(&edge)));
    let keyed =
        bigrams.map(|(&first, &second)| if direction == 0 { (first, second) } else { (second, first) });
    Ragged::grouped(text.words.len() + 1, keyed).iter().map(by_frequency).collect()
}

/// The classes of a word's neighbours other than itself. `tally` is all zeros before and after.
fn by_class(neighbours: &[Neighbour], word: usize, class_of: &[u32], tally: &mut [u32]) -> Vec<Neighbour> {
    let others =
        || neighbours.iter().filter(|it| it[0] as usize != word).map(|it| (class_of[it[0] as usize], it[1]));
    others().for_each(|(class, count)| tally[class as usize] += count);
    others()
        .map(|(class, _)| [class, std::mem::take(&mut tally[class as usize])])
        .filter(|it| it[1] > 0)
        .collect()
}

impl Exchange {
    fn new(width: usize, successors: &Ragged<Neighbour>, class_of: &[u32]) -> Self {
        let (mut bigrams, mut sizes) = ([vec![0; width * width], vec![0; width * width]], vec![0; width]);
        for (successors, &first) in successors.iter().zip(class_of) {
            for &[word, count] in successors {
                let (first, second) = (first as usize, class_of[word as usize] as usize);
                bigrams[0][first * width + second] += count;
                bigrams[1][second * width + first] += count;
                sizes[first] += count;
            }
        }
        let n_log_n = (0..TABULATED).map(|n| n as f64 * (n.max(1) as f64).ln()).collect();
        Self { width, bigrams, sizes, n_log_n }
    }

    /// Puts a word into a class, or with the sign -1 takes it out.
    fn shift(&mut self, class: u32, around: &[Vec<Neighbour>; 2], [count, repeats]: [u32; 2], sign: i32) {
        let add = |sum: &mut u32, count: u32| *sum = sum.wrapping_add_signed(sign * count as i32);
        add(&mut self.sizes[class as usize], count);
        for (direction, around) in around.iter().enumerate() {
            for &[other, count] in around.iter().chain((direction == 0).then_some(&[class, repeats])) {
                let (class, other) = (class as usize, other as usize);
                add(&mut self.bigrams[direction][class * self.width + other], count);
                add(&mut self.bigrams[1 - direction][other * self.width + class], count);
            }
        }
    }

    /// The class whose log likelihood rises most if it gets a word that is in none.
    fn best_class(&self, around: &[Vec<Neighbour>; 2], [count, repeats]: [u32; 2]) -> u32 {
        let n_log_n = |n: u32| {
            self.n_log_n.get(n as usize).copied().unwrap_or_else(|| f64::from(n) * f64::from(n).ln())
        };
        let rise = |from: u32, by: u32| n_log_n(from + by) - n_log_n(from);
        let mut gains: Vec<f64> =
            self.sizes[..self.width - 1].iter().map(|&size| -2.0 * rise(size, count)).collect();
        // Bigrams within the class rise for three reasons at once, so their gain is worked out again.
        let mut within = vec![repeats; self.width];
        for (around, bigrams) in around.iter().zip(self.bigrams.iter().rev()) {
            for &[other, count] in around {
                let (other, row) = (other as usize, &bigrams[other as usize * self.width..]);
                gains.iter_mut().zip(row).for_each(|(gain, &before)| *gain += rise(before, count));
                gains.get_mut(other).into_iter().for_each(|gain| *gain -= rise(row[other], count));
                within[other] += count;
            }
        }
        let mut best = (f64::NEG_INFINITY, 0);
        for (class, (gain, more)) in gains.into_iter().zip(within).enumerate() {
            let gain =
                gain + if more > 0 { rise(self.bigrams[0][class * (self.width + 1)], more) } else { 0.0 };
            best = if gain > best.0 { (gain, class as u32) } else { best };
        }
        best.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Side;

    #[test]
    fn words_that_stand_in_the_same_places_share_a_class() {
        let kinds = [["the", "a", "this"], ["dog", "cat", "cow"], ["runs", "eats", "sits"]];
        let line = |i: usize| [kinds[0][i % 3], kinds[1][i / 3 % 3], kinds[2][i / 9]].join(" ");
        let text = Sentences::new(&(0..27).map(line).collect::<Vec<_>>(), &Default::default(), Side::Source);
        let classes = cluster(&text, 3);
        let found = kinds.map(|words| words.map(|word| classes.of(word)));
        assert!(found.iter().all(|same| *same == [same[0]; 3]) && classes.names.len() == 3, "{found:?}");
    }
}
