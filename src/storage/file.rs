//! The container of every binary file: a header, then sections that are each a length and its bytes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use bytes::{Buf, Bytes};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use crate::error::{Place, Result};

const MAGIC: [u8; 8] = *b"beamtune";
const VERSION: u64 = 1;
const ALIGNMENT: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    /// Of everything after the header.
    checksum: u64,
}

/// A value that is made of flat arrays.
pub trait Stored: Sized {
    /// Its arrays, as bytes.
    fn sections(&self) -> Vec<&[u8]>;

    /// Takes the same arrays back, in the same order.
    fn from_sections(sections: &mut Sections) -> Option<Self>;
}

/// Implements [`Stored`] for a struct whose fields all are.
macro_rules! stored_fields {
    ($name:ty: $($field:ident),+) => {
        impl $crate::storage::Stored for $name {
            fn sections(&self) -> Vec<&[u8]> {
                [$(self.$field.sections()),+].concat()
            }

            fn from_sections(sections: &mut $crate::storage::Sections) -> Option<Self> {
                Some(Self { $($field: sections.read()?),+ })
            }
        }
    };
}
pub(crate) use stored_fields;

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn sections(&self) -> Vec<&[u8]> {
        [self.0.sections(), self.1.sections()].concat()
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        Some((sections.read()?, sections.read()?))
    }
}

/// The sections of a mapped file that have not been taken yet.
pub struct Sections(Bytes);

impl Sections {
    /// Takes the next value.
    pub fn read<T: Stored>(&mut self) -> Option<T> {
        T::from_sections(self)
    }

    pub(super) fn next(&mut self) -> Option<Bytes> {
        let length = usize::try_from(self.0.try_get_u64_le().ok()?).ok()?;
        let padded = length.checked_next_multiple_of(ALIGNMENT).filter(|&n| n <= self.0.len())?;
        let mut section = self.0.split_to(padded);
        section.truncate(length);
        // An empty `Bytes` forgets its address, and with it its alignment.
        Some(if length == 0 { Bytes::from_static(bytemuck::cast_slice::<u64, u8>(&[])) } else { section })
    }
}

/// Writes `value` to a binary file.
pub fn save(path: &Path, value: &impl Stored) -> Result<()> {
    let sections = value.sections();
    let lengths: Vec<[u8; 8]> = sections.iter().map(|section| (section.len() as u64).to_le_bytes()).collect();
    let padding = |length: usize| &[0; ALIGNMENT][..length.next_multiple_of(ALIGNMENT) - length];
    let body =
        sections.iter().zip(&lengths).flat_map(|(&bytes, length)| [length, bytes, padding(bytes.len())]);

    let mut hasher = Xxh3Default::new();
    body.clone().for_each(|bytes| hasher.update(bytes));
    let header = Header { magic: MAGIC, version: VERSION, checksum: hasher.digest() };
    write_whole(path, |out| {
        out.write_all(bytemuck::bytes_of(&header))?;
        body.into_iter().try_for_each(|bytes| out.write_all(bytes))
    })
}

/// A hash of all that [`save`] would write.
pub fn fingerprint(value: &impl Stored) -> u64 {
    value.sections().iter().fold(VERSION, |hash, bytes| xxh3_64_with_seed(bytes, hash))
}

/// Maps a file that [`save`] wrote, after checking its version and checksum.
pub fn open<T: Stored>(path: &Path) -> Result<T> {
    let place = Place::file(path);
    let damaged = || place.error("the file is damaged, cut short or of another kind; make it again");
    let mut file = File::open(path).map_err(|e| place.io(e))?;
    let mut header = Header::zeroed();
    if file.read_exact(bytemuck::bytes_of_mut(&mut header)).is_err() || header.magic != MAGIC {
        return Err(place.error("not a binary file of beamtune's"));
    }
    if header.version != VERSION {
        return Err(place.error(format!("format version {} needs a newer beamtune", header.version)));
    }
    // Read, not mapped, so that only the pages that a search touches count towards our memory.
    if super::digest_file(&file).map_err(|e| place.io(e))? != header.checksum {
        return Err(damaged());
    }
    // SAFETY: a map is sound while nobody writes to its file. We only ever replace files by renaming.
    #[allow(unsafe_code)]
    let map = unsafe { memmap2::Mmap::map(&file) }.map_err(|e| place.io(e))?;
    let mut sections = Sections(Bytes::from_owner(map).split_off(size_of::<Header>()));
    sections.read().filter(|_| sections.0.is_empty()).ok_or_else(damaged)
}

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
