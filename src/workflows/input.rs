//! Text that a workflow takes from files or straight from its caller.

use std::path::{Path, PathBuf};

use crate::error::{Place, Result};
use crate::io::{Reader, read_lines};
use crate::metrics::read_references_for;
use crate::translator::references_by_sentence;

/// One text, with a sentence in each line.
#[derive(Clone, Debug, Default)]
pub enum Input {
    /// The standard input of the process.
    #[default]
    StandardInput,
    /// A file.
    File(PathBuf),
    /// Lines that are at hand.
    Lines(Vec<String>),
}

impl Input {
    pub(super) fn path(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// What messages call it.
    pub(super) fn name(&self) -> &Path {
        match self {
            Self::StandardInput => Path::new("standard input"),
            Self::File(path) => path,
            Self::Lines(_) => Path::new("the input"),
        }
    }

    pub(super) fn place(&self) -> Place {
        Place::file(self.name())
    }

    /// Its lines, each as soon as it arrives.
    pub(super) fn lines(&self) -> Result<Box<dyn Iterator<Item = Result<String>> + Send>> {
        Ok(match self {
            Self::StandardInput => Box::new(Reader::open_or_stdin(None)?.lines()),
            Self::File(path) => Box::new(Reader::open(path)?.lines()),
            Self::Lines(lines) => Box::new(lines.clone().into_iter().map(Ok)),
        })
    }

    pub(super) fn read(&self) -> Result<Vec<String>> {
        match self {
            Self::File(path) => read_lines(path),
            _ => self.lines()?.collect(),
        }
    }
}

/// Several texts with the same number of lines, such as reference sets or the outputs of some systems.
#[derive(Clone, Debug)]
pub enum ParallelTexts {
    /// A file for each text.
    Files(Vec<PathBuf>),
    /// A list of lines for each text.
    Lines(Vec<Vec<String>>),
}

impl ParallelTexts {
    /// The number of texts.
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Files(paths) => paths.len(),
            Self::Lines(texts) => texts.len(),
        }
    }

    pub(super) fn paths(&self) -> &[PathBuf] {
        if let Self::Files(paths) = self { paths } else { &[] }
    }

    /// What messages call the first text: its file, or else `otherwise`.
    pub(super) fn name_or<'a>(&'a self, otherwise: &'a str) -> &'a Path {
        self.paths().first().map_or(Path::new(otherwise), PathBuf::as_path)
    }

    /// Reads the texts as the references of `hypotheses`, which messages call `name`, into one list for each
    /// sentence. Blank hypotheses that run past the end of the reference files are dropped.
    pub(super) fn read_as_references(
        &self,
        name: &Path,
        hypotheses: &mut Vec<String>,
    ) -> Result<Vec<Vec<String>>> {
        let sets = match self {
            Self::Files(paths) if !paths.is_empty() => return read_references_for((name, hypotheses), paths),
            Self::Files(_) => &[][..],
            Self::Lines(sets) => sets,
        };
        references_by_sentence(sets, &name.to_string_lossy(), hypotheses.len())
    }
}
