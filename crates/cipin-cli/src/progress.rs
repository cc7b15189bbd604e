//! Watching a job: the progress bar, and Ctrl-C.

use std::sync::Once;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use cipin::{Engine, Progress, Runner, Stage};
use indicatif::{ProgressBar, ProgressStyle};

/// The shell's status for a command that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

const TICK: Duration = Duration::from_millis(100);

/// Runs `job`, and shows its progress if standard error is a terminal.
pub fn watch<T>(runner: &Runner, quiet: bool, job: impl FnOnce() -> T) -> T {
    let progress = &runner.progress;
    cancel_on_signal(
        progress.clone(),
        Duration::from_secs(if runner.engine == Engine::Local {
            3
        } else {
            60
        }),
    );
    if quiet || !console::user_attended_stderr() {
        return job();
    }
    let (running, ended) = channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let (bar, mut shown) = (ProgressBar::no_length(), None);
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let now = (progress.stage(), progress.total());
                if shown.replace(now) != Some(now) {
                    bar.reset();
                    bar.set_style(style(now.0, now.1.is_some()));
                    bar.set_length(now.1.unwrap_or(0));
                }
                bar.set_position(progress.done());
                bar.tick();
            }
            bar.finish_and_clear();
        });
        let outcome = job();
        drop(running);
        outcome
    })
}

fn style(stage: Stage, has_total: bool) -> ProgressStyle {
    let verb = if stage == Stage::Map {
        "Reading"
    } else {
        "Writing"
    };
    let rest = match has_total {
        true => "{wide_bar:.cyan} {percent:>3}%  {decimal_bytes_per_sec:>11}  {eta} left",
        false => "{spinner}  {elapsed}",
    };
    let rest = if stage == Stage::Map && !has_total {
        format!("{rest}  {{decimal_bytes}}")
    } else {
        rest.into()
    };
    ProgressStyle::with_template(&format!("{verb} {rest}"))
        .expect("the template is sound")
        .progress_chars("=> ")
}

/// A cancelled job removes its own files. One that is stuck, as on a disk that does not answer, is ended after
/// `patience`, and leaves them to the next run.
fn cancel_on_signal(progress: Progress, patience: Duration) {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        crate::system::on_interrupt(move || {
            progress.cancel();
            thread::sleep(patience);
            std::process::exit(INTERRUPTED.into());
        });
    });
}
