//! The translations that are to be combined, and how they are read from the systems' files.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::io::{make_parallel, read_text};
use crate::lattice::{Candidate, k_best_file, softmax};
use crate::text::Pipeline;

/// One translation by one system.
#[derive(Clone, Debug)]
pub struct SystemOutput {
    /// The index of the system.
    pub system: usize,
    /// The translation's share of the system's vote. It is 1, unless the system gives a k-best list.
    pub share: f64,
    /// The translation's tokens, with spaces between them.
    pub text: String,
}

/// Reads one file for each system, and returns all systems' translations of each sentence.
///
/// A file holds either one translation in each line or k-best lists. The best `k` entries of a list share
/// the system's vote in proportion to their posterior probabilities.
pub fn read_system_outputs(paths: &[PathBuf], k: usize, text: &Pipeline) -> Result<Vec<Vec<SystemOutput>>> {
    let mut sentences: Vec<Vec<SystemOutput>> = Vec::new();
    let mut first_system_lines = None;
    for (system, path) in paths.iter().enumerate() {
        let lists = read_system(system, path, k)?;
        let mut best_lines = Vec::from_iter(lists.iter().map(|list| list[0].text.clone()));
        let first_lines = first_system_lines.get_or_insert_with(|| best_lines.clone());
        make_parallel((&paths[0], first_lines), (path, &mut best_lines))?;
        sentences.resize(best_lines.len(), Vec::new());
        for (outputs, list) in sentences.iter_mut().zip(lists) {
            for output in list {
                outputs.push(SystemOutput { text: text.read_unpaired(&output.text), ..output });
            }
        }
    }
    Ok(sentences)
}

/// Reads one system's translations of each sentence, best first. They are not tokenised yet.
fn read_system(system: usize, path: &Path, k: usize) -> Result<Vec<Vec<SystemOutput>>> {
    let text = read_text(path)?;
    if !k_best_file::is_k_best_text(&text) {
        return Ok(text
            .lines()
            .map(|line| vec![SystemOutput { system, share: 1.0, text: line.into() }])
            .collect());
    }
    let lists = k_best_file::parse(&text, path)?;
    let share_vote = |mut list: Vec<Candidate>| {
        if !lists.has_totals {
            // Without model scores, an entry's share is proportional to 1 / rank.
            for (entry, rank) in list.iter_mut().zip(1..) {
                entry.score = -f64::from(rank).ln();
            }
        }
        list.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut shares: Vec<f64> = list.iter().take(k).map(|entry| entry.score).collect();
        softmax(&mut shares);
        list.into_iter()
            .zip(shares)
            .map(|(entry, share)| SystemOutput { system, share, text: entry.text })
            .filter(|output| output.share > 0.0)
            .collect()
    };
    Ok(lists.sentences.into_iter().map(share_vote).collect())
}
