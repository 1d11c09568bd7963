//! Every learner, from k-best files and in the loop, with sparse features and the measures against
//! over-fitting.

#[path = "../common/mod.rs"]
mod common;
mod from_files;
mod hard_lists;
mod in_the_loop;
mod stepping;

use std::collections::BTreeMap;
use std::fmt::Write;

use beamtune::model::NamedWeights;
use beamtune::tune::optimizers;
use common::Folder;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const OPTIMIZE: &str = "optimize --k-best lists --ref ref --out w.yaml";
const RERANK: &str = "rerank --k-best lists --weights w.yaml";

/// The names of the optimizers that can work on k-best files.
fn list_optimizers() -> impl Iterator<Item = &'static str> {
    optimizers::names().into_iter().filter(|&name| name != "lattice-mert")
}

fn weights(folder: &Folder, file: &str) -> BTreeMap<String, f64> {
    NamedWeights::read(&folder.path(file))
        .unwrap()
        .into_iter()
        .map(|weight| (weight.name, weight.values[0]))
        .collect()
}

fn stderr(folder: &Folder, arguments: &str) -> String {
    let output = folder.output(arguments, "");
    assert!(output.status.success(), "{arguments}: {output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// Lists in which `2 × a - b` is highest, by a margin, for the reference, and `noise` means nothing.
fn separable(sentences: usize) -> Folder {
    let folder = Folder::new();
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut lists = String::new();
    for id in 0..sentences {
        let right = random.random_range(0..4);
        for entry in 0..4 {
            let [b, noise, slack] = [(); 3].map(|()| random.random_range(0.0..1.0));
            let (text, a) = if entry == right {
                ("one two three four", b / 2.0 + 0.3)
            } else {
                ("one two six ten", (b - slack) / 2.0)
            };
            writeln!(lists, "{id} ||| {text} ||| a= {a} b= {b} noise= {noise}").unwrap();
        }
    }
    folder.write("lists", lists);
    folder.write("ref", "one two three four\n".repeat(sentences));
    folder
}

/// Lists that only their words tell apart: `cat` is right, and `dog` comes first.
fn lexical() -> Folder {
    let folder = Folder::new();
    let list = |id| {
        format!(
            "{id} ||| a dog sat on w{id} ||| F0= -1 ||| -1\n{id} ||| a cat sat on w{id} ||| F0= -1 ||| -1\n"
        )
    };
    folder.write("lists", (0..10).map(list).collect::<String>());
    folder.write("ref", (0..10).map(|id| format!("a cat sat on w{id}\n")).collect::<String>());
    folder.write("source", "eine Katze sass\n".repeat(10));
    folder
}
