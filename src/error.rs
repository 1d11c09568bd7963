//! What can go wrong, and where.

use std::fmt;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// The result of anything in this library that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, worded for the user who has to mend it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error("{place}: {source}")]
    Io {
        /// The file.
        place: Place,
        /// What the system said.
        source: io::Error,
    },
    /// A file or an option holds something that cannot be used.
    #[error("{place}: {cause}")]
    Input {
        /// Where it stands.
        place: Place,
        /// What is wrong with it.
        cause: String,
    },
    /// The request as a whole cannot be met.
    #[error("{0}")]
    Refused(String),
    /// The caller cancelled the work. A cancelled run goes on from there when it is started again.
    #[error("cancelled")]
    Cancelled,
}

/// A file or a command-line option, and the line in it if one is known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    name: Arc<str>,
    line: Option<usize>,
}

impl Place {
    /// A whole file.
    pub fn file(path: &Path) -> Self {
        Self::named(&path.to_string_lossy())
    }

    /// Something that is not a file, such as an option or standard input.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), line: None }
    }

    /// A line of the same file, counted from 1.
    pub fn line(&self, line: usize) -> Self {
        Self { name: self.name.clone(), line: Some(line) }
    }

    /// The place some lines further down.
    pub fn below(&self, lines: usize) -> Self {
        self.line(self.line.unwrap_or(1) + lines)
    }

    /// Blames what stands here.
    pub fn error(&self, cause: impl fmt::Display) -> Error {
        Error::Input { place: self.clone(), cause: cause.to_string() }
    }

    /// Blames reading or writing here.
    pub fn io(&self, source: io::Error) -> Error {
        Error::Io { place: self.clone(), source }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Says that `name` is no known `what`, and which known name is nearest to it.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    match known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => {
            format!("unknown {what} `{name}`; the nearest is `{nearest}` (known: {})", known.join(", "))
        }
        None => format!("unknown {what} `{name}`; none is allowed here"),
    }
}
