//! Gives ids to sequences, such as the bytes of a word or the words of a phrase.

use std::ops::Index;

use bytemuck::Pod;
use xxhash_rust::xxh3::xxh3_64;

use super::{Array, Ragged, Sections, Stored};

/// Numbers distinct sequences, called rows, from 0 in order of first appearance.
///
/// The hash index is a plain array and its hash function is fixed, so it can be stored and mapped.
#[derive(Clone, Debug)]
pub struct Interner<T> {
    rows: Ragged<T>,
    /// A hash table with linear probing. Its size is a power of two, and it is at most two thirds full.
    ///
    /// An empty slot is 0. The low bits of any other slot hold a row's id plus one. The high bits, which no id
    /// needs, hold a tag: a part of the row's hash, which spares most comparisons of rows.
    slots: Array<u32>,
}

/// The empty slot where a row that is not in the table belongs.
struct Vacancy {
    slot: usize,
    /// The part of the row's hash that is stored with its id.
    tag: u32,
}

impl<T: Pod> Default for Interner<T> {
    fn default() -> Self {
        Self::with_capacity(4)
    }
}

impl<T: Pod> Interner<T> {
    /// Makes an empty interner that takes `rows` rows before it has to grow.
    pub fn with_capacity(rows: usize) -> Self {
        Self { rows: Ragged::default(), slots: vec![0; (2 * rows + 2).next_power_of_two()].into() }
    }

    /// Indexes rows that are known to differ, so that each row's id is its position.
    pub fn from_distinct_rows(rows: Ragged<T>) -> Self {
        let mut interner = Self { rows, slots: Array::default() };
        interner.shrink_to_fit();
        interner
    }

    /// Resizes the hash table to the smallest size that suits the present rows.
    pub fn shrink_to_fit(&mut self) {
        let slot_count = (self.len() * 3 / 2 + 2).next_power_of_two();
        if slot_count != self.slots.len() {
            self.reindex(slot_count);
        }
    }

    /// Returns the id of `row`, if it has one.
    #[inline]
    pub fn find(&self, row: &[T]) -> Option<u32> {
        self.probe(row).ok()
    }

    /// Returns the id of `row`. A row that has none yet is added and gets the next id.
    #[inline]
    pub fn intern(&mut self, row: &[T]) -> u32 {
        self.probe(row).unwrap_or_else(|Vacancy { slot, tag }| {
            self.rows.push(row);
            self.slots.to_mut()[slot] = tag | self.rows.len() as u32;
            if 2 * self.rows.len() >= self.slots.len() {
                self.reindex(4 * self.slots.len());
            }
            self.rows.len() as u32 - 1
        })
    }

    /// Interns every row of `other`, and returns the id that each has in this interner.
    pub fn intern_all(&mut self, other: &Self) -> Vec<u32> {
        other.rows.iter().map(|row| self.intern(row)).collect()
    }

    /// The rows, in order of id.
    pub fn rows(&self) -> &Ragged<T> {
        &self.rows
    }

    /// Drops the hash table and returns the rows.
    pub fn into_rows(self) -> Ragged<T> {
        self.rows
    }

    /// The number of distinct rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Finds the row's id, or else the empty slot where the row belongs.
    #[inline]
    fn probe(&self, row: &[T]) -> Result<u32, Vacancy> {
        let bytes: &[u8] = bytemuck::cast_slice(row);
        let hash = xxh3_64(bytes);
        let slots = &self.slots;
        let mask = slots.len() - 1;
        let tag = (hash >> 32) as u32 & !(mask as u32);
        let mut slot = hash as usize & mask;
        while let entry @ 1.. = slots[slot] {
            // If the tags differ, high bits remain and the result is too large to be an id.
            let id = (entry ^ tag).wrapping_sub(1);
            if (id as usize) < mask && bytemuck::cast_slice::<T, u8>(&self[id]) == bytes {
                return Ok(id);
            }
            slot = (slot + 1) & mask;
        }
        Err(Vacancy { slot, tag })
    }

    /// Rebuilds the hash table with `slot_count` slots.
    #[cold]
    fn reindex(&mut self, slot_count: usize) {
        self.slots = vec![0; slot_count].into();
        for id in 0..self.len() as u32 {
            if let Err(Vacancy { slot, tag }) = self.probe(&self[id]) {
                self.slots.to_mut()[slot] = tag | (id + 1);
            }
        }
    }
}

impl<T: Pod> Index<u32> for Interner<T> {
    type Output = [T];

    #[inline]
    fn index(&self, id: u32) -> &[T] {
        &self.rows[id as usize]
    }
}

impl<T: Pod> Stored for Interner<T> {
    fn sections(&self) -> Vec<&[u8]> {
        [self.rows.sections(), self.slots.sections()].concat()
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        let interner = Self { rows: sections.read()?, slots: sections.read()? };
        interner.slots.len().is_power_of_two().then_some(interner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_follow_first_appearance_and_survive_growth() {
        let row = |i: u32| vec![i; (i % 5 + 1) as usize];
        let mut interner = Interner::default();
        for i in (0..5000).chain(0..5000) {
            assert_eq!(interner.intern(&row(i)), i);
        }
        assert_eq!(interner.find(&row(4321)), Some(4321));
        assert_eq!(interner.find(&[]), None);
        assert_eq!(interner[17], row(17));
    }
}
