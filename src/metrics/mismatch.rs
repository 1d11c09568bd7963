//! Notices when translations and references were preprocessed differently, which makes every score too low.

use hashbrown::HashSet;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A style is not inferred from fewer lines than this.
const MIN_LINES: usize = 10;

/// Describes an evident mismatch between the two sides: tokenised against raw text, lowercased against cased
/// text, or decomposed against composed accents.
pub fn mismatch(hypotheses: &[String], references: &[Vec<String>]) -> Option<String> {
    let found = [style_mismatch(hypotheses, references), accent_mismatch(hypotheses, references)];
    found.into_iter().flatten().reduce(|first, second| format!("{first}; also, {second}"))
}

fn accent_mismatch(hypotheses: &[String], references: &[Vec<String>]) -> Option<String> {
    for (index, (hypothesis, references)) in hypotheses.iter().zip(references).enumerate() {
        let side = if references.iter().any(|reference| would_match_if_composed(hypothesis, reference)) {
            "translations"
        } else if references.iter().any(|reference| would_match_if_composed(reference, hypothesis)) {
            "references"
        } else {
            continue;
        };
        return Some(format!(
            "the {side} have decomposed accents or other letters that are not in Unicode's form NFC, first in \
             line {}, so letters that look the same do not match; normalise both sides to NFC",
            index + 1
        ));
    }
    None
}

/// Tells whether normalising `line` would make it equal to `other`, or give it a character that only `other` has.
fn would_match_if_composed(line: &str, other: &str) -> bool {
    if line == other || is_nfc(line) {
        return false;
    }
    let in_line: HashSet<char> = line.chars().collect();
    let only_in_other: HashSet<char> =
        other.chars().filter(|character| !in_line.contains(character)).collect();
    line.nfc().eq(other.chars()) || line.nfc().any(|character| only_in_other.contains(&character))
}

fn style_mismatch(hypotheses: &[String], references: &[Vec<String>]) -> Option<String> {
    let compare = |style: &str, has_style: fn(&str) -> Option<bool>| {
        let in_hypotheses = clear_majority(hypotheses.iter().filter_map(|line| has_style(line)))?;
        let in_references = clear_majority(references.iter().flatten().filter_map(|line| has_style(line)))?;
        if in_hypotheses == in_references {
            return None;
        }
        let with = if in_hypotheses { "translations" } else { "references" };
        let without = if in_hypotheses { "references" } else { "translations" };
        Some(format!("the {with} look {style} but the {without} do not; prepare both alike"))
    };
    compare("tokenised", is_tokenised).or_else(|| compare("lowercased", is_lowercased))
}

/// Tells whether a space stands before the final full stop. A line without one gives no answer.
fn is_tokenised(line: &str) -> Option<bool> {
    line.trim_end().strip_suffix('.').map(|rest| rest.ends_with(' '))
}

/// Tells whether a line has no capitals. A line without any cased letters gives no answer.
fn is_lowercased(line: &str) -> Option<bool> {
    let has_capital = line.contains(char::is_uppercase);
    (has_capital || line.contains(char::is_lowercase)).then_some(!has_capital)
}

/// Returns the answer that at least nine lines in ten give, if there is such an answer.
fn clear_majority(answers: impl Iterator<Item = bool>) -> Option<bool> {
    let mut yes = 0;
    let mut total = 0;
    for answer in answers {
        yes += usize::from(answer);
        total += 1;
    }
    let majority = yes.max(total - yes);
    (total >= MIN_LINES && 10 * majority >= 9 * total).then_some(2 * yes > total)
}
