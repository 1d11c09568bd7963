use std::path::PathBuf;

use super::options::{ModelArgs, up_to};
use super::terminal::{describe_explanation, json_line, print};
use crate::Result;
use crate::records::Monitor;
use crate::search::MAX_BEAM;
use crate::translator::TranslatorOptions;
use crate::workflows::{ExplainOptions, Input, explain};

/// Say why a sentence got its translation, and why not yours
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  beamtune explain --model runs/demo 'Er isst einen Apfel.'\n  \
    beamtune explain --model runs/demo 'Er isst einen Apfel.' --translation 'He eats an apple.'")]
pub struct Explain {
    #[command(flatten)]
    model: ModelArgs,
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
        let one_line = |line| Input::Lines(vec![line]);
        let input =
            self.sentence.map(one_line).or(self.input.map(Input::File)).unwrap_or(Input::StandardInput);
        let options = ExplainOptions {
            translator: TranslatorOptions { beam: self.beam, ..self.model.options()? },
            given: self.references.map(Input::File).or(self.translation.map(one_line)),
        };
        let mut is_first = true;
        explain(&self.model.model, &input, &options, &Monitor::default(), |explanation| {
            if self.json {
                return print([json_line(&explanation)]);
            }
            if !is_first {
                print([format!("\n{}\n", "-".repeat(72))])?;
            }
            is_first = false;
            print(describe_explanation(&explanation))
        })
    }
}
