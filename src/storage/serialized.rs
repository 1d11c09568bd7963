//! Saves, loads and hashes any value that serde can serialise.
//!
//! A file holds a version number and then the value, both as MessagePack, inside a gzip frame. The frame
//! compresses nothing. It is there for its checksum.

use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3Default;

use crate::error::{Place, Result};
use crate::io::write_unsynced;

const VERSION: u64 = 1;
const BUFFER_BYTES: usize = 1 << 16;

/// Writes a value to a file, which appears whole or not at all.
pub fn save_value(path: &Path, value: &impl Serialize) -> Result<()> {
    write_unsynced(path, |file| {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, GzEncoder::new(file, Compression::none()));
        rmp_serde::encode::write(&mut out, &VERSION).map_err(io::Error::other)?;
        rmp_serde::encode::write_named(&mut out, value)
            .map_err(|error| io::Error::other(root_cause(&error)))?;
        out.into_inner()?.finish()?;
        Ok(())
    })
}

/// The message of the innermost error. The encoder's own message would hide a cause such as a full disk.
fn root_cause(error: &dyn std::error::Error) -> String {
    match error.source() {
        Some(source) => root_cause(source),
        None => error.to_string(),
    }
}

/// Reads a value that [`save_value`] wrote.
pub fn load_value<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let place = Place::file(path);
    let damaged = || place.error("the file is damaged, cut short or of another kind");
    let file = File::open(path).map_err(|error| place.io(error))?;
    let mut input = BufReader::with_capacity(BUFFER_BYTES, GzDecoder::new(file));
    let version: u64 = rmp_serde::from_read(&mut input).map_err(|_| damaged())?;
    if version != VERSION {
        return Err(place.error(format!("format version {version} needs a newer beamtune")));
    }
    let value = rmp_serde::from_read(&mut input).map_err(|_| damaged())?;
    // The gzip decoder verifies the checksum only when it reaches the end of the file.
    io::copy(&mut input, &mut io::sink()).map_err(|_| damaged())?;
    Ok(value)
}

/// Hashes a value in its serialised form, which includes the names of its fields.
pub fn hash_value(value: &impl Serialize) -> u64 {
    let mut hasher = BufWriter::new(Xxh3Default::new());
    _ = rmp_serde::encode::write_named(&mut hasher, value);
    hasher.into_inner().map_or(0, |hasher| hasher.digest())
}

/// Hashes a file from its current position to its end.
pub fn hash_file(file: &File) -> io::Result<u64> {
    let mut hasher = Xxh3Default::new();
    io::copy(&mut BufReader::with_capacity(4 * BUFFER_BYTES, file), &mut hasher)?;
    Ok(hasher.digest())
}
