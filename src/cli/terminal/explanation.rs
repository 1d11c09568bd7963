//! Shows an explanation as text.

use indexmap::IndexSet;

use super::columns::columns;
use super::display::harmless;
use crate::records::{Derivation, Explanation, ForcedDerivations, Origin, PhrasePair, Verdict};

/// A smaller difference would be printed as 0.000.
const LEAST_DIFFERENCE: f64 = 5e-4;

/// Lines that belong together. Blocks are printed with a blank line between them.
type Block = Vec<String>;

/// The lines that tell why a sentence got its translation.
pub fn describe_explanation(explanation: &Explanation) -> Vec<String> {
    let Explanation { tokens, best, .. } = explanation;
    let heading = vec![format!("Source:       {}", tokens.join(" ")), format!("Translation:  {}", best.text)];
    let mut blocks = vec![heading, phrase_table(tokens, best), feature_table(best)];
    if let Some(runner_up) = &explanation.runner_up {
        let margin = best.score - runner_up.score;
        blocks
            .push(vec![format!("Runner-up:    {}", runner_up.text), format!("It is behind by {margin:.3}:")]);
        blocks.push(difference_table(best, runner_up, "runner-up"));
    } else {
        blocks.push(vec!["The search found no other translation.".into()]);
    }
    if let Some(verdict) = &explanation.given {
        blocks.extend(describe_verdict(explanation, verdict));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join(&String::new()).iter().map(|line| harmless(line)).collect()
}

fn table<const N: usize>(sides: &str, headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Block {
    columns(sides, [headings.map(String::from)].into_iter().chain(rows).map(Vec::from))
}

/// A derivation's phrases, followed by what the features remark on it.
fn phrase_table(tokens: &[String], derivation: &Derivation) -> Block {
    let rows = derivation.phrases.iter().zip(&derivation.phrase_scores).map(|(phrase, &score)| {
        let [start, end] = phrase.span;
        let positions = if end - start == 1 { end.to_string() } else { format!("{}-{end}", start + 1) };
        [positions, phrase.source(tokens), phrase.words.clone(), figure(score), marks(tokens, phrase)]
    });
    let mut block = table("<<<><", ["words", "source phrase", "target phrase", "score", ""], rows);
    block.extend_from_slice(&derivation.remarks);
    block
}

/// Says if a phrase was copied or guessed, and which of its words nothing translates.
fn marks(tokens: &[String], phrase: &PhrasePair) -> String {
    let mut marks = Vec::new();
    if phrase.origin != Origin::Table {
        marks.push(phrase.origin.to_string());
    }
    if !phrase.omitted.is_empty() {
        marks.push(format!(
            "omits {}",
            words_at(tokens, phrase.omitted.iter().map(|&position| position as usize))
        ));
    }
    marks.join(", ")
}

/// A derivation's features. Weighted values have both signs, so shares are of the sum of their magnitudes.
fn feature_table(derivation: &Derivation) -> Block {
    let magnitude: f64 = derivation.features.values().map(|feature| feature.contribution().abs()).sum();
    let rows = derivation.features.iter().map(|(name, feature)| {
        let share =
            format!("{:.0}%", 100.0 * feature.contribution().abs() / magnitude.max(f64::MIN_POSITIVE));
        [name.clone(), figure(feature.value), figure(feature.weight), figure(feature.contribution()), share]
    });
    let total = ["model score".into(), String::new(), String::new(), figure(derivation.score), String::new()];
    table("<>>>>", ["feature", "value", "weight", "weighted", "share"], rows.chain([total]))
}

/// How one feature differs between the best derivation and a rival.
struct Difference {
    feature: String,
    best_value: f64,
    rival_value: f64,
    /// What the rival's model score gains from it.
    gain: f64,
}

/// The features on which a rival differs from the best derivation, from its worst loss to its best gain.
fn difference_table(best: &Derivation, rival: &Derivation, rival_name: &str) -> Block {
    let names: IndexSet<&String> = best.features.keys().chain(rival.features.keys()).collect();
    let mut differences = Vec::new();
    for name in names {
        let of_best = best.features.get(name).copied().unwrap_or_default();
        let of_rival = rival.features.get(name).copied().unwrap_or_default();
        let gain = of_rival.contribution() - of_best.contribution();
        if gain.abs() >= LEAST_DIFFERENCE {
            let feature = name.clone();
            differences.push(Difference {
                feature,
                best_value: of_best.value,
                rival_value: of_rival.value,
                gain,
            });
        }
    }
    if differences.is_empty() {
        return vec!["  No feature with a weight tells the two apart.".into()];
    }
    differences.sort_by(|first, second| first.gain.total_cmp(&second.gain));
    let rows = differences.into_iter().map(|Difference { feature, best_value, rival_value, gain }| {
        let outcome = format!("{} {:.3}", if gain < 0.0 { "loses" } else { "gains" }, gain.abs());
        [feature, figure(best_value), figure(rival_value), outcome]
    });
    table("<>><", ["feature", "best", rival_name, "weighted"], rows)
}

/// What became of the translation that the user gave.
fn describe_verdict(explanation: &Explanation, verdict: &Verdict) -> Vec<Block> {
    let source = &explanation.tokens;
    match verdict {
        Verdict::Chosen(forced) => {
            vec![forced_heading(explanation, forced, "No error: this is the decoder's own choice.")]
        }
        Verdict::SearchError(forced) => {
            let finding = "Search error: the model prefers yours, but the search lost it. Widen --beam.";
            describe_forced(explanation, forced, finding)
        }
        Verdict::ModelError(forced) => {
            let finding =
                "Model error: the model can produce yours, but does not prefer it. No beam would help.";
            describe_forced(explanation, forced, finding)
        }
        Verdict::TableLimit { forced, cut } => {
            let pairs = cut.iter().map(|pair| format!("`{}` -> `{}`", pair.source(source), pair.words));
            let pairs = pairs.collect::<Vec<_>>().join(", ");
            let finding =
                format!("Cut by the table limit: yours needs {pairs}. --table-limit 0 allows every pair.");
            describe_forced(explanation, forced, &finding)
        }
        Verdict::DistortionLimit { forced, limit, longest_jump } => {
            let finding = format!(
                "Cut by the distortion limit of {limit}: yours jumps as far as {longest_jump}. \
                 --distortion-limit -1 allows any jump."
            );
            describe_forced(explanation, forced, &finding)
        }
        Verdict::Unreachable { target, produced, open, unmatched_source, unmatched_target } => {
            let findings = [
                ("no pair gives", words_at(target, unmatched_target.iter().copied())),
                ("no pair fits", words_at(source, unmatched_source.iter().copied())),
                ("got as far as", words_at(target, 0..*produced)),
                ("stuck before", words_at(target, *produced..target.len())),
                ("with these open", words_at(source, open.iter().copied())),
            ];
            let rows = findings.into_iter().filter(|(_, words)| !words.is_empty());
            let finding = "Unreachable: the phrase table cannot produce yours from this sentence.".into();
            let heading = vec![format!("Yours:        {}", target.join(" ")), finding];
            vec![heading, columns("<<", rows.map(|(label, words)| vec![label.into(), words]))]
        }
    }
}

/// The best derivation of the user's translation, compared with the decoder's choice.
fn describe_forced(explanation: &Explanation, forced: &ForcedDerivations, finding: &str) -> Vec<Block> {
    vec![
        forced_heading(explanation, forced, finding),
        phrase_table(&explanation.tokens, &forced.best),
        difference_table(&explanation.best, &forced.best, "yours"),
    ]
}

fn forced_heading(explanation: &Explanation, forced: &ForcedDerivations, finding: &str) -> Block {
    let ForcedDerivations { best, count, log_sum } = forced;
    let count = if *count < 1e9 { count.to_string() } else { format!("{count:.2e}") };
    let chosen_score = explanation.best.score;
    vec![
        format!("Yours:        {}", best.text),
        finding.into(),
        format!("Its best derivation scores {:.3}, against the decoder's {chosen_score:.3}.", best.score),
        format!("Summed over its derivations ({count} in all), it scores {log_sum:.3}."),
    ]
}

fn words_at(tokens: &[String], positions: impl Iterator<Item = usize>) -> String {
    positions.map(|position| tokens[position].as_str()).collect::<Vec<_>>().join(" ")
}

fn figure(value: f64) -> String {
    format!("{value:.3}").replace("-0.000", "0.000")
}
