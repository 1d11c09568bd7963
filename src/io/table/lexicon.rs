//! Reads a pronunciation lexicon in the form of CMUdict:
//!
//! ```text
//! ;;; A comment
//! read  R EH1 D
//! read(2)  R IY1 D # a remark
//! ```

use hashbrown::HashSet;

use super::row::{LimitedRows, Row};
use crate::error::{Place, Result};

/// The form is recognised from this many entries.
const SAMPLE_ENTRIES: usize = 1000;

/// A line of a lexicon.
struct Entry<'a> {
    line: usize,
    /// The word, without the number of its pronunciation.
    word: &'a str,
    is_numbered: bool,
    sounds: &'a str,
    /// What follows a `#` after the sounds.
    remark: Option<&'a str>,
}

fn is_comment(line: &str) -> bool {
    line.starts_with(";;;") || line.starts_with("# ") && line.split_whitespace().count() > 2
}

fn entries(text: &str) -> impl Iterator<Item = Entry<'_>> {
    let lines =
        text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !is_comment(line));
    lines.map(|(written, line)| {
        let remark_start = written.match_indices('#').find(|&(at, _)| written[..at].ends_with([' ', '\t']));
        let (entry, remark) = match remark_start {
            Some((at, _)) => (written[..at].trim_end(), Some(&written[at + 1..])),
            None => (written, None),
        };
        // A word may have single spaces in it, if a wider gap follows it.
        let parted = ["\t", "  ", " "].into_iter().find_map(|gap| entry.split_once(gap));
        let (word, sounds) = parted.unwrap_or((entry, ""));
        let unnumbered = word.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let unnumbered = unnumbered.filter(|(word, number)| !word.is_empty() && number.parse::<u8>().is_ok());
        let word = unnumbered.map_or(word, |(word, _)| word);
        Entry { line, word, is_numbered: unnumbered.is_some(), sounds: sounds.trim(), remark }
    })
}

/// Whether the lines are words, each followed by short symbols, in a form that is not a plain table.
pub(super) fn is_lexicon(text: &str) -> bool {
    let sample = Vec::from_iter(entries(text).take(SAMPLE_ENTRIES));
    let sounds = || sample.iter().flat_map(|entry| entry.sounds.split_whitespace());
    let sound_count = sounds().count();
    let letters: usize = sounds().map(|sound| sound.chars().filter(|c| c.is_alphabetic()).count()).sum();
    let word_bytes: usize = sample.iter().map(|entry| entry.word.len()).sum();
    let has_cells =
        |entry: &&Entry| entry.word.contains([',', ';', '|']) || entry.sounds.contains([',', ';', '|', '\t']);
    let has_shape = sound_count >= 2 * sample.len().max(1)
        && (sound_count / 2..=sound_count * 5 / 2).contains(&letters)
        && sound_count <= 2 * word_bytes
        && 2 * sample.iter().filter(has_cells).count() < sample.len();
    if !has_shape {
        return false;
    }
    let with_tab = text.lines().take(SAMPLE_ENTRIES).filter(|line| line.contains('\t')).count();
    2 * with_tab < sample.len()
        || text.lines().any(|line| line.starts_with(";;;"))
        || entries(text).any(|entry| entry.is_numbered || entry.remark.is_some())
}

/// A row of a word and its sounds for each entry.
pub(super) fn parse(text: &str, place: &Place) -> Result<Vec<Row>> {
    let sample = entries(text).take(100 * SAMPLE_ENTRIES);
    let known_sounds: HashSet<&str> =
        sample.flat_map(|entry| entry.sounds.split_whitespace().take(100)).collect();
    let mut rows = LimitedRows::default();
    for Entry { line, word, sounds, remark, .. } in entries(text) {
        if sounds.is_empty() {
            return Err(place.line(line).error("expected a word and then its sounds"));
        }
        let mut sounds = sounds.to_owned();
        // Some lexicons write `#` among the sounds, for the boundary between two words.
        if let Some(rest) = remark
            && rest.split_whitespace().count() > 1
            && rest.split_whitespace().all(|sound| sound == "#" || known_sounds.contains(sound))
        {
            sounds += &format!(" #{rest}");
        }
        rows.push(Row { line, cells: vec![word.to_owned(), sounds] }, place)?;
    }
    Ok(rows.rows)
}
