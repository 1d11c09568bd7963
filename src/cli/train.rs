use std::path::PathBuf;
use std::time::Instant;

use super::options::{CorpusArgs, choice};
use super::terminal::{Display, say};
use crate::Result;
use crate::records::Monitor;
use crate::text::Modes;
use crate::train::{Part, Recipe, Settings};
use crate::workflows::{TrainOptions, train};

/// Train a model on parallel text, without tuning it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune train --source corpus.de --target corpus.en --out model")]
#[command(mut_group("corpus", |group| group.required(true)))]
pub struct Train {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// The model directory to make
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// raw, tokenized or characters; or one for each side, as in characters,raw
    #[arg(long, value_name = "MODE", default_value_t = TrainOptions::default().text)]
    text: Modes,
    /// More target text for the language model
    #[arg(long, value_name = "F", num_args = 1..)]
    monolingual: Vec<PathBuf>,
    /// Target words or text for a language model of its own
    #[arg(long, value_name = "F", num_args = 1..)]
    word_lists: Vec<PathBuf>,
    /// Keep the matches of this regular expression unchanged, as placeholders and addresses are
    #[arg(long, value_name = "REGEX")]
    protect: Vec<String>,
    /// The parts to start from [default: full, or standard with --export-moses]
    #[arg(long, value_name = "NAME", value_parser = choice::<Recipe>())]
    recipe: Option<Recipe>,
    /// Parts to add
    #[arg(long, value_name = "PART,...", value_parser = choice::<Part>(), value_delimiter = ',')]
    with: Vec<Part>,
    /// Parts to leave out
    #[arg(long, value_name = "PART,...", value_parser = choice::<Part>(), value_delimiter = ',', hide_possible_values = true)]
    without: Vec<Part>,
    /// Lines of a source word, a tab and its tag, over which reordering rules are learned
    #[arg(long, value_name = "F")]
    tags: Option<PathBuf>,
    /// Your own word alignment: for each pair a line such as 0-0 2-1
    #[arg(long, value_name = "F")]
    alignment: Option<PathBuf>,
    /// Rounds of EM in word alignment
    #[arg(long, value_name = "N", default_value_t = Settings::default().alignment_iterations)]
    alignment_iterations: usize,
    /// The most tokens on either side of a phrase pair
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_phrase_length)]
    max_phrase_length: usize,
    /// The language model's order, up to 10 [default: 5, or 8 for characters]
    #[arg(long, value_name = "N")]
    lm_order: Option<usize>,
    /// Skip pairs with more tokens on a side [default: 100, or 300 for characters]
    #[arg(long, value_name = "N")]
    max_sentence_length: Option<usize>,
    /// Skip pairs in which one side is this many times longer than the other suggests
    #[arg(long, value_name = "X", default_value_t = Settings::default().max_length_ratio)]
    max_length_ratio: f64,
    /// Train even if the two sides have slipped against each other
    #[arg(long)]
    allow_slips: bool,
    /// Also write Moses' text tables, an ARPA file and a moses.ini
    #[arg(long, value_name = "DIR")]
    export_moses: Option<PathBuf>,
}

impl Train {
    pub fn execute(self) -> Result<()> {
        let settings = Settings {
            source: self.corpus.source,
            target: self.corpus.target,
            tsv: self.corpus.tsv,
            columns: self.corpus.columns,
            languages: self.corpus.languages,
            allow_slips: self.allow_slips,
            monolingual: self.monolingual,
            word_lists: self.word_lists,
            protect: self.protect,
            recipe: self.recipe,
            with: self.with,
            without: self.without,
            tags: self.tags,
            alignment: self.alignment,
            alignment_iterations: self.alignment_iterations,
            max_phrase_length: self.max_phrase_length,
            lm_order: self.lm_order,
            max_sentence_length: self.max_sentence_length,
            max_length_ratio: self.max_length_ratio,
            export_moses: self.export_moses,
            ..Settings::default()
        };
        let start = Instant::now();
        train(&self.out, &TrainOptions { settings, text: self.text }, &Monitor::new(Display::default()))?;
        let seconds = start.elapsed().as_secs_f64();
        say(&format!("the model is in {}, after {seconds:.2} s", self.out.display()));
        Ok(())
    }
}
