//! Any value that serde knows, in a file of our own: MessagePack behind a version.
//!
//! The gzip frame compresses nothing. It is there for its checksum.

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
use crate::io::write_whole;

const VERSION: u64 = 1;
const BUFFER: usize = 1 << 16;

/// Writes a value, whole or not at all.
pub fn pack(path: &Path, value: &impl Serialize) -> Result<()> {
    write_whole(path, |file| {
        let mut out = BufWriter::with_capacity(BUFFER, GzEncoder::new(file, Compression::none()));
        rmp_serde::encode::write(&mut out, &VERSION).map_err(io::Error::other)?;
        rmp_serde::encode::write_named(&mut out, value).map_err(|e| io::Error::other(root_cause(&e)))?;
        out.into_inner()?.finish().map(drop)
    })
}

/// Such as a full disk, which the encoder's own message would hide.
fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or(error.to_string(), root_cause)
}

/// Reads what [`pack`] wrote.
pub fn unpack<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let place = Place::file(path);
    let damaged = || place.error("the file is damaged, cut short or of another kind");
    let mut input =
        BufReader::with_capacity(BUFFER, GzDecoder::new(File::open(path).map_err(|e| place.io(e))?));
    let version: u64 = rmp_serde::from_read(&mut input).map_err(|_| damaged())?;
    if version != VERSION {
        return Err(place.error(format!("format version {version} needs a newer beamtune")));
    }
    let value = rmp_serde::from_read(&mut input).map_err(|_| damaged())?;
    // The checksum is verified at the end.
    io::copy(&mut input, &mut io::sink()).map(|_| value).map_err(|_| damaged())
}

/// A hash of a value's content.
pub fn digest(value: &impl Serialize) -> u64 {
    let mut hasher = BufWriter::new(Xxh3Default::new());
    _ = rmp_serde::encode::write_named(&mut hasher, value);
    hasher.into_inner().map_or(0, |hasher| hasher.digest())
}

/// A hash of the rest of a file.
pub fn digest_file(file: &File) -> io::Result<u64> {
    let mut hasher = Xxh3Default::new();
    io::copy(&mut BufReader::with_capacity(4 * BUFFER, file), &mut hasher).map(|_| hasher.digest())
}
