//! Each kind of file that users write, with a sound sample and the code that reads and then uses it.
//! The fuzzer and the seeded property test share this.

use std::fs;

use beamtune::experiment::Config;
use beamtune::lattice::k_best_file;
use beamtune::model::{Description, NamedWeights};
use beamtune::search::{Decoder, System};
use beamtune::text::{Mode, Modes};
use beamtune::train::{Settings, TrainingText};
use beamtune::{Result, features, tune};

pub const SAMPLES: [(&str, &str); 16] = [
    ("phrase-table", include_str!("../../corpora/tiny/phrase-table")),
    ("lm.arpa", include_str!("../../corpora/tiny/lm.arpa")),
    ("model.yaml", include_str!("../../corpora/tiny/model.yaml")),
    ("reordering", "Mann ||| man ||| 0.6 0.2 0.2 0.5 0.3 0.2\nHund ||| a dog ||| 0.1 0.7 0.2 0.5 0.3 0.2\n"),
    (
        "moses.ini",
        "[distortion-limit]\n3\n[feature]\nDistortion\nKENLM name=LM0 path=lm.arpa\nLexicalReordering path=reordering\n\
         PhraseDictionaryMemory name=TM num-features=2 table-limit=2 path=phrase-table\n[weight]\nTM= 0.2 0.2\n",
    ),
    ("w.yaml", "version: 1\nLM0: 0.5\nTM: [0.2, 0.1]\n"),
    (
        "run.yaml",
        "model: {moses: moses.ini}\nweights: {LM0: 1}\nfeatures: [{type: word-count}]\n\
         tuning: {optimizer: pro, settings: {pairs: 9}, freeze: [\"TM[1]\"], start: noisy-channel}\n",
    ),
    (
        "k-best",
        "0 ||| a b ||| F= 1 2 g=3 ||| -1\n0 ||| %7C%7C%7C ||| F= 0 1 ||| -2 ||| 0-0\n1 |||  ||| g= 1 ||| 0\n",
    ),
    ("marian", "0 ||| a b ||| 0-0 1-1 ||| WordScores= -1 -2 ||| F0= -3 ||| -1\n1 ||| c ||| -2\n"),
    ("fairseq", "S-1\tx\nH-1\t-0.5\ta b\nP-1\t-1 0\nH-0\t-1\tc\n"),
    (
        "merge.yaml",
        "dev: &a {source: 1.10, references: [2016]}\ntest: {<<: *a}\ncluster: {partition: [a, 1]}\n",
    ),
    ("corpus.tsv", "Der Hund (7.5).\t\"The \"\"dog\"\".\"\nEin Mann\tA man\n"),
    ("corpus.csv", "Title\n\nid;German;English\n1;\"Der \"\"Hund\"\";\nja\";The dog\n2;Ein Mann;A man\n"),
    (
        "corpus.tmx",
        "<?xml version=\"1.0\"?><tmx><header srclang=\"de\"/><body><tu><tuv xml:lang=\"en-GB\"><seg>A <ph>%s</ph> \
         &amp;</seg></tuv><tuv xml:lang=\"de\"><seg>Ein <![CDATA[%s]]> &#38;</seg></tuv></tu></body></tmx>",
    ),
    ("corpus.dict", ";;; A lexicon\nread  R EH1 D\nread(2)  R IY1 D # present\n"),
    ("alignment", "0-0 1-1 2-1\n0-0 1-1\n"),
];

/// A folder with all the samples.
pub struct Bench(tempfile::TempDir);

impl Bench {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in SAMPLES {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    /// Reads `bytes` in place of one sample. They may be refused, but nothing may panic or hang.
    pub fn read(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = |name: &str| self.0.path().join(name);
        fs::write(path(name), bytes).unwrap();
        match name {
            _ if name.starts_with("text.") => _ = beamtune::io::read_lines(&path(name))?,
            "merge.yaml" => _ = Config::read(&path(name))?,
            "k-best" | "marian" | "fairseq" => {
                let lists = k_best_file::read(&[path(name)])?;
                tune::weights_from_totals(&lists, &lists.weights(&[])?);
            }
            "run.yaml" => {
                let config = Config::read(&path(name))?;
                config.weights(&config.description()?).and(config.optimizer())?;
            }
            "corpus.tsv" | "corpus.csv" | "corpus.tmx" | "corpus.dict" | "alignment" => {
                let alignment = (name == "alignment").then(|| path(name));
                let mode = if alignment.is_some() { Mode::Tokenized } else { Mode::Raw };
                let corpus = if alignment.is_some() { "corpus.tsv" } else { name };
                let settings = Settings { tsv: Some(path(corpus)), alignment, ..Settings::default() };
                TrainingText::read(&settings, Modes::both(mode))?;
            }
            _ => {
                let description =
                    Description::read(&path(if name == "model.yaml" { name } else { "moses.ini" }))?;
                let mut weights = features::weights(&description)?;
                if name == "w.yaml" {
                    weights.assign(&NamedWeights::read(&path(name))?)?;
                }
                let system = System::load(description)?;
                let decoder = Decoder::new(&system, &weights, 5)?;
                let lists = decoder.k_best(&decoder.read("Mann beißt Hund x"), 5);
                assert!(!lists.is_empty() && lists.iter().all(|entry| entry.score.is_finite()));
            }
        }
        Ok(())
    }
}
