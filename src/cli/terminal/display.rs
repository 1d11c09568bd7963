//! Shows progress events as plain lines, and on a terminal also as bars.

use std::io::{self, Write};
use std::sync::Mutex;
use std::time::Duration;

use crate::records::{Event, Iteration, Observer};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

const HEADER: &str = "iteration  decoded  on pool  new entries  weight change  seconds";
/// The stages whose time is part of an iteration's line, and is not shown separately.
const IN_THE_LOOP: [&str; 3] = ["decode dev", "merge", "optimise"];

/// Writes a line to standard error. Control characters from users' files are shown, not obeyed.
pub fn say(line: &str) {
    _ = writeln!(io::stderr(), "{}", harmless(line));
}

/// The text with its control characters spelled out.
pub fn harmless(text: &str) -> String {
    let spell = |character: char| {
        let must_escape = character.is_control() && character != '\n';
        if must_escape { character.escape_default().collect() } else { String::from(character) }
    };
    text.chars().map(spell).collect()
}

/// The look of a bar, or of a spinner where the length is unknown.
pub fn style(has_length: bool) -> ProgressStyle {
    let template = if has_length {
        "{msg:14} [{bar:32.cyan}] {pos}/{len}, {eta} left"
    } else {
        "{msg:14} {spinner:.cyan} {elapsed}"
    };
    ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar()).progress_chars("=> ")
}

/// An observer with a bar for each stage that is under way. `indicatif` hides them unless on a terminal.
#[derive(Default)]
pub struct Display {
    screen: MultiProgress,
    bars: Mutex<Vec<ProgressBar>>,
}

impl Display {
    /// Writes a line to standard error, above the bars.
    pub fn say(&self, line: &str) {
        self.screen.suspend(|| say(line));
    }

    fn add_bar(&self, stage: &str, steps: Option<usize>) -> ProgressBar {
        let bar =
            self.screen.add(steps.map_or(ProgressBar::no_length(), |steps| ProgressBar::new(steps as u64)));
        bar.set_style(style(steps.is_some()));
        bar.set_message(stage.to_owned());
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        bar
    }
}

impl Observer for Display {
    fn notify(&self, event: &Event) {
        let Ok(mut bars) = self.bars.lock() else { return };
        match *event {
            Event::Started { stage, steps } => bars.push(self.add_bar(stage, steps)),
            Event::Stepped => {
                if let Some(bar) = bars.last() {
                    bar.inc(1);
                }
            }
            Event::Finished { .. } => {
                if let Some(bar) = bars.pop() {
                    bar.finish_and_clear();
                }
            }
            _ => {}
        }
        if let Some(text) = progress_text(event) {
            self.say(&text);
        }
    }
}

/// The text that tells the user of an event, if it deserves any. Control characters are spelled out.
pub fn progress_text(event: &Event) -> Option<String> {
    let text = match *event {
        Event::Finished { stage, seconds } if !IN_THE_LOOP.contains(&stage) => {
            format!("{stage}: {seconds:.2} s")
        }
        Event::Notice(text) => format!("note: {text}"),
        Event::Iterated(iteration) if iteration.number == 1 => {
            format!("{HEADER}\n{}", iteration_line(iteration))
        }
        Event::Iterated(iteration) => iteration_line(iteration),
        _ => return None,
    };
    Some(harmless(&text))
}

fn iteration_line(iteration: &Iteration) -> String {
    let parts = match (iteration.tuning_score, iteration.held_out_score) {
        (Some(tuning), Some(held_out)) => format!("  (tuning {tuning:.2}, held out {held_out:.2})"),
        _ => String::new(),
    };
    let remark = if iteration.taken_back { "  (step taken back)" } else { "" };
    format!(
        "{:9}  {:7.2}  {:7.2}  {:11}  {:13.4}  {:7.2}{parts}{remark}",
        iteration.number,
        iteration.decoded_score,
        iteration.pool_score,
        iteration.new_entries,
        iteration.weight_change,
        iteration.seconds
    )
}
