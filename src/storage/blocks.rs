//! Checks a mapped file block by block, each block when it is first used.
//!
//! A search reads a small part of a large table, so checking only that part lets a model of any size open at
//! once. The reads happen deep in the hottest loops, which cannot afford to return a `Result`. A read that
//! meets damage therefore unwinds the stack, as an exception does, up to [`catch_damage`], which returns the
//! error. Nothing is ever computed from a damaged byte.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Place, Result};

/// The number of bytes that one checksum covers. It is part of the file format.
pub(super) const BLOCK_BYTES: usize = 4096;

/// The checksum of a block, as a file holds it.
pub(super) type Checksum = [u8; 8];

pub(super) fn checksum(block: &[u8]) -> Checksum {
    xxh3_64(block).to_le_bytes()
}

/// The error for a table's file that is not as it was written.
pub(super) fn damaged(place: &Place) -> Error {
    place.error("the file is damaged, cut short or of another kind; make it again")
}

/// What the stack is unwound with. It names the damaged file.
struct Damage(Place);

/// Runs `work`, which may read tables that are checked on first use. Damage that it meets becomes its error.
///
/// The unwinding passes through rayon's parallel iterators, and prints nothing.
pub(crate) fn catch_damage<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // A search that is abandoned drops its scratch memory, and the tables never change.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| match payload.downcast::<Damage>() {
        Ok(damage) => Err(damaged(&damage.0)),
        Err(panic) => resume_unwind(panic),
    })
}

/// Where a value lies in memory. For a part of a mapped file, this tells which blocks hold it.
#[inline(always)]
pub(super) fn addresses<T: ?Sized>(value: &T) -> Range<usize> {
    let start = std::ptr::from_ref(value).addr();
    start..start + size_of_val(value)
}

/// The body of a mapped file, and which of its blocks have been found sound.
///
/// The bytes never change, so threads need no order among the flags. At worst two of them check one block.
#[derive(Debug)]
pub(super) struct Blocks {
    place: Place,
    body: Bytes,
    checksums: Bytes,
    is_checked: Box<[AtomicBool]>,
}

impl Blocks {
    /// `checksums` must hold one [`Checksum`] for each block of `body`.
    pub fn new(path: &Path, body: Bytes, checksums: Bytes) -> Self {
        let is_checked = body.chunks(BLOCK_BYTES).map(|_| AtomicBool::new(false)).collect();
        Self { place: Place::file(path), body, checksums, is_checked }
    }

    /// Checks the blocks that hold these [`addresses`], and returns how many were not checked before.
    #[inline]
    pub fn check(&self, part: Range<usize>) -> usize {
        let mut newly_checked = 0;
        for block in self.blocks_of(part) {
            if !self.is_checked[block].load(Relaxed) {
                self.check_block(block);
                newly_checked += 1;
            }
        }
        newly_checked
    }

    #[inline]
    fn blocks_of(&self, part: Range<usize>) -> Range<usize> {
        let origin = self.body.as_ptr().addr();
        (part.start - origin) / BLOCK_BYTES..(part.end - origin).div_ceil(BLOCK_BYTES)
    }

    #[cold]
    fn check_block(&self, block: usize) {
        let start = block * BLOCK_BYTES;
        let bytes = &self.body[start..self.body.len().min(start + BLOCK_BYTES)];
        if checksum(bytes) != self.checksums.as_chunks().0[block] {
            resume_unwind(Box::new(Damage(self.place.clone())));
        }
        self.is_checked[block].store(true, Relaxed);
    }
}

/// Guards the reads of one array, until all of it has been checked.
#[derive(Debug)]
pub(super) struct Guard {
    blocks: Arc<Blocks>,
    array: Range<usize>,
    checked_blocks: AtomicUsize,
    is_finished: AtomicBool,
}

impl Guard {
    /// `array` must be [`addresses`] in the body of `blocks`.
    pub fn new(blocks: Arc<Blocks>, array: Range<usize>) -> Self {
        Self { blocks, array, checked_blocks: AtomicUsize::new(0), is_finished: AtomicBool::new(false) }
    }

    /// Whether the whole array has been found sound.
    #[inline(always)]
    pub fn is_finished(&self) -> bool {
        self.is_finished.load(Relaxed)
    }

    /// Checks the part of the array at these addresses.
    ///
    /// Once half of the array has been used, the rest is checked too. That at most doubles the work, and it
    /// spares all later reads the search for their blocks.
    #[inline(never)]
    pub fn check(&self, part: Range<usize>) {
        let newly_checked = self.blocks.check(part.clone());
        if newly_checked == 0 && part.len() < self.array.len() {
            return;
        }
        let checked_blocks = self.checked_blocks.fetch_add(newly_checked, Relaxed) + newly_checked;
        if 2 * part.len().max(checked_blocks * BLOCK_BYTES) >= self.array.len() {
            self.blocks.check(self.array.clone());
            self.is_finished.store(true, Relaxed);
        }
    }
}
