//! Errors as the command words them.

use std::io::Write;
use std::process::ExitCode;

use cipin::{Absence, Error, OptionValue, Usage, printable};
use console::style;

use crate::{progress, say};

/// A mistake in the options that only the command can make.
pub fn usage(message: impl ToString) -> Error {
    Usage::FrontEnd(message.to_string()).into()
}

pub fn describe(error: &Error) -> String {
    error.describe(|option, value| Some(spell(option, value)))
}

pub fn warn_absent(word: &str, absence: &Absence) {
    let (cause, advice) = absence.explain(word);
    let advice = advice.map(|advice| {
        format!(
            ". {} {}",
            advice.action,
            spell(advice.option, &advice.value)
        )
    });
    crate::warn(cause + &advice.unwrap_or_default());
}

pub fn spell(option: &str, value: &OptionValue) -> String {
    // A flag that is repeated has the singular for its name.
    let flag = match option {
        "fields" => "--field".into(),
        "weights" => "--weight".into(),
        _ => format!("--{}", option.replace('_', "-")),
    };
    match value {
        OptionValue::Unstated | OptionValue::On => flag,
        OptionValue::Number(number) => format!("{flag} {number}"),
        OptionValue::Text(text) => format!("{flag} {}", for_shell(text)),
        OptionValue::List(items) => format!("{flag} {}", for_shell(&items.join(","))),
        OptionValue::Pair(name, text) => format!("{flag} {}", for_shell(&format!("{name}={text}"))),
    }
}

/// Advice gets pasted, and a column's name may be anything.
fn for_shell(text: &str) -> String {
    let is_plain = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.,=/:".contains(c));
    if is_plain {
        text.into()
    } else {
        crate::system::quoted(text)
    }
}

/// Shows an error, and gives the command's exit status.
pub fn report(error: Error) -> ExitCode {
    // Whoever read our output has had enough. Any other broken pipe, as to HDFS, is not the system's bare error.
    if matches!(&error, Error::Io(error) if error.kind() == std::io::ErrorKind::BrokenPipe && error.raw_os_error().is_some())
    {
        return ExitCode::SUCCESS;
    }
    if let Error::DryRun(command) = error {
        return writeln!(std::io::stdout(), "{command}")
            .map_or_else(|error| report(error.into()), |()| ExitCode::SUCCESS);
    }
    let message = describe(&error);
    let lines: Vec<_> = message.lines().map(printable).collect();
    say(format!(
        "{} {}",
        style("error:").for_stderr().red().bold(),
        lines.join("\n")
    ));
    ExitCode::from(match error {
        Error::Usage(_) => 2,
        Error::Cancelled => progress::INTERRUPTED,
        _ => 1,
    })
}
