//! Showing a summary on standard error.

use std::time::Duration;

use cipin::{InputSummary, Notices, Result, ResultFolder, Summary, printable};
use console::style;

use crate::say;

pub fn line(heading: &str, text: impl AsRef<str>) {
    let heading = format!("{heading:>0$}", Summary::HEADING_WIDTH);
    let heading = style(heading).for_stderr().green().bold();
    say(format!("{heading} {}", printable(text.as_ref())));
}

/// An empty summary, which names options as the command does.
pub fn new() -> Summary {
    Summary::new(|option, value| Some(crate::errors::spell(option, value)))
}

pub fn show(summary: Summary) {
    for (heading, text) in summary.lines {
        line(&heading, text);
    }
}

/// Even a quiet run says what it lost.
pub fn show_inputs(inputs: &[InputSummary], notices: &Notices, quiet: bool) {
    if quiet {
        cipin::losses(inputs, notices)
            .into_iter()
            .for_each(crate::warn);
    } else {
        show(new().inputs(inputs, notices));
    }
}

/// The totals of a result that has just been written.
pub fn show_written(result: &ResultFolder, elapsed: Duration) -> Result {
    show(new().totals(result)?);
    line(
        "Wrote",
        format!("{} in {:.1} s", result.location(), elapsed.as_secs_f64()),
    );
    Ok(())
}
