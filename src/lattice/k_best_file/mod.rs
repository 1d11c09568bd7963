//! K-best files, with lines of the form `id ||| text ||| Name= values ... ||| total`, as Moses writes them.
//!
//! The reader also accepts `name=value` pairs, lines without a total, further fields, and any first id.

mod line;
mod read;
mod write;

pub use read::{KBestFiles, read};
pub use write::{write_alignment, write_entry, write_segmentation};
