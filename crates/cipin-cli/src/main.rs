//! The `cipin` command: a thin front end to the `cipin` crate.

mod commands;
mod errors;
mod options;
mod print;
mod progress;
mod summary;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use console::style;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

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
    // Reading a result in order opens all its parts, and a cluster may have written hundreds.
    let files = getrlimit(Resource::Nofile);
    let _ = setrlimit(
        Resource::Nofile,
        Rlimit {
            current: files.maximum,
            ..files
        },
    );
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
