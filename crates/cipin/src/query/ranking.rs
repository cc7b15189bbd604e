use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The `n` terms with the highest scores of those offered, each with a payload. Ties go to the term whose bytes sort first.
#[derive(Clone)]
pub(crate) struct Ranking<S, P> {
    n: usize,
    /// The worst is on top.
    heap: BinaryHeap<(Reverse<S>, String, P)>,
}

impl<S: Ord + Copy, P: Ord> Ranking<S, P> {
    pub fn new(n: usize) -> Self {
        Self {
            n,
            heap: BinaryHeap::new(),
        }
    }

    /// Whether a term would get in. Most would not, so ask this before any costly test.
    #[inline]
    pub fn admits(&self, score: S, term: &str) -> bool {
        self.heap.len() < self.n
            || self
                .heap
                .peek()
                .is_some_and(|(worst, worst_term, _)| (Reverse(score), term) < (*worst, worst_term))
    }

    pub fn add(&mut self, score: S, term: &str, payload: P) {
        self.heap.push((Reverse(score), term.into(), payload));
        if self.heap.len() > self.n {
            self.heap.pop();
        }
    }

    pub fn join(mut self, other: Self) -> Self {
        other
            .heap
            .into_iter()
            .for_each(|(Reverse(score), term, payload)| self.add(score, &term, payload));
        self
    }

    /// The best first.
    pub fn into_sorted(self) -> impl Iterator<Item = (S, String, P)> {
        self.heap
            .into_sorted_vec()
            .into_iter()
            .map(|(Reverse(score), term, payload)| (score, term, payload))
    }
}
