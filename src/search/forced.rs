//! Forced decoding: the same search, held to a given translation.

use std::ops::Range;

use hashbrown::HashSet;

use super::guide::Guide;
use super::options::{Choice, ChoiceId, Options};
use super::{Decoded, Decoder};
use crate::features::{Phrase, Step};
use crate::io::tokens;
use crate::model::PhraseTable;
use crate::text::{Coverage, WordId};

/// How far a search got towards a translation that it could not produce.
#[derive(Clone, Debug, PartialEq)]
pub struct Unreachable {
    /// The most words of it that any hypothesis produced.
    pub produced: usize,
    /// The source positions that were then still open.
    pub open: Vec<usize>,
}

/// Its state is the number of target words produced.
struct Target<'a> {
    table: &'a PhraseTable,
    words: Vec<&'a str>,
    ids: Vec<WordId>,
    /// Of the hypothesis that produced most, and covered most in doing so.
    furthest: (usize, Coverage),
}

impl<'a> Target<'a> {
    /// A copied word has none.
    fn ids_of(&self, choice: &Choice) -> &'a [WordId] {
        choice.row.map_or(&[], |row| self.table.entry(row).target())
    }
}

impl Guide for Target<'_> {
    const STATE_WIDTH: usize = 1;

    /// Keeps the phrases whose words and word pairs are all in the target, by their first word.
    fn arrange(&self, options: &mut Options) {
        let known: HashSet<&[WordId]> = self.ids.windows(1).chain(self.ids.windows(2)).collect();
        options.arrange(|choice| {
            let ids = self.ids_of(choice);
            ids.windows(ids.len().clamp(1, 2)).all(|piece| known.contains(piece)).then(|| ids.first())
        });
    }

    fn narrow(&self, state: &[u32], options: &Options, choices: Range<ChoiceId>) -> Range<ChoiceId> {
        let (all, wanted) = (options.choices(&choices), self.ids.get(state[state.len() - 1] as usize));
        if self.ids_of(&all[0]).is_empty() {
            return choices;
        }
        let before = all.partition_point(|it| self.ids_of(it).first() < wanted);
        let up_to = all.partition_point(|it| self.ids_of(it).first() <= wanted);
        choices.start + before as ChoiceId..choices.start + up_to as ChoiceId
    }

    fn allow(&mut self, state: &[u32], step: &Step, phrase: &Phrase, next: &mut [u32]) -> bool {
        let own = state.len() - 1;
        let (start, end) = (state[own] as usize, state[own] as usize + phrase.target_len());
        if !self.words.get(start..end).is_some_and(|words| phrase.target().eq(words.iter().copied())) {
            return false;
        }
        let progress =
            |(produced, coverage): (usize, Coverage)| (produced, coverage.gap() + coverage.covered_ahead());
        if progress((end, step.coverage)) > progress(self.furthest) {
            self.furthest = (end, step.coverage);
        }
        next[own] = end as u32;
        !step.is_last() || end == self.words.len()
    }
}

impl Decoder {
    /// The derivations of `target` from `line`. The beam and the table limit hold as in any search, but
    /// so few hypotheses fit a target that a beam of some thousands is quick, and loses none.
    pub fn force<'s>(&'s self, line: &'s str, target: &str) -> Result<Decoded<'s>, Unreachable> {
        let table = &self.system.model.table;
        let ids = tokens(target).map(|word| table.target_words().find(word).unwrap_or(WordId::MAX)).collect();
        let mut target = Target { table, words: tokens(target).collect(), ids, furthest: Default::default() };
        let length = tokens(line).count();
        self.run(line, true, &mut target).filter(|_| length > 0 || target.words.is_empty()).ok_or_else(|| {
            let (produced, coverage) = target.furthest;
            Unreachable { produced, open: (0..length).filter(|&at| !coverage.contains(at as u32)).collect() }
        })
    }
}
