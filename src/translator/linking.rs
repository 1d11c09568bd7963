//! Links the words of one new sentence pair, with no more than a phrase table.
//!
//! This is competitive linking (Melamed 2000): the likeliest link is made first, and each word is linked once.
//! The words that are left over are then linked by their place between the others.

use std::ops::Range;

use crate::model::PhraseTable;
use crate::text::Span;

/// The most source tokens in a learned phrase.
pub(super) const LONGEST_PHRASE: usize = 4;
/// The most target tokens in one.
const LONGEST_TARGET: usize = 6;
/// Two words that begin with so many equal letters are taken for each other's translation.
const SIMILAR_START: usize = 4;
/// The log score of such a pair.
const SIMILAR_SCORE: f32 = -2.0;
/// What a link loses if its words are at opposite ends of their sentences.
const DISTANCE_COST: f32 = 12.0;
/// No link is made below this log score.
const LOWEST_SCORE: f32 = -7.0;

/// A source phrase and the target tokens that translate it.
pub(super) struct LinkedPhrase {
    pub source: Span,
    pub target: Range<usize>,
}

struct Candidate {
    source: usize,
    target: usize,
    score: f32,
}

/// For each target word, the source word that it translates, if one is found.
pub(super) fn link(table: &PhraseTable, source: &[&str], target: &[&str]) -> Vec<Option<usize>> {
    let mut links = vec![None; target.len()];
    let mut is_linked = vec![false; source.len()];
    for candidate in candidates(table, source, target) {
        if links[candidate.target].is_none() && !is_linked[candidate.source] {
            links[candidate.target] = Some(candidate.source);
            is_linked[candidate.source] = true;
        }
    }
    // A word that is left over takes the free source word after its left neighbour's, or before its right one's.
    let is_word = |form: &str| form.starts_with(char::is_alphabetic);
    for position in (0..target.len()).filter(|&position| is_word(target[position])) {
        let after_left = if position == 0 { Some(0) } else { links[position - 1].map(|left| left + 1) };
        let right = links.get(position + 1).copied().unwrap_or(Some(source.len()));
        let before_right = right.and_then(|right| right.checked_sub(1));
        let is_free = |&at: &usize| at < source.len() && !is_linked[at] && is_word(source[at]);
        let free = after_left.filter(is_free).or(before_right.filter(is_free));
        if let (None, Some(free)) = (links[position], free) {
            links[position] = Some(free);
            is_linked[free] = true;
        }
    }
    links
}

/// The possible links, best first.
fn candidates(table: &PhraseTable, source: &[&str], target: &[&str]) -> Vec<Candidate> {
    let target_ids = table.target_words().find_all(target.iter().copied());
    let mut candidates = Vec::new();
    for (from, id) in table.source_words().find_all(source.iter().copied()).into_iter().enumerate() {
        let mut offer = |to: usize, score: f32| {
            let distance =
                (from as f32 + 0.5) / source.len() as f32 - (to as f32 + 0.5) / target.len() as f32;
            let score = score - DISTANCE_COST * distance.abs();
            if score >= LOWEST_SCORE {
                candidates.push(Candidate { source: from, target: to, score });
            }
        };
        for entry in table.rows_of(&[id]).unwrap_or_default().map(|row| table.entry(row)) {
            let &[word] = entry.target() else { continue };
            for to in (0..target.len()).filter(|&to| target_ids[to] == word) {
                offer(to, entry.scores().iter().sum::<f32>() / entry.scores().len() as f32);
            }
        }
        for to in (0..target.len()).filter(|&to| are_similar(source[from], target[to])) {
            offer(to, SIMILAR_SCORE);
        }
    }
    candidates.sort_by(|left, right| right.score.total_cmp(&left.score));
    candidates
}

fn are_similar(source: &str, target: &str) -> bool {
    source == target
        || source.chars().zip(target.chars()).take_while(|(left, right)| left == right).count()
            >= SIMILAR_START
}

/// The phrase pairs that are consistent with the links (Och and Ney 2004), and have linked words at their ends.
pub(super) fn consistent_phrases(source_length: usize, links: &[Option<usize>]) -> Vec<LinkedPhrase> {
    let mut targets = vec![None; source_length];
    for (target, source) in links.iter().enumerate() {
        if let &Some(source) = source {
            targets[source] = Some(target);
        }
    }
    let mut phrases = Vec::new();
    for start in 0..source_length {
        let Some(first) = targets[start] else { continue };
        let mut target = first..first + 1;
        for (end, last) in (start + 1..).zip(targets[start..].iter().take(LONGEST_PHRASE)) {
            let &Some(last) = last else { continue };
            target = target.start.min(last)..target.end.max(last + 1);
            let is_consistent = links[target.clone()].iter().flatten().all(|at| (start..end).contains(at));
            if is_consistent && target.len() <= LONGEST_TARGET {
                let source = Span { start: start as u32, end: end as u32 };
                phrases.push(LinkedPhrase { source, target: target.clone() });
            }
        }
    }
    phrases
}
