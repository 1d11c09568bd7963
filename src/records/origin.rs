//! Where the words of a translation come from.

use serde::{Deserialize, Serialize};

/// Where a word of a translation came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// The corpus translates the source so.
    #[default]
    Table,
    /// It is the source's own text: an unknown word or a protected piece.
    Copied,
    /// It translates a known word that an unseen one was taken for.
    Guessed,
    /// The glossary lists it.
    Glossary,
    /// It comes from a corrected pair.
    Learned,
    /// The user typed it, as the start of the translation.
    Prefix,
}
