use std::ops::Index;

use bytemuck::Pod;

use super::{Array, Sections, Stored};

/// Rows of different lengths, laid end to end. Holds up to 2³² items in all.
#[derive(Clone, Debug)]
pub struct Ragged<T> {
    items: Array<T>,
    /// Row `i` is `items[bounds[i]..bounds[i + 1]]`.
    bounds: Array<u32>,
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { items: Array::default(), bounds: vec![0].into() }
    }
}

impl<T: Pod> Ragged<T> {
    /// Appends a row.
    #[inline]
    pub fn push(&mut self, row: &[T]) {
        self.push_with(|items| items.extend_from_slice(row));
    }

    /// Appends a row made of whatever `fill` pushes.
    #[inline]
    pub fn push_with<R>(&mut self, fill: impl FnOnce(&mut Vec<T>) -> R) -> R {
        let result = fill(self.items.to_mut());
        self.bounds.to_mut().push(self.items.len() as u32);
        result
    }

    /// Appends all rows of `other`.
    pub fn append(&mut self, other: &Self) {
        let offset = self.items.len() as u32;
        self.items.to_mut().extend_from_slice(&other.items);
        self.bounds.to_mut().extend(other.bounds[1..].iter().map(|bound| bound + offset));
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len()).map(|row| &self[row])
    }

    /// All rows' items as one slice.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// All rows' items, to change in place.
    pub fn items_mut(&mut self) -> &mut [T] {
        self.items.to_mut()
    }

    /// Where a row lies among the [`items`](Self::items).
    #[inline(always)]
    pub fn range(&self, row: usize) -> std::ops::Range<usize> {
        let bounds = &self.bounds[row..row + 2];
        bounds[0] as usize..bounds[1] as usize
    }

    /// Sorts items into the rows that they name, keeping their order within each row.
    pub fn grouped(rows: usize, keyed: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut bounds = vec![0u32; rows + 2];
        keyed.clone().for_each(|(row, _)| bounds[row as usize + 2] += 1);
        (1..bounds.len()).for_each(|i| bounds[i] += bounds[i - 1]);
        let mut items = vec![T::zeroed(); bounds[rows + 1] as usize];
        for (row, item) in keyed {
            let next = &mut bounds[row as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        bounds.pop();
        Self { items: items.into(), bounds: bounds.into() }
    }
}

impl<T: Pod> Index<usize> for Ragged<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.range(row)]
    }
}

impl<T: Pod, R: AsRef<[T]>> FromIterator<R> for Ragged<T> {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut all = Self::default();
        rows.into_iter().for_each(|row| all.push(row.as_ref()));
        all
    }
}

impl<T: Pod> Stored for Ragged<T> {
    fn sections(&self) -> Vec<&[u8]> {
        [self.items.sections(), self.bounds.sections()].concat()
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        let rows = Self { items: sections.read()?, bounds: sections.read()? };
        (*rows.bounds.last()? as usize == rows.items.len()).then_some(rows)
    }
}
