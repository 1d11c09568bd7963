//! Results go to standard output.

use std::fmt::Display;
use std::io::{self, Write};

use crate::Result;
use crate::io::standard_output;

/// Writes lines to standard output.
pub fn print<T: Display>(lines: impl IntoIterator<Item = T>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = lines.into_iter().try_for_each(|line| writeln!(out, "{line}"));
    written.and_then(|()| out.flush()).map_err(|error| standard_output().io(error))
}
