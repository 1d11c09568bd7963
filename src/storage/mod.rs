//! Flat containers that are built in memory and later mapped from a file, unchanged.
//!
//! Every table of a model is a few flat arrays linked by index. `save` writes them end to end and
//! `open` maps them back, so a compiled model needs no parsing. No byte of a file is used before it has been
//! checked: `open` checks the whole file, and `blocks.rs` tells how a translator checks only what it reads.
//!
//! Values that are not flat go through serde instead, as `serialized.rs` describes. A `Store` keeps files of
//! both kinds under names that are made from the inputs of the step that produced them.

mod array;
mod blocks;
mod file;
mod interner;
mod ragged;
mod serialized;
mod store;
mod stored;

pub(crate) use array::Array;
pub(crate) use blocks::catch_damage;
pub use file::verify;
pub(crate) use file::{Checking, copy, hash_stored, open_with, save};
pub use interner::Interner;
pub use ragged::Ragged;
pub(crate) use serialized::{hash_file, hash_value, load_value, save_value};
#[allow(unused)]
pub(crate) use store::{Slot, Store};
pub(crate) use stored::{Sections, Stored, stored_fields};
