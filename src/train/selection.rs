//! Chooses the text to train on: skips unusable pairs, and holds out dev and test sets.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::files::{read_alignment, read_parallel, read_tsv};
use super::{Alignment, Settings};
use crate::error::{Error, Place, Result};
use crate::io::{read_lines, tokens};
use crate::text::{Modes, Side, mode_mismatch};

/// Keeps every position and count within 32 bits.
const MAX_TOKENS: usize = 200_000_000;

/// What becomes of a pair of the corpus.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    /// It is trained on.
    Used,
    /// A side has no tokens.
    Empty,
    /// A side has too many tokens. The language model still learns from it.
    Overlong,
    /// The two sides' lengths do not fit. The language model still learns from it.
    Mismatched,
    /// It is part of a dev or test set.
    HeldOut,
    /// It shares a sentence with a pair that is held out.
    Duplicate,
}

/// A corpus that has been read, checked and split into tokens.
#[derive(Clone)]
pub struct TrainingText {
    pub(super) modes: Modes,
    /// The source and target lines as the user wrote them.
    lines: [Vec<String>; 2],
    /// The same lines as tokens.
    split: [Vec<String>; 2],
    fates: Vec<Fate>,
    monolingual: Vec<String>,
    alignment: Option<Alignment>,
    /// The lines of each word list, as tokens.
    pub(super) word_lists: Vec<Vec<String>>,
    /// Source words, and the tag of each.
    pub(super) tags: Option<[Vec<String>; 2]>,
}

impl TrainingText {
    /// Reads every file that `settings` names.
    pub fn read(settings: &Settings, modes: Modes) -> Result<Self> {
        let [source, target, tsv] = [&settings.source, &settings.target, &settings.tsv].map(Option::as_deref);
        let lines = read_parallel(source, target, tsv)?;
        let split_all = |side, lines: &[String]| -> Vec<_> {
            lines.par_iter().map(|line| modes.split(side, line)).collect()
        };
        let split = Side::BOTH.map(|side| split_all(side, &lines[side as usize]));
        let read_all = |paths: &[PathBuf]| -> Result<Vec<_>> {
            paths.iter().map(|path| Ok(split_all(Side::Target, &read_lines(path)?))).collect()
        };
        let (monolingual, word_lists) =
            (read_all(&settings.monolingual)?.concat(), read_all(&settings.word_lists)?);
        if let Some(empty) = word_lists.iter().position(|list| list.iter().all(String::is_empty)) {
            return Err(Place::file(&settings.word_lists[empty]).error("the file has no words"));
        }
        let tags = settings.tags.as_deref().map(read_tsv).transpose()?;

        let length = |line: &String| tokens(line).count();
        let lengths: Vec<_> =
            split[0].par_iter().zip(&split[1]).map(|(a, b)| [length(a), length(b)]).collect();
        let unpaired = word_lists.iter().flatten().chain(&monolingual).map(length);
        let total = lengths.as_flattened().iter().copied().chain(unpaired).sum::<usize>();
        if total > MAX_TOKENS {
            return Err(Error::Refused(format!("the text has {total} tokens; the limit is {MAX_TOKENS}")));
        }
        let corpus = source.or(tsv).unwrap_or(Path::new(""));
        let alignment =
            settings.alignment.as_ref().map(|path| read_alignment(path, corpus, &lengths)).transpose()?;
        let fates = fates(&lengths, settings, modes);
        let text = Self { modes, lines, split, fates, monolingual, alignment, word_lists, tags };
        match text.count(Fate::Used) {
            0 => Err(Place::file(corpus).error(format!("nothing to train on: {}", text.tally()))),
            _ => Ok(text),
        }
    }

    /// A hash of all that would be trained on.
    pub fn digest(&self) -> u64 {
        let links = self.alignment().map(|alignment| crate::storage::fingerprint(&alignment));
        let pairs = Side::BOTH.map(|side| self.pairs(side));
        crate::storage::digest(&(pairs, self.unpaired(), links, &self.word_lists, &self.tags))
    }

    /// The number of pairs with a fate.
    fn count(&self, fate: Fate) -> usize {
        self.with_fate(fate).count()
    }

    /// Says how many pairs are used, and why the others are not.
    fn tally(&self) -> String {
        let reasons = [
            (Fate::Empty, "skipped as empty"),
            (Fate::Overlong, "skipped as overlong"),
            (Fate::Mismatched, "skipped as badly matched in length"),
            (Fate::HeldOut, "held out"),
            (Fate::Duplicate, "left out as duplicates of held-out sentences"),
        ];
        let others =
            reasons.map(|(fate, reason)| (self.count(fate), reason)).into_iter().filter(|&(n, _)| n > 0);
        let others: String = others.map(|(count, reason)| format!(", {count} {reason}")).collect();
        format!("{} of {} pairs used{others}", self.count(Fate::Used), self.fates.len())
    }

    /// The size of a held-out set, unless the user gives one: a tenth of the corpus, within reason.
    pub fn default_hold_out(&self) -> usize {
        (self.count(Fate::Used) / 10).clamp(1, if self.modes.is_spelling() { 4000 } else { 1000 })
    }

