use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::{Error, Result};

/// Does `work` on several threads for each item that `produce` gives, and hands the outcomes to `consume` in the
/// items' order. No more than `threads` items are under way at a time, which bounds the memory.
pub fn in_order<A: Send, B>(
    threads: usize,
    produce: impl FnOnce(&mut (dyn FnMut(A) -> Result + Send)) -> Result,
    work: impl Fn(A) -> Result<B> + Sync,
    consume: impl FnMut(B) -> Result + Send,
) -> Result {
    // Each item waits for a baton from the one before. A failure or a panic drops it, which stops all the later ones.
    let (items, queue) = bounded::<(A, Receiver<()>, Sender<()>)>(0);
    let consume = Mutex::new(consume);
    let worker = |queue: Receiver<(A, Receiver<()>, Sender<()>)>| {
        for (item, turn, next) in queue {
            let outcome = work(item);
            if turn.recv().is_err() {
                break;
            }
            consume.lock().unwrap_or_else(PoisonError::into_inner)(outcome?)?;
            let _ = next.send(());
        }
        Ok(())
    };
    thread::scope(|scope| {
        let queues = std::iter::repeat_n(queue, threads.max(1));
        let workers: Vec<_> = queues.map(|queue| scope.spawn(|| worker(queue))).collect();
        let (first, mut turn) = bounded(1);
        let _ = first.send(());
        let produced = produce(&mut |item| {
            let (next, later) = bounded(1);
            items.send((item, std::mem::replace(&mut turn, later), next)).map_err(|_| Error::Cancelled)
        });
        drop(items);
        workers.into_iter().try_for_each(join).and(produced)
    })
}

/// `work` for each number below `count`, on several threads.
pub(crate) fn map<B: Send>(threads: usize, count: usize, work: impl Fn(usize) -> Result<B> + Sync) -> Result<Vec<B>> {
    if threads.min(count) <= 1 {
        return (0..count).map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let worker = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&number| number < count);
        numbers
            .map(|number| Ok((number, work(number).inspect_err(|_| next.store(count, Relaxed))?)))
            .collect::<Result<Vec<_>>>()
    };
    let done = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads.min(count)).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().map(join).collect::<Result<Vec<_>>>()
    })?;
    let mut all: Vec<_> = done.into_iter().flatten().collect();
    all.sort_by_key(|(number, _)| *number);
    Ok(all.into_iter().map(|(_, outcome)| outcome).collect())
}

pub(crate) fn join<T>(worker: thread::ScopedJoinHandle<T>) -> T {
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
