//! Analyses a rare word as known ones: a compound as its parts (Koehn and Knight 2003), and an inflected form as
//! another form of its stem (Habash 2008).
//!
//! Unlike those papers, this knows no language's joints or endings. Each analysis follows a pattern, such as
//! `-aron` to `-ar`, and training counts how often the translation bore a pattern's analyses out.

use super::letters::{Alphabet, Case};
use super::vocabulary::{Vocabulary, WordId};
use crate::storage::{Array, Ragged, stored_fields};

/// The fewest letters in a part of a compound, or in a stem.
pub(super) const SHORTEST_PART: usize = 3;
/// The most letters between two parts, as the `s` in `Arbeitskleidung`.
const LONGEST_JOINT: usize = 2;
const LONGEST_ENDING: usize = 6;
const LONGEST_WORD: usize = 60;
/// The most forms of one stem that are looked at.
const MAX_FORMS: usize = 100;
/// A pattern's own record counts as much as that of its family once it has this many trials.
const PRIOR_TRIALS: f32 = 4.0;

/// What a corpus shows about the forms of its source words.
#[derive(Clone, Debug, Default)]
pub struct WordForms {
    /// The words that were seen, in sorted order.
    pub(crate) words: Vocabulary,
    pub(crate) counts: Array<u32>,
    /// The parts of each word that is split even though it was seen.
    pub(crate) splits: Ragged<WordId>,
    /// Words of the target language, which are left to be copied.
    pub(crate) foreign: Vocabulary,
    pub(crate) patterns: Vocabulary,
    /// For each pattern, how often it was right and how often it was tried.
    pub(crate) records: Array<[u32; 2]>,
}

/// Known words that a word may stand for.
pub(crate) struct Analysis {
    pub parts: Vec<WordId>,
    /// The exact change that it makes, such as the endings that it swaps.
    pub pattern: String,
    /// The patterns of the same shape, whatever their letters.
    pub family: String,
}

impl WordForms {
    /// Whether the corpus has this word.
    pub(crate) fn has_seen(&self, word: &str) -> bool {
        self.words.find(word).is_some()
    }

    /// Seen words as the model knows them: each that training split is replaced by its parts.
    pub(crate) fn split_seen(&self, mut words: Vec<WordId>) -> Vec<&str> {
        while let Some(at) = words.iter().position(|&word| !self.splits[word as usize].is_empty()) {
            words.splice(at..=at, self.splits[words[at] as usize].iter().copied());
        }
        words.into_iter().map(|word| self.words.word(word)).collect()
    }

    /// How often a pattern was right. `prior` stands in for the trials that it lacks.
    pub(super) fn rate(&self, pattern: &str, prior: f32) -> f32 {
        let [right, tried] = self.patterns.find(pattern).map_or([0, 0], |id| self.records[id as usize]);
        (right as f32 + PRIOR_TRIALS * prior) / (tried as f32 + PRIOR_TRIALS)
    }

    /// How often an analysis' pattern was right, smoothed with its family.
    pub(crate) fn smoothed_rate(&self, analysis: &Analysis) -> f32 {
        self.rate(&analysis.pattern, self.rate(&analysis.family, 0.0))
    }

    /// Ranks analyses by a rate. Frequent parts break near ties.
    pub(crate) fn merit(&self, analysis: &Analysis, rate: f32) -> f32 {
        rate * (1.0 + 0.1 * self.mean_log_count(analysis))
    }

    pub(crate) fn mean_log_count(&self, analysis: &Analysis) -> f32 {
        let sum: f32 = analysis.parts.iter().map(|&part| (self.counts[part as usize] as f32).ln()).sum();
        sum / analysis.parts.len() as f32
    }

