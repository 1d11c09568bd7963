//! A list of rows that differ in length, held in two flat arrays.

use std::ops::{Index, Range};

use bytemuck::Pod;

use super::{Array, Sections, Stored};

/// Rows of different lengths, laid end to end. It holds up to 2³² items in all.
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

    /// Appends a row made of the items that `fill` pushes, and returns what `fill` returns.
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

    /// Iterates over the rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len()).map(|row| &self[row])
    }

    /// The items of all rows as one slice.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The items of all rows as one slice that can be changed in place.
    pub fn items_mut(&mut self) -> &mut [T] {
        self.items.to_mut()
    }

    /// The positions of a row among the [`items`](Self::items).
    #[inline(always)]
    pub fn range(&self, row: usize) -> Range<usize> {
        let bounds = &self.bounds[row..row + 2];
        bounds[0] as usize..bounds[1] as usize
    }

    /// Makes `row_count` rows from items that each come with the number of their row.
    ///
    /// This is a counting sort, so the items of one row keep their order.
    pub fn group_by_row(row_count: usize, items_with_rows: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Each row's length is counted two places to the right. After the running sum, `bounds[row + 1]` is
        // the start of the row. Placing the items then advances it to the end of the row, its final value.
        let mut bounds = vec![0u32; row_count + 2];
        items_with_rows.clone().for_each(|(row, _)| bounds[row as usize + 2] += 1);
        for i in 1..bounds.len() {
            bounds[i] += bounds[i - 1];
        }
        let mut items = vec![T::zeroed(); bounds[row_count + 1] as usize];
        for (row, item) in items_with_rows {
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
        let mut ragged = Self::default();
        for row in rows {
            ragged.push(row.as_ref());
        }
        ragged
    }
}

impl<T: Pod> Stored for Ragged<T> {
    fn sections(&self) -> Vec<&[u8]> {
        [self.items.sections(), self.bounds.sections()].concat()
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        let rows = Self { items: sections.read()?, bounds: sections.read()? };
        let end = rows.bounds[rows.bounds.len().checked_sub(1)?];
        (end as usize == rows.items.len()).then_some(rows)
    }
}
