//! The learned reordering rules, and how they are matched against a sentence.

use crate::storage::{Array, Interner, stored_fields};
use crate::train::WordClasses;

/// The most words that a rule covers.
const MAX_LENGTH: usize = 5;

/// Sequences of source classes whose two halves often change places in translation.
pub struct Rules {
    /// The classes or tags of the source words.
    pub classes: WordClasses,
    /// For each rule, the length of its first half and then its classes.
    pub patterns: Interner<u32>,
    /// For each rule, the share of its matches in which the halves did change places.
    pub rates: Array<f32>,
}

/// Two neighbouring runs of source words: `start..middle` and `middle..end`.
#[derive(Clone, Copy)]
pub struct Halves {
    pub start: u32,
    pub middle: u32,
    pub end: u32,
}

/// A rule, and the words of a sentence that it fits.
#[derive(Clone, Copy)]
pub struct Match {
    pub rule: u32,
    pub halves: Halves,
}

impl Rules {
    /// The rules that fit a sentence of classes from `start` on.
    pub fn matches(&self, classes: &[u32], start: usize) -> Vec<Match> {
        let mut matches = Vec::new();
        for_each_pattern(classes, start, |pattern, halves| {
            if let Some(rule) = self.patterns.find(pattern) {
                matches.push(Match { rule, halves });
            }
        });
        matches
    }
}

/// Visits every pattern that a sentence of classes has from `start` on.
pub fn for_each_pattern(classes: &[u32], start: usize, mut visit: impl FnMut(&[u32], Halves)) {
    let mut pattern = [0; MAX_LENGTH + 1];
    for (length, &class) in (1..=MAX_LENGTH).zip(&classes[start..]) {
        pattern[length] = class;
        for first_length in 1..length as u32 {
            pattern[0] = first_length;
            let start = start as u32;
            visit(
                &pattern[..=length],
                Halves { start, middle: start + first_length, end: start + length as u32 },
            );
        }
    }
}

stored_fields!(Rules: classes, patterns, rates);
