//! The thread pool. The local engine runs its tasks on it, and other work that is shared among threads can too.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};

use crate::Error;

/// Hands one item to the pool. It waits until a thread is free, and fails once any item has failed.
pub type Submit<'a, T, E> = dyn FnMut(T) -> Result<(), E> + Send + 'a;

/// Does `work` for each item that `produce` submits, and returns the outcomes in the items' order.
///
/// `work` gets its thread's own state and the item's number. A thread starts only when all the others are busy.
/// After a failure no new item starts, but those under way finish. So the error is always that of the first item
/// that fails, however the threads were timed.
pub fn share<S: Default, T: Send, R: Send, E: From<Error> + Send>(
    threads: usize,
    produce: impl FnOnce(&mut Submit<T, E>) -> Result<(), E>,
    work: impl Fn(&mut S, usize, T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let (queue, items) = bounded::<(usize, T)>(0);
    let has_failed = AtomicBool::new(false);
    let outcomes = Mutex::new(Vec::new());
    let serve = |first: (usize, T)| {
        let mut state = S::default();
        for (number, item) in std::iter::once(first).chain(&items) {
            // The thread outlives a panic, since `produce` may be waiting for it to take the next item.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut state, number, item)));
            has_failed.fetch_or(!matches!(outcome, Ok(Ok(_))), Relaxed);
            outcomes
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((number, outcome));
        }
    };

    let produced = thread::scope(|scope| {
        let (serve, has_failed) = (&serve, &has_failed);
        let (mut started, mut submitted) = (0, 0);
        // This closure owns the queue, so the threads end when it is dropped.
        produce(&mut move |item| {
            if has_failed.load(Relaxed) {
                return Err(Error::Cancelled.into());
            }
            submitted += 1;
            let Err(TrySendError::Full(item)) = queue.try_send((submitted - 1, item)) else {
                return Ok(());
            };
            if started >= threads.max(1) {
                return queue.send(item).map_err(|_| Error::Cancelled.into());
            }
            started += 1;
            thread::Builder::new()
                .spawn_scoped(scope, move || serve(item))
                .map_err(Error::Io)?;
            Ok(())
        })
    });

    let mut outcomes = outcomes
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    outcomes.sort_by_key(|(number, _)| *number);
    let outcomes = outcomes
        .into_iter()
        .map(|(_, outcome)| outcome.unwrap_or_else(|panic| resume_unwind(panic)));
    let outcomes = outcomes.collect::<Result<_, _>>()?;
    produced.map(|()| outcomes)
}

/// The outcomes of `work` for each of `items`, in order.
pub fn map<T: Send, R: Send, E: From<Error> + Send>(
    threads: usize,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    work: impl Fn(T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let mut items = items.into_iter();
    if threads.min(items.len()) <= 1 {
        return items.map(work).collect();
    }
    share(
        threads,
        |submit| items.try_for_each(submit),
        |(): &mut (), _, item| work(item),
    )
}

/// Like [`share`], but gives each outcome to `consume` as soon as the earlier ones have been consumed.
/// Each thread holds one item or outcome at a time, which bounds the memory.
pub fn in_order<S: Default, T: Send, R, E: From<Error> + Send>(
    threads: usize,
    produce: impl FnOnce(&mut Submit<T, E>) -> Result<(), E>,
    work: impl Fn(&mut S, T) -> Result<R, E> + Sync,
    consume: impl FnMut(R) -> Result<(), E> + Send,
) -> Result<(), E> {
    let consume = Mutex::new(consume);
    let produce_with_turns = |submit: &mut Submit<(T, Turn), E>| {
        let (start, mut last_done) = bounded(1);
        let _ = start.send(());
        produce(&mut |item| {
            let (done, next) = bounded(1);
            submit((
                item,
                Turn {
                    earlier_done: std::mem::replace(&mut last_done, next),
                    done,
                },
            ))
        })
    };
    let work_and_consume = |state: &mut S, _, (item, turn): (T, Turn)| {
        let outcome = work(state, item)?;
        turn.earlier_done.recv().map_err(|_| Error::Cancelled)?;
        consume.lock().unwrap_or_else(PoisonError::into_inner)(outcome)?;
        let _ = turn.done.send(());
        Ok(())
    };
    share(threads, produce_with_turns, work_and_consume).map(drop)
}

/// An item's place in line. An item that fails drops its turn without a word, which stops all the later ones.
struct Turn {
    earlier_done: Receiver<()>,
    done: Sender<()>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cause;

    #[test]
    fn outcomes_are_consumed_in_order_up_to_the_first_failure() {
        let mut seen = Vec::new();
        let work = |(): &mut (), n: u32| {
            if n >= 70 {
                Err(Cause::from(format!("no {n}")))
            } else {
                Ok(n)
            }
        };
        let consume = |n| {
            seen.push(n);
            Ok(())
        };
        let error = in_order(5, |submit| (0..100).try_for_each(submit), work, consume).unwrap_err();
        assert_eq!(
            (error.to_string(), seen),
            ("no 70".into(), (0..70).collect())
        );
    }

    #[test]
    #[should_panic(expected = "no 0")]
    fn a_panic_reaches_the_caller() {
        let _ = map(2, 0..9, |n| -> Result<(), Cause> { panic!("no {n}") });
    }
}
