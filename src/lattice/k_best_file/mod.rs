//! K-best files, with lines of the form `id ||| text ||| Name= values ... ||| total`, as Moses writes them.
//!
//! The reader also accepts `name=value` pairs, lines without a total, further fields, and any first id. It reads
//! the lists of Marian and fairseq, and lines that have a total but no features.

mod fields;
mod line;
mod read;
mod write;

pub use fields::is_k_best_text;
pub use read::{KBestFiles, parse, read};
pub use write::{write_alignment, write_entry, write_segmentation};
