//! The binary file that holds a table: a header, followed by the sections of a [`Stored`] value.

use std::fs::File;
use std::io::Read;
use std::path::Path;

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
const DAMAGED: &str = "the file is damaged, cut short or of another kind; make it again";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    /// The hash of everything after the header.
    checksum: u64,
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
    })
}

/// Hashes the contents of a table, which is all that [`save`] would write.
pub fn hash_stored(value: &impl Stored) -> u64 {
    value.sections().iter().fold(VERSION, |hash, bytes| xxh3_64_with_seed(bytes, hash))
}

/// Checks all of a table's file against its checksum. The error names the file.
pub fn verify(path: &Path) -> Result<()> {
    verified_file(path).map(drop)
}

fn verified_file(path: &Path) -> Result<File> {
    let place = Place::file(path);
    let io_error = |error| place.io(error);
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
    if hash_file(&file).map_err(io_error)? != header.checksum {
        return Err(place.error(DAMAGED));
    }
    Ok(file)
}

/// Maps a file that [`save`] wrote, after checking its version and its checksum.
pub fn open<T: Stored>(path: &Path) -> Result<T> {
    let place = Place::file(path);
    let file = verified_file(path)?;
    // SAFETY: a map is sound while nobody writes to its file. We only ever replace files by renaming.
    #[allow(unsafe_code)]
    let map = unsafe { Mmap::map(&file) }.map_err(|error| place.io(error))?;
    let mut sections = Sections::new(Bytes::from_owner(map).split_off(size_of::<Header>()));
    match sections.read() {
        Some(value) if sections.is_empty() => Ok(value),
        _ => Err(place.error(DAMAGED)),
    }
}
