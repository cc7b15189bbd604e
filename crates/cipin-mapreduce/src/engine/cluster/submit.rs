//! Running an engine's own command, and following what it prints.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, ErrorKind};

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::protocol::{CANNOT_REPORT, ERROR};
use super::{EngineError, SHARE_PATHS, Submission, process};
use crate::{Error, Result, Stage};

/// How long a cancelled job's client may take to say which job there is to kill.
const PATIENCE: Duration = Duration::from_secs(20);

/// What differs between engines.
pub(super) trait Follower {
    const NAME: &str;
    /// The variable whose folder has the command under `bin`.
    const HOME: &str;
    const COMMAND: &str;

    /// Writes what the engine needs, and returns the command that submits the job.
    fn prepare(&self, submission: &Submission) -> io::Result<Command>;

    /// After the job, the line that each partition's winning attempt wrote.
    fn outcomes(&self, submission: &Submission) -> io::Result<Vec<String>>;

    /// Takes a line of output. If it tells of progress, gives the stage and the share of it that is done.
    fn read(&mut self, line: &str) -> Option<(Stage, f64)>;

    /// Cancels what ending the command would leave running. `false` asks to be called again after more output.
    fn cancel(&mut self) -> bool;

    fn command() -> Command {
        let at_home = std::env::var_os(Self::HOME)
            .map(|home| PathBuf::from(home).join("bin").join(Self::COMMAND));
        Command::new(
            at_home
                .filter(|path| path.exists())
                .unwrap_or(Self::COMMAND.into()),
        )
    }
}

/// What is kept of a command's output, to explain a failure.
#[derive(Default)]
struct Log {
    last_lines: VecDeque<String>,
    task_error: Option<String>,
    misses_file: bool,
}

impl Log {
    fn add(&mut self, line: &str) {
        const LINES: usize = 20;
        const WIDTH: usize = 300;
        let is_java_stack_trace = line.starts_with("\tat ");
        if is_java_stack_trace {
            return;
        }
        // An engine gives the cause long before its last lines.
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| line.contains(phrase));
        if let Some((_, message)) = line.split_once(ERROR) {
            self.task_error = Some(message.into());
        } else if says(&[
            "memory limit. Current usage",
            "Timed out after",
            "ExecutorLostFailure",
        ]) {
            self.task_error = Some(format!("the cluster killed a task: {}", line.trim()));
        } else if says(&[&format!("subprocess failed with code {CANNOT_REPORT}")]) {
            self.task_error = Some(format!(
                "a worker cannot write beside the output. {SHARE_PATHS}, and be allowed to write there"
            ));
        }
        self.misses_file |= says(&["FileNotFound", "does not exist"]);
        if self.last_lines.len() == LINES {
            self.last_lines.pop_front();
        }
        self.last_lines
            .push_back(line.chars().take(WIDTH).collect());
    }
}

/// Starts a command, and gives the lines of both its output streams.
fn start<F: Follower>(mut command: Command) -> Result<(Child, Receiver<Vec<u8>>), Error> {
    let (output, writer) = io::pipe()?;
    // In a group of its own, Ctrl-C does not reach it before the job on the cluster has been cancelled.
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    process::in_own_group(&mut command);
    let child = command.spawn().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => EngineError::NotInstalled {
            command: F::COMMAND,
            engine: F::NAME,
            home: F::HOME,
        },
        _ => EngineError::CannotStart {
            command: F::COMMAND,
            cause,
        },
    })?;
    let (sender, lines) = crossbeam_channel::bounded(64);
    std::thread::spawn(move || {
        BufReader::new(output)
            .split(b'\n')
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    Ok((child, lines))
}

impl Submission<'_> {
    /// Runs the engine's command to its end, and passes on its progress and any cancellation.
    pub fn follow<F: Follower>(&self, command: Command, follower: &mut F) -> Result<(), Error> {
        let (mut child, lines) = start::<F>(command)?;
        let progress = &self.runner.progress;
        let total = self.size.unwrap_or(100).max(100);
        progress.begin(Stage::Map, Some(total));
        let mut log = Log::default();
        let (mut cancelled_at, mut is_ending) = (None, false);
        loop {
            match lines.recv_timeout(Duration::from_millis(100)) {
                Err(RecvTimeoutError::Disconnected) => break,
                // Something that the command started may keep the pipe open after it.
                Err(RecvTimeoutError::Timeout) if child.try_wait()?.is_some() => break,
                Err(RecvTimeoutError::Timeout) => {}
                Ok(line) => {
                    let line = String::from_utf8_lossy(&line);
                    match follower.read(&line) {
                        Some((stage, share)) => {
                            progress.begin(stage, Some(total));
                            progress.advance((share * total as f64) as u64);
                        }
                        None => log.add(&line),
                    }
                }
            }
            if progress.check().is_err() && !is_ending {
                is_ending = follower.cancel()
                    || cancelled_at.get_or_insert_with(Instant::now).elapsed() > PATIENCE;
                if is_ending {
                    process::end_group(&child);
                }
            }
        }
        let status = child.wait()?;
        if status.success() {
            return Ok(());
        }
        if let Some(message) = log.task_error {
            return Err(Error::Engine(message.into()));
        }
        let has_local_paths = self
            .spec
            .locations()
            .any(|location| location.local().is_some());
        Err(EngineError::Failed {
            command: F::COMMAND,
            status,
            log: Vec::from(log.last_lines).join("\n"),
            misses_local_path: has_local_paths && log.misses_file,
        }
        .into())
    }
}

/// A command as a shell would take it.
pub(super) fn shell_line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(quote).collect::<Vec<_>>().join(" ")
}

/// An argument as a shell needs it.
fn quote(argument: &OsStr) -> String {
    let text = argument.to_string_lossy();
    let is_plain = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./:=,%".contains(c));
    if is_plain {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
