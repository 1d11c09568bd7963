//! Files as lines, lines as tokens, tokens as numbers.
//!
//! Every text file is read through [`Reader`], so line ends, byte-order marks, gzip and bad encodings
//! are dealt with once.

mod appearance;
mod casing;
mod forms;
mod mode;
mod pipeline;
mod span;
mod tokenizer;
mod vocabulary;

pub use appearance::apparent_mode;
pub(crate) use appearance::mode_mismatch;
pub(crate) use forms::Guess;
pub(crate) use forms::WordForms;
pub use mode::{Mode, Modes, Side};
pub use pipeline::{Pipeline, Truecaser};
pub use span::{Coverage, Span};
pub(crate) use tokenizer::JOINER;
pub use vocabulary::{Vocabulary, WordId};

/// Tokens for people to read: without the marks by which raw text is glued together again.
pub(crate) fn legible(tokens: &str) -> String {
    let bare = |token| {
        Some(str::trim_matches(token, tokenizer::JOINER)).filter(|it| !it.is_empty()).unwrap_or(token)
    };
    crate::io::tokens(tokens).map(bare).collect::<Vec<_>>().join(" ")
}
