use std::collections::BinaryHeap;

/// The first `n` in order of all the items that are offered. It never holds more.
///
/// For a job's top N, let each reducer keep one and write it when it finishes. One more of those then gives the answer.
///
/// ```
/// let mut best = cipin_mapreduce::Best::new(2);
/// best.extend([5, 1, 4, 2]);
/// assert_eq!(best.into_sorted(), [1, 2]);
/// ```
#[derive(Clone, Debug)]
pub struct Best<T> {
    n: usize,
    /// The last in order is on top.
    heap: BinaryHeap<T>,
}

impl<T: Ord> Best<T> {
    /// For the highest scores, let the items begin with a [`Reverse`](std::cmp::Reverse) of theirs.
    pub fn new(n: usize) -> Self {
        Self {
            n,
            heap: BinaryHeap::new(),
        }
    }

    /// Whether an item would get in, given a test that it comes before another. Ask this if items are costly to make.
    #[inline]
    pub fn admits(&self, comes_before: impl FnOnce(&T) -> bool) -> bool {
        self.heap.len() < self.n || self.heap.peek().is_some_and(comes_before)
    }

    /// Keeps the item if it is among the first so far.
    #[inline]
    pub fn offer(&mut self, item: T) {
        if self.heap.len() < self.n {
            self.heap.push(item);
        } else if let Some(mut last) = self.heap.peek_mut().filter(|last| item < **last) {
            *last = item;
        }
    }

    /// The memory that its items take, without what they point to.
    pub fn bytes(&self) -> usize {
        self.heap.capacity() * size_of::<T>()
    }

    /// The items in order.
    pub fn into_sorted(self) -> Vec<T> {
        self.heap.into_sorted_vec()
    }
}

impl<T: Ord> Extend<T> for Best<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.offer(item));
    }
}
