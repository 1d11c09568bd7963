//! The array that every stored table is made of.

use std::ops::{Deref, Index};
use std::slice::SliceIndex;

use bytemuck::Pod;

use super::blocks::addresses;
use super::stored::Section;
use super::{Sections, Stored};

/// A slice of plain values that lives either on the heap or in a mapped file.
///
/// A mapped file may be checked as it is used. Indexing then checks only the values that it returns, while any
/// use of the array as a slice checks all of it. So index a large array once: `array[start..start + n]` is
/// cheap, and `array[start..][..n]` is not.
#[derive(Clone, Debug)]
pub struct Array<T>(Backing<T>);

/// The memory that holds the values of an [`Array`].
#[derive(Clone, Debug)]
enum Backing<T> {
    Heap(Vec<T>),
    Mapped(Section),
}

impl<T: Pod> Array<T> {
    /// The number of values.
    #[inline(always)]
    pub fn len(&self) -> usize {
        match &self.0 {
            Backing::Heap(values) => values.len(),
            Backing::Mapped(section) => section.bytes.len() / size_of::<T>(),
        }
    }

    /// All values, unless some are still unchecked. A hot loop can use this to skip the test in each read.
    #[inline(always)]
    pub fn if_checked(&self) -> Option<&[T]> {
        match &self.0 {
            Backing::Heap(values) => Some(values),
            Backing::Mapped(section) if section.active_guard().is_some() => None,
            Backing::Mapped(section) => Some(bytemuck::cast_slice(&section.bytes)),
        }
    }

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
        &self[..]
    }
}

impl<T: Pod, I: SliceIndex<[T]>> Index<I> for Array<T> {
    type Output = I::Output;

    #[inline(always)]
    fn index(&self, index: I) -> &I::Output {
        match &self.0 {
            Backing::Heap(values) => &values[index],
            Backing::Mapped(section) => {
                let part = &bytemuck::cast_slice::<u8, T>(&section.bytes)[index];
                if let Some(guard) = section.active_guard() {
                    guard.check(addresses(part));
                }
                part
            }
        }
    }
}

impl<T: Pod> Stored for Array<T> {
    fn sections(&self) -> Vec<&[u8]> {
        vec![bytemuck::cast_slice(self)]
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        let section = sections.next_section()?;
        // Size and alignment are checked here, so that the cast in `index` cannot fail.
        bytemuck::try_cast_slice::<u8, T>(&section.bytes).ok()?;
        Some(Self(Backing::Mapped(section)))
    }
}
