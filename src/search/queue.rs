//! A priority queue that is exact to within 3% of an item's distance from the top, and takes constant time.
//!
//! It is a bucket queue (Dial 1969). A bucket is the leading bits of that distance as a float, so the
//! scale of the scores does not matter.

/// The bits of a distance's fraction that tell buckets apart.
const PRECISION: u32 = 5;
const BUCKETS: usize = 1 << (8 + PRECISION);
const NONE: u32 = u32::MAX;

/// Holds numbers from 0 up, each at most once.
#[derive(Default)]
pub(super) struct Queue {
    top: f64,
    /// A bit for each bucket that has items.
    filled: Vec<u64>,
    /// No word of `filled` before this one has a bit.
    first: usize,
    /// The newest item of each bucket that has any.
    heads: Vec<u32>,
    /// For each item, the one before it in its bucket.
    links: Vec<u32>,
    /// The rest of the bucket that is being served. Taking it whole spares each pop a wait for the last push.
    served: Option<u32>,
}

impl Queue {
    /// Empties the queue. Priorities above `top` will count as equal to it.
    pub fn reset(&mut self, top: f64) {
        self.filled.clear();
        self.filled.resize(BUCKETS / 64, 0);
        self.heads.resize(BUCKETS, NONE);
        (self.top, self.first, self.served) = (top, self.filled.len(), None);
    }

    pub fn is_empty(&self) -> bool {
        self.served.is_none() && self.filled[self.first..].iter().all(|&word| word == 0)
    }

    #[inline(always)]
    pub fn push(&mut self, item: u32, priority: f64) {
        let distance = if priority < self.top { (self.top - priority) as f32 } else { 0.0 };
        let bucket = (distance.to_bits() >> (23 - PRECISION)) as usize;
        let (word, bit) = (bucket / 64, 1 << (bucket % 64));
        if self.links.len() <= item as usize {
            self.links.resize(2 * item as usize + 1, NONE);
        }
        let before = std::mem::replace(&mut self.heads[bucket], item);
        self.links[item as usize] =
            std::hint::select_unpredictable(self.filled[word] & bit == 0, NONE, before);
        self.filled[word] |= bit;
        self.first = self.first.min(word);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        let item = self.served.or_else(|| self.take_bucket())?;
        self.served = Some(self.links[item as usize]).filter(|&next| next != NONE);
        Some(item)
    }

    #[inline]
    fn take_bucket(&mut self) -> Option<u32> {
        while *self.filled.get(self.first)? == 0 {
            self.first += 1;
        }
        let bit = self.filled[self.first].trailing_zeros();
        self.filled[self.first] ^= 1 << bit;
        Some(self.heads[64 * self.first + bit as usize])
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_item_comes_once_and_none_much_too_early() {
        let (mut random, mut queue) = (rand_pcg::Pcg64::seed_from_u64(1), Queue::default());
        for scale in [1e-12, 1.0, 1e18] {
            let mut distances: Vec<f64> = (0..2000).map(|_| scale * random.random::<f64>().powi(4)).collect();
            // As in a search, each item that is taken offers a worse one.
            (0..1000).for_each(|i| distances[1000 + i] += distances[i]);
            let mut waiting = Vec::from_iter(0..1000);
            queue.reset(0.0);
            waiting.iter().for_each(|&item| queue.push(item as u32, -distances[item]));
            for _ in 0..2000 {
                let item = queue.pop().unwrap() as usize;
                waiting.swap_remove(waiting.iter().position(|&it| it == item).unwrap());
                assert!(waiting.iter().all(|&other| distances[item] <= 1.032 * distances[other]));
                if item < 1000 {
                    queue.push(item as u32 + 1000, -distances[item + 1000]);
                    waiting.push(item + 1000);
                }
            }
            assert_eq!((queue.pop(), waiting.len()), (None, 0));
        }
    }
}
