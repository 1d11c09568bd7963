//! All that the user supplies beside the model: a glossary and learned pairs.

use std::sync::Arc;

use rayon::prelude::*;

use super::glossary::Glossary;
use super::learned::{Learned, Lesson};
use super::learned_file::LearnedPair;
use crate::consensus::default_scale;
use crate::error::{Error, Result};
use crate::model::{Model, Weights};
use crate::storage::catch_damage;
use crate::text::Sentence;

/// Clones share both parts, until one of them learns.
#[derive(Clone)]
pub(super) struct Supplied {
    glossary: Arc<Glossary>,
    pub learned: Arc<Learned>,
}

impl Supplied {
    pub fn new(model: &Model, glossary: Glossary, pairs: Vec<LearnedPair>) -> Result<Self> {
        if model.text.has_word_pairs() && !glossary.is_empty() {
            return Err(Error::Refused(
                "a model of words takes no glossary; add the terms to its corpus".into(),
            ));
        }
        let lessons: Vec<_> =
            pairs.into_par_iter().map(|pair| catch_damage(|| Lesson::new(model, pair))).collect();
        let mut learned = Learned::default();
        for lesson in lessons {
            learned.add(lesson?);
        }
        Ok(Self { glossary: Arc::new(glossary), learned: Arc::new(learned) })
    }

    /// Gives a sentence its correction, or else its terms and learned phrases.
    pub fn suggest(&self, model: &Model, weights: &Weights, sentence: &mut Sentence) {
        if let Some(correction) = self.learned.correction(sentence.line()) {
            return sentence.correct(&model.text, correction);
        }
        if !self.glossary.is_empty() {
            self.glossary.suggest(&model.text, sentence);
        }
        self.learned.suggest(sentence, default_scale(weights));
    }
}
