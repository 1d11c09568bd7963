//! Chooses the text to train on: skips unusable pairs, and holds out dev and test sets.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use rayon::prelude::*;

use super::align::Alignment;
use super::context::TaggedWords;
use super::corpus_files::{ParallelText, read_parallel};
use super::files::{read_alignment, read_tags};
use super::hold_out::{self, HeldOutSets, HoldOut, TranslatedSet, Unit};
use super::screening::{Lengths, Status, find_slip, statuses};
use super::settings::Settings;
use crate::error::{Error, Place, Result};
use crate::io::{read_lines, tokens};
use crate::storage::{hash_stored, hash_value};
use crate::text::{LinePair, Modes, Side, Tokenizer, mode_mismatch};

/// This limit keeps every position and count within 32 bits.
const MAX_TOKENS: usize = 200_000_000;

/// A corpus that has been read, checked and split into tokens.
#[derive(Clone)]
pub struct TrainingText {
    pub(super) modes: Modes,
    pub(super) tokenizer: Tokenizer,
    /// The source and target lines as the user wrote them.
    lines: ParallelText,
    /// The same lines as tokens.
    tokenized: ParallelText,
    statuses: Vec<Status>,
    monolingual: Vec<String>,
    alignment: Option<Alignment>,
    /// The lines of each word list, as the user wrote them.
    pub(super) word_lists: Vec<Vec<String>>,
    pub(super) tags: Option<TaggedWords>,
}

