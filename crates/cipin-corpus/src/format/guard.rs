//! Calling a parser that may panic on a damaged file.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::Problem;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `parse`, and turns its panic into a problem of the file.
pub(crate) fn guarded<T>(parse: impl FnOnce() -> T) -> Result<T, Problem> {
    // The user hears of the file, and has no use for a place in a library's source. Other panics show as before.
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                earlier(info);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(parse));
    IS_GUARDED.set(false);
    outcome.map_err(|_| Problem::Damaged("its parser gave up".into()))
}

#[test]
fn a_panic_is_a_problem() {
    assert!(matches!(
        guarded(|| panic!("in a parser")),
        Err(Problem::Damaged(_))
    ));
    assert_eq!(guarded(|| 1), Ok(1));
}
