//! Decides which analysis of an unseen word is safe enough to offer to the search.
//!
//! A copied word shows the reader that it was not translated, and a wrong guess does not. So a guess needs
//! evidence of its own: an ending that the corpus has shown to be a mere inflection, or parts that the corpus has
//! shown to be parts of other compounds. Names and number words have neither.

use std::sync::OnceLock;

use super::letters::Case;
use super::vocabulary::WordId;
use super::word_forms::{Analysis, SHORTEST_PART, WordForms};

/// The least reliability of a guess. Training counts a synonym as wrong, so guesses are right far more often.
pub(super) const MIN_RELIABILITY: f32 = 0.35;
/// A part with fewer letters than this often fits by chance.
const SHORTEST_SAFE_PART: usize = 5;
/// Such a part counts as a real one if so many seen compounds have it in the same place.
const MIN_USES_OF_SHORT_PART: u32 = 2;
/// What the odds of a guess are multiplied by for each sign that the word may be a name or a number.
const DOUBT: f32 = 0.3;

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
            .map(|analysis| RatedAnalysis { reliability: self.rate_compound(word, &analysis), analysis });
        let inflections = forms.inflections(word).into_iter();
        let inflections = inflections
            .map(|analysis| RatedAnalysis { reliability: self.rate_inflection(word, &analysis), analysis });
        let least = MIN_RELIABILITY.max(forms.copy_rate(word));
        let merit = |rated: &RatedAnalysis| forms.merit(&rated.analysis, rated.reliability);
        compounds
            .chain(inflections)
            .filter(|rated| rated.reliability >= least)
            .max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }

    /// Only the record of these very endings counts, and not that of others of their length.
    fn rate_inflection(&self, word: &str, analysis: &Analysis) -> f32 {
        let known = self.forms.words.word(analysis.parts[0]);
        let stem_length: usize =
            word.chars().zip(known.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
        let ending = &word[stem_length..];
        // The pattern of a compound's last part looks reliable, since the first part is translated all the same.
        if ending.chars().count() >= SHORTEST_PART && self.forms.in_either_case(ending).is_some() {
            return 0.0;
        }
        // A name or a number is often the start of a longer word, as in `Hamburg` and `Hamburger`.
        doubted(self.forms.rate(&analysis.pattern, 0.0), &[ending.is_empty()])
    }

    fn rate_compound(&self, word: &str, analysis: &Analysis) -> f32 {
        let [head, .., tail] = analysis.parts[..] else { return 0.0 };
        let text = |part: WordId| self.forms.words.word(part);
        let fits_by_chance = |part: WordId, uses: u32| {
            text(part).chars().count() < SHORTEST_SAFE_PART && uses < MIN_USES_OF_SHORT_PART
        };
        let doubts = [
            fits_by_chance(head, self.uses()[head as usize].as_head),
            fits_by_chance(tail, self.uses()[tail as usize].as_tail),
            Case::of(word) != Case::of(text(head)),
        ];
        // Training asks that both parts be borne out, and an inflection has only one.
        doubted(self.forms.smoothed_rate(analysis).sqrt(), &doubts)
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

/// A probability whose odds are lowered once for each doubt that applies.
fn doubted(probability: f32, doubts: &[bool]) -> f32 {
    let lowered = doubts.iter().filter(|&&applies| applies).fold(probability, |odds, _| odds * DOUBT);
    lowered / (lowered + 1.0 - probability)
}
