//! The learned rules.

use crate::parts::classes::table::WordClasses;
use crate::storage::{Array, Interner, stored_fields};

/// Sequences of source classes whose two parts often change places in translation.
pub struct Rules {
    /// The classes or tags of the source words.
    pub classes: WordClasses,
    /// For each rule, the length of its first part and then its classes.
    pub patterns: Interner<u32>,
    /// The share of its matches in which the parts did change places.
    pub rates: Array<f32>,
}

/// A rule that fits the words from `start` to `end`, whose second part begins at `middle`.
#[derive(Clone, Copy)]
pub struct Match {
    /// The rule's number.
    pub rule: u32,
    /// `start`, `middle` and `end`.
    pub bounds: [u32; 3],
}

impl Rules {
    /// The most words of a rule.
    pub const LONGEST: usize = 5;

    /// Visits every pattern that a sentence of classes has from `start` on, with its bounds.
    pub fn candidates(classes: &[u32], start: usize, mut visit: impl FnMut(&[u32], [usize; 3])) {
        let mut pattern = [0; Self::LONGEST + 1];
        for (length, &class) in (1..=Self::LONGEST).zip(&classes[start..]) {
            pattern[length] = class;
            for first in 1..length {
                pattern[0] = first as u32;
                visit(&pattern[..=length], [start, start + first, start + length]);
            }
        }
    }

    /// The rules that fit from `start` on.
    pub fn matches(&self, classes: &[u32], start: usize) -> Vec<Match> {
        let mut found = Vec::new();
        Self::candidates(classes, start, |pattern, bounds| {
            found.extend(
                self.patterns.find(pattern).map(|rule| Match { rule, bounds: bounds.map(|at| at as u32) }),
            );
        });
        found
    }
}

stored_fields!(Rules: classes, patterns, rates);
