//! Chooses the dev sentences that the report shows.

use std::ops::RangeInclusive;

use indexmap::IndexSet;

use crate::experiment::config::ReportConfig;
use crate::io::tokens;

const MAX_SENTENCES: usize = 100;
/// No view of a line with more characters could be read.
const MAX_CHARACTERS: usize = 2000;
/// A sentence with this many words is long enough to be interesting, and short enough to fit a screen.
const PREFERRED_WORDS: RangeInclusive<usize> = 5..=14;

/// Returns indices into `source`: first the sentences that the user named, then others from all over the set.
pub fn choose_sentences(wanted: &ReportConfig, source: &[String]) -> Result<Vec<usize>, String> {
    if wanted.sample.max(wanted.sentences.len()) > MAX_SENTENCES {
        return Err(format!("a report shows at most {MAX_SENTENCES} sentences"));
    }
    let is_too_long = |sentence: &str| sentence.chars().count() > MAX_CHARACTERS;
    let mut chosen = IndexSet::new();
    for &line in &wanted.sentences {
        if !(1..=source.len()).contains(&line) {
            return Err(format!("the dev set has lines 1 to {}, and no sentence {line}", source.len()));
        }
        if is_too_long(&source[line - 1]) {
            return Err(format!(
                "sentence {line} is too long to show: the limit is {MAX_CHARACTERS} characters"
            ));
        }
        chosen.insert(line - 1);
    }

    let mut preferred = Vec::new();
    let mut others = Vec::new();
    for (index, sentence) in source.iter().enumerate() {
        let words = tokens(sentence).count();
        if words == 0 || is_too_long(sentence) || chosen.contains(&index) {
            continue;
        }
        let group = if PREFERRED_WORDS.contains(&words) { &mut preferred } else { &mut others };
        group.push(index);
    }
    for group in [preferred, others] {
        let count = wanted.sample.saturating_sub(chosen.len()).min(group.len());
        chosen.extend((0..count).map(|step| group[step * group.len() / count]));
    }
    Ok(chosen.into_iter().collect())
}
