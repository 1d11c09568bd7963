use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressDrawTarget};

use super::options::{LatticeArgs, MbrArgs, ModelArgs, up_to};
use super::terminal::{json_line, print, say, style};
use crate::Result;
use crate::records::{Event, Monitor};
use crate::search::{MAX_BEAM, MAX_K_BEST};
use crate::translator::TranslatorOptions;
use crate::workflows::{DecodeOptions, Input, KBestOutput, decode};

/// Translate lines, each as soon as it arrives
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  beamtune decode --model model --input test.de --k-best 100 --k-best-out test.kbest"
)]
#[command(group(clap::ArgGroup::new("k_best_place").multiple(true)))]
pub struct Decode {
    #[command(flatten)]
    model: ModelArgs,
    /// The text to translate [default: standard input]
    #[arg(long, value_name = "F")]
    input: Option<PathBuf>,
    /// A file with the start of each line's translation, which is kept and completed
    #[arg(long, value_name = "F")]
    prefix: Option<PathBuf>,
    /// A TSV or CSV file of terms and the translations that they must get
    #[arg(long, value_name = "F")]
    glossary: Option<PathBuf>,
    /// Hypotheses kept per stack: more is slower and searches better [default: the model's, or 100]
    #[arg(long, value_name = "N", value_parser = up_to(MAX_BEAM))]
    beam: Option<usize>,
    /// Also list the K best translations of each line
    #[arg(long, value_name = "K", requires = "k_best_place", value_parser = up_to(MAX_K_BEST))]
    k_best: Option<usize>,
    /// The file for those lists
    #[arg(long, value_name = "F", requires = "k_best", group = "k_best_place")]
    k_best_out: Option<PathBuf>,
    /// List every derivation, not only the best of each string
    #[arg(long, requires = "k_best")]
    all_derivations: bool,
    /// Add each entry's phrase spans to the lists
    #[arg(long, requires = "k_best")]
    segmentation: bool,
    /// Add each entry's word alignment to the lists
    #[arg(long, requires = "k_best")]
    alignment: bool,
    /// Print a line of JSON for each line, with the source, origin and confidence of each word
    #[arg(long, group = "k_best_place")]
    json: bool,
    #[command(flatten)]
    mbr: MbrArgs,
    #[command(flatten)]
    lattices: LatticeArgs,
}

impl Decode {
    pub fn execute(self) -> Result<()> {
        let k_best = self.k_best.map(|size| KBestOutput {
            path: self.k_best_out,
            size,
            all_derivations: self.all_derivations,
            segmentation: self.segmentation,
            alignment: self.alignment,
        });
        let lattices = self.lattices.output(self.mbr.mbr_scale);
        let translator = TranslatorOptions {
            beam: self.beam,
            glossary: self.glossary,
            mbr: self.mbr.options(),
            confidence: self.json,
            ..self.model.options()?
        };
        let options = DecodeOptions { translator, k_best, lattices, prefixes: self.prefix.map(Input::File) };
        let input = self.input.map_or(Input::StandardInput, Input::File);

        let bar = ProgressBar::hidden().with_style(style(true)).with_message("decode");
        decode(&self.model.model, &input, &options, &show_progress(bar.clone()), |line| {
            if let Some(cause) = &line.failure {
                bar.suspend(|| say(&format!("error: {cause}")));
            }
            print([if self.json { json_line(&line) } else { line.translation.text }])
        })
    }
}

/// A monitor that shows the bar if the number of lines is known.
fn show_progress(bar: ProgressBar) -> Monitor {
    Monitor::new(move |event: &Event| match *event {
        // A bar would tangle with translations that go to the same terminal.
        Event::Started { steps: Some(lines), .. } if !console::user_attended() => {
            bar.reset();
            bar.set_length(lines as u64);
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        Event::Notice(notice) => bar.suspend(|| say(&format!("note: {notice}"))),
        Event::Stepped => bar.inc(1),
        _ => {}
    })
}