    /// The pattern of leaving a word as it is. All patterns tell words with a capital from those without.
    pub(crate) fn copying(word: &str) -> &'static str {
        if word.starts_with(char::is_uppercase) { "A" } else { "a" }
    }

    /// How often a rare word of this shape was copied, as a name is.
    pub(crate) fn copy_rate(&self, word: &str) -> f32 {
        self.rate(Self::copying(word), 0.0)
    }

    /// Every way to cut a word into a known head and a tail, with a few letters between them.
    /// `analyze_tail` gives the parts of a tail that is not known itself.
    pub(crate) fn compounds(
        &self,
        word: &str,
        analyze_tail: &dyn Fn(&str) -> Option<Vec<WordId>>,
    ) -> Vec<Analysis> {
        let cuts = cuts(word);
        let shape = Self::copying(word);
        let mut analyses = Vec::new();
        for tail_start in SHORTEST_PART..cuts.len().saturating_sub(SHORTEST_PART) {
            let tail = &word[cuts[tail_start]..];
            let known_tail = self.in_either_case(tail);
            for head_end in SHORTEST_PART.max(tail_start - LONGEST_JOINT)..=tail_start {
                let Some(head) = self.in_either_case(&word[..cuts[head_end]]) else { continue };
                let tail_parts = match known_tail {
                    Some(id) => Some(vec![id]),
                    None if shape == "A" => analyze_tail(&Alphabet::default().capitalize(tail)),
                    None => analyze_tail(tail),
                };
                let Some(tail_parts) = tail_parts else { continue };
                let shorter_length = head_end.min(cuts.len() - 1 - tail_start).min(5);
                let kind = format!("{shape}{shorter_length}{}", if known_tail.is_some() { '+' } else { '*' });
                analyses.push(Analysis {
                    parts: [vec![head], tail_parts].concat(),
                    pattern: format!("{kind}{}+", &word[cuts[head_end]..cuts[tail_start]]),
                    family: format!("{kind}{}", tail_start - head_end),
                });
            }
        }
        analyses
    }

    /// The known words that differ from a word only in their endings.
    pub(crate) fn inflections(&self, word: &str) -> Vec<Analysis> {
        let cuts = cuts(word);
        let shape = Self::copying(word);
        let length = cuts.len().saturating_sub(1);
        let shortest_stem = SHORTEST_PART.max(length / 2).max(length.saturating_sub(LONGEST_ENDING));
        let mut analyses = Vec::new();
        for (kept, &cut) in cuts.iter().enumerate().skip(shortest_stem) {
            let (stem, old_ending) = word.split_at(cut);
            for id in (self.first_from(stem)..self.words.len() as WordId).take(MAX_FORMS) {
                let Some(new_ending) = self.words.word(id).strip_prefix(stem) else { break };
                let added = new_ending.chars().count();
                // A name that is copied has no translation to lend.
                if new_ending.chars().next() != old_ending.chars().next()
                    && added <= LONGEST_ENDING.min(kept)
                    && self.foreign.find(self.words.word(id)).is_none()
                {
                    analyses.push(Analysis {
                        parts: vec![id],
                        pattern: format!("{shape}{}-{old_ending}>{new_ending}", kept.min(5)),
                        family: format!("{shape}{}-{}-{added}", kept.min(7), length - kept),
                    });
                }
            }
        }
        analyses
    }

    /// The more frequent of a part's forms with and without a first capital.
    pub(super) fn in_either_case(&self, part: &str) -> Option<WordId> {
        let alphabet = Alphabet::default();
        let small = if Case::of(part) == Case::Capitalized { alphabet.lower(part) } else { part.to_owned() };
        let forms = [small, alphabet.capitalize(part)];
        forms.iter().filter_map(|form| self.words.find(form)).max_by_key(|&id| self.counts[id as usize])
    }

    /// The first word that does not sort before `stem`.
    fn first_from(&self, stem: &str) -> WordId {
        let mut candidates = 0..self.words.len() as WordId;
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            if self.words.word(middle) < stem {
                candidates.start = middle + 1;
            } else {
                candidates.end = middle;
            }
        }
        candidates.start
    }
}

/// The offsets between a word's letters. Numbers, codes and the like have none, and so are never analysed.
fn cuts(word: &str) -> Vec<usize> {
    let is_plain = !word.contains(|c: char| c.is_numeric() || c.is_ascii_punctuation() && c != '-');
    let cuts: Vec<usize> =
        word.char_indices().map(|(at, _)| at).chain([word.len()]).take(LONGEST_WORD + 2).collect();
    if is_plain && cuts.len() <= LONGEST_WORD + 1 { cuts } else { Vec::new() }
}

stored_fields!(WordForms: words, counts, splits, foreign, patterns, records);