    /// Takes up to `size` random pairs out of training, and returns their source and target lines.
    /// Pairs that share a sentence with them leave too, except in spelling, where words recur by nature.
    pub fn hold_out(&mut self, size: usize, seed: u64) -> Result<[Vec<String>; 2]> {
        let mut order: Vec<usize> = self.with_fate(Fate::Used).collect();
        order.shuffle(&mut Pcg64::seed_from_u64(seed));
        let mut taken: [HashSet<&str>; 2] = Default::default();
        let is_taken = |taken: &[HashSet<&str>; 2], id: usize| {
            !self.modes.is_spelling()
                && (0..2).any(|side| taken[side].contains(self.split[side][id].as_str()))
        };
        let mut chosen = Vec::new();
        for id in order {
            if chosen.len() < size && !is_taken(&taken, id) {
                (0..2).for_each(|side| _ = taken[side].insert(&self.split[side][id]));
                self.fates[id] = Fate::HeldOut;
                chosen.push(id);
            }
        }
        for (id, fate) in self.fates.iter_mut().enumerate() {
            if !matches!(fate, Fate::HeldOut | Fate::Empty) && is_taken(&taken, id) {
                *fate = Fate::Duplicate;
            }
        }
        for lines in self.word_lists.iter_mut().chain([&mut self.monolingual]) {
            lines.retain(|line| self.modes.is_spelling() || !taken[1].contains(line.as_str()));
        }
        if self.count(Fate::Used) == 0 {
            let advice = "give `dev` and `test` sets, or lower `hold_out`";
            return Err(Error::Refused(format!(
                "too few distinct pairs to hold any out ({}); {advice}",
                self.tally()
            )));
        }
        chosen.sort_unstable();
        Ok(self.lines.each_ref().map(|lines| chosen.iter().map(|&id| lines[id].clone()).collect()))
    }

    /// How many of these source lines are also trained on.
    pub fn overlap(&self, sources: &[String]) -> usize {
        let known: HashSet<&str> = self.pairs(Side::Source).into_iter().collect();
        sources.iter().filter(|line| known.contains(self.modes.split(Side::Source, line).as_str())).count()
    }

    /// The same text, less everything that shares a sentence with these sources or targets.
    pub fn without(&self, sources: &[String], targets: &[String]) -> Self {
        let split = |side, lines: &[String]| lines.iter().map(|line| self.modes.split(side, line)).collect();
        let taken: [HashSet<String>; 2] = [split(Side::Source, sources), split(Side::Target, targets)];
        let mut rest = self.clone();
        let is_taken = |&(id, _): &(usize, _)| (0..2).any(|side| taken[side].contains(&self.split[side][id]));
        rest.fates.iter_mut().enumerate().filter(is_taken).for_each(|(_, fate)| *fate = Fate::HeldOut);
        let unpaired = rest.word_lists.iter_mut().chain([&mut rest.monolingual]);
        unpaired.for_each(|lines| lines.retain(|line| !taken[1].contains(line)));
        rest
    }

    /// Whether no pair is left to train on.
    pub fn is_empty(&self) -> bool {
        self.count(Fate::Used) == 0
    }

    /// What the user should know before training starts.
    pub(super) fn notices(&self) -> impl Iterator<Item = String> {
        let mismatch = |(side, what)| mode_mismatch(what, &self.lines[side as usize], self.modes.of(side));
        let sides = Side::BOTH.into_iter().zip(["training source", "training target"]);
        std::iter::once(self.tally()).chain(sides.filter_map(mismatch))
    }

    /// One side of the pairs that are used, as tokens.
    pub(super) fn pairs(&self, side: Side) -> Vec<&str> {
        self.with_fate(Fate::Used).map(|id| self.split[side as usize][id].as_str()).collect()
    }

    /// The target text that only the language model learns from, as tokens.
    pub(super) fn unpaired(&self) -> Vec<&str> {
        let skipped = self.with_fate(Fate::Overlong).chain(self.with_fate(Fate::Mismatched));
        let lines = skipped.map(|id| &self.split[1][id]).chain(&self.monolingual);
        lines.map(String::as_str).filter(|line| !line.is_empty()).collect()
    }

    /// The user's alignment of the pairs that are used.
    pub(super) fn alignment(&self) -> Option<Alignment> {
        self.alignment.as_ref().map(|all| self.with_fate(Fate::Used).map(|id| &all[id]).collect())
    }

    fn with_fate(&self, fate: Fate) -> impl Iterator<Item = usize> {
        (0..self.fates.len()).filter(move |&id| self.fates[id] == fate)
    }
}

fn fates(lengths: &[[usize; 2]], settings: &Settings, modes: Modes) -> Vec<Fate> {
    let [longest_source, longest_target] =
        Side::BOTH.map(|side| settings.max_sentence_length(modes.of(side)));
    let by_length = |&[n, m]: &[usize; 2]| match (n.min(m), n > longest_source || m > longest_target) {
        (0, _) => Fate::Empty,
        (_, true) => Fate::Overlong,
        (_, false) => Fate::Used,
    };
    // Characters outnumber words, so each side is measured against its own usual length.
    let fitting = lengths.iter().filter(|pair| by_length(pair) == Fate::Used);
    let totals = [0, 1].map(|side| fitting.clone().map(|pair| pair[side]).sum::<usize>() as f64);
    let fate = |pair: &[usize; 2]| {
        let ratio = (pair[0] as f64 / totals[0]) / (pair[1] as f64 / totals[1]);
        match by_length(pair) {
            Fate::Used if ratio.max(1.0 / ratio) > settings.max_length_ratio => Fate::Mismatched,
            fate => fate,
        }
    };
    lengths.iter().map(fate).collect()
}
