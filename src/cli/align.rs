use std::path::PathBuf;

use super::options::choice;
use super::terminal::{Display, json_line, print, say};
use crate::Result;
use crate::records::Monitor;
use crate::text::Modes;
use crate::train::{AlignmentScore, Symmetrization};
use crate::workflows::{AlignOptions, Gold, Input, SentencePairs, align};

/// Link the words of sentence pairs, with a line such as 0-0 2-1 for each pair
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune align --source corpus.de --target corpus.en > corpus.links")]
#[command(group(clap::ArgGroup::new("pairs").args(["source", "input"]).required(true)))]
pub struct Align {
    /// Source sentences, one per line
    #[arg(long, value_name = "F", requires = "target")]
    source: Option<PathBuf>,
    /// Their translations
    #[arg(long, value_name = "F", requires = "source", conflicts_with = "input")]
    target: Option<PathBuf>,
    /// In place of those two, one file with ||| between source and target
    #[arg(long, value_name = "F")]
    input: Option<PathBuf>,
    /// Align each pair with what this model knows [default: learn from the pairs themselves]
    #[arg(long, value_name = "M")]
    model: Option<PathBuf>,
    /// What positions count: tokenized (words between spaces), raw (words and marks) or characters; or one for
    /// each side, as in characters,raw [default: the model's, or tokenized]
    #[arg(long, value_name = "MODE")]
    text: Option<Modes>,
    /// How the two directions are merged [default: posterior]
    #[arg(long, value_name = "METHOD", value_parser = choice::<Symmetrization>())]
    symmetrize: Option<Symmetrization>,
    /// Print a line of JSON for each pair, with its links and the words that they count
    #[arg(long)]
    json: bool,
    /// Score against these links, with 2-1 for a sure link and 2p1 or 2?1 for a possible one
    #[arg(long, value_name = "F")]
    gold: Option<PathBuf>,
    /// Whether the gold links count from 0 or from 1 [default: as they show]
    #[arg(long, value_name = "N", requires = "gold")]
    gold_base: Option<u8>,
    /// The gold links cover only the first pairs
    #[arg(long, requires = "gold")]
    partial_gold: bool,
}

impl Align {
    pub fn execute(self) -> Result<()> {
        let text = match (self.source, self.target) {
            (Some(source), Some(target)) => {
                SentencePairs::Sides { source: Input::File(source), target: Input::File(target) }
            }
            _ => SentencePairs::Joined(self.input.map_or(Input::StandardInput, Input::File)),
        };
        let gold = self.gold.map(|path| Gold {
            links: Input::File(path),
            base: self.gold_base,
            is_partial: self.partial_gold,
        });
        let options = AlignOptions {
            model: self.model,
            text: self.text,
            symmetrization: self.symmetrize.unwrap_or_default(),
            gold,
        };
        let aligned = align(&text, &options, &Monitor::new(Display::default()))?;
        if self.json {
            print(aligned.pairs.iter().map(json_line))?;
        } else {
            print(&aligned.pairs)?;
        }
        if let Some(AlignmentScore { error_rate, precision, recall, pairs, gold_base }) = aligned.score {
            say(&format!(
                "alignment error {error_rate:.2}  precision {precision:.2}  recall {recall:.2}  \
                 ({pairs} pairs, gold links counted from {gold_base})"
            ));
        }
        Ok(())
    }
}
