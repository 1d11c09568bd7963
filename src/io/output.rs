//! Writes files so that nothing is lost or left half done.
//!
//! A file is written as a draft beside its place, and is then renamed. Whatever had the name before is never
//! written to, so its other links and the processes that have it open keep the old content.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::folder::{is_locked, parent_folder, sync_folder};
use crate::error::{Error, Place, Result};

const BUFFER_BYTES: usize = 1 << 16;
/// The extension that a file has until it is whole.
pub(crate) const DRAFT_EXTENSION: &str = "partial";

/// Writes a file that appears whole or not at all, and is on disk when this returns.
///
/// A name that ends in `.gz` is compressed, and `-` is standard output. A pipe or a device is written in place.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    try_write_atomically(path, |out| write(out).map_err(|error| Place::file(path).io(error)))
}

/// Like [`write_atomically`], for a `write` function that can fail with any of this library's errors.
pub fn try_write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if path.extension().is_none_or(|extension| extension != "gz") {
        return write_bytes(path, Durability::OnDisk, write);
    }
    write_bytes(path, Durability::OnDisk, |file| {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, GzEncoder::new(file, Compression::fast()));
        write(&mut out)?;
        out.flush().and_then(|()| out.get_mut().try_finish()).map_err(|error| Place::file(path).io(error))
    })
}

/// Like [`write_atomically`], but compresses nothing, whatever the file is called.
pub(crate) fn write_verbatim(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_bytes(path, Durability::OnDisk, |out| write(out).map_err(|error| Place::file(path).io(error)))
}

/// Like [`write_verbatim`], but does not wait for the disk. It is for files that have a checksum, and that are
/// made again if a power failure damages them.
pub(crate) fn write_unsynced(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_bytes(path, Durability::Cached, |out| write(out).map_err(|error| Place::file(path).io(error)))
}

/// Writes text to a file, as [`write_atomically`] does.
pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_atomically(path, |out| out.write_all(text.as_bytes()))
}

/// Makes `to` a copy of the file `from`.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    let mut original = File::open(from).map_err(|error| Place::file(from).io(error))?;
    write_verbatim(to, |out| io::copy(&mut original, out).map(drop))
}

/// Makes `to` a hard link to the file `from`, or a copy where that is impossible.
///
/// It is only for files that we wrote and that nobody edits, since an edit could show under both names.
pub(crate) fn link(from: &Path, to: &Path) -> Result<()> {
    let original = from.canonicalize().map_err(|error| Place::file(from).io(error))?;
    let draft = vacant_draft(to)?;
    if fs::hard_link(&original, &draft).is_err() {
        return copy(&original, to);
    }
    let renamed = fs::rename(&draft, to);
    // Renaming does nothing if both names are links to one file already.
    _ = fs::remove_file(&draft);
    sync_folder(parent_folder(to));
    renamed.map_err(|error| Place::file(to).io(error))
}

/// Whether both files can be read and have the same bytes.
pub(crate) fn have_same_bytes(first: &Path, second: &Path) -> bool {
    compare_files(first, second).unwrap_or(false)
}

/// Whether an output with this name goes to standard output.
pub fn is_standard_output(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| path.as_os_str() == *name)
}

/// Standard output, as an error names it.
pub fn standard_output() -> Place {
    Place::named("standard output")
}

/// Whether a path leads to a pipe, a device or a descriptor that the shell opened. None of them can be replaced.
pub(super) fn is_stream(path: &Path) -> bool {
    let names_descriptor = |path: &Path| {
        path.starts_with("/proc") || path.starts_with("/dev/fd") || path.parent() == Some(Path::new("/dev"))
    };
    is_standard_output(path)
        || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
        || path.read_link().is_ok_and(|target| names_descriptor(&target))
        || path.is_symlink() && names_descriptor(path)
}

/// Where a file is when the function that writes it returns.
#[derive(Clone, Copy, PartialEq)]
enum Durability {
    OnDisk,
    Cached,
}

fn write_bytes(
    path: &Path,
    durability: Durability,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let io_error = |error| Place::file(path).io(error);
    if is_standard_output(path) {
        // Standard output has a buffer of its own, which keeps these lines and the command's others whole.
        let written = write(&mut io::stdout()).and_then(|()| io::stdout().flush().map_err(io_error));
        return written.map_err(|error| match error {
            Error::Io { place, source } if place == Place::file(path) => standard_output().io(source),
            other => other,
        });
    }
    let write_to = |file: &File| {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
        write(&mut out)?;
        out.flush().map_err(io_error)
    };
    if is_stream(path) {
        return write_to(&File::options().append(true).open(path).map_err(io_error)?);
    }

    let draft_path = vacant_draft(path)?;
    let draft = File::create_new(&draft_path).map_err(io_error)?;
    // Some network file systems have no locks, and files must be written there too.
    _ = draft.try_lock();
    let replaced =
        write_to(&draft).and_then(|()| replace(path, draft, &draft_path, durability).map_err(io_error));
    if replaced.is_err() {
        // The user needs to see the first error, so a failure to clean up is not reported.
        _ = fs::remove_file(&draft_path);
    }
    replaced
}

/// The path for a file's draft. A draft that a killed command left there is removed.
fn vacant_draft(path: &Path) -> Result<PathBuf> {
    let draft = path.with_added_extension(DRAFT_EXTENSION);
    if draft.is_file() && File::options().append(true).open(&draft).is_ok_and(|file| is_locked(&file)) {
        return Err(Place::file(path).error("another command is writing this file"));
    }
    _ = fs::remove_file(&draft);
    Ok(draft)
}

/// Puts a draft in its place. A file that has the same bytes stays, so that results go on sharing it.
fn replace(path: &Path, draft: File, draft_path: &Path, durability: Durability) -> io::Result<()> {
    // Where locks are binding, this one would keep us from reading the draft.
    _ = draft.unlock();
    if !path.is_symlink() && have_same_bytes(path, draft_path) {
        fs::remove_file(draft_path)?;
        let file = File::open(path)?;
        // Tools such as `make` must see that the file was made again.
        _ = file.set_modified(SystemTime::now());
        _ = file.sync_all();
        return Ok(());
    }
    if durability == Durability::Cached {
        return fs::rename(draft_path, path);
    }
    draft.sync_all()?;
    fs::rename(draft_path, path)?;
    sync_folder(parent_folder(path));
    Ok(())
}

fn compare_files(first: &Path, second: &Path) -> io::Result<bool> {
    if first.metadata()?.len() != second.metadata()?.len() {
        return Ok(false);
    }
    let mut first = BufReader::with_capacity(BUFFER_BYTES, File::open(first)?);
    let mut second = BufReader::with_capacity(BUFFER_BYTES, File::open(second)?);
    loop {
        let length = first.fill_buf()?.len().min(second.fill_buf()?.len());
        if length == 0 || first.buffer()[..length] != second.buffer()[..length] {
            return Ok(length == 0);
        }
        first.consume(length);
        second.consume(length);
    }
}
