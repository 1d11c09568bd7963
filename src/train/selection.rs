//! Chooses the text to train on: skips unusable pairs, and holds out dev and test sets.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::align::Alignment;
use super::files::{read_alignment, read_parallel, read_tsv};
use super::settings::Settings;
use crate::error::{Error, Place, Result};
use crate::io::{read_lines, tokens};
use crate::storage::{hash_stored, hash_value};
use crate::text::{LinePair, Modes, Side, Tokenizer, mode_mismatch};

/// This limit keeps every position and count within 32 bits.
const MAX_TOKENS: usize = 200_000_000;

/// What becomes of a pair of the corpus.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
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
    pub(super) tokenizer: Tokenizer,
    /// The source and target lines as the user wrote them.
    lines: [Vec<String>; 2],
    /// The same lines as tokens.
    tokenized: [Vec<String>; 2],
    statuses: Vec<Status>,
    monolingual: Vec<String>,
    alignment: Option<Alignment>,
    /// The lines of each word list, as the user wrote them.
    pub(super) word_lists: Vec<Vec<String>>,
    /// Source words, and the tag of each.
    pub(super) tags: Option<[Vec<String>; 2]>,
}

impl TrainingText {
    /// Reads every file that `settings` names.
    pub fn read(settings: &Settings, modes: Modes) -> Result<Self> {
        let [source, target, tsv] = [&settings.source, &settings.target, &settings.tsv].map(Option::as_deref);
        let lines = read_parallel(source, target, tsv)?;
        let mut tokenizer =
            Tokenizer::for_corpus(modes, &lines[0], &lines[1], &settings.protect).map_err(Error::Refused)?;
        if settings.alignment.is_some() {
            tokenizer = tokenizer.for_given_alignment();
        }
        let split_all = |side, lines: &[String]| -> Vec<_> {
            lines.par_iter().map(|line| tokenizer.split(side, line)).collect()
        };
        let tokenized = Side::BOTH.map(|side| split_all(side, &lines[side as usize]));
        let read_all =
            |paths: &[PathBuf]| -> Result<Vec<_>> { paths.iter().map(|path| read_lines(path)).collect() };
        let monolingual = read_all(&settings.monolingual)?.concat();
        let word_lists = read_all(&settings.word_lists)?;
        if let Some(empty) = word_lists.iter().position(|list| list.iter().all(|line| line.trim().is_empty()))
        {
            return Err(Place::file(&settings.word_lists[empty]).error("the file has no words"));
        }
        let tags = match &settings.tags {
            Some(path) => Some(read_tsv(path)?),
            None => None,
        };

        let length = |line: &String| tokens(line).count();
        let lengths: Vec<_> = tokenized[0]
            .par_iter()
            .zip(&tokenized[1])
            .map(|(source, target)| [length(source), length(target)])
            .collect();
        let unpaired = word_lists
            .par_iter()
            .flatten()
            .chain(&monolingual)
            .map(|line| length(&tokenizer.split(Side::Target, line)));
        let total = lengths.as_flattened().iter().sum::<usize>() + unpaired.sum::<usize>();
        if total > MAX_TOKENS {
            return Err(Error::Refused(format!("the text has {total} tokens; the limit is {MAX_TOKENS}")));
        }
        let corpus = source.or(tsv).unwrap_or(Path::new(""));
        let alignment = match &settings.alignment {
            Some(path) => Some(read_alignment(path, corpus, &lengths)?),
            None => None,
        };
        let statuses = statuses(&lengths, settings, modes);
        let text =
            Self { modes, tokenizer, lines, tokenized, statuses, monolingual, alignment, word_lists, tags };
        if text.is_empty() {
            return Err(Place::file(corpus).error(format!("nothing to train on: {}", text.summary())));
        }
        Ok(text)
    }

    /// A hash of all that would be trained on.
    pub fn digest(&self) -> u64 {
        let links = self.alignment().map(|alignment| hash_stored(&alignment));
        let pairs = self.written_pairs();
        hash_value(&(pairs, self.unpaired(), links, &self.word_lists, &self.tags))
    }

    /// The number of pairs with a status.
    fn count(&self, status: Status) -> usize {
        self.with_status(status).count()
    }

    /// Says how many pairs are used, and why the others are not.
    fn summary(&self) -> String {
        let reasons = [
            (Status::Empty, "skipped as empty"),
            (Status::Overlong, "skipped as overlong"),
            (Status::Mismatched, "skipped as badly matched in length"),
            (Status::HeldOut, "held out"),
            (Status::Duplicate, "left out as duplicates of held-out sentences"),
        ];
        let mut summary = format!("{} of {} pairs used", self.count(Status::Used), self.statuses.len());
        for (status, reason) in reasons {
            let count = self.count(status);
            if count > 0 {
                summary += &format!(", {count} {reason}");
            }
        }
        summary
    }

    /// The size of a held-out set, unless the user gives one: a tenth of the corpus, up to a limit.
    pub fn default_hold_out(&self) -> usize {
        (self.count(Status::Used) / 10).clamp(1, if self.modes.is_spelling() { 4000 } else { 1000 })
    }

