//! Flat containers that are built in memory and later mapped from a file, unchanged.
//!
//! Every table of a model is a few [`Array`]s linked by index. [`save`] writes them end to end and
//! [`open`] maps them back, so a compiled model needs no parsing.

mod array;
mod file;
mod interner;
mod packed;
mod ragged;
mod store;

pub(crate) use array::Array;
pub(crate) use file::stored_fields;
pub(crate) use file::{Sections, Stored, fingerprint, open, save};
pub use interner::Interner;
pub(crate) use packed::{digest, digest_file, pack, unpack};
pub use ragged::Ragged;
#[allow(unused)]
pub(crate) use store::{Slot, Store};
