//! Text as people write it: what is kept, and what follows the corpus.

#[path = "../common/mod.rs"]
mod common;
mod conventions;
mod guesses;
mod protected;
mod tokens;
mod words;

use std::sync::LazyLock;

use beamtune::{Translator, TranslatorOptions};
use common::{Folder, repository};

/// An untuned model in a folder of its own.
struct Model {
    folder: Folder,
    translator: Translator,
}

impl Model {
    /// Trains on lines of a source, ` => ` and a target. `options` are those of `beamtune train`.
    fn train(options: &str, pairs: &str) -> Self {
        let folder = Folder::new();
        let pairs = pairs.lines().filter_map(|line| line.trim_start().split_once(" => "));
        let (source, target): (String, String) =
            pairs.map(|(source, target)| (format!("{source}\n"), format!("{target}\n"))).unzip();
        folder.write("source", source);
        folder.write("target", target);
        folder.run(&format!("train --source source --target target --out model {options}"));
        let options = TranslatorOptions { confidence: true, ..Default::default() };
        Self { translator: Translator::open_with(folder.path("model"), &options).unwrap(), folder }
    }

    fn translate(&self, line: &str) -> String {
        self.translator.translate(line).unwrap().text
    }

    #[track_caller]
    fn check(&self, cases: &[(&str, &str)]) {
        for (source, target) in cases {
            assert_eq!(&self.translate(source), target, "{source}");
        }
    }
}

/// The demo corpus, as [`Model::train`] takes it.
fn demo_pairs() -> String {
    let read = |name: &str| std::fs::read_to_string(repository("corpora/demo").join(name)).unwrap();
    read("train.de").lines().zip(read("train.en").lines()).map(|(de, en)| format!("{de} => {en}\n")).collect()
}

static DEMO: LazyLock<Model> = LazyLock::new(|| Model::train("--without network", &demo_pairs()));

/// Every sentence that a frame makes with a noun. `{}` marks the noun on each side.
fn fill(frames: &[&str], nouns: &[(&str, &str)]) -> String {
    let sentence = |frame: &str, (source, target): (&str, &str)| {
        frame.replacen("{}", source, 1).replacen("{}", target, 1) + "\n"
    };
    frames.iter().flat_map(|frame| nouns.iter().map(move |&noun| sentence(frame, noun))).collect()
}
