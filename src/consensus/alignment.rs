//! Fits a translation into a confusion network. TER's shifts first put its phrases in the backbone's
//! order. An edit distance against all that the columns hold then places each word (Rosti et al. 2008).

use hashbrown::HashSet;
use ordered_float::OrderedFloat;

use super::Choice;
use crate::metrics::shift_towards;
use crate::text::{Vocabulary, WordId};

/// The distance between two forms of one word lies between these; between unrelated words it is 1.
const RELATED: [f64; 2] = [0.2, 0.7];
/// The distance between a word and a punctuation mark.
const UNLIKE: f64 = 1.6;
/// The distance between a word and none.
const GAP: f64 = 0.9;
/// How far an alignment may stray from the diagonal, which keeps long lines linear.
const HALF_BAND: usize = 100;

/// What a translation puts into one column.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub word: Option<WordId>,
    /// Whether the column has to be made for it.
    pub is_new: bool,
}

/// Each word's letters and digits in lower case, by id.
pub(super) struct Likeness(Vec<Vec<char>>);

impl Likeness {
    pub fn new(words: &Vocabulary) -> Self {
        let fold =
            |word: &str| word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        Self(words.words().map(fold).collect())
    }

    /// Words are taken as related when a common start makes up half of their letters, as in `go` and `goes`.
    #[inline]
    fn distance(&self, a: WordId, b: WordId) -> f64 {
        let (x, y) = (&self.0[a as usize], &self.0[b as usize]);
        let shared = 2 * x.iter().zip(y).take_while(|(x, y)| x == y).count();
        let own = x.len() + y.len() - shared;
        match (x.is_empty(), y.is_empty()) {
            _ if a == b => 0.0,
            (true, true) => RELATED[1],
            (true, false) | (false, true) => UNLIKE,
            _ if own <= shared => RELATED[0] + (RELATED[1] - RELATED[0]) * own as f64 / shared as f64,
            _ => 1.0,
        }
    }
}

/// The words of `sentence` with phrases moved to where `backbone` has them, or has related ones.
pub(super) fn reorder(sentence: &[WordId], backbone: &[WordId], likeness: &Likeness) -> Vec<WordId> {
    let [in_sentence, in_backbone] = [sentence, backbone].map(HashSet::<&WordId>::from_iter);
    let unmatched: Vec<_> = backbone.iter().filter(|word| !in_sentence.contains(word)).collect();
    let stand_in = |&word: &WordId| {
        let others = if in_backbone.contains(&word) { &[] } else { &unmatched[..] };
        let nearest =
            others.iter().map(|&&other| (OrderedFloat(likeness.distance(word, other)), other)).min();
        nearest.filter(|(distance, _)| distance.0 < RELATED[1]).map_or(word, |(_, other)| other)
    };
    let stand_ins: Vec<WordId> = sentence.iter().map(stand_in).collect();
    shift_towards(&stand_ins, backbone).into_iter().map(|i| sentence[i as usize]).collect()
}

/// The cheapest way to put the words into the columns in order, as a step for each old or new column.
pub(super) fn align(words: &[WordId], columns: &[Vec<Choice>], likeness: &Likeness) -> Vec<Step> {
    let weigh = |column: &Vec<Choice>| {
        let total: f64 = column.iter().flat_map(|choice| &choice.votes).sum();
        column.iter().map(|choice| (choice.word, choice.votes.iter().sum::<f64>() / total)).collect()
    };
    let columns: Vec<Vec<(Option<WordId>, f64)>> = columns.iter().map(weigh).collect();
    // Half the distance to the nearest choice, and half the mean distance to all votes.
    let cost = |word: Option<WordId>, column: usize| {
        let (mut least, mut mean) = (f64::INFINITY, 0.0);
        for &(other, share) in &columns[column] {
            let distance = match (word, other) {
                (Some(a), Some(b)) => likeness.distance(a, b),
                (None, None) => 0.0,
                _ => GAP,
            };
            (least, mean) = (least.min(distance), mean + share * distance);
        }
        (least + mean) / 2.0
    };
    let skip_costs: Vec<f64> = (0..columns.len()).map(|column| cost(None, column)).collect();

    // Row `i` holds, from some column on, the cost of placing `i` words and the last step of that.
    let mut rows: Vec<(usize, Vec<(f64, Step)>)> = Vec::new();
    let diagonal = |i: usize| i * columns.len() / (words.len() + 1);
    for i in 0..=words.len() {
        let (first, last) =
            (diagonal(i).saturating_sub(HALF_BAND), columns.len().min(diagonal(i + 1) + HALF_BAND));
        let (word, mut row) = (i.checked_sub(1).map(|i| words[i]), Vec::<(f64, Step)>::new());
        let above =
            |j: usize| rows.last().and_then(|(first, row)| row.get(j.checked_sub(*first)?)).map(|it| it.0);
        for j in first..=last {
            let ways = [
                j.checked_sub(1)
                    .and_then(above)
                    .map(|sum| (sum + cost(word, j - 1), Step { word, is_new: false })),
                row.last().map(|(sum, _)| (sum + skip_costs[j - 1], Step { word: None, is_new: false })),
                above(j).map(|sum| (sum + GAP, Step { word, is_new: true })),
            ];
            let best = ways.into_iter().flatten().min_by_key(|&(sum, _)| OrderedFloat(sum));
            row.push(best.unwrap_or((0.0, Step { word: None, is_new: false })));
        }
        rows.push((first, row));
    }

    let (mut i, mut j, mut steps) = (words.len(), columns.len(), Vec::new());
    while i > 0 || j > 0 {
        let (_, step) = rows[i].1[j - rows[i].0];
        (i, j) = (i - usize::from(step.word.is_some()), j - usize::from(!step.is_new));
        steps.push(step);
    }
    steps.reverse();
    steps
}
