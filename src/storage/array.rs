use std::ops::Deref;

use bytemuck::Pod;
use bytes::Bytes;

use super::{Sections, Stored};

/// A slice of plain values that lives either on the heap or in a mapped file.
#[derive(Clone, Debug)]
pub struct Array<T>(Home<T>);

#[derive(Clone, Debug)]
enum Home<T> {
    Heap(Vec<T>),
    Mapped(Bytes),
}

impl<T: Pod> Array<T> {
    /// The values as a vector to change. Mapped values are copied first.
    #[inline]
    pub fn to_mut(&mut self) -> &mut Vec<T> {
        if let Home::Mapped(_) = self.0 {
            self.0 = Home::Heap(self.to_vec());
        }
        match &mut self.0 {
            Home::Heap(values) => values,
            Home::Mapped(_) => unreachable!("copied to the heap above"),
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
        Self(Home::Heap(values))
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Home::Heap(values) => values,
            Home::Mapped(bytes) => bytemuck::cast_slice(bytes),
        }
    }
}

impl<T: Pod> Stored for Array<T> {
    fn sections(&self) -> Vec<&[u8]> {
        vec![bytemuck::cast_slice(self)]
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        let bytes = sections.next()?;
        bytemuck::try_cast_slice::<u8, T>(&bytes).ok()?;
        Some(Self(Home::Mapped(bytes)))
    }
}