impl TrainingText {
    /// Reads every file that `settings` names.
    pub fn read(settings: &Settings, modes: Modes) -> Result<Self> {
        let [source, target, tsv] = [&settings.source, &settings.target, &settings.tsv].map(Option::as_deref);
        let mut lines = read_parallel(source, target, tsv, settings.column_names())?;
        if let Some(slip) = find_slip(&lines) {
            if slip.is_serious && !settings.allow_slips {
                let advice =
                    "mend the corpus, or train on it as it is with `--allow-slips` or `allow_slips: true`";
                return Err(slip.place.error(format!("{}; {advice}", slip.description)));
            }
            lines.notes.push(format!("{}: {}", slip.place, slip.description));
        }
        let mut tokenizer = Tokenizer::for_corpus(modes, &lines.source, &lines.target, &settings.protect)
            .map_err(Error::Refused)?;
        if settings.alignment.is_some() {
            tokenizer = tokenizer.for_given_alignment();
        }
        let split_all = |side| lines.side(side).par_iter().map(|line| tokenizer.split(side, line)).collect();
        let tokenized = ParallelText {
            source: split_all(Side::Source),
            target: split_all(Side::Target),
            ..Default::default()
        };
        let read_all =
            |paths: &[PathBuf]| -> Result<Vec<_>> { paths.iter().map(|path| read_lines(path)).collect() };
        let monolingual = read_all(&settings.monolingual)?.concat();
        let word_lists = read_all(&settings.word_lists)?;
        if let Some(empty) = word_lists.iter().position(|list| list.iter().all(|line| line.trim().is_empty()))
        {
            return Err(Place::file(&settings.word_lists[empty]).error("the file has no words"));
        }
        let tags = match &settings.tags {
            Some(path) => Some(read_tags(path)?),
            None => None,
        };

        let length = |line: &String| tokens(line).count();
        let lengths: Vec<_> = tokenized
            .source
            .par_iter()
            .zip(&tokenized.target)
            .map(|(source, target)| Lengths { source: length(source), target: length(target) })
            .collect();
        let unpaired = word_lists
            .par_iter()
            .flatten()
            .chain(&monolingual)
            .map(|line| length(&tokenizer.split(Side::Target, line)));
        let total =
            lengths.iter().map(|pair| pair.source + pair.target).sum::<usize>() + unpaired.sum::<usize>();
        if total > MAX_TOKENS {
            return Err(Error::Refused(format!("the text has {total} tokens; the limit is {MAX_TOKENS}")));
        }
        let corpus = source.or(tsv).unwrap_or(Path::new(""));
        let alignment = match &settings.alignment {
            Some(path) => Some(read_alignment(path, corpus, &lengths)?),
            None => None,
        };
        let statuses = statuses(&lines, &lengths, settings, modes, tokenizer.has_word_pairs());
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
    pub fn summary(&self) -> String {
        let reasons = [
            (Status::Empty, "skipped as empty"),
            (Status::Filler, "skipped as filler"),
            (Status::Untranslated, "skipped as untranslated"),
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

    /// Takes dev and test sets out of training. A source leaves with all its translations, which become its
    /// references, and the pairs that share one of those leave too.
    ///
    /// Words recur by nature. So word pairs that only share a target stay, and from the words of a running text
    /// single occurrences are taken.
    pub fn hold_out(&mut self, request: HoldOut) -> Result<HeldOutSets> {
        let is_running_text =
            self.tokenizer.has_word_pairs() && hold_out::is_running_text(self.written_pairs().into_iter());
        let sources = self.with_status(Status::Used).map(|id| (id, self.tokenized.source[id].as_str()));
        let mut units = hold_out::units_by_source(sources, request.seed);
        if is_running_text {
            units = hold_out::units_by_occurrence(units);
        }

        let mut rows = Vec::new();
        let mut take = |start| {
            let set = hold_out::take_set(&mut units, start, request.size, self.modes.is_spelling());
            rows.extend(set.iter().flat_map(|unit| &unit.rows));
            self.translated_set(&set)
        };
        let dev = request.dev.then(|| take(hold_out::DEV_START));
        let test = request.test.then(|| take(hold_out::TEST_START));
        self.remove_held_out(&rows);

        if self.is_empty() {
            let advice = "give `dev` and `test` sets, or lower `hold_out`";
            return Err(Error::Refused(format!(
                "too few distinct pairs to hold any out ({}); {advice}",
                self.summary()
            )));
        }
        Ok(HeldOutSets { dev, test })
    }

    fn translated_set(&self, units: &[Unit]) -> TranslatedSet {
        let source = |unit: &Unit| self.lines.source[unit.rows[0]].clone();
        let references =
            |unit: &Unit| hold_out::as_references(unit.rows.iter().map(|&id| self.lines.target[id].as_str()));
        TranslatedSet {
            source: units.iter().map(source).collect(),
            references: units.iter().map(references).collect(),
        }
    }

    /// Takes these rows out of training, and in a corpus of sentences all else that has one of their sentences.
    fn remove_held_out(&mut self, rows: &[usize]) {
        let has_recurring_lines = self.tokenizer.has_word_pairs() || self.modes.is_spelling();
        if !has_recurring_lines {
            let sentences = |side| rows.iter().map(|&id| self.tokenized.side(side)[id].clone()).collect();
            self.remove_sentences(&sentences(Side::Source), &sentences(Side::Target));
        }
        // The further copies of a sentence pair are counted as duplicates.
        let mut seen = HashSet::new();
        for &id in rows {
            if has_recurring_lines || seen.insert((&self.tokenized.source[id], &self.tokenized.target[id])) {
                self.statuses[id] = Status::HeldOut;
            }
        }
    }

    /// Takes out all that has one of these sources or targets, which are given as tokens.
    fn remove_sentences(&mut self, sources: &HashSet<String>, targets: &HashSet<String>) {
        for (id, status) in self.statuses.iter_mut().enumerate() {
            if matches!(status, Status::Used | Status::Overlong | Status::Mismatched)
                && (sources.contains(&self.tokenized.source[id])
                    || targets.contains(&self.tokenized.target[id]))
            {
                *status = Status::Duplicate;
            }
        }
        for lines in self.word_lists.iter_mut().chain([&mut self.monolingual]) {
            lines.retain(|line| !targets.contains(&self.tokenizer.split(Side::Target, line)));
        }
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
        let mut rest = self.clone();
        rest.remove_sentences(&split(Side::Source, sources), &split(Side::Target, targets));
        rest
    }

    /// Whether no pair is left to train on.
    pub fn is_empty(&self) -> bool {
        self.count(Status::Used) == 0
    }

    /// What the user should know before training starts.
    pub(super) fn notices(&self) -> impl Iterator<Item = String> {
        let mismatch = |(side, what)| mode_mismatch(what, self.lines.side(side), self.modes.of(side), false);
        let sides = Side::BOTH.into_iter().zip(["training source", "training target"]);
        self.lines.notes.iter().cloned().chain([self.summary()]).chain(sides.filter_map(mismatch))
    }

    /// One side of the pairs that are used, as tokens.
    pub(super) fn pairs(&self, side: Side) -> Vec<&str> {
        self.with_status(Status::Used).map(|id| self.tokenized.side(side)[id].as_str()).collect()
    }

    /// The same pairs as the user wrote them.
    pub(super) fn written_pairs(&self) -> Vec<LinePair<'_>> {
        self.with_status(Status::Used)
            .map(|id| (self.lines.source[id].as_str(), self.lines.target[id].as_str()))
            .collect()
    }

    /// The target text that only the language model learns from, as the user wrote it.
    pub(super) fn unpaired(&self) -> Vec<&str> {
        let skipped = self.with_status(Status::Overlong).chain(self.with_status(Status::Mismatched));
        let lines = skipped.map(|id| &self.lines.target[id]).chain(&self.monolingual);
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
