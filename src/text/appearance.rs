//! What a corpus appears to be, for a first configuration and for naming an evident mismatch.

use super::letters::{has_case, is_space, is_word_character};
use super::mode::{Mode, Modes};

/// So many lines are enough to tell.
const SAMPLE: usize = 2000;
/// Fewer signs than this prove nothing.
const MIN_SIGNS: usize = 5;
/// An entry of a word list has at most this many characters.
const LONGEST_ENTRY: usize = 30;

/// The text modes and the metric that suit a corpus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appearance {
    /// The modes of its two sides.
    pub modes: Modes,
    /// Whether its rows are words with their spelling or sounds, and not sentences.
    pub has_word_pairs: bool,
}

impl Appearance {
    /// Looks at the two sides of a corpus.
    pub fn of(source: &[String], target: &[String]) -> Self {
        if are_word_pairs(source, target) {
            let target = if are_sounds(&sample(target)) { Mode::Tokenized } else { Mode::Characters };
            return Self { modes: Modes { source: Mode::Characters, target }, has_word_pairs: true };
        }
        // A side that shows no mode is tokenised if the other is, and else raw.
        let (source, target) = (apparent_mode(source), apparent_mode(target));
        let otherwise =
            if [source, target].contains(&Some(Mode::Tokenized)) { Mode::Tokenized } else { Mode::Raw };
        let modes = Modes { source: source.unwrap_or(otherwise), target: target.unwrap_or(otherwise) };
        Self { modes, has_word_pairs: false }
    }

    /// The name of the metric to tune on. A pronunciation is right or wrong as a whole.
    pub fn metric(self) -> &'static str {
        match self.modes.target {
            _ if !self.has_word_pairs => "bleu",
            Mode::Characters => "cer",
            _ => "exact-match",
        }
    }
}

/// Lines from all over a text, trimmed, without the blank ones.
pub(super) fn sample(lines: &[impl AsRef<str>]) -> Vec<&str> {
    let spread = lines.iter().step_by(lines.len().div_ceil(SAMPLE).max(1));
    spread.map(|line| line.as_ref().trim()).filter(|line| !line.is_empty()).collect()
}

fn share(lines: &[&str], test: impl Fn(&str) -> bool) -> f64 {
    lines.iter().filter(|line| test(line)).count() as f64 / lines.len().max(1) as f64
}

fn word_count(line: &str) -> usize {
    line.split(is_space).filter(|word| !word.is_empty()).count()
}

/// Whether a corpus pairs words or names with another spelling of them, or with their sounds.
pub fn are_word_pairs(source: &[String], target: &[String]) -> bool {
    let (source, target) = (sample(source), sample(target));
    let are_entries = |lines: &[&str], most_words: usize| {
        let is_entry = |line: &str| word_count(line) <= most_words && line.chars().count() <= LONGEST_ENTRY;
        share(lines, is_entry) >= 2.0 / 3.0 && share(lines, |line| !line.ends_with(is_word_character)) < 0.3
    };
    if are_sounds(&target) {
        return are_entries(&source, 4);
    }
    // One side may have a few words, as when a name in an unspaced script is transliterated.
    !source.is_empty()
        && (are_entries(&source, 1) && are_entries(&target, 2)
            || are_entries(&source, 2) && are_entries(&target, 1))
}

/// Whether lines are symbols with spaces between them: short tokens, of which there are few kinds.
fn are_sounds(lines: &[&str]) -> bool {
    let tokens = Vec::from_iter(lines.iter().flat_map(|line| line.split_whitespace()));
    let letters: usize =
        tokens.iter().map(|token| token.chars().filter(|&c| c.is_alphabetic()).count()).sum();
    let kinds = hashbrown::HashSet::<&str>::from_iter(tokens.iter().copied()).len();
    tokens.len() >= 2 * lines.len().max(1) && letters <= tokens.len() * 5 / 2 && kinds <= 400
}

/// The mode that suits these lines, if they clearly show one.
pub fn apparent_mode(lines: &[impl AsRef<str>]) -> Option<Mode> {
    let lines = sample(lines);
    if lines.len() < MIN_SIGNS {
        return None;
    }
    // A script without spaces has long runs of letters with no case, even if it has a space between clauses.
    let has_long_runs = |line: &str| {
        let caseless = line.chars().filter(|&c| is_word_character(c) && !has_case(c)).count();
        caseless >= 10 * word_count(line)
    };
    if share(&lines, |line| word_count(line) == 1 || has_long_runs(line)) >= 2.0 / 3.0 {
        return Some(Mode::Characters);
    }
    let stops = lines.iter().filter(|line| line.ends_with('.')).count();
    let detached = lines.iter().filter(|line| line.ends_with(" .")).count();
    let dominates = |signs: usize| signs >= MIN_SIGNS && 10 * signs >= 9 * stops;
    if dominates(detached) { Some(Mode::Tokenized) } else { dominates(stops - detached).then_some(Mode::Raw) }
}

/// Says so if these lines evidently do not suit their mode. `what` names them.
///
/// A mode is chosen in training. If the model `is_trained` already, the advice is to change the text.
pub fn mode_mismatch(what: &str, lines: &[String], mode: Mode, is_trained: bool) -> Option<String> {
    let apparent = apparent_mode(lines).filter(|&apparent| apparent != mode && mode != Mode::Characters)?;
    let looks = match apparent {
        Mode::Raw => "does not look tokenised",
        Mode::Tokenized => "looks tokenised already",
        Mode::Characters => "has hardly any spaces",
    };
    let (mode, apparent) = (mode.name(), apparent.name());
    Some(if is_trained {
        format!(
            "the {what} {looks}, but the model takes `{mode}` text; prepare it as the model's training text was prepared"
        )
    } else {
        format!("the {what} {looks}: its text mode is `{mode}`, but `{apparent}` would suit it")
    })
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
            ("สุนัขวิ่งในสวนทุกเช้า แมวนอนอยู่บนเตียง", Some(Mode::Characters)),
            ("kreüter", Some(Mode::Characters)),
            ("a dog runs", None),
            ("ឆ្កែ\u{200b}រត់\u{200b}លឿន", None),
            ("", None),
        ];
        for (line, mode) in cases {
            assert_eq!(apparent_mode(&[line; 9]), mode, "{line}");
            assert_eq!(apparent_mode(&[line; 2]), None);
        }
    }

    #[test]
    fn each_kind_of_corpus_gets_its_modes_and_metric() {
        let cases = [
            ("kreüter", "kräuter", "characters", "cer"),
            ("an toàn", "ʔ aː n ˧˧ t w aː n ˨˩", "characters,tokenized", "exact-match"),
            ("The dog runs.", "犬が走る。", "raw,characters", "bleu"),
            ("狗在跑。", "犬が走る。", "characters", "bleu"),
            ("Der Hund läuft.", "The dog runs.", "raw", "bleu"),
        ];
        for (source, target, modes, metric) in cases {
            let appearance = Appearance::of(&vec![source.to_owned(); 9], &vec![target.to_owned(); 9]);
            assert_eq!((&*appearance.modes.to_string(), appearance.metric()), (modes, metric), "{source}");
        }
    }
}
