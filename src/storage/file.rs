//! The container of every binary file: a header, then sections that are each a length and its bytes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytemuck::{Pod, Zeroable};
use bytes::{Buf, Bytes};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use crate::error::{Place, Result};
use crate::io::write_whole;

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

impl Header {
    /// The time of the file's last change, with digits of the checksum as its fraction of a second.
    /// Any write replaces that time, so a file that still has it need not be read to be checked.
    fn seal(&self, file: &File) -> io::Result<SystemTime> {
        let changed = file.metadata()?.modified()?.duration_since(UNIX_EPOCH).map_err(io::Error::other)?;
        // Windows counts in steps of 100 ns, and a time without a fraction proves nothing.
        Ok(UNIX_EPOCH + Duration::new(changed.as_secs(), 100 * (1 + self.checksum % 9_999_999) as u32))
    }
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
                [$($crate::storage::Stored::sections(&self.$field)),+].concat()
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

impl<T: Stored> Stored for std::sync::Arc<T> {
    fn sections(&self) -> Vec<&[u8]> {
        T::sections(self)
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        sections.read().map(Self::new)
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
    })?;
    // A file without its seal only takes longer to open.
    _ = File::options().write(true).open(path).and_then(|file| file.set_modified(header.seal(&file)?));
    Ok(())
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
    let is_sealed = header.seal(&file).and_then(|seal| Ok(seal == file.metadata()?.modified()?));
    // Read, not mapped, so that only the pages that a search touches count towards our memory.
    if !is_sealed.unwrap_or(false) && super::digest_file(&file).map_err(|e| place.io(e))? != header.checksum {
        return Err(damaged());
    }
    // SAFETY: a map is sound while nobody writes to its file. We only ever replace files by renaming.
    #[allow(unsafe_code)]
    let map = unsafe { memmap2::Mmap::map(&file) }.map_err(|e| place.io(e))?;
    let mut sections = Sections(Bytes::from_owner(map).split_off(size_of::<Header>()));
    sections.read().filter(|_| sections.0.is_empty()).ok_or_else(damaged)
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
