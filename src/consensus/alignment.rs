//! Aligns a translation with a confusion network. TER's shifts first put its phrases in the order of the
//! backbone. An edit distance against all the words in the columns then places each word (Rosti et al. 2008).

use hashbrown::HashSet;
use ordered_float::OrderedFloat;

use super::column::ColumnArc;
use super::similarity::{MAX_RELATED_DISTANCE, WordSimilarity};
use crate::metrics::shift_towards;
use crate::text::WordId;

/// The distance between a word and the empty arc.
const GAP_DISTANCE: f64 = 0.9;
/// An alignment stays this close to the diagonal, so its time is linear in the length of a long line.
const HALF_BAND: usize = 100;

/// What a translation puts into one column.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The word, or `None` if the translation skips the column.
    pub word: Option<WordId>,
    /// Whether a new column has to be inserted for the word.
    pub is_new_column: bool,
}

impl Step {
    const SKIP: Self = Self { word: None, is_new_column: false };
}

/// An arc's word, and its share of all the votes in its column.
struct WordShare {
    word: Option<WordId>,
    share: f64,
}

/// The cheapest way to align some words with some columns.
#[derive(Clone, Copy)]
struct Cell {
    cost: f64,
    last_step: Step,
}

/// The cells of one row of the edit distance table that lie inside the band.
struct Row {
    first_column: usize,
    cells: Vec<Cell>,
}

impl Row {
    fn get(&self, column: usize) -> Option<&Cell> {
        self.cells.get(column.checked_sub(self.first_column)?)
    }
}

/// Moves the phrases of `sentence` to where `backbone` has the same words or related ones.
pub(super) fn reorder(sentence: &[WordId], backbone: &[WordId], similarity: &WordSimilarity) -> Vec<WordId> {
    let in_sentence: HashSet<&WordId> = sentence.iter().collect();
    let in_backbone: HashSet<&WordId> = backbone.iter().collect();
    let unmatched: Vec<WordId> =
        backbone.iter().copied().filter(|word| !in_sentence.contains(word)).collect();
    // TER matches only equal words. So a word that the backbone lacks is replaced, for the search, by the
    // nearest related word that the sentence lacks.
    let substitute = |&word: &WordId| {
        if in_backbone.contains(&word) {
            return word;
        }
        match unmatched.iter().map(|&other| (OrderedFloat(similarity.distance(word, other)), other)).min() {
            Some((OrderedFloat(distance), nearest)) if distance < MAX_RELATED_DISTANCE => nearest,
            _ => word,
        }
    };
    let substituted: Vec<WordId> = sentence.iter().map(substitute).collect();
    shift_towards(&substituted, backbone).into_iter().map(|position| sentence[position as usize]).collect()
}

/// Finds the cheapest way to put the words into the columns, in their order. The result has one step for
/// each column, old or new.
pub(super) fn align(words: &[WordId], columns: &[Vec<ColumnArc>], similarity: &WordSimilarity) -> Vec<Step> {
    let columns: Vec<Vec<WordShare>> = columns.iter().map(|column| word_shares(column)).collect();
    let skip_costs: Vec<f64> =
        columns.iter().map(|column| placement_cost(None, column, similarity)).collect();

    // Cell `j` of row `i` aligns the first `i` words with the first `j` columns.
    let mut rows: Vec<Row> = Vec::new();
    let diagonal = |i: usize| i * columns.len() / (words.len() + 1);
    for i in 0..=words.len() {
        let first_column = diagonal(i).saturating_sub(HALF_BAND);
        let last_column = columns.len().min(diagonal(i + 1) + HALF_BAND);
        let word = i.checked_sub(1).map(|previous| words[previous]);
        let above = |j: usize| rows.last()?.get(j);
        let mut cells: Vec<Cell> = Vec::new();
        for j in first_column..=last_column {
            let place = j.checked_sub(1).and_then(above).map(|cell| Cell {
                cost: cell.cost + placement_cost(word, &columns[j - 1], similarity),
                last_step: Step { word, is_new_column: false },
            });
            let skip =
                cells.last().map(|cell| Cell { cost: cell.cost + skip_costs[j - 1], last_step: Step::SKIP });
            let insert = above(j).map(|cell| Cell {
                cost: cell.cost + GAP_DISTANCE,
                last_step: Step { word, is_new_column: true },
            });
            // A tie goes to the first of the three. Only the very first cell has none of them.
            let best = [place, skip, insert].into_iter().flatten().min_by_key(|cell| OrderedFloat(cell.cost));
            cells.push(best.unwrap_or(Cell { cost: 0.0, last_step: Step::SKIP }));
        }
        rows.push(Row { first_column, cells });
    }
    trace_back(&rows, columns.len())
}

fn word_shares(column: &[ColumnArc]) -> Vec<WordShare> {
    let total: f64 = column.iter().flat_map(|arc| &arc.votes).sum();
    column
        .iter()
        .map(|arc| WordShare { word: arc.word, share: arc.votes.iter().sum::<f64>() / total })
        .collect()
}

/// The cost of putting a word, or no word, into a column. It is halfway between the distance to the nearest
/// arc and the mean distance to all votes.
#[inline]
fn placement_cost(word: Option<WordId>, column: &[WordShare], similarity: &WordSimilarity) -> f64 {
    let mut nearest = f64::INFINITY;
    let mut mean = 0.0;
    for arc in column {
        let distance = match (word, arc.word) {
            (Some(word), Some(other)) => similarity.distance(word, other),
            (None, None) => 0.0,
            _ => GAP_DISTANCE,
        };
        nearest = nearest.min(distance);
        mean += arc.share * distance;
    }
    (nearest + mean) / 2.0
}

/// Follows the steps back from the last cell of the table, and returns them from first to last.
fn trace_back(rows: &[Row], column_count: usize) -> Vec<Step> {
    let mut i = rows.len() - 1;
    let mut j = column_count;
    let mut steps = Vec::new();
    while i > 0 || j > 0 {
        let step = rows[i].cells[j - rows[i].first_column].last_step;
        if step.word.is_some() {
            i -= 1;
        }
        if !step.is_new_column {
            j -= 1;
        }
        steps.push(step);
    }
    steps.reverse();
    steps
}
