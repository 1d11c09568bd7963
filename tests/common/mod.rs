//! Scratch folders in which to run the command as a user would.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// A path inside the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path among the real corpora and models.
pub fn data(path: &str) -> String {
    let root = std::env::var("BEAMTUNE_DATA").expect("BEAMTUNE_DATA names the folder with data/ and moses/");
    repository(&root).join(path).to_str().unwrap().to_owned()
}

/// A temporary working directory.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a copy of the tiny model and its dev set, and `tiny.yaml` to tune it.
    pub fn tiny() -> Self {
        let folder = Self::new();
        for file in fs::read_dir(repository("corpora/tiny")).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.0.path().join(file.file_name())).unwrap();
        }
        let config = fs::read_to_string(repository("configs/tiny.yaml")).unwrap();
        folder.write("tiny.yaml", config.replace("../corpora/tiny/", ""));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Replaces some text that the file must have.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} has no `{old}`");
        self.write(name, self.read(name).replacen(old, new, 1));
    }

    /// The command, with arguments that are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_beamtune"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn output(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    }

    /// The standard output of a command that must succeed on this input.
    pub fn pipe(&self, arguments: &str, input: &str) -> String {
        let output = self.output(arguments, input);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard output of a command that must succeed.
    pub fn run(&self, arguments: &str) -> String {
        self.pipe(arguments, "")
    }

    /// Checks that a command exits with status 1, and says all of `expected`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, expected: &[&str]) {
        let output = self.output(arguments, "");
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{arguments}: {message}");
        assert!(
            expected.iter().all(|part| message.contains(part)),
            "{arguments}: expected {expected:?} in: {message}"
        );
    }
}
