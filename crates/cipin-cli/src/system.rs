//! What the command does differently on Unix and on Windows.

/// Reading a result in order opens all its parts, and a cluster may have written hundreds.
pub fn allow_many_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let files = getrlimit(Resource::Nofile);
        // macOS refuses "no limit".
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: files.maximum.or(Some(10_240)),
                ..files
            },
        );
    }
}

/// A text as one argument, in which this system's shells obey nothing.
pub fn quoted(text: &str) -> String {
    if cfg!(windows) {
        // cmd and PowerShell share the double quote, but no way to escape what they obey inside it.
        let obeyed = ['"', '“', '”', '„', '$', '`', '%'];
        format!("\"{}\"", text.replace(obeyed, "?"))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// Has Ctrl-C, and any other request to end, call `handler`.
pub fn on_interrupt(handler: impl FnMut() + Send + 'static) {
    let is_under_nohup = ignore_hangup();
    let _ = ctrlc::set_handler(handler);
    // Setting the handler has taken SIGHUP over. Under `nohup` the job must outlive its terminal.
    if is_under_nohup {
        ignore_hangup();
    }
}

/// Says whether it was ignored already.
fn ignore_hangup() -> bool {
    // SAFETY: `SIG_IGN` is not a handler, so no code of ours runs in a signal.
    #[cfg(unix)]
    return unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    #[cfg(not(unix))]
    false
}
