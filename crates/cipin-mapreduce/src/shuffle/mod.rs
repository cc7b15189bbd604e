//! How keys and values get from mappers to reducers: an emitter writes sorted runs, and a merge reads them.

pub(crate) mod emitter;
pub(crate) mod merge;
mod ordered;
pub(crate) mod run;

use cipin_writable::{Writable, hash_partition};

type SameGroup<'a, K> = dyn Fn(&K, &K) -> bool + Send + Sync + 'a;
type Partitioner<'a, K> = dyn Fn(&K, usize) -> usize + Send + Sync + 'a;

/// A job's choices about its shuffle. [`Mapped`](crate::Mapped) explains each.
pub(crate) struct Shuffle<'a, K, V> {
    pub combine: Option<Box<dyn Fn(V, V) -> V + Send + Sync + 'a>>,
    pub partition: Box<Partitioner<'a, K>>,
    pub same_group: Option<Box<SameGroup<'a, K>>>,
    pub prefix: Box<dyn Fn(&K) -> u64 + Send + Sync + 'a>,
}

impl<'a, K: Writable + 'a, V> Default for Shuffle<'a, K, V> {
    fn default() -> Self {
        Self {
            combine: None,
            partition: Box::new(hash_partition),
            same_group: None,
            prefix: Box::new(|_| 0),
        }
    }
}
