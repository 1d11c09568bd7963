//! Notices when translations and references were preprocessed differently, which makes every score too low.

/// A style is not inferred from fewer lines than this.
const MIN_LINES: usize = 10;

/// Describes an evident mismatch between the two sides: tokenised against raw text, or lowercased against
/// cased text.
pub fn mismatch(hypotheses: &[String], references: &[Vec<String>]) -> Option<String> {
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
