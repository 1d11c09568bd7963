//! Reads and writes users' files: lines, YAML, numbers and tables.
//!
//! Every text file is read through [`Reader`], so line ends, byte-order marks, compression and bad encodings
//! are dealt with once.

mod columns;
mod escape;
mod lines;
mod number;
mod output;
mod split;
mod stream;
mod text_stream;
pub mod yaml;

pub use columns::pad_columns;
pub(crate) use escape::Escape;
pub(crate) use lines::{Block, make_parallel};
pub use lines::{Reader, check_same_length, read_lines, read_text};
pub use number::parse_number;
pub(crate) use number::write_number;
pub(crate) use output::copy;
pub use output::{check_not_input, create_dir, try_write_atomically, write_atomically, write_text};
pub(crate) use split::regex;
pub use split::{fields, tokens};
pub use stream::process_in_order;
pub use text_stream::TextStream;
