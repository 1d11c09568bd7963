//! Checks the commands and the YAML that the manual shows.

use std::fs;
use std::path::Path;

use crate::experiment::Config;
use crate::model::{Assignment, Description};
use clap::{CommandFactory, Parser};

use super::Cli;

fn pages() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        docs.chain([root.join("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn every_command_in_the_manual_and_the_help_is_valid() {
    let cli = Cli::command();
    let shown = cli.get_subcommands().filter(|command| !command.is_hide_set());
    let examples = shown.map(|command| command.get_after_help().expect("an example").to_string());
    let (text, mut count) =
        (Vec::from_iter(pages().into_iter().chain(examples)).join("\n").replace("\\\n", ""), 0);
    // A synopsis has brackets, and prose has a full stop or a backtick.
    let is_example = |line: &&str| !line.contains(['`', '[']) || line.contains('\'');
    for line in text.lines().filter(is_example).filter(|line| !line.starts_with('|')) {
        let Some((before, rest)) = line.split_once("beamtune ") else { continue };
        let Some(words) = shlex::split(rest).filter(|_| before.trim().is_empty() || before.ends_with("| "))
        else {
            continue;
        };
        if words.first().is_some_and(|name| cli.find_subcommand(name).is_some()) {
            let arguments =
                words.iter().map(String::as_str).take_while(|word| !["<", ">", "|"].contains(word));
            let parsed = Cli::try_parse_from(["beamtune"].into_iter().chain(arguments));
            assert!(parsed.is_ok(), "{line}: {:?}", parsed.err().map(|error| error.to_string()));
            count += 1;
        }
    }
    assert!(count > 60, "{count}");
}

#[test]
fn every_yaml_block_in_the_manual_is_read() {
    let (folder, pages) = (tempfile::tempdir().unwrap(), pages().concat());
    let blocks = Vec::from_iter(pages.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()));
    for block in &blocks {
        let path = folder.path().join("block.yaml");
        fs::write(&path, block).unwrap();
        let read = match block.strip_prefix("version: 1\n") {
            None => Config::read(&path).and_then(|config| config.optimizer()).map(drop),
            Some(rest) if rest.contains("features:") => {
                Description::read(&path).and_then(|model| crate::features::weights(&model)).map(drop)
            }
            Some(_) => Assignment::read(&path).map(drop),
        };
        assert!(read.is_ok(), "{block}: {read:?}");
    }
    assert!(blocks.len() > 10);
}
