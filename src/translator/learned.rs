//! What a translator has learned from corrected pairs.
//!
//! Their phrases form a cache beside the phrase table, as in Bertoldi, Cettolo and Federico (2013). Here a phrase
//! is scored by its counts and not by its age, and the language model stays as it is.

use compact_str::CompactString;
use hashbrown::HashMap;

use super::learned_file::LearnedPair;
use super::linking::{LONGEST_PHRASE, consistent_phrases, link};
use crate::error::{Error, Result};
use crate::io::tokens;
use crate::model::Model;
use crate::records::Origin;
use crate::search::check_length;
use crate::text::{PairToCheck, Sentence, Span, Suggestion, TokenKind};

/// The log score that a learned phrase loses for each source token.
const TOKEN_COST: f64 = 3.0;
/// The log score that it loses as a whole.
const PHRASE_COST: f64 = 4.0;
/// So many of a phrase's learned translations are offered.
const MOST_TRANSLATIONS: usize = 3;

/// The layer of learned pairs.
#[derive(Clone, Default)]
pub(super) struct Learned {
    /// By the source line, without the spaces at its ends.
    lessons: HashMap<String, Lesson>,
    /// The translations of each source phrase, the most frequent first.
    phrases: HashMap<CompactString, Vec<Counted>>,
}

/// All that one pair teaches.
#[derive(Clone)]
pub(super) struct Lesson {
    pair: LearnedPair,
    phrases: Vec<PhrasePair>,
}

/// Each side is forms with spaces between them.
#[derive(Clone)]
struct PhrasePair {
    source: CompactString,
    target: CompactString,
}

#[derive(Clone)]
struct Counted {
    target: CompactString,
    count: u32,
}

impl Lesson {
    /// Links a pair's words and finds its phrases.
    pub fn new(model: &Model, pair: LearnedPair) -> Result<Self> {
        if model.text.has_word_pairs() {
            return Err(Error::Refused("a model of words cannot learn; add the pair to its corpus".into()));
        }
        let sentence = model.text.read(&pair.source);
        let target = model.text.read_target(&sentence, &pair.target);
        let target = Vec::from_iter(tokens(&target));
        let source = sentence.forms();
        if source.is_empty() || target.is_empty() {
            return Err(Error::Refused("a pair needs both a source and a translation".into()));
        }
        check_length(source.len().max(target.len())).map_err(Error::Refused)?;

        let mut phrases = Vec::new();
        for phrase in consistent_phrases(source.len(), &link(&model.table, &source, &target)) {
            let tokens = &sentence.tokens()[phrase.source.range()];
            let target = &target[phrase.target];
            // Protected pieces are left to the model, which knows how to copy them.
            let is_safe = tokens.iter().all(|token| token.piece().is_none())
                && (!model.text.checks_pairs()
                    || model.text.is_faithful(
                        &PairToCheck { source: tokens, target, is_linked: &|_, _| false },
                        false,
                    ));
            if is_safe && tokens.iter().any(|token| token.kind == TokenKind::Word) {
                let source = source[phrase.source.range()].join(" ").into();
                phrases.push(PhrasePair { source, target: target.join(" ").into() });
            }
        }
        Ok(Self { pair, phrases })
    }
}

impl Learned {
    /// Adds a lesson, in place of any with the same source line.
    pub fn add(&mut self, lesson: Lesson) {
        self.forget(&lesson.pair.source);
        for PhrasePair { source, target } in &lesson.phrases {
            let translations = self.phrases.entry(source.clone()).or_default();
            let known = translations.iter().position(|known| known.target == target);
            let count = known.map_or(0, |at| translations.remove(at).count) + 1;
            // Among equals, the latest comes first.
            let place = translations.partition_point(|other| other.count > count);
            translations.insert(place, Counted { target: target.clone(), count });
        }
        self.lessons.insert(lesson.pair.source.trim().to_owned(), lesson);
    }

    /// Takes back what a source line taught, and says whether it had been learned.
    pub fn forget(&mut self, source: &str) -> bool {
        let Some(lesson) = self.lessons.remove(source.trim()) else { return false };
        for PhrasePair { source, target } in lesson.phrases {
            let translations = self.phrases.entry(source).or_default();
            if let Some(known) = translations.iter_mut().find(|known| known.target == target) {
                known.count -= 1;
            }
            translations.retain(|known| known.count > 0);
            translations.sort_by_key(|known| std::cmp::Reverse(known.count));
        }
        true
    }

    /// The corrected translation of a line.
    pub fn correction(&self, line: &str) -> Option<&str> {
        self.lessons.get(line.trim()).map(|lesson| lesson.pair.target.as_str())
    }

    /// Offers the learned phrases of a sentence. `scale` turns model scores into log probabilities.
    pub fn suggest(&self, sentence: &mut Sentence, scale: f64) {
        if self.lessons.is_empty() {
            return;
        }
        let length = sentence.tokens().len();
        for start in 0..length {
            let mut source = String::new();
            for end in start + 1..=length.min(start + LONGEST_PHRASE) {
                source.push_str(&sentence.tokens()[end - 1].form);
                let translations = self.phrases.get(source.as_str()).map_or(&[][..], Vec::as_slice);
                let total: u32 = translations.iter().map(|known| known.count).sum();
                for known in translations.iter().take(MOST_TRANSLATIONS) {
                    let share = f64::from(known.count) / f64::from(total + 1);
                    sentence.suggest(Suggestion {
                        span: Span { start: start as u32, end: end as u32 },
                        words: tokens(&known.target).map(CompactString::from).collect(),
                        origin: Origin::Learned,
                        penalty: (share.ln() - PHRASE_COST - TOKEN_COST * (end - start) as f64) / scale,
                        is_binding: false,
                    });
                }
                source.push(' ');
            }
        }
    }
}
