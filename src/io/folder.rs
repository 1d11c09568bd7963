//! Makes, lists and locks the folders that commands write to.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::{Place, Result};

/// The file whose lock keeps other commands out of its folder.
const LOCK_FILE: &str = ".lock";

/// Makes a directory, and any missing directories above it.
pub fn create_dir(path: &Path) -> Result<()> {
    let missing: Vec<&Path> = path.ancestors().take_while(|folder| !folder.exists()).collect();
    fs::create_dir_all(path).map_err(|error| Place::file(path).io(error))?;
    for folder in missing {
        sync_folder(parent_folder(folder));
    }
    Ok(())
}

/// The paths of what a folder holds, in the order of their names. A folder that cannot be read holds nothing.
pub(crate) fn list_folder(path: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Removes a file, or a folder with all that it holds. It is no error if there is nothing to remove.
pub(crate) fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    match removed {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Place::file(path).io(error)),
        _ => Ok(()),
    }
}

/// Keeps other commands out of a folder until it is dropped. The system releases it however the process ends.
pub(crate) struct FolderLock {
    _file: File,
}

impl FolderLock {
    /// Makes the folder if it is missing, and takes it. A folder that another command has taken is refused.
    pub fn take(folder: &Path) -> Result<Self> {
        create_dir(folder)?;
        let place = Place::file(folder);
        let opened = File::options().append(true).create(true).open(folder.join(LOCK_FILE));
        let file = opened.map_err(|error| place.io(error))?;
        if is_locked(&file) {
            return Err(place.error("another command is using this folder; wait for it, or choose another"));
        }
        Ok(Self { _file: file })
    }
}

/// Tries to lock a file, and tells whether somebody else has. Other failures do not count, because some network
/// file systems have no locks.
pub(super) fn is_locked(file: &File) -> bool {
    matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

/// Puts the names in a folder on disk, where the system can do that. Windows and some network file systems cannot.
pub(crate) fn sync_folder(path: &Path) {
    _ = File::open(path).and_then(|folder| folder.sync_all());
}

/// The folder that holds `path`.
pub(crate) fn parent_folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
