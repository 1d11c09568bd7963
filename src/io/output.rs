//! Writes files so that nothing is lost or left half done.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::error::{Place, Result};

const BUFFER_BYTES: usize = 1 << 16;

/// Writes a file under a temporary name and then renames it, so that it appears whole or not at all.
///
/// A path that is not a plain file, such as a pipe or a link, is written in place.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    try_write_atomically(path, |out| write(out).map_err(|error| Place::file(path).io(error)))
}

/// Like [`write_atomically`], for a `write` function that can fail with any of this library's errors.
pub fn try_write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let io_error = |error| Place::file(path).io(error);
    let in_place = path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file());
    let draft = if in_place { path.to_owned() } else { path.with_added_extension("partial") };
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, File::create(&draft).map_err(io_error)?);
    let written = write(&mut out).and_then(|()| out.flush().map_err(io_error));
    drop(out);
    if in_place {
        return written;
    }
    let renamed = written.and_then(|()| fs::rename(&draft, path).map_err(io_error));
    if renamed.is_err() {
        // The user needs to see the first error, so a failure to clean up is not reported.
        _ = fs::remove_file(&draft);
    }
    renamed
}

/// Writes text to a file, which appears whole or not at all.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_atomically(path, |out| out.write_all(text.as_bytes()))
}

/// Copies a file and keeps its modification time.
///
/// That time marks a binary file as unchanged since we wrote it, which lets it open without being read.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    let mut original = File::open(from).map_err(|error| Place::file(from).io(error))?;
    write_atomically(to, |out| io::copy(&mut original, out).map(drop))?;
    // A copy with another time only takes longer to open.
    _ = copy_modification_time(&original, to);
    Ok(())
}

fn copy_modification_time(original: &File, copy: &Path) -> io::Result<()> {
    File::options().write(true).open(copy)?.set_modified(original.metadata()?.modified()?)
}

/// Makes a directory, and any missing directories above it.
pub fn create_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| Place::file(path).io(error))
}

/// Refuses an output file that is also one of the inputs, even if it is reached by another path.
pub fn check_not_input<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    if let Ok(real_output) = output.canonicalize()
        && real_output.is_file()
        && inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == real_output))
    {
        return Err(Place::file(output).error("is also an input; write somewhere else"));
    }
    Ok(())
}
