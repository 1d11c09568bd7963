//! Reads and writes users' files: lines, YAML, numbers and tables.
//!
//! Every text file is read through [`Reader`], so line ends, byte-order marks, compression and bad encodings
//! are dealt with once.

mod columns;
mod compression;
mod escape;
mod folder;
mod guard;
mod lines;
mod number;
mod output;
pub(crate) mod result_files;
mod split;
mod stream;
pub(crate) mod table;
mod text_stream;
pub mod yaml;

pub use columns::pad_columns;
pub(crate) use escape::Escape;
pub use folder::create_dir;
pub(crate) use folder::{FolderLock, list_folder, parent_folder, remove, sync_folder};
pub(crate) use guard::{check_not_input, check_outside_results, is_same_path};
pub use guard::{check_output, check_output_folder};
pub(crate) use lines::{Block, check_not_pipe, make_parallel};
pub use lines::{Reader, check_same_length, read_lines, read_text};
pub use number::parse_number;
pub(crate) use number::write_number;
pub(crate) use output::{DRAFT_EXTENSION, copy, have_same_bytes, link, write_unsynced, write_verbatim};
pub use output::{is_standard_output, standard_output, try_write_atomically, write_atomically, write_text};
pub(crate) use split::regex;
pub use split::{fields, tokens};
pub use stream::process_in_order;
pub use text_stream::TextStream;
