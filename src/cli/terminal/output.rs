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

/// A line of JSON with no control character. JSON itself escapes those below U+0020, but not those above.
pub fn json_line(value: &impl serde::Serialize) -> String {
    let escape = |character: char| {
        if character.is_control() { format!("\\u{:04x}", character as u32) } else { character.into() }
    };
    serde_json::to_string(value).unwrap_or_default().chars().map(escape).collect()
}
