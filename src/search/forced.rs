//! Forced decoding: the ordinary search, constrained to produce a given translation.

use std::ops::Range;

use hashbrown::HashSet;

use super::constraint::Constraint;
use super::decoded::Decoded;
use super::decoder::Decoder;
use super::options::{OptionId, OptionTarget, TranslationOption, TranslationOptions};
use crate::features::{Phrase, Step};
use crate::io::tokens;
use crate::model::PhraseTable;
use crate::text::{Coverage, Sentence, WordId};

/// How far a search got towards a translation that it could not produce.
#[derive(Clone, Debug, PartialEq)]
pub struct Unreachable {
    /// The most words of the translation that any hypothesis produced.
    pub produced: usize,
    /// The source positions that this hypothesis had not yet translated.
    pub open: Vec<usize>,
}

impl Decoder {
    /// Finds the derivations of `target` from `sentence`.
    ///
    /// The beam and the table limit apply as in any search. However, so few hypotheses fit a target that a
    /// beam of some thousands is quick and loses none.
    pub fn force<'s>(&'s self, sentence: &'s Sentence, target: &str) -> Result<Decoded<'s>, Unreachable> {
        let table = &self.weighted.system.model.table;
        let mut constraint = TargetConstraint {
            table,
            words: tokens(target).collect(),
            ids: table.target_words().find_all(tokens(target)),
            furthest: Progress::default(),
        };
        let length = sentence.tokens().len();
        // The search of an empty line succeeds without asking the constraint, but produces no words.
        if let Some(decoded) = self.run(sentence, true, &mut constraint)
            && (length > 0 || constraint.words.is_empty())
        {
            return Ok(decoded);
        }
        let Progress { produced, coverage } = constraint.furthest;
        let open = (0..length).filter(|&position| !coverage.contains(position as u32)).collect();
        Err(Unreachable { produced, open })
    }
}

/// Allows only extensions that continue the target. Its state is the number of target words produced.
struct TargetConstraint<'a> {
    table: &'a PhraseTable,
    words: Vec<&'a str>,
    /// The ids of `words` in the table's target vocabulary.
    ids: Vec<WordId>,
    furthest: Progress,
}

/// How far a hypothesis has got in the target and in the source.
#[derive(Clone, Copy, Default)]
struct Progress {
    produced: usize,
    coverage: Coverage,
}

impl Progress {
    /// Whether this has produced more target words than `other`, or as many from more source words.
    fn is_beyond(self, other: Self) -> bool {
        (self.produced, self.covered()) > (other.produced, other.covered())
    }

    fn covered(self) -> u32 {
        self.coverage.gap() + self.coverage.covered_ahead()
    }
}

impl<'a> TargetConstraint<'a> {
    /// The ids of an option's target words. An option from outside the table has none.
    fn ids_of(&self, option: &TranslationOption) -> &'a [WordId] {
        match option.target {
            OptionTarget::Row(row) => self.table.entry(row).target(),
            OptionTarget::Given(_) => &[],
        }
    }
}

impl Constraint for TargetConstraint<'_> {
    const STATE_WIDTH: usize = 1;

    /// Keeps the options whose words and bigrams all occur in the target, and sorts them by their first word.
    fn prepare_options(&self, options: &mut TranslationOptions) {
        let in_target: HashSet<&[WordId]> = self.ids.windows(1).chain(self.ids.windows(2)).collect();
        options.filter_and_sort_by_key(|option| {
            let ids = self.ids_of(option);
            let may_fit = ids.windows(ids.len().clamp(1, 2)).all(|ngram| in_target.contains(ngram));
            may_fit.then(|| ids.first())
        });
    }

    /// Finds the options that begin with the next target word.
    fn narrow(&self, state: &[u32], options: &TranslationOptions, ids: Range<OptionId>) -> Range<OptionId> {
        let sorted = options.get_range(&ids);
        // An option without ids is sorted first, and may fit whatever the next word is.
        if self.ids_of(&sorted[0]).is_empty() {
            return ids;
        }
        let next_word = self.ids.get(state[state.len() - 1] as usize);
        let start = sorted.partition_point(|option| self.ids_of(option).first() < next_word);
        let end = sorted.partition_point(|option| self.ids_of(option).first() <= next_word);
        ids.start + start as OptionId..ids.start + end as OptionId
    }

    fn allow(&mut self, state: &[u32], step: &Step, phrase: &Phrase, next_state: &mut [u32]) -> bool {
        let own_column = state.len() - 1;
        let start = state[own_column] as usize;
        let end = start + phrase.target_len();
        if !self.words.get(start..end).is_some_and(|words| phrase.target().eq(words.iter().copied())) {
            return false;
        }
        let progress = Progress { produced: end, coverage: step.coverage };
        if progress.is_beyond(self.furthest) {
            self.furthest = progress;
        }
        next_state[own_column] = end as u32;
        !step.is_last() || end == self.words.len()
    }
}
