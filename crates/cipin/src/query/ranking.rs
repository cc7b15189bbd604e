use std::cmp::Reverse;

use cipin_mapreduce::Best;

/// The `n` terms with the highest scores of those offered, each with a payload. Ties go to the term whose bytes sort first.
#[derive(Clone)]
pub(crate) struct Ranking<S, P>(Best<(Reverse<S>, String, P)>);

impl<S: Ord + Copy, P: Ord> Ranking<S, P> {
    pub fn new(n: usize) -> Self {
        Self(Best::new(n))
    }

    /// Whether a term would get in. Most would not, so ask this before any costly test.
    #[inline]
    pub fn admits(&self, score: S, term: &str) -> bool {
        self.0
            .admits(|(worst, worst_term, _)| (Reverse(score), term) < (*worst, worst_term))
    }

    pub fn add(&mut self, score: S, term: &str, payload: P) {
        self.0.offer((Reverse(score), term.into(), payload));
    }

    pub fn join(mut self, other: Self) -> Self {
        self.0.extend(other.0.into_sorted());
        self
    }

    /// Joins two lists of rankings, place by place.
    pub fn join_each(own: Vec<Self>, others: Vec<Self>) -> Vec<Self> {
        own.into_iter()
            .zip(others)
            .map(|(own, other)| own.join(other))
            .collect()
    }

    /// The best first.
    pub fn into_sorted(self) -> impl Iterator<Item = (S, String, P)> {
        self.0
            .into_sorted()
            .into_iter()
            .map(|(Reverse(score), term, payload)| (score, term, payload))
    }
}
