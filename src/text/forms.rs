//! Reads a rare word as known ones: a compound as its parts (Koehn and Knight 2003), and an inflected form as
//! another form of its stem (Habash 2008).
//!
//! Nothing here knows any language. Each guess follows a pattern, such as `-aron` to `-ar`, and training
//! counts how often a pattern's guesses were borne out by the translation.

use super::casing::with_initial;
use super::{Vocabulary, WordId};
use crate::storage::{Array, Ragged, stored_fields};

/// Lengths in letters.
const SHORTEST_PART: usize = 3;
const LONGEST_JOINT: usize = 2;
const LONGEST_ENDING: usize = 6;
const LONGEST_WORD: usize = 60;
/// The most forms of one stem that are looked at.
const MOST_FORMS: usize = 100;
/// A pattern that is right less often than this is not followed.
const LEAST_TRUST: f32 = 0.15;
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
    /// For each pattern, how often it was right and how often tried.
    pub(crate) records: Array<[u32; 2]>,
}

/// Known words that a word may stand for.
pub(crate) struct Guess {
    pub parts: Vec<WordId>,
    /// The pattern that it follows, and that pattern's family.
    pub patterns: [String; 2],
}

impl WordForms {
    /// The words to translate in place of this one. Often that is the word itself.
    pub fn read<'a>(&'a self, word: &'a str) -> Vec<&'a str> {
        let mut parts = match self.words.find(word) {
            Some(id) => vec![id],
            None if self.foreign.find(word).is_some() => return vec![word],
            None => match self.guess(word, true) {
                Some(guess) => guess.parts,
                None => return vec![word],
            },
        };
        while let Some(at) = parts.iter().position(|&part| !self.splits[part as usize].is_empty()) {
            parts.splice(at..=at, self.splits[parts[at] as usize].iter().copied());
        }
        parts.into_iter().map(|part| self.words.word(part)).collect()
    }

    fn guess(&self, word: &str, may_guess_tail: bool) -> Option<Guess> {
        self.best(word, self.compounds(word, may_guess_tail).into_iter().chain(self.inflections(word)))
    }

    /// The most trusted guess, unless a word of this shape is more likely a name. Frequent parts break near ties.
    pub(crate) fn best(&self, word: &str, guesses: impl Iterator<Item = Guess>) -> Option<Guess> {
        let least = LEAST_TRUST.max(self.rate(Self::copying(word), 0.0));
        let trusted = guesses.map(|it| (self.rate(&it.patterns[0], self.rate(&it.patterns[1], 0.0)), it));
        let merit = |(trust, guess): &(f32, Guess)| trust * (1.0 + 0.1 * self.mean_log_count(guess));
        trusted.filter(|it| it.0 > least).max_by(|a, b| merit(a).total_cmp(&merit(b))).map(|it| it.1)
    }

    pub(crate) fn mean_log_count(&self, Guess { parts, .. }: &Guess) -> f32 {
        parts.iter().map(|&part| (self.counts[part as usize] as f32).ln()).sum::<f32>() / parts.len() as f32
    }

    fn rate(&self, pattern: &str, prior: f32) -> f32 {
        let [right, tried] = self.patterns.find(pattern).map_or([0, 0], |id| self.records[id as usize]);
        (right as f32 + PRIOR_TRIALS * prior) / (tried as f32 + PRIOR_TRIALS)
    }

    /// The pattern of leaving a word as it is. All patterns tell words with a capital from those without.
    pub(crate) fn copying(word: &str) -> &'static str {
        if word.starts_with(char::is_uppercase) { "A" } else { "a" }
    }

    /// Every way to cut a word into a known head and a tail, with a few letters between them.
    pub(crate) fn compounds(&self, word: &str, may_guess_tail: bool) -> Vec<Guess> {
        let (cuts, shape, mut guesses) = (cuts(word), Self::copying(word), Vec::new());
        for start in SHORTEST_PART..cuts.len().saturating_sub(SHORTEST_PART) {
            let (tail, known) = (&word[cuts[start]..], self.in_either_case(&word[cuts[start]..]));
            for end in SHORTEST_PART.max(start - LONGEST_JOINT)..=start {
                let Some(head) = self.in_either_case(&word[..cuts[end]]) else { continue };
                let guessed = || {
                    let tail =
                        if shape == "A" { with_initial(tail, char::to_uppercase) } else { tail.into() };
                    may_guess_tail.then(|| self.guess(&tail, false))?.map(|guess| guess.parts)
                };
                let Some(rest) = known.map(|id| vec![id]).or_else(guessed) else { continue };
                let shortest = end.min(cuts.len() - 1 - start).min(5);
                let kind = format!("{shape}{shortest}{}", if known.is_some() { '+' } else { '*' });
                let patterns =
                    [format!("{kind}{}+", &word[cuts[end]..cuts[start]]), format!("{kind}{}", start - end)];
                guesses.push(Guess { parts: [vec![head], rest].concat(), patterns });
            }
        }
        guesses
    }

    /// The known words that differ from a word only in their endings.
    pub(crate) fn inflections(&self, word: &str) -> Vec<Guess> {
        let (cuts, shape, mut guesses) = (cuts(word), Self::copying(word), Vec::new());
        let length = cuts.len().saturating_sub(1);
        let shortest = SHORTEST_PART.max(length / 2).max(length.saturating_sub(LONGEST_ENDING));
        for (kept, (stem, old)) in cuts.iter().map(|&cut| word.split_at(cut)).enumerate().skip(shortest) {
            let forms = (self.first_from(stem)..self.words.len() as WordId).take(MOST_FORMS);
            for (id, new) in forms.map_while(|id| Some((id, self.words.word(id).strip_prefix(stem)?))) {
                let (dropped, added) = (length - kept, new.chars().count());
                // A name that is copied has no translation to lend.
                if new.chars().next() != old.chars().next()
                    && added <= LONGEST_ENDING.min(kept)
                    && self.foreign.find(self.words.word(id)).is_none()
                {
                    let family = format!("{shape}{}-{dropped}-{added}", kept.min(7));
                    let pattern = format!("{shape}{}-{old}>{new}", kept.min(5));
                    guesses.push(Guess { parts: vec![id], patterns: [pattern, family] });
                }
            }
        }
        guesses
    }

    fn in_either_case(&self, part: &str) -> Option<WordId> {
        let forms = [with_initial(part, char::to_lowercase), with_initial(part, char::to_uppercase)];
        forms.iter().filter_map(|form| self.words.find(form)).max_by_key(|&id| self.counts[id as usize])
    }

    /// The first word that does not sort before `stem`.
    fn first_from(&self, stem: &str) -> WordId {
        let (mut low, mut high) = (0, self.words.len() as WordId);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if self.words.word(middle) < stem { (middle + 1, high) } else { (low, middle) };
        }
        low
    }
}

/// The offsets between a word's letters. Numbers, codes and the like have none, and so are never guessed at.
fn cuts(word: &str) -> Vec<usize> {
    let is_plain = !word.contains(|c: char| c.is_numeric() || c.is_ascii_punctuation() && c != '-');
    let cuts: Vec<usize> =
        word.char_indices().map(|(at, _)| at).chain([word.len()]).take(LONGEST_WORD + 2).collect();
    if is_plain && cuts.len() <= LONGEST_WORD + 1 { cuts } else { Vec::new() }
}

stored_fields!(WordForms: words, counts, splits, foreign, patterns, records);
