//! Decides which analysis of an unseen word is safe enough to offer to the search.
//!
//! A copied word shows the reader that it was not translated, and a wrong guess does not. So a guess needs
//! evidence of its own: an ending that the corpus has shown to be a mere inflection, or parts that the corpus has
//! shown to be parts of other compounds. Names and number words have neither.

use std::sync::OnceLock;

use super::vocabulary::WordId;
use super::word_forms::{Analysis, WordForms};

/// A guess is made only if guesses like it were right this often. The test in training is strict, since it
/// counts a synonym as wrong.
pub(super) const MIN_RELIABILITY: f32 = 0.5;

/// An ending with no record of its own counts as this much less reliable than endings of its shape.
const UNSEEN_ENDING: f32 = 0.5;
/// What the odds of a compound are multiplied by for a part that no other compound has in that place.
const NEW_PART: f32 = 0.5;
/// The same for a part that one has.
const KNOWN_PART: f32 = 1.5;

/// Reads seen compounds as their parts, and guesses at unseen words.
#[derive(Clone, Debug)]
pub(super) struct Guesser {
    pub forms: WordForms,
    /// For each word, how often it is a part of the compounds that training split. It is counted on first use.
    uses: OnceLock<Vec<PartUses>>,
}

#[derive(Clone, Copy, Debug, Default)]
struct PartUses {
    as_head: u32,
    as_tail: u32,
}

/// The known words to translate in place of one word.
pub(super) struct Reading<'a> {
    pub parts: Vec<&'a str>,
    /// For a guess, how often guesses like it were right.
    pub reliability: Option<f32>,
}

struct RatedAnalysis {
    analysis: Analysis,
    reliability: f32,
}

impl Guesser {
    pub fn new(forms: WordForms) -> Self {
        Self { forms, uses: OnceLock::new() }
    }

    /// How to read a word, unless it stays as it is.
    pub fn read(&self, word: &str) -> Option<Reading<'_>> {
        let forms = &self.forms;
        match forms.words.find(word) {
            Some(id) if forms.splits[id as usize].is_empty() => None,
            Some(id) => Some(Reading { parts: forms.split_seen(vec![id]), reliability: None }),
            None if forms.foreign.find(word).is_some() => None,
            None => {
                let RatedAnalysis { analysis, reliability } = self.guess(word, true)?;
                Some(Reading { parts: forms.split_seen(analysis.parts), reliability: Some(reliability) })
            }
        }
    }

    /// The best analysis that is reliable enough, and more so than taking the word for a name.
    fn guess(&self, word: &str, may_guess_tail: bool) -> Option<RatedAnalysis> {
        let forms = &self.forms;
        let guess_tail =
            |tail: &str| if may_guess_tail { Some(self.guess(tail, false)?.analysis.parts) } else { None };
        let compounds = forms.compounds(word, &guess_tail).into_iter();
        let compounds = compounds
            .map(|analysis| RatedAnalysis { reliability: self.compound_reliability(&analysis), analysis });
        let inflections = forms.inflections(word).into_iter();
        let inflections = inflections.map(|analysis| RatedAnalysis {
            reliability: forms.rate(&analysis.pattern, UNSEEN_ENDING * forms.rate(&analysis.family, 0.0)),
            analysis,
        });
        let least = MIN_RELIABILITY.max(forms.copy_rate(word));
        let merit = |rated: &RatedAnalysis| forms.merit(&rated.analysis, rated.reliability);
        compounds
            .chain(inflections)
            .filter(|rated| rated.reliability >= least)
            .max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }

    /// The pattern's rate, as odds, is raised by each part that other compounds have and lowered by each other one.
    fn compound_reliability(&self, analysis: &Analysis) -> f32 {
        let uses =
            |part: Option<&WordId>| part.map_or(PartUses::default(), |&part| self.uses()[part as usize]);
        let factor = |count: u32| if count == 0 { NEW_PART } else { KNOWN_PART };
        let rate = self.forms.smoothed_rate(analysis);
        let odds = rate / (1.0 - rate)
            * factor(uses(analysis.parts.first()).as_head)
            * factor(uses(analysis.parts.last()).as_tail);
        odds / (1.0 + odds)
    }

    fn uses(&self) -> &[PartUses] {
        self.uses.get_or_init(|| {
            let mut uses = vec![PartUses::default(); self.forms.words.len()];
            for parts in self.forms.splits.iter() {
                if let [head, .., tail] = *parts {
                    uses[head as usize].as_head += 1;
                    uses[tail as usize].as_tail += 1;
                }
            }
            uses
        })
    }
}
