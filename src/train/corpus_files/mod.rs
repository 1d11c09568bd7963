//! Reads a parallel corpus from two files of lines, or from one file with columns.

mod columns;
mod names;
mod parallel_text;
mod reading;

pub use names::ColumnNames;
pub(crate) use names::names_or_numbers;
pub use parallel_text::ParallelText;
pub(super) use reading::TWO_FORMS;
pub use reading::{read_parallel, read_table};
