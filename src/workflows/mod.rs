//! The work behind the commands that read and write files, as functions that a program can call.

mod output;

pub use output::check_output;
