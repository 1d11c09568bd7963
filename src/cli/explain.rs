use std::path::{Path, PathBuf};

use crate::io::{Reader, check_same_length, read_lines, stream};
use crate::records::{Derivation, Explanation, Forced, Verdict};
use crate::search::{MAX_BEAM, System};
use crate::translator::Explainer;
use crate::{Place, Result};
use indexmap::IndexSet;

use super::options::{ModelOptions, up_to};
use super::terminal::{columns, harmless, print};

/// Say why a sentence got its translation, and why not yours
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  beamtune explain --model runs/demo 'Er isst einen Apfel.'\n  \
    beamtune explain --model runs/demo 'Er isst einen Apfel.' --translation 'He eats an apple.'")]
pub struct Explain {
    #[command(flatten)]
    model: ModelOptions,
    /// The sentence [default: each line of the input]
    #[arg(conflicts_with = "input")]
    sentence: Option<String>,
    /// Sentences, one per line [default: standard input]
    #[arg(long, value_name = "F")]
    input: Option<PathBuf>,
    /// Your own translation: is it a search error, a model error, or out of the model's reach?
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    translation: Option<String>,
    /// The same for a file with a translation of each line
    #[arg(long = "ref", value_name = "F", conflicts_with = "translation")]
    references: Option<PathBuf>,
    /// Hypotheses kept per stack [default: the model's, or 100]
    #[arg(long, value_name = "N", value_parser = up_to(MAX_BEAM))]
    beam: Option<usize>,
    /// Print a line of JSON for each sentence
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub fn execute(self) -> Result<()> {
        let (description, weights) = self.model.read()?;
        let sentences: Vec<String> = match &self.sentence {
            Some(sentence) => vec![sentence.clone()],
            None => Reader::open_or_stdin(self.input.as_deref())?.lines().collect::<Result<_>>()?,
        };
        let source = self.input.as_deref().unwrap_or(Path::new("the input"));
        let given = match (&self.references, &self.translation) {
            (Some(path), _) => Some((path.as_path(), read_lines(path)?)),
            (_, text) => text.clone().map(|text| (Path::new("--translation"), vec![text])),
        };
        if let Some((path, lines)) = &given {
            check_same_length((source, sentences.len()), (path, lines.len()))?;
        }

        let system = System::load(description)?;
        let explainer = Explainer::new(&system, &weights, self.beam.unwrap_or(system.default_beam()))?;
        let explain = |id: usize, line: String| {
            let explained = explainer.explain(&line, given.as_ref().map(|(_, lines)| lines[id].as_str()));
            explained.map(|it| self.render(&it, id)).map_err(|e| Place::file(source).line(id + 1).error(e))
        };
        stream(sentences.into_iter().map(Ok), explain, |lines| print(lines?))
    }

    fn render(&self, it: &Explanation, id: usize) -> Vec<String> {
        if self.json {
            // JSON spells out the first block of control characters, but not the second.
            let spell = |c: char| if c.is_control() { format!("\\u{:04x}", c as u32) } else { c.into() };
            return vec![serde_json::to_string(it).unwrap_or_default().chars().map(spell).collect()];
        }
        let heading =
            vec![format!("Source:       {}", it.tokens.join(" ")), format!("Translation:  {}", it.best.text)];
        let mut blocks = vec![heading, phrases(it, &it.best), features(it)];
        match &it.runner_up {
            Some(other) => {
                let margin = it.best.score - other.score;
                blocks.push(vec![
                    format!("Runner-up:    {}", other.text),
                    format!("It is behind by {margin:.3}:"),
                ]);
                blocks.push(differences(it, other, "runner-up"));
            }
            None => blocks.push(vec!["The search found no other translation.".into()]),
        }
        blocks.extend(it.given.iter().flat_map(|given| verdict(it, given)));
        blocks.retain(|block| !block.is_empty());
        let gap = (id > 0).then(|| format!("\n{}\n", "-".repeat(72)));
        gap.into_iter().chain(blocks.join(&String::new()).iter().map(|line| harmless(line))).collect()
    }
}

