//! Writes files so that nothing is lost or left half done.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::error::{Place, Result};

/// Writes a file under another name and then renames it, so that it appears whole or not at all.
/// What is not a plain file, such as a pipe or a link, is written in place.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    try_write_whole(path, |out| write(out).map_err(|e| Place::file(path).io(e)))
}

/// [`write_whole`] for work that can fail in other ways too.
pub fn try_write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let failed = |e| Place::file(path).io(e);
    let in_place = path.symlink_metadata().is_ok_and(|about| !about.is_file());
    let draft = if in_place { path.to_owned() } else { path.with_added_extension("partial") };
    let mut out = BufWriter::with_capacity(1 << 16, File::create(&draft).map_err(failed)?);
    let written = write(&mut out).and_then(|()| out.flush().map_err(failed));
    if in_place {
        return written;
    }
    drop(out);
    written
        .and_then(|()| fs::rename(&draft, path).map_err(failed))
        .inspect_err(|_| _ = fs::remove_file(&draft))
}

/// [`write_whole`] for text that is at hand.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_whole(path, |out| out.write_all(text.as_bytes()))
}

/// Copies a file with the time of its last change, which may be its seal.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    let mut original = File::open(from).map_err(|e| Place::file(from).io(e))?;
    write_whole(to, |out| io::copy(&mut original, out).map(drop))?;
    _ = File::options()
        .write(true)
        .open(to)
        .and_then(|file| file.set_modified(original.metadata()?.modified()?));
    Ok(())
}

/// Makes a directory and those above it.
pub fn create_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|e| Place::file(path).io(e))
}

/// Refuses an output that is one of the inputs, under whatever name.
pub fn check_not_input<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let Some(real) = output.canonicalize().ok().filter(|real| real.is_file()) else { return Ok(()) };
    match inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
        true => Err(Place::file(output).error("is also an input; write somewhere else")),
        false => Ok(()),
    }
}
