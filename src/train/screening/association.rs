//! Measures how well a source line and a target line go together, by the words that meet in other pairs too.

use hashbrown::HashMap;

use crate::text::LinePair;

/// Only this many words of a line are looked at, since the work grows with their square.
const MAX_WORDS: usize = 40;

/// A score for each pair, which is near 0 unless its words meet in the other pairs more often than by chance.
///
/// Each target word counts with its best source word. The measure is close to the phi coefficient of Gale and
/// Church (1991), "Identifying word correspondences in parallel texts", but leaves the pair itself out.
pub(super) fn scores(pairs: &[LinePair]) -> Vec<f64> {
    let sources = Bags::new(&Vec::from_iter(pairs.iter().map(|&(source, _)| source)));
    let targets = Bags::new(&Vec::from_iter(pairs.iter().map(|&(_, target)| target)));
    let bags = || sources.lines.iter().zip(&targets.lines);
    let mut meetings = HashMap::<(u32, u32), u32>::new();
    for (source, target) in bags() {
        for &source_word in source {
            for &target_word in target {
                *meetings.entry((source_word, target_word)).or_default() += 1;
            }
        }
    }

    let strength = |source_word: u32, target_word: u32| {
        let source_count = f64::from(sources.line_counts[source_word as usize]);
        let product = source_count * f64::from(targets.line_counts[target_word as usize]);
        let in_other_pairs = f64::from(meetings[&(source_word, target_word)] - 1);
        (in_other_pairs - product / pairs.len() as f64) / product.sqrt()
    };
    let score = |(source, target): (&Vec<u32>, &Vec<u32>)| {
        let best = |&word: &u32| source.iter().map(|&other| strength(other, word)).fold(0.0, f64::max);
        target.iter().map(best).sum::<f64>() / target.len().max(1) as f64
    };
    bags().map(score).collect()
}

/// The distinct words of each line of one side, as numbers.
struct Bags {
    lines: Vec<Vec<u32>>,
    /// For each word, the number of lines that have it.
    line_counts: Vec<u32>,
}

impl Bags {
    /// Characters take the place of words in lists of single words, and in scripts without spaces.
    fn new(lines: &[&str]) -> Self {
        let word_count: usize = lines.iter().map(|line| line.split_whitespace().count()).sum();
        let bytes: usize = lines.iter().map(|line| line.len()).sum();
        let has_words = word_count >= 2 * lines.len() && bytes < 25 * word_count;
        let ends_word = |c: char| !has_words || c.is_whitespace() || c.is_ascii_punctuation();

        let mut numbers = HashMap::<&str, u32>::new();
        let mut bags = Self { lines: Vec::new(), line_counts: Vec::new() };
        for line in lines {
            let words = line.split_inclusive(ends_word);
            let words =
                words.map(|word| if has_words { word.trim_end_matches(ends_word) } else { word.trim() });
            let mut bag = Vec::new();
            for word in words.filter(|word| !word.is_empty()).take(MAX_WORDS) {
                let next = numbers.len() as u32;
                let number = *numbers.entry(word).or_insert(next);
                bags.line_counts.resize(numbers.len(), 0);
                if !bag.contains(&number) {
                    bag.push(number);
                    bags.line_counts[number as usize] += 1;
                }
            }
            bags.lines.push(bag);
        }
        bags
    }
}
