//! Learns [`WordForms`] by trying its guesses on the rare words of the corpus, whose translations are known.

use rayon::prelude::*;

use crate::storage::Ragged;
use crate::text::{Guess, Vocabulary, WordForms, WordId};
use crate::train::corpus::by_frequency;
use crate::train::{Aligner, Sentences, align};

/// Words seen at most this often stand in for unseen ones.
const RARE: usize = 2;
/// A word seen more often than this has enough translations of its own, and is not split.
const MOST_SPLIT: usize = 20;
/// How many translations of a word count, and the least share of its links that one needs.
const TRANSLATIONS: usize = 3;
const LEAST_SHARE: f32 = 0.1;

/// Learns to read compounds, inflections or both.
pub fn learn(sides @ [source, target]: &[Sentences; 2], [compounds, inflections]: [bool; 2]) -> WordForms {
    let (occurrences, translations) = (source.occurrences(), translations(sides));
    // The forms number the words in sorted order.
    let mut sorted: Vec<WordId> = (0..source.words.len() as WordId).collect();
    sorted.sort_unstable_by_key(|&id| source.words.word(id));
    let mut forms = WordForms { foreign: target.words.clone(), ..WordForms::default() };
    sorted.iter().for_each(|&id| _ = forms.words.intern(source.words.word(id)));
    forms.counts = sorted.iter().map(|&id| occurrences[id as usize].len() as u32).collect::<Vec<_>>().into();

    let seen_with =
        |id: WordId| occurrences[id as usize].iter().map(|&[sentence, _]| &target.rows[sentence as usize]);
    let is_right = |id: WordId, guess: &Guess| {
        let has_all_parts = |sentence: &&[WordId]| {
            let of = |&part: &WordId| &translations[sorted[part as usize] as usize];
            guess.parts.iter().map(of).all(|known| known.iter().any(|word| sentence.contains(word)))
        };
        2 * seen_with(id).filter(has_all_parts).count() >= seen_with(id).len()
    };
    let trials = |forms: &WordForms, id: WordId| {
        let word = source.words.word(id);
        let is_copied =
            target.words.find(word).is_some_and(|copy| seen_with(id).any(|it| it.contains(&copy)));
        let guesses =
            [compounds.then(|| forms.compounds(word, true)), inflections.then(|| forms.inflections(word))];
        let judge = |guess: Guess| {
            let outcome = is_right(id, &guess);
            guess.patterns.map(|pattern| (pattern, outcome))
        };
        let judged = guesses.into_iter().flatten().flatten().flat_map(judge);
        judged.chain([(WordForms::copying(word).into(), is_copied)]).collect::<Vec<_>>()
    };
    // The second round tries the guesses that build on those of the first.
    for _ in 0..2 {
        let rare = sorted.par_iter().filter(|&&id| seen_with(id).len() <= RARE);
        (forms.patterns, *forms.records.to_mut()) =
            tally(rare.flat_map_iter(|&id| trials(&forms, id)).collect());
    }

    let split = |&id: &WordId| {
        let (word, count) = (source.words.word(id), seen_with(id).len());
        let fits = |guess: &Guess| forms.mean_log_count(guess) > (count as f32).ln() && is_right(id, guess);
        let guesses = if count <= MOST_SPLIT { forms.compounds(word, false) } else { Vec::new() };
        forms.best(word, guesses.into_iter().filter(fits)).map_or(Vec::new(), |guess| guess.parts)
    };
    forms.splits = sorted.par_iter().map(split).collect::<Vec<_>>().into_iter().collect();
    forms
}

/// The same sentences as the model will read them.
pub fn rewrite(text: &Sentences, forms: &WordForms) -> Sentences {
    let mut words = Vocabulary::default();
    let read = |word| forms.read(word).into_iter().map(|part| words.intern(part)).collect::<Vec<_>>();
    let (parts, mut rows): (Ragged<WordId>, _) = (text.words.words().map(read).collect(), Ragged::default());
    for row in text.rows.iter() {
        rows.push_with(|ids| ids.extend(row.iter().flat_map(|&word| &parts[word as usize])));
    }
    Sentences { words, rows }
}

fn tally(trials: Vec<(String, bool)>) -> (Vocabulary, Vec<[u32; 2]>) {
    let (mut patterns, mut records) = (Vocabulary::default(), Vec::new());
    for (pattern, is_right) in trials {
        let id = patterns.intern(&pattern) as usize;
        records.resize(patterns.len(), [0, 0]);
        records[id] = [records[id][0] + u32::from(is_right), records[id][1] + 1];
    }
    (patterns, records)
}

/// The usual translations of each source word, by a quick alignment. A word is no evidence for itself if it
/// stands in most sentences, so the target's most frequent words are left out.
fn translations(sides @ [source, target]: &[Sentences; 2]) -> Ragged<WordId> {
    let (alignment, counts) = (align(sides, Aligner { iterations: 2, hmm: false }), target.counts());
    let links = alignment.iter().enumerate().flat_map(|(id, points)| {
        points.iter().map(move |&[s, t]| (source.rows[id][usize::from(s)], target.rows[id][usize::from(t)]))
    });
    let usual = |linked: &[WordId]| {
        let is_telling = |&[word, count]: &[u32; 2]| {
            count as f32 >= LEAST_SHARE * linked.len() as f32
                && 3 * counts[word as usize] as usize <= target.rows.len()
        };
        by_frequency(linked)
            .into_iter()
            .filter(is_telling)
            .take(TRANSLATIONS)
            .map(|it| it[0])
            .collect::<Vec<_>>()
    };
    Ragged::grouped(source.words.len(), links).iter().map(usual).collect()
}
