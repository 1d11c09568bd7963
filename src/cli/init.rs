use std::path::PathBuf;

use super::options::CorpusArgs;
use super::terminal::say;
use crate::Result;
use crate::text::Modes;
use crate::workflows::{InitOptions, init};

/// Write an experiment's YAML file for your corpus, or for the built-in demo
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  beamtune init --source corpus.de --target corpus.en\n  beamtune run experiment.yaml"
)]
pub struct Init {
    #[command(flatten)]
    corpus: CorpusArgs,
    /// raw, tokenized or characters; or one for each side, as in characters,raw [default: what the text looks like]
    #[arg(long, value_name = "MODE")]
    text: Option<Modes>,
    /// Also write a small German-English corpus, into demo/
    #[arg(long, conflicts_with_all = ["corpus", "text"])]
    demo: bool,
    /// The file to write
    #[arg(long, value_name = "F", default_value_os_t = InitOptions::default().out)]
    out: PathBuf,
}

impl Init {
    pub fn execute(self) -> Result<()> {
        let CorpusArgs { source, target, tsv, columns, languages } = self.corpus;
        let options = InitOptions {
            source,
            target,
            tsv,
            columns,
            languages,
            text: self.text,
            demo: self.demo,
            out: self.out,
        };
        let written = init(&options)?;
        for note in &written.notes {
            say(note);
        }
        if let Some(modes) = written.text {
            say(&format!("the text mode is `{modes}`"));
        }
        let first_step = if written.has_corpus { "" } else { "name your corpus in it, then " };
        say(&format!("wrote {}; {first_step}give it to `beamtune run`", options.out.display()));
        Ok(())
    }
}
