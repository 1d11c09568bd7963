//! Learns [`WordForms`] by trying its guesses on the rare words of the corpus, whose translations are known.

use rayon::prelude::*;

use crate::error::Result;
use crate::records::Observer;
use crate::storage::Ragged;
use crate::text::{Analysis, Vocabulary, WordForms, WordId};
use crate::train::{Aligner, IdCount, Sentences, by_frequency};

/// Words seen at most this often stand in for unseen ones.
const MAX_RARE_COUNT: usize = 2;
/// A word seen more often than this has enough translations of its own, and is not split.
const MAX_SPLIT_COUNT: usize = 20;
/// Only this many of a word's most frequent translations count as usual.
const MAX_TRANSLATIONS: usize = 3;
/// A usual translation has at least this share of the word's links.
const MIN_LINK_SHARE: f32 = 0.1;
/// A pattern that is right less often than this does not split a seen word, even where the translation agrees.
const MIN_RATE: f32 = 0.15;
/// The second round tries the guesses that build on those of the first.
const ROUNDS: usize = 2;

/// The kinds of guess to learn.
#[derive(Clone, Copy)]
pub struct GuessKinds {
    pub compounds: bool,
    pub inflections: bool,
}

/// One use of a pattern on a rare word, and its outcome.
struct Trial {
    pattern: String,
    is_right: bool,
}

/// Learns to read compounds, inflections or both.
pub fn learn(sides: &[Sentences; 2], kinds: GuessKinds, observer: &dyn Observer) -> Result<WordForms> {
    let [source, target] = sides;
    let occurrences = source.occurrences();
    let translations = usual_translations(sides, observer)?;
    // The word forms number the words in alphabetical order. This list gives each one's id in the corpus.
    let mut sorted_ids: Vec<WordId> = (0..source.words.len() as WordId).collect();
    sorted_ids.sort_unstable_by_key(|&id| source.words.word(id));
    let mut forms = WordForms { foreign: target.words.clone(), ..WordForms::default() };
    for &id in &sorted_ids {
        forms.words.intern(source.words.word(id));
    }
    forms.counts =
        sorted_ids.iter().map(|&id| occurrences[id as usize].len() as u32).collect::<Vec<_>>().into();

    let target_sentences = |id: WordId| {
        occurrences[id as usize].iter().map(|occurrence| &target.rows[occurrence.sentence as usize])
    };
    // A guess is right if at least half of the word's target sentences have a translation of every part.
    let is_right = |id: WordId, guess: &Analysis| {
        let translates_all_parts = |sentence: &&[WordId]| {
            guess.parts.iter().all(|&part| {
                translations[sorted_ids[part as usize] as usize].iter().any(|word| sentence.contains(word))
            })
        };
        2 * target_sentences(id).filter(translates_all_parts).count() >= target_sentences(id).len()
    };
    let try_guesses = |forms: &WordForms, id: WordId| {
        let word = source.words.word(id);
        let mut guesses = Vec::new();
        if kinds.compounds {
            guesses.extend(forms.compounds(word, &|tail| analyze_tail(forms, tail)));
        }
        if kinds.inflections {
            guesses.extend(forms.inflections(word));
        }
        let mut trials = Vec::new();
        for guess in guesses {
            let is_right = is_right(id, &guess);
            trials.extend([guess.pattern, guess.family].map(|pattern| Trial { pattern, is_right }));
        }
        let is_copied = target
            .words
            .find(word)
            .is_some_and(|copy| target_sentences(id).any(|sentence| sentence.contains(&copy)));
        trials.push(Trial { pattern: WordForms::copying(word).into(), is_right: is_copied });
        trials
    };
    for _ in 0..ROUNDS {
        observer.check_cancelled()?;
        let rare_words = sorted_ids.par_iter().filter(|&&id| target_sentences(id).len() <= MAX_RARE_COUNT);
        let trials = rare_words.flat_map_iter(|&id| try_guesses(&forms, id)).collect();
        record_trials(&mut forms, trials);
    }

    observer.check_cancelled()?;
    let split = |&id: &WordId| {
        let word = source.words.word(id);
        let count = target_sentences(id).len();
        let fits =
            |guess: &Analysis| forms.mean_log_count(guess) > (count as f32).ln() && is_right(id, guess);
        let guesses = if count <= MAX_SPLIT_COUNT { forms.compounds(word, &|_| None) } else { Vec::new() };
        best(&forms, word, guesses.into_iter().filter(fits)).map_or(Vec::new(), |guess| guess.parts)
    };
    forms.splits = sorted_ids.par_iter().map(split).collect::<Vec<_>>().into_iter().collect();
    Ok(forms)
}

