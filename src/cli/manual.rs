//! Checks the commands and the YAML that the manual shows.

use std::fs;
use std::path::Path;

use clap::{CommandFactory, Parser};

use super::Cli;
use crate::experiment::Config;
use crate::model::{Description, NamedWeights};

/// The text of the README and of every page in `docs/`.
fn pages() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain([root.join("README.md")])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

/// The words that follow `beamtune`, up to a redirection or a pipe, if the line is an example of a command.
fn example_arguments(line: &str) -> Option<Vec<String>> {
    // A synopsis has brackets and prose has backticks, but a quoted argument may hold either.
    let is_prose = line.contains(['`', '[']) && !line.contains('\'');
    let is_table_row = line.starts_with('|');
    let (before, rest) = line.split_once("beamtune ")?;
    let starts_a_command = before.trim().is_empty() || before.ends_with("| ");
    if is_prose || is_table_row || !starts_a_command {
        return None;
    }
    let words = shlex::split(rest)?.into_iter();
    Some(words.take_while(|word| !["<", ">", "|"].contains(&word.as_str())).collect())
}

#[test]
fn every_command_in_the_manual_and_the_help_is_valid() {
    let cli = Cli::command();
    let mut texts = pages();
    for command in cli.get_subcommands().filter(|command| !command.is_hide_set()) {
        texts.push(command.get_after_help().expect("an example").to_string());
    }
    let mut count = 0;
    for line in texts.join("\n").replace("\\\n", "").lines() {
        let Some(arguments) = example_arguments(line) else { continue };
        if arguments.first().is_some_and(|name| cli.find_subcommand(name).is_some()) {
            let parsed = Cli::try_parse_from(["beamtune".to_owned()].into_iter().chain(arguments));
            assert!(parsed.is_ok(), "{line}: {:?}", parsed.err().map(|error| error.to_string()));
            count += 1;
        }
    }
    assert!(count > 60, "{count}");
}

#[test]
fn every_yaml_block_in_the_manual_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let pages = pages().concat();
    let blocks = Vec::from_iter(pages.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()));
    for block in &blocks {
        let path = folder.path().join("block.yaml");
        fs::write(&path, block).unwrap();
        // Experiments are shown without a version. Models and weights have one, and only models have features.
        let read = match block.strip_prefix("version: ") {
            None => Config::read(&path).and_then(|config| config.optimizer()).map(drop),
            Some(rest) if rest.contains("features:") => {
                Description::read(&path).and_then(|model| crate::features::weights(&model)).map(drop)
            }
            Some(_) => NamedWeights::read(&path).map(drop),
        };
        assert!(read.is_ok(), "{block}: {read:?}");
    }
    assert!(blocks.len() > 10);
}
