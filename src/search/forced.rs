//! Forced decoding: the same search, held to a given translation.

use super::beam::Guide;
use super::options::Options;
use super::{Decoded, Decoder};
use crate::features::{Phrase, Step};
use crate::text::{Coverage, WordId, tokens};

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
    words: Vec<&'a str>,
    /// Of the hypothesis that produced most, and covered most in doing so.
    furthest: (usize, Coverage),
}

impl Guide for Target<'_> {
    const STATE_WIDTH: usize = 1;

    fn narrow(&self, options: &mut Options, decoder: &Decoder) {
        let table = &decoder.system.model.table;
        let ids = Vec::from_iter(
            self.words.iter().map(|word| table.target_words().find(word).unwrap_or(WordId::MAX)),
        );
        options.retain(|row| {
            let phrase = table.entry(row).target();
            (0..=ids.len()).any(|at| ids[at..].starts_with(phrase))
        });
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

impl Decoder<'_> {
    /// The derivations of `target` from `line`. The beam and the table limit hold as in any search, but
    /// so few hypotheses fit a target that a beam of some thousands is quick, and loses none.
    pub fn force<'s>(&'s self, line: &'s str, target: &str) -> Result<Decoded<'s>, Unreachable> {
        let mut target = Target { words: tokens(target).collect(), furthest: Default::default() };
        let length = tokens(line).count();
        self.run(line, true, &mut target).filter(|_| length > 0 || target.words.is_empty()).ok_or_else(|| {
            let (produced, coverage) = target.furthest;
            Unreachable { produced, open: (0..length).filter(|&at| !coverage.contains(at as u32)).collect() }
        })
    }
}
