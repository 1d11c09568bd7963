//! How a table is taken apart into sections of bytes, and put together again.
//!
//! A section is one flat array. In a file it is written as its length, its bytes, and padding up to a multiple
//! of [`ALIGNMENT`].

use std::sync::Arc;

use bytes::{Buf, Bytes};

use super::blocks::{Blocks, Guard, addresses};

/// Every section starts at a multiple of this many bytes, so that it can be read in place as numbers.
pub(super) const ALIGNMENT: usize = 8;

/// A value that is made of flat arrays, and so can be written to a file and mapped back.
pub trait Stored: Sized {
    /// Returns the bytes of each of the value's arrays.
    fn sections(&self) -> Vec<&[u8]>;

    /// Rebuilds the value by taking the same arrays in the same order. Returns `None` if they do not fit.
    fn from_sections(sections: &mut Sections) -> Option<Self>;

    /// Checks now what would be checked on first use, so that no later use of the value can meet damage.
    fn check_whole(&self) {
        // An array is checked whole when it is used as a slice.
        self.sections();
    }
}

/// Implements [`Stored`] for a struct whose fields all implement it.
///
/// The fields are written in the order in which they are listed, so that order is part of the file format.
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

impl<T: Stored> Stored for Arc<T> {
    fn sections(&self) -> Vec<&[u8]> {
        T::sections(self)
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        sections.read().map(Self::new)
    }
}

/// All sections of a file that was checked whole, whatever they mean.
pub(super) struct AnyTable(Vec<Section>);

impl Stored for AnyTable {
    fn sections(&self) -> Vec<&[u8]> {
        self.0.iter().map(|section| &*section.bytes).collect()
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        let mut all = Vec::new();
        while !sections.is_empty() {
            all.push(sections.next_section()?);
        }
        Some(Self(all))
    }
}

/// The bytes of one array in a mapped file.
#[derive(Clone, Debug)]
pub(super) struct Section {
    pub bytes: Bytes,
    /// Only a file that is checked on first use has guards.
    guard: Option<Arc<Guard>>,
}

impl Section {
    /// The guard that each read must pass, while some of the bytes are unchecked.
    #[inline(always)]
    pub fn active_guard(&self) -> Option<&Guard> {
        self.guard.as_deref().filter(|guard| !guard.is_finished())
    }
}

/// The sections of a mapped file that have not been taken yet.
pub struct Sections {
    remaining: Bytes,
    /// The blocks of the file, if it was not checked whole.
    blocks: Option<Arc<Blocks>>,
}

impl Sections {
    /// The sections in the body of a file that was checked whole.
    pub(super) fn checked(body: Bytes) -> Self {
        Self { remaining: body, blocks: None }
    }

    /// The sections in the body of a file whose `blocks` are checked on first use.
    pub(super) fn unchecked(body: Bytes, blocks: Arc<Blocks>) -> Self {
        Self { remaining: body, blocks: Some(blocks) }
    }

    /// Takes as many sections as a `T` has, and makes a `T` of them.
    pub fn read<T: Stored>(&mut self) -> Option<T> {
        T::from_sections(self)
    }

    /// Whether every section has been taken.
    pub(super) fn is_empty(&self) -> bool {
        self.remaining.is_empty()
    }

    /// Takes one section. Returns `None` if the file ends before the section does.
    pub(super) fn next_section(&mut self) -> Option<Section> {
        if let Some(blocks) = &self.blocks {
            blocks.check(addresses(self.remaining.get(..size_of::<u64>())?));
        }
        let length = usize::try_from(self.remaining.try_get_u64_le().ok()?).ok()?;
        if length == 0 {
            // An empty `Bytes` forgets its address, and with it its alignment, so we supply an aligned one.
            let bytes = Bytes::from_static(bytemuck::cast_slice::<u64, u8>(&[]));
            return Some(Section { bytes, guard: None });
        }
        let padded_length = length.checked_next_multiple_of(ALIGNMENT)?;
        if padded_length > self.remaining.len() {
            return None;
        }
        let mut bytes = self.remaining.split_to(padded_length);
        bytes.truncate(length);
        let guard = self.blocks.clone().map(|blocks| Arc::new(Guard::new(blocks, addresses(&*bytes))));
        Some(Section { bytes, guard })
    }
}
