//! The array that every stored table is made of.

use std::ops::Deref;

use bytemuck::Pod;
use bytes::Bytes;

use super::{Sections, Stored};

/// A slice of plain values that lives either on the heap or in a mapped file.
#[derive(Clone, Debug)]
pub struct Array<T>(Backing<T>);

/// The memory that holds the values of an [`Array`].
#[derive(Clone, Debug)]
enum Backing<T> {
    Heap(Vec<T>),
    Mapped(Bytes),
}

impl<T: Pod> Array<T> {
    /// Returns the values as a vector that can be changed. Mapped values are first copied to the heap.
    #[inline]
    pub fn to_mut(&mut self) -> &mut Vec<T> {
        if let Backing::Mapped(_) = self.0 {
            self.0 = Backing::Heap(self.to_vec());
        }
        match &mut self.0 {
            Backing::Heap(values) => values,
            Backing::Mapped(_) => unreachable!("copied to the heap above"),
        }
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Backing::Heap(values))
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Backing::Heap(values) => values,
            Backing::Mapped(bytes) => bytemuck::cast_slice(bytes),
        }
    }
}

impl<T: Pod> Stored for Array<T> {
    fn sections(&self) -> Vec<&[u8]> {
        vec![bytemuck::cast_slice(self)]
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        let bytes = sections.next_section()?;
        // Size and alignment are checked here, so that the cast in `deref` cannot fail.
        bytemuck::try_cast_slice::<u8, T>(&bytes).ok()?;
        Some(Self(Backing::Mapped(bytes)))
    }
}
