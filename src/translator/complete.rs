//! Completes a translation that a user has begun.

use serde::Serialize;

use super::translate::Translator;
use crate::consensus::default_scale;
use crate::error::{Error, Result};
use crate::lattice::NextWord;
use crate::search::check_length;
use crate::storage::catch_damage;
use crate::text::{JOINER, Sentence, Translation};

/// The most alternatives that are offered.
const ALTERNATIVES: usize = 5;

/// A translation that begins with a given prefix.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Completion {
    /// The whole translation. Its text begins with the prefix, byte for byte.
    #[serde(flatten)]
    pub translation: Translation,
    /// The ways to go on for one word, likeliest first.
    pub alternatives: Vec<Alternative>,
}

/// One way to go on from a prefix.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alternative {
    /// What to append to the prefix, up to the end of the next word.
    pub text: String,
    /// Its share of the search's probability, from 0 to 1.
    pub probability: f64,
}

impl Translator {
    /// Translates a line so that the translation begins with `prefix`, which may end inside a word.
    ///
    /// The next word is the one with the highest summed probability, and the rest is the best translation that
    /// has it. An empty prefix gives the plain translation.
    pub fn complete(&self, line: &str, prefix: &str) -> Result<Completion> {
        self.check_can_complete()?;
        let sentence = self.read(line)?;
        catch_damage(|| self.complete_sentence(&sentence, prefix))
    }

    /// Refuses settings that choose among whole translations.
    pub(crate) fn check_can_complete(&self) -> Result<()> {
        if self.minimum_risk.is_some() || !self.system.rescorers.is_empty() {
            return Err(Error::Refused(
                "a completion cannot be chosen by minimum Bayes risk or by a scorer".into(),
            ));
        }
        Ok(())
    }

    fn complete_sentence(&self, sentence: &Sentence, typed: &str) -> Result<Completion> {
        let running = self.decoder.running_text(sentence);
        let sentence = match running.as_ref().map(|running| running.words()) {
            None => sentence,
            Some([word]) if word.line() == sentence.line() => word,
            Some(_) if typed.is_empty() => {
                return Ok(Completion {
                    translation: self.translate_sentence(sentence),
                    alternatives: Vec::new(),
                });
            }
            Some(_) => {
                return Err(Error::Refused(
                    "this model translates word by word; complete one word at a time".into(),
                ));
            }
        };
        let prefix = self.system.model.text.read_prefix(sentence, typed);
        check_length(prefix.tokens.len())
            .map_err(|cause| Error::Refused(format!("the prefix is too long: {cause}")))?;
        let decoded = self.decoder.search_with_prefix(sentence, &prefix);
        let lattice = decoded.lattice();
        let scale = default_scale(self.weights());
        let known = prefix.tokens.len() - usize::from(prefix.ends_inside_word);
        let mut next_words = lattice.next_words(known, scale, ALTERNATIVES);
        // After a space, a mark that leans on the word before it is the last resort.
        let leans_left =
            |next: &NextWord| next.word.is_some_and(|word| lattice.word(word).starts_with(JOINER));
        if prefix.ends_in_space() && !next_words.iter().all(leans_left) {
            next_words.retain(|next| !leans_left(next));
        }

        let mut alternatives: Vec<Alternative> = Vec::new();
        for next in &next_words {
            let completed = decoded.completion(&prefix, &next.path, None).text;
            let text = first_word(&completed[typed.len()..]);
            match alternatives.iter_mut().find(|earlier| earlier.text == text) {
                Some(earlier) => earlier.probability = f64::min(earlier.probability + next.probability, 1.0),
                None if text.is_empty() => {}
                None => alternatives.push(Alternative { text: text.into(), probability: next.probability }),
            }
        }
        alternatives.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        let translation = if typed.is_empty() {
            self.choose(&decoded)
        } else {
            let path = next_words.into_iter().next().map(|next| next.path).unwrap_or_default();
            decoded.completion(&prefix, &path, self.confidence.as_ref())
        };
        Ok(Completion { translation, alternatives })
    }
}

/// The text up to the end of its first word, or nothing if it has none.
fn first_word(text: &str) -> &str {
    let Some(word) = text.split_whitespace().next() else { return "" };
    &text[..text.len() - text.trim_start().len() + word.len()]
}
