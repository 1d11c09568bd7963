//! Counting what a corpus does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Fewer examples than this show no habit.
const MIN_EXAMPLES: u32 = 3;

/// How often something happened, and how often it did not.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Rate {
    pub yes: u32,
    pub no: u32,
}

impl Rate {
    pub fn add(&mut self, happened: bool) {
        self.yes += u32::from(happened);
        self.no += u32::from(!happened);
    }

    pub fn share(self) -> f64 {
        f64::from(self.yes) / f64::from((self.yes + self.no).max(1))
    }

    /// Whether it usually happens, if there are enough examples to tell.
    pub fn is_usual(self) -> Option<bool> {
        (self.yes + self.no >= MIN_EXAMPLES).then_some(self.yes > self.no)
    }
}

/// How often each of several choices was made.
pub(super) struct Votes<T>(BTreeMap<T, u32>);

impl<T> Default for Votes<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Ord> Votes<T> {
    pub fn add(&mut self, choice: T) {
        *self.0.entry(choice).or_default() += 1;
    }

    /// The most frequent choice, if it has at least so many votes and so large a share of them.
    pub fn winner(self, min_votes: u32, min_share: f64) -> Option<T> {
        let total: u32 = self.0.values().sum();
        let (choice, votes) = self.0.into_iter().max_by_key(|&(_, votes)| votes)?;
        (votes >= min_votes && f64::from(votes) >= min_share * f64::from(total)).then_some(choice)
    }
}
