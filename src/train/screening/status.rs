//! Decides for each pair whether it can be trained on.

use super::junk::{fillers, untranslated};
use crate::text::{Modes, are_word_pairs};
use crate::train::corpus_files::ParallelText;
use crate::train::settings::Settings;

/// What becomes of a pair of the corpus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// It is trained on.
    Used,
    /// A side has no tokens.
    Empty,
    /// A side is a line such as `n/a`, which stands beside many unrelated sentences.
    Filler,
    /// The target is a copy of a long source.
    Untranslated,
    /// A side has too many tokens. The language model still learns from it.
    Overlong,
    /// The two sides' lengths do not fit. The language model still learns from it.
    Mismatched,
    /// It is part of a dev or test set.
    HeldOut,
    /// It shares a sentence with a pair that is held out.
    Duplicate,
}

/// The numbers of tokens on the two sides of a pair.
#[derive(Clone, Copy)]
pub struct Lengths {
    pub source: usize,
    pub target: usize,
}

/// The status of each pair. Word pairs are all used, unless they are empty or past the limit on length.
pub fn statuses(
    text: &ParallelText,
    lengths: &[Lengths],
    settings: &Settings,
    modes: Modes,
    has_word_pairs: bool,
) -> Vec<Status> {
    let longest_source = settings.max_sentence_length(modes.source, has_word_pairs);
    let longest_target = settings.max_sentence_length(modes.target, has_word_pairs);
    let by_length = |&Lengths { source, target }: &Lengths| {
        if source == 0 || target == 0 {
            Status::Empty
        } else if source > longest_source || target > longest_target {
            Status::Overlong
        } else {
            Status::Used
        }
    };
    let mut statuses = Vec::from_iter(lengths.iter().map(by_length));
    // In a list of words, whatever its text mode, many words have one translation and many stay the same.
    if !are_word_pairs(&text.source, &text.target) {
        mark_junk(&mut statuses, text);
    }
    if !has_word_pairs {
        mark_mismatched(&mut statuses, lengths, settings.max_length_ratio);
    }
    statuses
}

fn mark_junk(statuses: &mut [Status], text: &ParallelText) {
    let ParallelText { source, target, .. } = text;
    let (source_fillers, target_fillers) =
        rayon::join(|| fillers(source, target), || fillers(target, source));
    let is_untranslated = untranslated(source, target);
    for (id, status) in statuses.iter_mut().enumerate().filter(|(_, status)| **status != Status::Empty) {
        if source_fillers.contains(source[id].trim()) || target_fillers.contains(target[id].trim()) {
            *status = Status::Filler;
        } else if is_untranslated[id] {
            *status = Status::Untranslated;
        }
    }
}

/// Characters outnumber words, so each side is measured against its own usual length.
fn mark_mismatched(statuses: &mut [Status], lengths: &[Lengths], max_ratio: f64) {
    let used = || lengths.iter().zip(&*statuses).filter(|&(_, &status)| status == Status::Used);
    let source_total = used().map(|(pair, _)| pair.source).sum::<usize>() as f64;
    let target_total = used().map(|(pair, _)| pair.target).sum::<usize>() as f64;
    for (status, pair) in statuses.iter_mut().zip(lengths) {
        let ratio = (pair.source as f64 / source_total) / (pair.target as f64 / target_total);
        if *status == Status::Used && ratio.max(1.0 / ratio) > max_ratio {
            *status = Status::Mismatched;
        }
    }
}
