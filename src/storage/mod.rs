//! Flat containers that are built in memory and later mapped from a file, unchanged.
//!
//! Every table of a model is a few [`Array`]s linked by index. [`save`] writes them end to end and
//! [`open`] maps them back, so a compiled model needs no parsing.

mod array;
mod file;
mod interner;
mod packed;
mod ragged;

pub use array::Array;
pub(crate) use file::stored_fields;
pub use file::{
    Sections, Stored, check_not_input, create_dir, fingerprint, open, save, try_write_whole, write_text,
    write_whole,
};
pub use interner::Interner;
pub use packed::{digest, digest_file, pack, unpack};
pub use ragged::Ragged;
