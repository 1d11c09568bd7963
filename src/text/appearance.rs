//! What mode a text appears to be in, for a first configuration and for naming an evident mismatch.

use super::Mode;

/// Enough lines to tell.
const SAMPLE: usize = 2000;
/// Fewer signs than this prove nothing.
const MIN_SIGNS: usize = 5;

/// The mode that suits these lines, if they clearly show one.
pub fn apparent_mode(lines: &[impl AsRef<str>]) -> Option<Mode> {
    let sample = lines.iter().step_by(lines.len().div_ceil(SAMPLE).max(1)).map(|line| line.as_ref().trim());
    let sample: Vec<&str> = sample.filter(|line| !line.is_empty()).collect();
    let count = |test: &dyn Fn(&str) -> bool| sample.iter().filter(|line| test(line)).count();
    let dominates = |signs: usize, all: usize| signs >= MIN_SIGNS && 10 * signs >= 9 * all;

    // Single words have no spaces, and unsegmented scripts have few.
    let spaceless = count(&|line| line.split_whitespace().count() == 1);
    if spaceless >= MIN_SIGNS && 3 * spaceless >= 2 * sample.len() {
        return Some(Mode::Characters);
    }
    let stops = count(&|line| line.ends_with('.'));
    let detached = count(&|line| line.ends_with(" ."));
    let verdicts = [(detached, Mode::Tokenized), (stops - detached, Mode::Raw)];
    verdicts.into_iter().find(|&(signs, _)| dominates(signs, stops)).map(|(_, mode)| mode)
}

/// Says so if these lines evidently do not suit their mode. `what` names them.
pub fn mode_mismatch(what: &str, lines: &[String], mode: Mode) -> Option<String> {
    let apparent = apparent_mode(lines).filter(|&apparent| apparent != mode && mode != Mode::Characters)?;
    let looks = match apparent {
        Mode::Raw => "does not look tokenised",
        Mode::Tokenized => "looks tokenised already",
        Mode::Characters => "has hardly any spaces",
    };
    Some(format!(
        "the {what} {looks}: its text mode is `{}`, but `{}` would suit it",
        mode.name(),
        apparent.name()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clear_cases_are_named_and_others_are_not() {
        let cases = [
            ("A dog runs.", Some(Mode::Raw)),
            ("a dog runs .", Some(Mode::Tokenized)),
            ("犬が走る。", Some(Mode::Characters)),
            ("kreüter", Some(Mode::Characters)),
            ("a dog runs", None),
            ("", None),
        ];
        for (line, mode) in cases {
            assert_eq!(apparent_mode(&[line; 9]), mode, "{line}");
            assert_eq!(apparent_mode(&[line; 2]), None);
        }
    }
}
