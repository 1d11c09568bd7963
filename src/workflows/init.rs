//! Writes an experiment's YAML file for a user's corpus, or for the built-in demo.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Place, Result};
use crate::io::{check_outside_results, create_dir, write_text};
use crate::model::Weights;
use crate::text::{Appearance, Mode, Modes};
use crate::train::{ColumnNames, read_parallel};
use crate::translator::TuningDefaults;

const DEMO_CONFIG: &str = include_str!("../../configs/demo.yaml");

macro_rules! demo_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../corpora/demo/", $name)))),*] };
}
/// The name and the text of each file.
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

/// What the experiment is about. With no corpus, the file has placeholders for one.
#[derive(Clone, Debug)]
pub struct InitOptions {
    /// Source sentences, one per line.
    pub source: Option<PathBuf>,
    /// Their translations.
    pub target: Option<PathBuf>,
    /// In place of those two, one file with both: TSV, CSV, TMX or a lexicon in the form of CMUdict.
    pub tsv: Option<PathBuf>,
    /// That file's source and target column, each by its heading or by its number, counted from 1.
    pub columns: Vec<String>,
    /// That file's source and target language.
    pub languages: Vec<String>,
    /// The text modes. The default is what the corpus looks like.
    pub text: Option<Modes>,
    /// Whether to use a small German-English corpus, which is written into `demo/` beside the file.
    pub demo: bool,
    /// The file to write.
    pub out: PathBuf,
}

impl Default for InitOptions {
    fn default() -> Self {
        Self {
            source: None,
            target: None,
            tsv: None,
            columns: Vec::new(),
            languages: Vec::new(),
            text: None,
            demo: false,
            out: "experiment.yaml".into(),
        }
    }
}

/// What the written file says.
#[derive(Clone, Debug)]
pub struct Initialized {
    /// The text modes that were chosen. There is no choice to make for the demo.
    pub text: Option<Modes>,
    /// Whether the file names a corpus, so that it can be run as it is.
    pub has_corpus: bool,
    /// How the corpus was understood, if it is more than two plain columns.
    pub notes: Vec<String>,
}

/// Writes an experiment's YAML file. No file with other contents is replaced.
pub fn init(options: &InitOptions) -> Result<Initialized> {
    let has_own_corpus = options.source.is_some() || options.target.is_some() || options.tsv.is_some();
    if options.demo {
        if has_own_corpus || options.text.is_some() {
            return Err(Error::Refused("the demo has its own corpus and text mode".into()));
        }
        let folder = options.out.with_file_name("demo");
        let mut files = Vec::from(DEMO_CORPUS.map(|(name, text)| (folder.join(name), text)));
        let config = DEMO_CONFIG.replace("../corpora/demo/", "demo/");
        files.push((options.out.clone(), &config));
        write_new_files(&files)?;
        return Ok(Initialized { text: None, has_corpus: true, notes: Vec::new() });
    }

    let mut corpus_keys = String::new();
    let mut notes = Vec::new();
    let mut appearance = Appearance { modes: Modes::both(Mode::Raw), has_word_pairs: false };
    if has_own_corpus {
        for (key, path) in [("source", &options.source), ("target", &options.target), ("tsv", &options.tsv)] {
            if let Some(path) = path {
                corpus_keys += &format!("    {key}: {}\n", quote_path(path, &options.out)?);
            }
        }
        for (key, names) in [("columns", &options.columns), ("languages", &options.languages)] {
            if !names.is_empty() {
                corpus_keys += &format!("    {key}: {}\n", serde_json::json!(names));
            }
        }
        let names =
            ColumnNames { columns: &options.columns, languages: &options.languages, of_training: &[] };
        let corpus = read_parallel(
            options.source.as_deref(),
            options.target.as_deref(),
            options.tsv.as_deref(),
            names,
        )?;
        appearance = Appearance::of(&corpus.source, &corpus.target);
        notes = corpus.notes;
    } else {
        corpus_keys += "    source: corpus.source\n    target: corpus.target\n";
    }
    let modes = options.text.unwrap_or(appearance.modes);
    write_new_files(&[(
        options.out.clone(),
        &config_text(&corpus_keys, Appearance { modes, ..appearance }),
    )])?;
    Ok(Initialized { text: Some(modes), has_corpus: has_own_corpus, notes })
}

/// Writes each text to its path, or writes nothing if one of the paths holds something else.
fn write_new_files(files: &[(PathBuf, &str)]) -> Result<()> {
    for (path, text) in files {
        if path.exists() && !fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
            let cause = "is there already; move it away, or choose another place with --out";
            return Err(Place::file(path).error(cause));
        }
        check_outside_results(path)?;
    }
    for (path, text) in files {
        if let Some(folder) = path.parent() {
            create_dir(folder)?;
        }
        write_text(path, text)?;
    }
    Ok(())
}

fn config_text(corpus_keys: &str, appearance: Appearance) -> String {
    let modes = appearance.modes;
    let metric = appearance.metric();
    let tuning = if metric == TuningDefaults::new(modes, &Weights::default()).metric {
        format!("# tuning: {{optimizer: mira, metric: {metric}}}")
    } else {
        format!("tuning: {{metric: {metric}}}")
    };
    format!(
        "# Trains a model, tunes its weights and scores a test set. Paths are relative to this file.
model:
  train:
{corpus_keys}    # monolingual: [more.txt]   # more target text for the language model
    # recipe: standard          # Moses' standard model: quicker and simpler, but it translates worse

# raw (ordinary sentences), tokenized or characters; or one for each side, as in characters,raw
text: {modes}

# A set that is not given is held out of the corpus.
# dev: {{source: dev.source, references: [dev.target]}}
# test: {{source: test.source, references: [test.target]}}

{tuning}

seed: 1
"
    )
}

/// A path as the file `config` has to spell it. A JSON string is also a YAML string.
fn quote_path(path: &Path, config: &Path) -> Result<String> {
    let place = Place::file(path);
    let is_config_here = config.with_file_name(".") == Path::new(".");
    let spelled = if is_config_here {
        path.to_owned()
    } else {
        std::path::absolute(path).map_err(|error| place.io(error))?
    };
    serde_json::to_string(&spelled).map_err(|cause| place.error(cause))
}
