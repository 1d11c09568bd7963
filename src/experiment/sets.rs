//! The files of a run's dev and test sets. A set that has no files of its own is written to `sets/`.

use std::path::{Path, PathBuf};

use super::config::{Config, SetFiles};
use super::data::Dataset;
use super::files;
use crate::error::Result;
use crate::io::{check_not_input, create_dir, parent_folder, read_lines, write_atomically};

/// The files of the set on which a finished run is compared with others.
pub struct ScoredFiles {
    /// The run's translation of the set.
    pub output: PathBuf,
    pub references: Vec<PathBuf>,
}

impl ScoredFiles {
    /// The files of the test set, or those of the dev set if there is no test set or `use_dev` is true.
    pub fn of_run(dir: &Path, config: &Config, use_dev: bool) -> Self {
        let (name, set, output) = if config.has_test() && !use_dev {
            ("test", &config.test, files::TEST_OUTPUT)
        } else {
            ("dev", &config.dev, files::DEV_OUTPUT)
        };
        Self { output: dir.join(output), references: stored_set(dir, name, set.as_ref()).references }
    }
}

/// The source and the references of the set `name` of the run in `dir`, whose configuration gives it as `given`.
pub fn stored_set(dir: &Path, name: &str, given: Option<&SetFiles>) -> SetFiles {
    if let Some(given) = given
        && !given.references.is_empty()
    {
        return given.clone();
    }
    let further = (1..).map(|index| reference_path(dir, name, index)).take_while(|path| path.exists());
    let references = [reference_path(dir, name, 0)].into_iter().chain(further).collect();
    SetFiles { source: Some(source_path(dir, name)), references, ..SetFiles::default() }
}

/// The files that a run has to write for its sets.
pub struct NewSetFiles(Vec<TextFile>);

struct TextFile {
    path: PathBuf,
    lines: Vec<String>,
}

impl NewSetFiles {
    /// Refuses to replace one of the `inputs` with other text.
    pub fn new(dir: &Path, dev: &Dataset, test: Option<&Dataset>, inputs: &[PathBuf]) -> Result<Self> {
        let mut new_files = files_of_set(dir, "dev", dev);
        if let Some(test) = test {
            new_files.extend(files_of_set(dir, "test", test));
        }
        for file in &new_files {
            if !file.is_written() {
                check_not_input(&file.path, inputs)?;
            }
        }
        Ok(Self(new_files))
    }

    pub fn write(&self) -> Result<()> {
        for file in self.0.iter().filter(|file| !file.is_written()) {
            create_dir(parent_folder(&file.path))?;
            write_lines(&file.path, &file.lines)?;
        }
        Ok(())
    }
}

impl TextFile {
    fn is_written(&self) -> bool {
        read_lines(&self.path).is_ok_and(|lines| lines == self.lines)
    }
}

/// Writes a file with these lines.
pub fn write_lines(path: &Path, lines: &[String]) -> Result<()> {
    write_atomically(path, |out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))
}

/// A sentence with fewer references than others has blank lines, which count as absent.
fn files_of_set(dir: &Path, name: &str, set: &Dataset) -> Vec<TextFile> {
    if set.has_files {
        return Vec::new();
    }
    let mut set_files = vec![TextFile { path: source_path(dir, name), lines: set.source.clone() }];
    for index in 0..set.references.iter().map(Vec::len).max().unwrap_or(0) {
        let lines =
            set.references.iter().map(|references| references.get(index).cloned().unwrap_or_default());
        set_files.push(TextFile { path: reference_path(dir, name, index), lines: lines.collect() });
    }
    set_files
}

fn source_path(dir: &Path, name: &str) -> PathBuf {
    dir.join(files::SETS).join(format!("{name}.source"))
}

/// The references are in `dev.reference`, `dev.reference2` and so on.
fn reference_path(dir: &Path, name: &str, index: usize) -> PathBuf {
    let number = if index == 0 { String::new() } else { (index + 1).to_string() };
    dir.join(files::SETS).join(format!("{name}.reference{number}"))
}
