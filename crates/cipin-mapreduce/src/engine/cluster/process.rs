//! What the cluster engines need of Unix's processes. Elsewhere a job is refused before it comes to these.

pub(super) use self::system::*;

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, kill_process_group};

    pub fn in_own_group(command: &mut Command) {
        command.process_group(0);
    }

    pub fn end_group(child: &Child) {
        let _ = kill_process_group(Pid::from_child(child), Signal::TERM);
    }

    /// Runs `command` in place of this process, and so returns only if it cannot.
    pub fn replace_with(command: &mut Command) -> std::io::Error {
        command.exec()
    }
}

#[cfg(not(unix))]
mod system {
    use std::process::{Child, Command};

    pub fn in_own_group(_: &mut Command) {}

    pub fn end_group(_: &Child) {}

    pub fn replace_with(_: &mut Command) -> std::io::Error {
        std::io::ErrorKind::Unsupported.into()
    }
}