/// The analysis with the best record, unless that is poor or a word of this shape is more likely a name.
fn best(forms: &WordForms, word: &str, analyses: impl Iterator<Item = Analysis>) -> Option<Analysis> {
    let least = MIN_RATE.max(forms.copy_rate(word));
    let merit = |analysis: &Analysis| forms.merit(analysis, forms.smoothed_rate(analysis));
    analyses
        .filter(|analysis| forms.smoothed_rate(analysis) > least)
        .max_by(|a, b| merit(a).total_cmp(&merit(b)))
}

/// The parts of a compound's tail that is not a known word itself.
fn analyze_tail(forms: &WordForms, tail: &str) -> Option<Vec<WordId>> {
    let analyses = forms.compounds(tail, &|_| None).into_iter().chain(forms.inflections(tail));
    Some(best(forms, tail, analyses)?.parts)
}

/// The same sentences as the model will read them, with their compounds split.
pub fn rewrite(text: &Sentences, forms: &WordForms) -> Sentences {
    let mut words = Vocabulary::default();
    let read = |word| {
        forms
            .split_seen(Vec::from_iter(forms.words.find(word)))
            .into_iter()
            .map(|part| words.intern(part))
            .collect::<Vec<_>>()
    };
    let parts: Ragged<WordId> = text.words.words().map(read).collect();
    let mut rows = Ragged::default();
    for row in text.rows.iter() {
        rows.push_with(|ids| ids.extend(row.iter().flat_map(|&word| &parts[word as usize])));
    }
    Sentences { words, rows }
}

/// Replaces each pattern's record with how often it was right in these trials, and how often it was tried.
fn record_trials(forms: &mut WordForms, trials: Vec<Trial>) {
    let mut patterns = Vocabulary::default();
    let mut records = Vec::new();
    for trial in trials {
        let id = patterns.intern(&trial.pattern) as usize;
        records.resize(patterns.len(), [0, 0]);
        let [right, tried] = &mut records[id];
        *right += u32::from(trial.is_right);
        *tried += 1;
    }
    forms.patterns = patterns;
    forms.records = records.into();
}

/// The usual translations of each source word, by a quick alignment. A target word that stands in a large
/// share of all sentences is no evidence for a guess, so such words are left out.
fn usual_translations(sides: &[Sentences; 2], observer: &dyn Observer) -> Result<Ragged<WordId>> {
    let [source, target] = sides;
    let alignment = Aligner { iterations: 2, hmm: false }.align(sides, observer)?;
    let target_counts = target.counts();
    let links = alignment.iter().enumerate().flat_map(|(id, points)| {
        points.iter().map(move |&[s, t]| (source.rows[id][usize::from(s)], target.rows[id][usize::from(t)]))
    });
    let usual = |linked: &[WordId]| {
        let is_evidence = |word: &IdCount| {
            word.count as f32 >= MIN_LINK_SHARE * linked.len() as f32
                && 3 * target_counts[word.id as usize] as usize <= target.rows.len()
        };
        let words = by_frequency(linked).into_iter().filter(is_evidence);
        words.take(MAX_TRANSLATIONS).map(|word| word.id).collect::<Vec<_>>()
    };
    Ok(Ragged::group_by_row(source.words.len(), links).iter().map(usual).collect())
}
