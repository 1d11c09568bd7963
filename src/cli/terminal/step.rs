//! `run --step`: shows what each stage of the loop does to one sentence, and waits.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::records::{Event, Followed, Observer, RankedCandidate};
use console::{Key, Term};

use super::columns::columns;
use super::display::Display;

/// How many weights are shown, starting with those that moved most.
const CHANGES_SHOWN: usize = 6;

/// The usual display, with a pause after each stage.
#[derive(Default)]
pub struct Stepper {
    display: Display,
    runs_to_the_end: AtomicBool,
}

impl Observer for Stepper {
    fn notify(&self, event: &Event) {
        match event {
            Event::Followed(followed) if !self.runs_to_the_end.load(Ordering::Relaxed) => {
                self.display.say(&format!("\n{}", describe(followed).join("\n")));
                self.display.say("Press Enter for the next step, or r to run to the end.");
                self.runs_to_the_end.store(wants_the_end(), Ordering::Relaxed);
            }
            _ => self.display.notify(event),
        }
    }
}

/// Waits for a key, and says whether it was `r`. Without a terminal it reads a line, if there is one left.
fn wants_the_end() -> bool {
    if io::stdin().is_terminal() && Term::stderr().is_term() {
        return matches!(Term::stderr().read_key(), Ok(Key::Char('r')) | Err(_));
    }
    io::stdin().lines().next().is_some_and(|line| line.is_ok_and(|line| line.trim() == "r"))
}

fn describe(followed: &Followed) -> Vec<String> {
    match followed {
        Followed::Decoded { iteration, score, line, source, references, best } => {
            let name = match iteration {
                Some(number) => format!("Iteration {number}, decode"),
                None => "Final decoding".to_owned(),
            };
            let mut lines = vec![format!("{name}: the dev set scores {score:.2}.")];
            let references = references.iter().map(|text| vec!["reference".into(), text.clone()]);
            let source = vec![format!("sentence {line}"), source.to_string()];
            lines.extend(columns("<<", [source].into_iter().chain(references)));
            lines.extend(candidates("rank", best.iter().map(|candidate| ("", candidate))));
            lines
        }
        Followed::Merged { entries: [before, after], pool_size, oracle } => {
            let heading = format!(
                "Merge: {} of the sentence's candidates are new. It now has {after}, in a pool of {pool_size}.",
                after - before
            );
            [vec![heading], candidates("rank", [("oracle", oracle)])].concat()
        }
        Followed::Optimised { changes, scores: [before, after], winners: [old, new] } => {
            let mut lines =
                vec![format!("Optimise: the score on the pool goes from {before:.2} to {after:.2}.")];
            let mut changes = changes.clone();
            let distance = |[old, new]: [f64; 2]| (new - old).abs();
            changes.sort_by(|(_, first), (_, second)| distance(*second).total_cmp(&distance(*first)));
            let row = |(name, [old, new]): &(&str, [f64; 2])| {
                vec![name.to_string(), format!("{old:.3}"), "->".into(), format!("{new:.3}")]
            };
            lines.extend(columns("<>>>", changes.iter().take(CHANGES_SHOWN).map(row)));
            if changes.len() > CHANGES_SHOWN {
                lines.push(format!("  and {} that moved less", changes.len() - CHANGES_SHOWN));
            }
            if old.text == new.text {
                lines.extend(candidates("old rank", [("same winner", new)]));
            } else {
                lines.extend(candidates("old rank", [("old winner", old), ("new winner", new)]));
            }
            lines
        }
    }
}

/// A table of candidates, each after its role. `rank` is the heading of their ranks.
fn candidates<'a>(
    rank: &str,
    rows: impl IntoIterator<Item = (&'a str, &'a RankedCandidate<'a>)>,
) -> Vec<String> {
    let row = |(role, candidate): (&str, &RankedCandidate)| {
        let model = format!("{:.2}", candidate.model_score);
        let metric = format!("{:.1}", candidate.metric_score);
        vec![role.into(), candidate.rank.to_string(), model, metric, candidate.text.into()]
    };
    let headings = ["", rank, "model", "metric", "translation"].map(String::from).to_vec();
    columns("<>>><", [headings].into_iter().chain(rows.into_iter().map(row)))
}
