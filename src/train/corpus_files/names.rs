//! The names by which a user picks the source and the target out of a file with several columns.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_yaml::Value;

use crate::io::yaml::scalar_text;

/// Which columns of a file are the source and the target. With no names, the file has to make that plain.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColumnNames<'a> {
    /// The two columns, each by its heading or by its number, counted from 1.
    pub columns: &'a [String],
    /// The two languages of a translation memory, or of a table whose header names languages.
    pub languages: &'a [String],
    /// The headings or languages that picked the training corpus. They count only if the file has them too.
    pub of_training: &'a [String],
}

impl ColumnNames<'_> {
    /// Says what is wrong with the names, if anything. They need a file with columns to refer to.
    pub(crate) fn validate(&self, has_table: bool) -> Result<(), &'static str> {
        match self.columns.len() + self.languages.len() {
            0 => Ok(()),
            _ if !has_table => Err("`columns` and `languages` pick from one file, which is given as `tsv`"),
            2 if self.columns.len() != 1 => Ok(()),
            _ => Err("name either two `columns` or two `languages`, first the source and then the target"),
        }
    }
}

/// Deserialises a list such as `[2, English]`, or the same with commas as on the command line.
pub(crate) fn names_or_numbers<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let names = match Value::deserialize(input)? {
        Value::Sequence(values) => values.iter().map(scalar_text).collect(),
        Value::String(names) => Some(names.split(',').map(|name| name.trim().to_owned()).collect()),
        _ => None,
    };
    names.ok_or_else(|| D::Error::custom("expected two names or numbers, as in [2, 4]"))
}
