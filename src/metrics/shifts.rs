//! Edit distance in which moving a phrase, called a shift, counts as one edit. The exact problem is
//! NP-complete, so TER is defined by a greedy search (Snover et al. 2006). The limits and the tie-breaking
//! here are those that give sacreBLEU's numbers.

use std::cell::RefCell;
use std::cmp::Reverse;

use super::edit_table::EditTable;
use crate::text::WordId;

/// A shift moves at most this many words.
const MAX_PHRASE_LENGTH: usize = 10;
/// A phrase is matched only with reference positions that are at most this far from its own.
const MAX_SHIFT_DISTANCE: usize = 50;
/// The search ends once it has proposed this many shifts for one sentence.
const MAX_TRIALS: usize = 1000;

/// Counts the shifts, insertions, deletions and substitutions that turn `hypothesis` into `reference`.
pub(super) fn edits_with_shifts(hypothesis: &[WordId], reference: &[WordId]) -> u32 {
    search(hypothesis, reference, |_| ())
}

/// Returns the positions of the words of `hypothesis`, in the order that they have after TER's shifts.
pub fn shift_towards(hypothesis: &[WordId], reference: &[WordId]) -> Vec<u32> {
    let mut order = Vec::from_iter(0..hypothesis.len() as u32);
    search(hypothesis, reference, |shift| {
        shift.apply(&mut order);
    });
    order
}

/// Returns the number of edits, and calls `on_shift` with each shift that is made.
fn search(hypothesis: &[WordId], reference: &[WordId], on_shift: impl FnMut(Shift)) -> u32 {
    if hypothesis.is_empty() || reference.is_empty() {
        return hypothesis.len().max(reference.len()) as u32;
    }
    thread_local!(static SEARCH: RefCell<ShiftSearch> = RefCell::default());
    SEARCH.with_borrow_mut(|search| search.run(hypothesis, reference, on_shift))
}

/// Moves the phrase at `start` to the gap before word `target`. Of two shifts, the greater is preferred: the
/// one with the longer phrase, then the earlier start, then the earlier target.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shift {
    length: usize,
    start: Reverse<usize>,
    target: Reverse<usize>,
}

impl Shift {
    /// Moves the phrase, and returns the first position that may have changed.
    fn apply(self, words: &mut [WordId]) -> usize {
        let Self { length, start: Reverse(start), target: Reverse(target) } = self;
        if target < start {
            words[target..start + length].rotate_right(length);
        } else {
            // A target inside the phrase names the position at which the phrase will start.
            let end = if target > start + length { target } else { words.len().min(target + length) };
            words[start..end].rotate_left(length);
        }
        start.min(target)
    }
}

/// A shift and the edit distance that remains after it. Of two trials, the greater is preferred.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Trial {
    distance: Reverse<u32>,
    shift: Shift,
}

/// The buffers of the greedy search, which each thread reuses.
#[derive(Default)]
struct ShiftSearch {
    /// The hypothesis, with the shifts made so far.
    words: Vec<WordId>,
    table: EditTable,
    /// Entry `j` is the number of hypothesis words that the alignment has passed after `j` reference words.
    aligned: Vec<usize>,
    /// For each hypothesis word, whether the alignment fails to match it.
    is_hypothesis_error: Vec<bool>,
    /// For each reference word, whether the alignment fails to match it.
    is_reference_error: Vec<bool>,
    /// The shifts proposed in the current round.
    shifts: Vec<Shift>,
    trial_words: Vec<WordId>,
    trial_table: EditTable,
}

impl ShiftSearch {
    /// Makes the best shift until none lowers the edit distance, and returns the total number of edits.
    fn run(&mut self, hypothesis: &[WordId], reference: &[WordId], mut on_shift: impl FnMut(Shift)) -> u32 {
        hypothesis.clone_into(&mut self.words);
        self.table.reset(hypothesis.len(), reference.len());
        self.trial_table.reset(hypothesis.len(), reference.len());
        let mut distance = self.table.fill(&self.words, reference, 0);
        let mut shifts_made = 0;
        let mut trials_left = MAX_TRIALS;
        loop {
            self.align(reference);
            self.propose(reference, trials_left);
            if self.shifts.len() >= trials_left {
                return shifts_made + distance;
            }
            trials_left -= self.shifts.len();
            match self.best_shift(reference) {
                Some(Trial { distance: Reverse(new_distance), shift }) if new_distance < distance => {
                    let changed = shift.apply(&mut self.words);
                    distance = self.table.fill(&self.words, reference, changed);
                    shifts_made += 1;
                    on_shift(shift);
                }
                _ => return shifts_made + distance,
            }
        }
    }

    /// Traces a cheapest path back through the table. On a tie it prefers a match or a substitution, then an
    /// extra word in the hypothesis, then a missing word.
    fn align(&mut self, reference: &[WordId]) {
        let mut i = self.words.len();
        let mut j = reference.len();
        refill(&mut self.aligned, j + 1, 0);
        refill(&mut self.is_hypothesis_error, i, true);
        refill(&mut self.is_reference_error, j, true);
        while i > 0 && j > 0 {
            let cost = self.table.get(i, j);
            let words_differ = self.words[i - 1] != reference[j - 1];
            self.aligned[j] = i;
            if cost == self.table.get(i - 1, j - 1) + u32::from(words_differ) {
                i -= 1;
                j -= 1;
                self.is_hypothesis_error[i] = words_differ;
                self.is_reference_error[j] = words_differ;
            } else if cost == self.table.get(i - 1, j) + 1 {
                i -= 1;
            } else {
                j -= 1;
            }
        }
    }

    /// Lists the shifts that move a misaligned phrase to where the reference has it. It stops early once the
    /// list reaches `limit`.
    fn propose(&mut self, reference: &[WordId], limit: usize) {
        self.shifts.clear();
        for start in 0..self.words.len() {
            for at in
                start.saturating_sub(MAX_SHIFT_DISTANCE)..reference.len().min(start + MAX_SHIFT_DISTANCE + 1)
            {
                let pairs = self.words[start..].iter().zip(&reference[at..]).take(MAX_PHRASE_LENGTH);
                for length in 1..=pairs.take_while(|(a, b)| a == b).count() {
                    // Both sides must have an error, and the phrase must not be aligned there already.
                    if self.is_hypothesis_error[start..start + length].contains(&true)
                        && self.is_reference_error[at..at + length].contains(&true)
                        && !(start + 1..=start + length).contains(&self.aligned[at + 1])
                    {
                        let targets = self.aligned[at..=at + length].chunk_by(|a, b| a == b);
                        let shift = |same: &[usize]| Shift {
                            length,
                            start: Reverse(start),
                            target: Reverse(same[0]),
                        };
                        self.shifts.extend(targets.map(shift));
                    }
                }
            }
            if self.shifts.len() >= limit {
                return;
            }
        }
    }

    /// Tries each proposed shift, and returns the one that leaves the smallest edit distance.
    fn best_shift(&mut self, reference: &[WordId]) -> Option<Trial> {
        self.shifts.sort_unstable();
        self.shifts.dedup();
        let trials = self.shifts.iter().map(|&shift| {
            self.trial_words.clone_from(&self.words);
            let changed = shift.apply(&mut self.trial_words);
            // The rows up to the first changed word are the same as before the shift.
            self.trial_table.copy_row_from(&self.table, changed);
            Trial { distance: Reverse(self.trial_table.fill(&self.trial_words, reference, changed)), shift }
        });
        trials.max()
    }
}

fn refill<T: Clone>(items: &mut Vec<T>, length: usize, value: T) {
    items.clear();
    items.resize(length, value);
}
