//! The `cipin` command: a thin front end to the `cipin` crate.

mod commands;
mod errors;
mod options;
mod print;
mod progress;
mod summary;
mod system;

use std::io::Write;
use std::process::ExitCode;

// It has no code, and is linked only for the features that it turns on.
use cipin_features as _;
use clap::Parser;
use console::style;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Exact term counts, TF vectors and DF for Chinese and mixed text.
#[derive(Parser)]
#[command(name = "cipin", version, max_term_width = 100)]
#[command(
    after_help = "Example:\n  cipin count news.csv -o result\n  cipin top result --stop-words zh"
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    cipin::Worker {
        describe: errors::describe,
        ..Default::default()
    }
    .serve();
    system::allow_many_open_files();
    Cli::parse()
        .command
        .run()
        .map_or_else(errors::report, |()| ExitCode::SUCCESS)
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if nobody is listening.
fn say(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

fn warn(message: impl std::fmt::Display) {
    say(format!(
        "{} {}",
        style("warning:").for_stderr().yellow().bold(),
        cipin::printable(&message.to_string())
    ));
}
