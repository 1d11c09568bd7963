//! Edit distance with moved phrases. The exact problem is NP-complete, so TER is defined by a greedy
//! search (Snover et al. 2006). The limits and tie-breaks here are those that give sacreBLEU's numbers.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;

use crate::text::WordId;

const LONGEST_PHRASE: usize = 10;
const FARTHEST_SHIFT: usize = 50;
const MOST_TRIALS: usize = 1000;
const HALF_BAND: usize = 25;
const UNREACHABLE: u32 = u32::MAX / 2;

/// The shifts, insertions, deletions and substitutions that turn `hypothesis` into `reference`.
pub(super) fn edits_with_shifts(hypothesis: &[WordId], reference: &[WordId]) -> u32 {
    search(hypothesis, reference, |_| ())
}

/// The positions of the words of `hypothesis`, in the order that TER's shifts leave them in.
pub fn shift_towards(hypothesis: &[WordId], reference: &[WordId]) -> Vec<u32> {
    let mut order = Vec::from_iter(0..hypothesis.len() as u32);
    search(hypothesis, reference, |shift| _ = shift.apply(&mut order));
    order
}

fn search(hypothesis: &[WordId], reference: &[WordId], on_shift: impl FnMut(Shift)) -> u32 {
    if hypothesis.is_empty() || reference.is_empty() {
        return hypothesis.len().max(reference.len()) as u32;
    }
    thread_local!(static SEARCH: RefCell<Search> = RefCell::default());
    SEARCH.with_borrow_mut(|search| search.run(hypothesis, reference, on_shift))
}

/// A move of the phrase at `start` to the gap before word `target`. The greater of two is preferred.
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
            // A target within the phrase is where the phrase will start.
            let end = if target > start + length { target } else { words.len().min(target + length) };
            words[start..end].rotate_left(length);
        }
        start.min(target)
    }
}

#[derive(Default)]
struct Search {
    words: Vec<WordId>,
    table: Table,
    /// For each number of reference words, the hypothesis words that the alignment has used by then.
    used: Vec<usize>,
    is_wrong: Vec<bool>,
    is_missed: Vec<bool>,
    shifts: Vec<Shift>,
    trial_words: Vec<WordId>,
    trial_table: Table,
}

impl Search {
    fn run(&mut self, hypothesis: &[WordId], reference: &[WordId], mut on_shift: impl FnMut(Shift)) -> u32 {
        hypothesis.clone_into(&mut self.words);
        self.table.lay_out(hypothesis.len(), reference.len());
        self.trial_table.lay_out(hypothesis.len(), reference.len());
        let mut distance = self.table.fill(&self.words, reference, 0);
        let (mut moves, mut trials_left) = (0, MOST_TRIALS);
        loop {
            self.align(reference);
            self.propose(reference, trials_left);
            if self.shifts.len() >= trials_left {
                return moves + distance;
            }
            trials_left -= self.shifts.len();
            match self.best_shift(reference) {
                Some((Reverse(shorter), shift)) if shorter < distance => {
                    let changed = shift.apply(&mut self.words);
                    distance = self.table.fill(&self.words, reference, changed);
                    moves += 1;
                    on_shift(shift);
                }
                _ => return moves + distance,
            }
        }
    }

    /// Traces a cheapest path back, preferring a pair of words, then a surplus word, then a missing one.
    fn align(&mut self, reference: &[WordId]) {
        let (mut i, mut j) = (self.words.len(), reference.len());
        refill(&mut self.used, j + 1, 0);
        refill(&mut self.is_wrong, i, true);
        refill(&mut self.is_missed, j, true);
        while i > 0 && j > 0 {
            let (cost, differ) = (self.table.get(i, j), self.words[i - 1] != reference[j - 1]);
            self.used[j] = i;
            if cost == self.table.get(i - 1, j - 1) + u32::from(differ) {
                (i, j) = (i - 1, j - 1);
                (self.is_wrong[i], self.is_missed[j]) = (differ, differ);
            } else if cost == self.table.get(i - 1, j) + 1 {
                i -= 1;
            } else {
                j -= 1;
            }
        }
    }

