//! What every output of every command may and may not be.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};

use flate2::read::GzDecoder;

use crate::common::Folder;
use crate::{TRAIN, files_below, project, shell};

const K_BEST: &str = "decode --model . --input dev.de --k-best 2 --k-best-out";

fn contents(folder: &Folder, dir: &str) -> Vec<Vec<u8>> {
    let mut files = files_below(&folder.path(dir));
    files.sort();
    files.iter().map(|file| fs::read(file).unwrap()).collect()
}

#[test]
fn no_output_replaces_a_part_of_a_result() {
    let folder = Folder::tiny();
    folder.run("run tiny.yaml --out r");
    folder.run("run tiny.yaml --out s --set repeats=2");
    folder.run("compile --model . --out c");
    folder.run(&format!("{K_BEST} lists"));
    shell(&folder, "ln -s r/weights.yaml link; ln -s r/model linked-folder");
    let before = ["r", "s", "c"].map(|dir| contents(&folder, dir));
    let files = [
        "r/weights.yaml",
        "r/model/lm0.bin",
        "s/table.json",
        "s/1-mert/seed-1/test.out",
        "c/lm0.bin",
        "c/weights.yaml",
        "link",
        "linked-folder/new",
    ];
    let combine = "combine dev.en dev.en";
    for file in files {
        for command in
            [K_BEST, "optimize --k-best lists --ref dev.en --out", &format!("{combine} --network-out")]
        {
            folder.refuses(&format!("{command} {file}"), &["part of the result"]);
        }
    }
    folder.refuses("report s --out r/report.html", &["part of the result"]);
    folder.refuses("init --demo --out r/sets/x.yaml", &["part of the result"]);
    let train = "train --source dev.de --target dev.en";
    for dir in ["r/model", "r/earlier/1", "s/1-mert/seed-2"] {
        let export = format!("{train} --out new --export-moses");
        for command in [
            "run tiny.yaml --out",
            "compile --model . --out",
            "decode --model . --lattice-out",
            &format!("{train} --out"),
            &export,
        ] {
            folder.refuses(&format!("{command} {dir}"), &["part of the result"]);
        }
    }
    folder.refuses(&format!("{train} --out s"), &["a run or a study"]);
    folder.refuses("compile --model . --out s", &["a run or a study"]);
    assert!(before == ["r", "s", "c"].map(|dir| contents(&folder, dir)));
    folder.run(&format!("{K_BEST} r/my-lists"));
}

#[test]
fn nothing_is_written_through_a_link() {
    let folder = project();
    folder.run(&format!("{TRAIN} --out m"));
    folder.run("compile --model m --out c");
    let before = ["m", "c"].map(|dir| contents(&folder, dir));
    shell(
        &folder,
        "mkdir m2 c2; ln -s \"$PWD\"/m/* m2; ln -s \"$PWD\"/c/* c2; echo mine > file; ln -s file link",
    );
    folder.run(&format!("{TRAIN} --out m2 --lm-order 2"));
    folder.run("compile --model m --out c2");
    folder.run("decode --model m --input dev.de --k-best 1 --k-best-out link");
    assert!(before == ["m", "c"].map(|dir| contents(&folder, dir)));
    assert_eq!(folder.read("file"), "mine\n");
    shell(&folder, "rm -r m c");
    folder.run("decode --model m2 --input dev.de");
    folder.run("decode --model c2 --input dev.de");
}

#[test]
fn an_output_can_be_compressed_or_standard_output() {
    let folder = Folder::tiny();
    folder.run(&format!("{K_BEST} lists"));
    folder.run(&format!("{K_BEST} lists.gz"));
    let mut unpacked = String::new();
    GzDecoder::new(File::open(folder.path("lists.gz")).unwrap()).read_to_string(&mut unpacked).unwrap();
    assert_eq!(unpacked, folder.read("lists"));
    for name in ["-", "/dev/stdout"] {
        let printed = folder.run(&format!("{K_BEST} {name}"));
        assert_eq!(
            printed.split_inclusive('\n').filter(|line| line.contains("|||")).collect::<String>(),
            unpacked
        );
    }
    let optimize = "optimize --k-best lists --ref dev.en --out";
    folder.run(&format!("{optimize} w"));
    assert_eq!(folder.run(&format!("{optimize} -")), folder.read("w"));
    assert!(!folder.path("-").exists());
}

#[test]
fn a_closed_pipe_is_a_failure_unless_it_is_standard_output() {
    let folder = Folder::tiny();
    folder.write("long.de", "Mann beißt Hund\n".repeat(2_000));
    shell(&folder, "mkfifo pipe");
    let pipe = folder.path("pipe");
    std::thread::spawn(move || File::open(pipe).unwrap().read_exact(&mut [0]));
    folder.refuses("decode --model . --input long.de --k-best 9 --k-best-out pipe", &["pipe: Broken pipe"]);
}

#[test]
fn a_folder_that_another_command_holds_is_refused() {
    let folder = project();
    folder.run(&format!("{TRAIN} --out m"));
    folder.run("compile --model m --out c");
    for (dir, command) in [("m", TRAIN), ("c", "compile --model m")] {
        let lock = File::create(folder.path(dir).join(".lock")).unwrap();
        lock.lock().unwrap();
        folder.refuses(&format!("{command} --out {dir}"), &["another command is using"]);
    }
}

#[test]
fn a_hang_up_that_was_ignored_stays_ignored() {
    let folder = Folder::tiny();
    // Only a run with a cluster handles signals. This one waits for its corpus before it looks for the cluster.
    shell(&folder, "mkfifo pipe");
    let script = "trap '' HUP; exec \"$0\" run tiny.yaml --set cluster.shards=1 --set dev.source=pipe";
    let mut command = std::process::Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_beamtune")]).current_dir(folder.path(""));
    let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let pipe = File::options().write(true).open(folder.path("pipe")).unwrap();
    // A second signal that is not ignored would end the process with the status 130.
    shell(&folder, &format!("kill -HUP {0}; sleep 0.2; kill -HUP {0}; sleep 0.2", child.id()));
    drop(pipe);
    let message = BufReader::new(child.stderr.take().unwrap()).lines().last();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert!(message.unwrap().unwrap().contains("pipe"));
}
