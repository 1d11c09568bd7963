//! Collects the lines of a corpus into a [`Memory`], and removes the repeated pairs.

use hashbrown::HashSet;

use super::table::Memory;
use crate::storage::{Interner, Ragged};
use crate::text::Vocabulary;
use crate::train::{NumberedText, Sentences, by_frequency};

/// Counts the translations of each source line.
pub fn learn([source, target]: &[Sentences; 2]) -> Memory {
    let mut sources = Vocabulary::default();
    let mut targets = Interner::default();
    let mut line_ids = Vec::with_capacity(source.rows.len());
    for (source_row, target_row) in source.rows.iter().zip(target.rows.iter()) {
        let words: Vec<&str> = source_row.iter().map(|&word| source.words.word(word)).collect();
        line_ids.push((sources.intern(&words.join(" ")), targets.intern(target_row)));
    }
    let translations =
        Ragged::group_by_row(sources.len(), line_ids.into_iter()).iter().map(by_frequency).collect();
    Memory { sources, translations, targets, words: target.words.clone() }
}

/// Keeps only the first occurrence of each sentence pair, with its alignment if the user gave one.
pub fn drop_repeated_pairs(text: &mut NumberedText) {
    let kept: Vec<usize> = {
        let [source, target] = &text.pairs;
        let mut seen = HashSet::new();
        (0..source.rows.len()).filter(|&id| seen.insert((&source.rows[id], &target.rows[id]))).collect()
    };
    for side in &mut text.pairs {
        side.rows = kept.iter().map(|&id| &side.rows[id]).collect();
    }
    if let Some(alignment) = &mut text.given_alignment {
        *alignment = kept.iter().map(|&id| &alignment[id]).collect();
    }
}
