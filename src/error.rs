//! The library's error type, and the place in a user's input that an error points to.

use std::fmt;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// The result of anything in this library that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, worded for the user who has to mend it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{place}: {source}")]
    Io {
        /// The file.
        place: Place,
        /// The operating system's error.
        source: io::Error,
    },
    /// A file or an option holds something that cannot be used.
    #[error("{place}: {cause}")]
    Input {
        /// The file and line, or the option, that holds the fault.
        place: Place,
        /// What is wrong there.
        cause: String,
    },
    /// The request as a whole cannot be met.
    #[error("{0}")]
    Refused(String),
    /// The caller cancelled the work. A cancelled run resumes when it is started again.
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
    /// Refers to a file as a whole.
    pub fn file(path: &Path) -> Self {
        Self::named(&path.to_string_lossy())
    }

    /// Refers to something that is not a file, such as an option or standard input.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), line: None }
    }

    /// Refers to a line of the same file, counted from 1.
    pub fn line(&self, line: usize) -> Self {
        Self { name: self.name.clone(), line: Some(line) }
    }

    /// Refers to the line that is `lines` further down. A place without a line counts as line 1.
    pub fn below(&self, lines: usize) -> Self {
        self.line(self.line.unwrap_or(1) + lines)
    }

    /// Makes an error which says that the input at this place cannot be used, and why.
    pub fn error(&self, cause: impl fmt::Display) -> Error {
        Error::Input { place: self.clone(), cause: cause.to_string() }
    }

    /// Makes an error which says that reading or writing failed at this place. If `source` only wraps an error
    /// of this library, that error is returned.
    pub fn io(&self, source: io::Error) -> Error {
        source.downcast().unwrap_or_else(|source| Error::Io { place: self.clone(), source })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)?;
        if let Some(line) = self.line {
            write!(formatter, ":{line}")?;
        }
        Ok(())
    }
}

/// Starts the name by which a configuration refers to an optimizer or a metric that a program supplies.
pub const OWN_PREFIX: &str = "own/";

/// Words the message for a `name` with the [`OWN_PREFIX`] whose code no program has supplied.
pub fn own_code_message(what: &str, name: &str) -> String {
    format!("the {what} `{name}` is a program's own code, and a file never runs code; use that program")
}

/// Words the message for a `name` that is not among the `known` ones, and suggests the most similar of them.
/// `what` says which kind of name it is, such as "feature" or "key".
pub fn unknown_name_message<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let similarity = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    // `max_by` returns the last of equal items, so searching backwards prefers the first name.
    match known.iter().rev().max_by(|left, right| similarity(left).total_cmp(&similarity(right))) {
        Some(nearest) => {
            format!("unknown {what} `{name}`; the nearest is `{nearest}` (known: {})", known.join(", "))
        }
        None => format!("unknown {what} `{name}`; none is allowed here"),
    }
}
