use std::fs;
use std::path::{Path, PathBuf};

use crate::io::{create_dir, write_text};
use crate::text::{Mode, Modes, apparent_mode};
use crate::train::read_parallel;
use crate::{Place, Result};

use super::options::CorpusOptions;
use super::terminal::say;

const DEMO_CONFIG: &str = include_str!("../../configs/demo.yaml");

macro_rules! demo_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../corpora/demo/", $name)))),*] };
}
const DEMO_CORPUS: [(&str, &str); 9] = demo_files![
    "README.md",
    "train.de",
    "train.en",
    "dev.de",
    "dev.en",
    "dev.2.en",
    "test.de",
    "test.en",
    "test.2.en"
];

/// Write an experiment's YAML file for your corpus, or for the built-in demo
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  beamtune init --source corpus.de --target corpus.en\n  beamtune run experiment.yaml"
)]
pub struct Init {
    #[command(flatten)]
    corpus: CorpusOptions,
    /// raw, tokenized or characters; or one for each side, as in characters,raw [default: what the text looks like]
    #[arg(long, value_name = "MODE")]
    text: Option<Modes>,
    /// Also write a small German-English corpus, into demo/
    #[arg(long, conflicts_with_all = ["corpus", "text"])]
    demo: bool,
    /// The file to write
    #[arg(long, value_name = "F", default_value = "experiment.yaml")]
    out: PathBuf,
}

impl Init {
    pub fn execute(self) -> Result<()> {
        let mut files = Vec::new();
        if self.demo {
            let folder = self.out.with_file_name("demo");
            files.extend(DEMO_CORPUS.map(|(name, text)| (folder.join(name), text.to_owned())));
            files.push((self.out.clone(), DEMO_CONFIG.replace("../corpora/demo/", "demo/")));
        } else {
            files.push((self.out.clone(), self.config()?));
        }
        for (path, text) in &files {
            if path.exists() && !fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
                return Err(Place::file(path)
                    .error("is there already; move it away, or choose another place with --out"));
            }
        }
        for (path, text) in &files {
            path.parent().map(create_dir).transpose()?;
            write_text(path, text)?;
        }
        let has_corpus = self.demo || self.corpus.source.is_some() || self.corpus.tsv.is_some();
        let first = if has_corpus { "" } else { "name your corpus in it, then " };
        say(&format!("wrote {}; {first}give it to `beamtune run`", self.out.display()));
        Ok(())
    }

    fn config(&self) -> Result<String> {
        let CorpusOptions { source, target, tsv } = &self.corpus;
        let mut corpus = String::new();
        for (key, path) in [("source", source), ("target", target), ("tsv", tsv)] {
            if let Some(path) = path {
                corpus += &format!("    {key}: {}\n", self.quoted(path)?);
            }
        }
        let mut modes = Modes::both(Mode::Raw);
        if corpus.is_empty() {
            corpus += "    source: corpus.source\n    target: corpus.target\n";
        } else {
            modes = apparent_modes(&read_parallel(source.as_deref(), target.as_deref(), tsv.as_deref())?);
        }
        let modes = self.text.unwrap_or(modes);
        say(&format!("the text mode is `{modes}`"));
        let metric = if modes.target == Mode::Characters { "cer" } else { "bleu" };
        Ok(format!(
            "# Trains a model, tunes its weights and scores a test set. Paths are relative to this file.
model:
  train:
{corpus}    # monolingual: [more.txt]   # more target text for the language model
    # recipe: standard          # Moses' standard model: quicker and simpler, but it translates worse

# raw (ordinary sentences), tokenized or characters; or one for each side, as in characters,raw
text: {modes}

# A set that is not given is held out of the corpus.
# dev: {{source: dev.source, references: [dev.target]}}
# test: {{source: test.source, references: [test.target]}}

# tuning: {{optimizer: mira, metric: {metric}}}

seed: 1
"
        ))
    }

    /// A path as the configuration has to spell it. A JSON string is also a YAML string.
    fn quoted(&self, path: &Path) -> Result<String> {
        let is_here = self.out.with_file_name(".") == Path::new(".");
        let full = if is_here { Ok(path.to_owned()) } else { std::path::absolute(path) };
        serde_json::to_string(&full.map_err(|e| Place::file(path).io(e))?)
            .map_err(|e| Place::file(path).error(e))
    }
}

/// A side that shows no mode is tokenised if the other is, and else raw.
fn apparent_modes(sides: &[Vec<String>; 2]) -> Modes {
    let shown = sides.each_ref().map(|lines| apparent_mode(lines));
    let otherwise = if shown.contains(&Some(Mode::Tokenized)) { Mode::Tokenized } else { Mode::Raw };
    let [source, target] = shown.map(|mode| mode.unwrap_or(otherwise));
    Modes { source, target }
}