    /// Lists the moves of a misaligned phrase to where the reference has it, stopping once there are `enough`.
    fn propose(&mut self, reference: &[WordId], enough: usize) {
        self.shifts.clear();
        for start in 0..self.words.len() {
            for at in start.saturating_sub(FARTHEST_SHIFT)..reference.len().min(start + FARTHEST_SHIFT + 1) {
                let pairs = self.words[start..].iter().zip(&reference[at..]).take(LONGEST_PHRASE);
                for length in 1..=pairs.take_while(|(a, b)| a == b).count() {
                    if self.is_wrong[start..start + length].contains(&true)
                        && self.is_missed[at..at + length].contains(&true)
                        && !(start + 1..=start + length).contains(&self.used[at + 1])
                    {
                        let targets = self.used[at..=at + length].chunk_by(|a, b| a == b);
                        let shift = |same: &[usize]| Shift {
                            length,
                            start: Reverse(start),
                            target: Reverse(same[0]),
                        };
                        self.shifts.extend(targets.map(shift));
                    }
                }
            }
            if self.shifts.len() >= enough {
                return;
            }
        }
    }

    /// The proposal that leaves the least distance, and that distance.
    fn best_shift(&mut self, reference: &[WordId]) -> Option<(Reverse<u32>, Shift)> {
        self.shifts.sort_unstable();
        self.shifts.dedup();
        let trials = self.shifts.iter().map(|&shift| {
            self.trial_words.clone_from(&self.words);
            let changed = shift.apply(&mut self.trial_words);
            let last_shared_row = self.table.cells(changed);
            self.trial_table.costs[last_shared_row.clone()]
                .copy_from_slice(&self.table.costs[last_shared_row]);
            (Reverse(self.trial_table.fill(&self.trial_words, reference, changed)), shift)
        });
        trials.max()
    }
}

fn refill<T: Clone>(items: &mut Vec<T>, length: usize, value: T) {
    items.clear();
    items.resize(length, value);
}

/// Edit distances between prefixes, in a band around the diagonal.
#[derive(Default)]
struct Table {
    /// For each hypothesis prefix, the reference prefixes in the band and where their costs start.
    rows: Vec<(Range<usize>, usize)>,
    costs: Vec<u32>,
}

impl Table {
    fn lay_out(&mut self, height: usize, width: usize) {
        let slope = width as f64 / height as f64;
        // Steep rows need a wider band to overlap.
        let half = HALF_BAND + if slope / 2.0 > HALF_BAND as f64 { (slope / 2.0).ceil() as usize } else { 0 };
        self.rows.clear();
        self.costs.clear();
        self.rows.push((0..width + 1, 0));
        self.costs.extend(0..=width as u32);
        for i in 1..=height {
            let diagonal = (i as f64 * slope) as usize;
            let columns = diagonal.saturating_sub(half)..(diagonal + half).min(width + 1);
            self.rows.push((columns.clone(), self.costs.len()));
            self.costs.extend(columns.map(|_| UNREACHABLE));
        }
    }

    fn cells(&self, i: usize) -> Range<usize> {
        let (columns, start) = &self.rows[i];
        *start..start + columns.len()
    }

    fn get(&self, i: usize, j: usize) -> u32 {
        let (columns, start) = &self.rows[i];
        if columns.contains(&j) { self.costs[start + j - columns.start] } else { UNREACHABLE }
    }

    /// Computes the rows after row `known`, and returns the distance.
    fn fill(&mut self, words: &[WordId], reference: &[WordId], known: usize) -> u32 {
        for (i, &word) in words.iter().enumerate().skip(known) {
            let [(upper_columns, upper_start), (columns, start)] = [i, i + 1].map(|i| self.rows[i].clone());
            let (upper, row) = self.costs[upper_start..].split_at_mut(start - upper_start);
            let above = |j: usize| *upper.get(j.wrapping_sub(upper_columns.start)).unwrap_or(&UNREACHABLE);
            let (mut left, mut corner) = (UNREACHABLE, above(columns.start.wrapping_sub(1)));
            for (j, cell) in columns.zip(row) {
                let (up, differ) = (above(j), reference.get(j.wrapping_sub(1)) != Some(&word));
                left = (corner + u32::from(differ)).min(up + 1).min(left + 1);
                (*cell, corner) = (left, up);
            }
        }
        self.get(words.len(), reference.len())
    }
}