fn table<const N: usize>(
    sides: &str,
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Vec<String> {
    columns(sides, [headings.map(String::from)].into_iter().chain(rows).map(Vec::from))
}

fn phrases(it: &Explanation, derivation: &Derivation) -> Vec<String> {
    let rows = derivation.phrases.iter().zip(&derivation.phrase_scores).map(|(phrase, score)| {
        let [start, end] = phrase.span;
        let words = if end - start == 1 { end.to_string() } else { format!("{}-{end}", start + 1) };
        [words, phrase.source(&it.tokens), phrase.words.clone(), figure(*score)]
    });
    [table("<<<>", ["words", "source phrase", "target phrase", "score"], rows), derivation.remarks.clone()]
        .concat()
}

/// A share is of the sum of the weighted values' magnitudes, since they have both signs.
fn features(it: &Explanation) -> Vec<String> {
    let all: f64 = it.best.features.values().map(|feature| feature.product().abs()).sum();
    let rows = it.best.features.iter().map(|(name, feature)| {
        let share = format!("{:.0}%", 100.0 * feature.product().abs() / all.max(f64::MIN_POSITIVE));
        [name.clone(), figure(feature.value), figure(feature.weight), figure(feature.product()), share]
    });
    let total = ["model score".into(), String::new(), String::new(), figure(it.best.score), String::new()];
    table("<>>>>", ["feature", "value", "weight", "weighted", "share"], rows.chain([total]))
}

/// The features on which another derivation differs from the best, from its worst loss to its best gain.
fn differences(it: &Explanation, other: &Derivation, name: &str) -> Vec<String> {
    let names: IndexSet<&String> = it.best.features.keys().chain(other.features.keys()).collect();
    let compare = |name: &String| {
        let [ours, theirs] = [&it.best, other].map(|it| it.features.get(name).copied().unwrap_or_default());
        (name.clone(), [ours.value, theirs.value], theirs.product() - ours.product())
    };
    let mut gains: Vec<_> = names.into_iter().map(compare).filter(|(.., gain)| gain.abs() >= 5e-4).collect();
    if gains.is_empty() {
        return vec!["  No feature with a weight tells the two apart.".into()];
    }
    gains.sort_by(|a, b| a.2.total_cmp(&b.2));
    let rows = gains.into_iter().map(|(name, [ours, theirs], gain)| {
        let outcome = format!("{} {:.3}", if gain < 0.0 { "loses" } else { "gains" }, gain.abs());
        [name, figure(ours), figure(theirs), outcome]
    });
    table("<>><", ["feature", "best", name, "weighted"], rows)
}

fn verdict(it: &Explanation, verdict: &Verdict) -> Vec<Vec<String>> {
    let (forced, finding) = match verdict {
        Verdict::Chosen(forced) => (forced, "No error: this is the decoder's own choice.".into()),
        Verdict::SearchError(forced) => {
            (forced, "Search error: the model prefers yours, but the search lost it. Widen --beam.".into())
        }
        Verdict::ModelError(forced) => (
            forced,
            "Model error: the model can produce yours, but does not prefer it. No beam would help.".into(),
        ),
        Verdict::TableLimit { forced, cut } => {
            let pairs = cut.iter().map(|pair| format!("`{}` -> `{}`", pair.source(&it.tokens), pair.words));
            let pairs = pairs.collect::<Vec<_>>().join(", ");
            (
                forced,
                format!("Cut by the table limit: yours needs {pairs}. --table-limit 0 allows every pair."),
            )
        }
        Verdict::DistortionLimit { forced, limit, longest_jump } => {
            let finding = format!(
                "Cut by the distortion limit of {limit}: yours jumps as far as {longest_jump}. \
                 --distortion-limit -1 allows any jump."
            );
            (forced, finding)
        }
        Verdict::Unreachable { target, produced, open, unmatched_source, unmatched_target } => {
            let findings = [
                ("no pair gives", words(target, unmatched_target.iter().copied())),
                ("no pair fits", words(&it.tokens, unmatched_source.iter().copied())),
                ("got as far as", words(target, 0..*produced)),
                ("stuck before", words(target, *produced..target.len())),
                ("with these open", words(&it.tokens, open.iter().copied())),
            ];
            let rows = findings.into_iter().filter(|(_, words)| !words.is_empty());
            let finding = "Unreachable: the phrase table cannot produce yours from this sentence.".into();
            let heading = vec![format!("Yours:        {}", target.join(" ")), finding];
            return vec![heading, columns("<<", rows.map(|(what, words)| vec![what.into(), words]))];
        }
    };
    let Forced { best, count, log_sum } = forced;
    let scores =
        format!("Its best derivation scores {:.3}, against the decoder's {:.3}.", best.score, it.best.score);
    let count = if *count < 1e9 { count.to_string() } else { format!("{count:.2e}") };
    let sum = format!("Summed over its derivations ({count} in all), it scores {log_sum:.3}.");
    let heading = vec![format!("Yours:        {}", best.text), finding, scores, sum];
    match verdict {
        Verdict::Chosen(_) => vec![heading],
        _ => vec![heading, phrases(it, best), differences(it, best, "yours")],
    }
}

fn words(tokens: &[String], positions: impl Iterator<Item = usize>) -> String {
    positions.map(|at| tokens[at].as_str()).collect::<Vec<_>>().join(" ")
}

fn figure(value: f64) -> String {
    format!("{value:.3}").replace("-0.000", "0.000")
}
