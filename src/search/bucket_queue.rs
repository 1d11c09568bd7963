//! A priority queue that takes constant time, and is exact to within 3% of an item's distance from the top.
//!
//! It is a bucket queue (Dial 1969). Unlike Dial's, an item's bucket is the leading bits of that distance as a
//! floating-point number, so the scale of the scores does not matter.

use std::{hint, mem};

/// How many bits of a distance's fraction tell buckets apart.
const PRECISION: u32 = 5;
const EXPONENT_BITS: u32 = 8;
const FRACTION_BITS: u32 = 23;
const BUCKETS: usize = 1 << (EXPONENT_BITS + PRECISION);
/// Ends the linked list of a bucket.
const NONE: u32 = u32::MAX;

/// A queue of small numbers, each of which it holds at most once.
#[derive(Default)]
pub(super) struct BucketQueue {
    /// The priority from which distances are measured.
    top: f64,
    /// One bit for each bucket, which is set if the bucket has items.
    occupied: Vec<u64>,
    /// All words of `occupied` before this one are 0.
    first_word: usize,
    /// The newest item of each bucket that has any.
    heads: Vec<u32>,
    /// For each item, the one that was pushed before it into its bucket.
    links: Vec<u32>,
    /// The rest of the bucket that is being emptied. A bucket is taken out whole, so that the processor can
    /// start on a pop without waiting for the last push.
    draining: Option<u32>,
}

impl BucketQueue {
    /// Empties the queue. Priorities above `top` will count as equal to it.
    pub fn reset(&mut self, top: f64) {
        self.occupied.clear();
        self.occupied.resize(BUCKETS / 64, 0);
        self.heads.resize(BUCKETS, NONE);
        self.top = top;
        self.first_word = self.occupied.len();
        self.draining = None;
    }

    pub fn is_empty(&self) -> bool {
        self.draining.is_none() && self.occupied[self.first_word..].iter().all(|&word| word == 0)
    }

    #[inline(always)]
    pub fn push(&mut self, item: u32, priority: f64) {
        let distance = if priority < self.top { (self.top - priority) as f32 } else { 0.0 };
        let bucket = (distance.to_bits() >> (FRACTION_BITS - PRECISION)) as usize;
        let word = bucket / 64;
        let bit = 1 << (bucket % 64);
        if self.links.len() <= item as usize {
            self.links.resize(2 * item as usize + 1, NONE);
        }
        let old_head = mem::replace(&mut self.heads[bucket], item);
        self.links[item as usize] =
            hint::select_unpredictable(self.occupied[word] & bit == 0, NONE, old_head);
        self.occupied[word] |= bit;
        self.first_word = self.first_word.min(word);
    }

    /// Removes an item whose priority is the highest, or nearly so.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        let item = self.draining.or_else(|| self.take_bucket())?;
        let next = self.links[item as usize];
        self.draining = (next != NONE).then_some(next);
        Some(item)
    }

    /// Takes out the best bucket, and returns its newest item.
    #[inline]
    fn take_bucket(&mut self) -> Option<u32> {
        while *self.occupied.get(self.first_word)? == 0 {
            self.first_word += 1;
        }
        let bit = self.occupied[self.first_word].trailing_zeros();
        self.occupied[self.first_word] ^= 1 << bit;
        Some(self.heads[64 * self.first_word + bit as usize])
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_item_comes_once_and_none_much_too_early() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let mut queue = BucketQueue::default();
        for scale in [1e-12, 1.0, 1e18] {
            let mut distances: Vec<f64> = (0..2000).map(|_| scale * random.random::<f64>().powi(4)).collect();
            // As in a search, taking one of the first items puts a worse one on the queue.
            for item in 0..1000 {
                distances[1000 + item] += distances[item];
            }
            let mut waiting = Vec::from_iter(0..1000);
            queue.reset(0.0);
            for &item in &waiting {
                queue.push(item as u32, -distances[item]);
            }
            for _ in 0..2000 {
                let item = queue.pop().unwrap() as usize;
                waiting.swap_remove(waiting.iter().position(|&other| other == item).unwrap());
                assert!(waiting.iter().all(|&other| distances[item] <= 1.032 * distances[other]));
                if item < 1000 {
                    queue.push(item as u32 + 1000, -distances[item + 1000]);
                    waiting.push(item + 1000);
                }
            }
            assert_eq!(queue.pop(), None);
            assert!(waiting.is_empty());
        }
    }
}
