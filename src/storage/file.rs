//! The binary file that holds a table.
//!
//! A file is a [`Header`], a checksum for each block of the body, and the body, which is the sections of a
//! [`Stored`] value. The header has the checksum of those checksums. A file of version 1 has only a header and
//! a body, and its header has the checksum of the body.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use bytes::Bytes;
use memmap2::Mmap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::blocks::{BLOCK_BYTES, Blocks, Checksum, catch_damage, checksum, damaged};
use super::serialized::hash_file;
use super::stored::{ALIGNMENT, AnyTable, Sections, Stored};
use crate::error::{Place, Result};
use crate::io::write_atomically;

const MAGIC: [u8; 8] = *b"beamtune";
const VERSION: u64 = 2;
const BUFFER_BYTES: usize = 64 * BLOCK_BYTES;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    checksum: u64,
}

/// When the content of a table's file is checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Checking {
    /// All of it when the file is opened.
    Whole,
    /// Each block when it is first used. Every use of the table must run inside [`catch_damage`].
    OnFirstUse,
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

    let checksums = block_checksums(&pieces);
    let body_length = pieces.iter().map(|piece| piece.len()).sum();
    let checksum = hash_checksums(checksums.as_flattened(), body_length);
    write_atomically(path, |out| {
        out.write_all(bytemuck::bytes_of(&Header { magic: MAGIC, version: VERSION, checksum }))?;
        out.write_all(checksums.as_flattened())?;
        for piece in &pieces {
            out.write_all(piece)?;
        }
        Ok(())
    })
}

/// The checksum of each block of the body that these pieces make up.
fn block_checksums(pieces: &[&[u8]]) -> Vec<Checksum> {
    let mut checksums = Vec::new();
    let mut block = Vec::with_capacity(BLOCK_BYTES);
    for mut piece in pieces.iter().copied() {
        while let Some((end_of_block, rest)) = piece.split_at_checked(BLOCK_BYTES - block.len()) {
            block.extend_from_slice(end_of_block);
            checksums.push(checksum(&block));
            block.clear();
            piece = rest;
        }
        block.extend_from_slice(piece);
    }
    if !block.is_empty() {
        checksums.push(checksum(&block));
    }
    checksums
}

/// The header's checksum. It covers the length of the body, so a file that was cut short never opens.
fn hash_checksums(checksums: &[u8], body_length: usize) -> u64 {
    xxh3_64_with_seed(checksums, body_length as u64)
}

/// Hashes the contents of a table. Stored results are named by this hash, so it must not change.
pub fn hash_stored(value: &impl Stored) -> u64 {
    value.sections().iter().fold(1, |hash, bytes| xxh3_64_with_seed(bytes, hash))
}

/// Checks all of a table's file against its checksums. The error names the file.
pub fn verify(path: &Path) -> Result<()> {
    map(path, Checking::Whole).map(drop)
}

/// Writes a table of any kind to another file, in the newest version. A damaged table is refused.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    save(to, &open::<AnyTable>(from)?)
}

/// Maps a file that [`save`] wrote, after checking all of it.
pub fn open<T: Stored>(path: &Path) -> Result<T> {
    open_with(path, Checking::Whole)
}

/// Maps a file that [`save`] wrote. One of version 1 is always checked whole.
pub(crate) fn open_with<T: Stored>(path: &Path, checking: Checking) -> Result<T> {
    let mut sections = map(path, checking)?;
    catch_damage(|| match sections.read() {
        Some(value) if sections.is_empty() => Ok(value),
        _ => Err(damaged(&Place::file(path))),
    })
}

