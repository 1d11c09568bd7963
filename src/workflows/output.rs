//! The check that is made of a file before it is written.

use std::path::{Path, PathBuf};

use crate::error::{Place, Result};
use crate::io::check_not_input;

/// Refuses an output that would replace one of the inputs, or whose folder does not exist.
pub(super) fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    if !output.with_file_name(".").is_dir() {
        return Err(Place::file(output).error("its folder does not exist"));
    }
    check_not_input(output, inputs)
}
