//! Aligns new sentence pairs with what a phrase table knows.
//!
//! The short phrase pairs of a table, with the links inside them, stand in for the corpus that it was made from.
//! So no model has to store anything for alignment, and Moses' tables serve as well as ours.

use super::forms::{Forms, WHOLE, Word};
use super::jumps::JumpCounts;
use super::models::Models;
use super::pair::Pair;
use crate::error::Result;
use crate::model::{Entry, PhraseTable};
use crate::records::Observer;
use crate::text::WordId;
use crate::train::align::links::Point;
use crate::train::align::symmetrize::Symmetrization;

/// Phrase pairs with more source words than this add little but time.
const MAX_LENGTH: usize = 3;
/// A word of the corpus lies in about so many of those phrase pairs.
const PHRASES_PER_WORD: f32 = 5.0;
/// The first round finds origins, and the later ones can weigh them by fertility.
const ROUNDS: usize = 3;

/// An aligner that learns nothing from the pairs that it aligns. A pair gets the same links alone as among others.
pub(crate) struct TableAligner {
    forms: [Forms; 2],
    models: Models,
}

/// A phrase pair with at least one link.
struct Example<'a> {
    words: [&'a [WordId]; 2],
    entry: Entry<'a>,
    weight: f32,
}

impl TableAligner {
    /// Returns `None` if the table does not say which words of its phrases are linked.
    pub fn new(table: &PhraseTable) -> Option<Self> {
        let mut examples = Vec::new();
        for (source, rows) in table.source_phrases().filter(|(source, _)| source.len() <= MAX_LENGTH) {
            for entry in rows.map(|row| table.entry(row)).filter(|entry| !entry.alignment().is_empty()) {
                let weight = entry.count().unwrap_or(1).max(1) as f32 / PHRASES_PER_WORD;
                examples.push(Example { words: [source, entry.target()], entry, weight });
            }
        }
        if examples.is_empty() {
            return None;
        }
        let vocabularies = [table.source_words(), table.target_words()];
        let forms = [0, 1].map(|side| {
            let mut counts = vec![0.0; vocabularies[side].len()];
            for example in &examples {
                for &word in example.words[side] {
                    counts[word as usize] += example.weight;
                }
            }
            Forms::new(vocabularies[side], counts.into_iter())
        });
        let pair = |example: &Example| {
            let words = [0, 1].map(|side| forms[side].of_sentence(example.words[side]));
            let links = example.entry.alignment().iter().map(|link| link.map(u16::from));
            Pair::with_links(words, links, example.weight)
        };
        let mut models = Models::estimate(&forms, &Vec::from_iter(examples.iter().map(pair)));
        models.jumps = [0, 1].map(|side| JumpCounts::typical(side, forms[side].len(WHOLE)));
        Some(Self { forms, models })
    }

    /// The links of one pair, given as the model's tokens.
    pub fn align(
        &self,
        tokens: [&[&str]; 2],
        symmetrization: Symmetrization,
        observer: &dyn Observer,
    ) -> Result<Vec<Point>> {
        let words: [Vec<Word>; 2] =
            [0, 1].map(|side| tokens[side].iter().map(|token| self.forms[side].describe(token)).collect());
        let mut pair = Pair::new(words.each_ref().map(Vec::from_iter));
        for _ in 0..ROUNDS {
            self.models.realign(std::slice::from_mut(&mut pair), observer)?;
        }
        Ok(pair.into_links(symmetrization))
    }
}