fn map(path: &Path, checking: Checking) -> Result<Sections> {
    let place = Place::file(path);
    let io_error = |error| place.io(error);
    let mut file = File::open(path).map_err(io_error)?;
    let mut header = Header::zeroed();
    if file.read_exact(bytemuck::bytes_of_mut(&mut header)).is_err() || header.magic != MAGIC {
        return Err(damaged(&place));
    }
    if header.version > VERSION {
        let cause =
            format!("format version {} needs a newer beamtune, or the file is damaged", header.version);
        return Err(place.error(cause));
    }
    // SAFETY: a map is sound while nobody writes to its file. We only ever replace files by renaming.
    #[allow(unsafe_code)]
    let map = unsafe { Mmap::map(&file) }.map_err(io_error)?;
    let mut body = Bytes::from_owner(map).split_off(size_of::<Header>());
    if header.version == 1 {
        let is_sound = hash_file(&file).map_err(io_error)? == header.checksum;
        return if is_sound { Ok(Sections::checked(body)) } else { Err(damaged(&place)) };
    }

    // Each block takes room for itself and for its checksum, and only the last block can be short.
    let block_count = body.len().div_ceil(BLOCK_BYTES + size_of::<Checksum>());
    let checksums = body.split_to(body.len().min(block_count * size_of::<Checksum>()));
    if header.version != VERSION || hash_checksums(&checksums, body.len()) != header.checksum {
        return Err(damaged(&place));
    }
    // A program that is built to abort on a panic cannot unwind from damage either.
    if checking == Checking::OnFirstUse && cfg!(panic = "unwind") {
        return Ok(Sections::unchecked(body.clone(), Arc::new(Blocks::new(path, body, checksums))));
    }
    let is_sound = is_body_sound(&file, body.len(), &checksums).map_err(io_error)?;
    if is_sound { Ok(Sections::checked(body)) } else { Err(damaged(&place)) }
}

/// Checks every block. It reads the file and not the map, so that the pages do not count towards our memory.
fn is_body_sound(file: &File, body_length: usize, checksums: &[u8]) -> io::Result<bool> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, file);
    reader.seek(SeekFrom::Start((size_of::<Header>() + checksums.len()) as u64))?;
    let mut buffer = [0; BLOCK_BYTES];
    for (start, expected) in (0..body_length).step_by(BLOCK_BYTES).zip(checksums.as_chunks().0) {
        let block = &mut buffer[..BLOCK_BYTES.min(body_length - start)];
        reader.read_exact(block)?;
        if checksum(block) != *expected {
            return Ok(false);
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::storage::Array;

    fn read_all(path: &Path, checking: Checking) -> Result<Vec<u8>> {
        catch_damage(|| Ok(open_with::<Array<u8>>(path, checking)?.to_vec()))
    }

    #[test]
    fn bodies_that_end_near_the_edge_of_a_block_read_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.bin");
        for length in [0, BLOCK_BYTES - 20, 2 * BLOCK_BYTES - 20].into_iter().flat_map(|base| base..base + 40)
        {
            let values: Vec<u8> = (0..length).map(|i| (i % 251) as u8).collect();
            save(&path, &Array::from(values.clone())).unwrap();
            assert_eq!(read_all(&path, Checking::Whole).unwrap(), values);
            assert_eq!(read_all(&path, Checking::OnFirstUse).unwrap(), values);
        }
    }

    #[test]
    fn every_changed_byte_and_every_other_length_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.bin");
        save(&path, &Array::from(vec![0u8; BLOCK_BYTES + 3])).unwrap();
        let sound = fs::read(&path).unwrap();
        for position in 0..sound.len() {
            let mut changed = sound.clone();
            changed[position] ^= 3;
            for bytes in [&changed, &sound[..position], &[&sound[..], &vec![0; position + 1]].concat()] {
                fs::write(&path, bytes).unwrap();
                for checking in [Checking::Whole, Checking::OnFirstUse] {
                    assert!(read_all(&path, checking).unwrap_err().to_string().contains("table.bin"));
                }
            }
        }
    }

    #[test]
    fn a_read_checks_its_own_blocks_and_damage_is_refused_each_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.bin");
        save(&path, &Array::from(vec![7u8; 100 * BLOCK_BYTES])).unwrap();
        let mut bytes = fs::read(&path).unwrap();
        let position = bytes.len() - 50 * BLOCK_BYTES;
        bytes[position] = 0;
        fs::write(&path, bytes).unwrap();

        let array: Array<u8> = open_with(&path, Checking::OnFirstUse).unwrap();
        for _ in 0..2 {
            assert_eq!(catch_damage(|| Ok(array[10 * BLOCK_BYTES])).unwrap(), 7);
            assert!(catch_damage(|| Ok(array[50 * BLOCK_BYTES])).is_err());
            assert!(catch_damage(|| Ok(array[48 * BLOCK_BYTES..53 * BLOCK_BYTES].len())).is_err());
        }
        assert!(verify(&path).is_err());
    }
}