    /// Takes up to `size` random pairs out of training, and returns their source and target lines.
    /// Pairs that share a sentence with them leave too, except in spelling, where words recur by nature.
    pub fn hold_out(&mut self, size: usize, seed: u64) -> Result<[Vec<String>; 2]> {
        let mut order: Vec<usize> = self.with_status(Status::Used).collect();
        order.shuffle(&mut Pcg64::seed_from_u64(seed));
        let mut taken: [HashSet<&str>; 2] = Default::default();
        let is_taken = |taken: &[HashSet<&str>; 2], id: usize| {
            !self.modes.is_spelling()
                && (0..2).any(|side| taken[side].contains(self.tokenized[side][id].as_str()))
        };
        let mut chosen = Vec::new();
        for id in order {
            if chosen.len() < size && !is_taken(&taken, id) {
                for (taken, lines) in taken.iter_mut().zip(&self.tokenized) {
                    taken.insert(&lines[id]);
                }
                self.statuses[id] = Status::HeldOut;
                chosen.push(id);
            }
        }
        for (id, status) in self.statuses.iter_mut().enumerate() {
            if !matches!(status, Status::HeldOut | Status::Empty) && is_taken(&taken, id) {
                *status = Status::Duplicate;
            }
        }
        for lines in self.word_lists.iter_mut().chain([&mut self.monolingual]) {
            lines.retain(|line| {
                self.modes.is_spelling()
                    || !taken[1].contains(self.tokenizer.split(Side::Target, line).as_str())
            });
        }
        if self.is_empty() {
            let advice = "give `dev` and `test` sets, or lower `hold_out`";
            return Err(Error::Refused(format!(
                "too few distinct pairs to hold any out ({}); {advice}",
                self.summary()
            )));
        }
        chosen.sort_unstable();
        Ok(self.lines.each_ref().map(|lines| chosen.iter().map(|&id| lines[id].clone()).collect()))
    }

    /// How many of these source lines are also trained on.
    pub fn overlap(&self, sources: &[String]) -> usize {
        let known: HashSet<&str> = self.pairs(Side::Source).into_iter().collect();
        sources
            .iter()
            .filter(|line| known.contains(self.tokenizer.split(Side::Source, line).as_str()))
            .count()
    }

    /// The same text, less everything that shares a sentence with these sources or targets.
    pub fn without(&self, sources: &[String], targets: &[String]) -> Self {
        let split =
            |side, lines: &[String]| lines.iter().map(|line| self.tokenizer.split(side, line)).collect();
        let taken: [HashSet<String>; 2] = [split(Side::Source, sources), split(Side::Target, targets)];
        let mut rest = self.clone();
        for (id, status) in rest.statuses.iter_mut().enumerate() {
            if (0..2).any(|side| taken[side].contains(&self.tokenized[side][id])) {
                *status = Status::HeldOut;
            }
        }
        for lines in rest.word_lists.iter_mut().chain([&mut rest.monolingual]) {
            lines.retain(|line| !taken[1].contains(&self.tokenizer.split(Side::Target, line)));
        }
        rest
    }

    /// Whether no pair is left to train on.
    pub fn is_empty(&self) -> bool {
        self.count(Status::Used) == 0
    }

    /// What the user should know before training starts.
    pub(super) fn notices(&self) -> impl Iterator<Item = String> {
        let mismatch =
            |(side, what)| mode_mismatch(what, &self.lines[side as usize], self.modes.of(side), false);
        let sides = Side::BOTH.into_iter().zip(["training source", "training target"]);
        std::iter::once(self.summary()).chain(sides.filter_map(mismatch))
    }

    /// One side of the pairs that are used, as tokens.
    pub(super) fn pairs(&self, side: Side) -> Vec<&str> {
        self.with_status(Status::Used).map(|id| self.tokenized[side as usize][id].as_str()).collect()
    }

    /// The same pairs as the user wrote them.
    pub(super) fn written_pairs(&self) -> Vec<LinePair<'_>> {
        self.with_status(Status::Used)
            .map(|id| (self.lines[0][id].as_str(), self.lines[1][id].as_str()))
            .collect()
    }

    /// The target text that only the language model learns from, as the user wrote it.
    pub(super) fn unpaired(&self) -> Vec<&str> {
        let skipped = self.with_status(Status::Overlong).chain(self.with_status(Status::Mismatched));
        let lines = skipped.map(|id| &self.lines[1][id]).chain(&self.monolingual);
        lines.map(String::as_str).filter(|line| !line.trim_ascii().is_empty()).collect()
    }

    /// The user's alignment of the pairs that are used.
    pub(super) fn alignment(&self) -> Option<Alignment> {
        self.alignment.as_ref().map(|all| self.with_status(Status::Used).map(|id| &all[id]).collect())
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = usize> {
        (0..self.statuses.len()).filter(move |&id| self.statuses[id] == status)
    }
}

/// Decides from its two lengths whether each pair can be trained on.
fn statuses(lengths: &[[usize; 2]], settings: &Settings, modes: Modes) -> Vec<Status> {
    let [longest_source, longest_target] =
        Side::BOTH.map(|side| settings.max_sentence_length(modes.of(side)));
    let by_length = |&[source, target]: &[usize; 2]| {
        if source == 0 || target == 0 {
            Status::Empty
        } else if source > longest_source || target > longest_target {
            Status::Overlong
        } else {
            Status::Used
        }
    };
    // Characters outnumber words, so each side is measured against its own usual length.
    let fitting = lengths.iter().filter(|pair| by_length(pair) == Status::Used);
    let [source_total, target_total] =
        [0, 1].map(|side| fitting.clone().map(|pair| pair[side]).sum::<usize>() as f64);
    let status = |pair: &[usize; 2]| {
        let ratio = (pair[0] as f64 / source_total) / (pair[1] as f64 / target_total);
        match by_length(pair) {
            Status::Used if ratio.max(1.0 / ratio) > settings.max_length_ratio => Status::Mismatched,
            status => status,
        }
    };
    lengths.iter().map(status).collect()
}
