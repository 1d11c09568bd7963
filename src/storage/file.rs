//! The binary file that holds a table: a header, followed by the sections of a [`Stored`] value.
//!
//! The header has a checksum, but verifying it means reading the whole file. To spare that, [`save`] seals the
//! file: it puts digits of the checksum into the file's modification time. Any later write replaces that
//! time, so a file that still has its seal is opened without being read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytemuck::{Pod, Zeroable};
use bytes::Bytes;
use memmap2::Mmap;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use super::serialized::hash_file;
use super::stored::{ALIGNMENT, Sections, Stored};
use crate::error::{Place, Result};
use crate::io::write_atomically;

const MAGIC: [u8; 8] = *b"beamtune";
const VERSION: u64 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    /// The hash of everything after the header.
    checksum: u64,
}

impl Header {
    /// The file's modification time, with its fraction of a second replaced by digits of the checksum.
    fn sealed_time(&self, file: &File) -> io::Result<SystemTime> {
        let modified = file.metadata()?.modified()?.duration_since(UNIX_EPOCH).map_err(io::Error::other)?;
        // Windows counts in steps of 100 ns. The fraction is never 0, since a whole second proves nothing.
        let nanoseconds = 100 * (1 + self.checksum % 9_999_999) as u32;
        Ok(UNIX_EPOCH + Duration::new(modified.as_secs(), nanoseconds))
    }

    fn seal(&self, path: &Path) -> io::Result<()> {
        let file = File::options().write(true).open(path)?;
        file.set_modified(self.sealed_time(&file)?)
    }

    fn is_sealed(&self, file: &File) -> io::Result<bool> {
        Ok(self.sealed_time(file)? == file.metadata()?.modified()?)
    }
}

/// Writes `value` to a binary file.
pub fn save(path: &Path, value: &impl Stored) -> Result<()> {
    let sections = value.sections();
    let lengths: Vec<[u8; 8]> = sections.iter().map(|section| (section.len() as u64).to_le_bytes()).collect();
    let mut pieces: Vec<&[u8]> = Vec::new();
    for (section, length) in sections.iter().zip(&lengths) {
        let padding = section.len().next_multiple_of(ALIGNMENT) - section.len();
        pieces.push(length);
        pieces.push(section);
        pieces.push(&[0; ALIGNMENT][..padding]);
    }

    let mut hasher = Xxh3Default::new();
    for piece in &pieces {
        hasher.update(piece);
    }
    let header = Header { magic: MAGIC, version: VERSION, checksum: hasher.digest() };
    write_atomically(path, |out| {
        out.write_all(bytemuck::bytes_of(&header))?;
        for piece in &pieces {
            out.write_all(piece)?;
        }
        Ok(())
    })?;
    // A file without its seal only takes longer to open.
    _ = header.seal(path);
    Ok(())
}

/// Hashes the contents of a table, which is all that [`save`] would write.
pub fn hash_stored(value: &impl Stored) -> u64 {
    value.sections().iter().fold(VERSION, |hash, bytes| xxh3_64_with_seed(bytes, hash))
}

/// Maps a file that [`save`] wrote, after checking its version and its seal or checksum.
pub fn open<T: Stored>(path: &Path) -> Result<T> {
    let place = Place::file(path);
    let io_error = |error| place.io(error);
    let damaged = || place.error("the file is damaged, cut short or of another kind; make it again");
    let mut file = File::open(path).map_err(io_error)?;
    let mut header = Header::zeroed();
    if file.read_exact(bytemuck::bytes_of_mut(&mut header)).is_err() || header.magic != MAGIC {
        return Err(place.error("not a binary file of beamtune's"));
    }
    if header.version != VERSION {
        return Err(place.error(format!("format version {} needs a newer beamtune", header.version)));
    }
    // The checksum is taken by reading the file and not through the map, so that only the pages that a search
    // touches count towards our memory.
    let is_sealed = header.is_sealed(&file).unwrap_or(false);
    if !is_sealed && hash_file(&file).map_err(io_error)? != header.checksum {
        return Err(damaged());
    }
    // SAFETY: a map is sound while nobody writes to its file. We only ever replace files by renaming.
    #[allow(unsafe_code)]
    let map = unsafe { Mmap::map(&file) }.map_err(io_error)?;
    let mut sections = Sections::new(Bytes::from_owner(map).split_off(size_of::<Header>()));
    match sections.read() {
        Some(value) if sections.is_empty() => Ok(value),
        _ => Err(damaged()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::Array;

    #[test]
    fn any_write_breaks_the_seal_and_a_plain_copy_still_opens() {
        let folder = tempfile::tempdir().unwrap();
        let [path, plain, sealed] = ["a", "b", "c"].map(|name| folder.path().join(name));
        save(&path, &Array::from(vec![1u64, 2, 3])).unwrap();
        let mut bytes = std::fs::read(&path).unwrap();
        std::fs::write(&plain, &bytes).unwrap();
        crate::io::copy(&path, &sealed).unwrap();
        assert_eq!(
            path.metadata().unwrap().modified().unwrap(),
            sealed.metadata().unwrap().modified().unwrap()
        );
        for path in [&path, &plain, &sealed] {
            assert_eq!(*open::<Array<u64>>(path).unwrap(), [1, 2, 3]);
        }
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(&path, &bytes).unwrap();
        assert!(open::<Array<u64>>(&path).unwrap_err().to_string().contains("damaged"));
    }
}
