//! Running an engine's own command, and following what it prints.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, ErrorKind};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crossbeam_channel::RecvTimeoutError;
use rustix::process::{Pid, Signal, kill_process_group};

use super::protocol::ERROR;
use super::{SHARE_PATHS, Submission, engine_error};
use crate::{Error, Result, Stage};

/// How long a cancelled job's client may take to say which job there is to kill.
const PATIENCE: Duration = Duration::from_secs(20);

/// What differs between engines while their command runs.
pub(super) trait Follower {
    const NAME: &str;
    /// The variable whose folder has the command under `bin`.
    const HOME: &str;
    const COMMAND: &str;

    /// Takes a line of output. If it tells of progress, gives the stage and the share of it that is done.
    fn read(&mut self, line: &str) -> Option<(Stage, f64)>;

    /// Cancels what ending the command would leave running. `false` asks to be called again after more output.
    fn cancel(&mut self) -> bool;

    fn command() -> Command {
        let at_home = std::env::var_os(Self::HOME).map(|home| PathBuf::from(home).join("bin").join(Self::COMMAND));
        Command::new(at_home.filter(|path| path.exists()).unwrap_or(Self::COMMAND.into()))
    }
}

impl Submission<'_> {
    pub fn follow<F: Follower>(&self, mut command: Command, follower: &mut F) -> Result<(), Error> {
        if self.runner.dry_run {
            return Err(Error::DryRun(
                [command.get_program()].into_iter().chain(command.get_args()).map(quote).collect::<Vec<_>>().join(" "),
            ));
        }
        let (output, writer) = std::io::pipe()?;
        // In a group of its own, Ctrl-C does not reach it before the job on the cluster has been cancelled.
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).process_group(0);
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => engine_error(format!(
                "{} was not found: install {}, and put it on the PATH or set {}",
                F::COMMAND,
                F::NAME,
                F::HOME
            )),
            _ => engine_error(format!("cannot run {}: {error}", F::COMMAND)),
        })?;
        drop(command);
        let (sender, lines) = crossbeam_channel::bounded(64);
        std::thread::spawn(move || {
            BufReader::new(output).split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
        });

        let (progress, total) = (&self.runner.progress, self.size.unwrap_or(100).max(100));
        progress.begin(Stage::Map, Some(total));
        let (mut tail, mut task_error, mut cancelled, mut is_ending) = (VecDeque::new(), None, None, false);
        loop {
            match lines.recv_timeout(Duration::from_millis(100)) {
                Err(RecvTimeoutError::Disconnected) => break,
                // Something that the command started may keep the pipe open after it.
                Err(RecvTimeoutError::Timeout) if child.try_wait()?.is_some() => break,
                Err(RecvTimeoutError::Timeout) => {}
                Ok(line) => {
                    let line = String::from_utf8_lossy(&line);
                    if let Some((stage, share)) = follower.read(&line) {
                        progress.begin(stage, Some(total));
                        progress.advance((share * total as f64) as u64);
                    } else if !line.starts_with("\tat ") {
                        task_error = line.split_once(ERROR).map(|(_, message)| message.to_string()).or(task_error);
                        tail.push_back(line.chars().take(300).collect::<String>());
                        tail.drain(..tail.len().saturating_sub(20));
                    }
                }
            }
            if progress.check().is_err() && !is_ending {
                is_ending = follower.cancel() || cancelled.get_or_insert_with(Instant::now).elapsed() > PATIENCE;
                if is_ending {
                    let _ = kill_process_group(Pid::from_child(&child), Signal::TERM);
                }
            }
        }
        let status = child.wait()?;
        if status.success() {
            return Ok(());
        }
        let is_local = self.spec.inputs.iter().chain([&self.spec.folder]).any(|location| location.local().is_some());
        let advice = if is_local { format!("\n{SHARE_PATHS}.") } else { String::new() };
        let log = Vec::from(tail).join("\n");
        Err(engine_error(
            task_error.unwrap_or(format!("{} failed ({status}). It ended with:\n{log}{advice}", F::COMMAND)),
        ))
    }
}

/// An argument as a shell needs it.
fn quote(argument: &OsStr) -> String {
    let text = argument.to_string_lossy();
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_./:=,%".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
