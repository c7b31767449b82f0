//! Sending what is too long for the screen through the user's pager, as git does.

use std::env;
use std::io::{self, BufWriter, Write};
use std::process::{Command, Stdio};

use super::Stream;
use crate::core::base::secrets;
use crate::platform;

/// Whether the pager showed the text. It is not used for text that fits, or when there is none.
pub(super) fn show(stream: Stream, text: &str) -> bool {
    let is_capable = env::var("TERM").is_ok_and(|term| term != "dumb");
    let fits = stream
        .height()
        .is_none_or(|height| text.lines().count() < height);
    let pager = env::var("RSTACKCTL_PAGER")
        .or_else(|_| env::var("PAGER"))
        .unwrap_or_else(|_| "less".to_owned());
    if !is_capable || !stream.is_terminal() || fits || pager.trim().is_empty() {
        return false;
    }

    let mut command = Command::new("/bin/sh");
    // Ctrl-C is the pager's to handle, so the shell around it must outlive one.
    secrets::withhold_all(&mut command)
        .args(["-c", &format!("trap : INT QUIT; {pager}")])
        .stdin(Stdio::piped());
    // By default, pass colours through and leave the text on the screen for the question that
    // follows.
    // Keys that are meant for that question must not make `less` save a file or start an editor.
    for (name, default) in [
        ("LESS", "FRXPsSpace for more, q to go on"),
        ("LESSSECURE", "1"),
        ("LV", "-c"),
        ("LESSCHARSET", "utf-8"),
    ] {
        if env::var_os(name).is_none() {
            command.env(name, default);
        }
    }
    if stream == Stream::Err {
        command.stdout(io::stderr());
    }
    let is_plain = env::var("LESS").is_ok_and(|flags| !flags.contains('R'));
    let page = || {
        let mut child = command.spawn()?;
        // Quitting early closes the pipe, which is no failure.
        if let Some(mut input) = child.stdin.take().map(BufWriter::new) {
            let _ = if is_plain {
                write!(input, "{}", anstream::adapter::strip_str(text))
            } else {
                stream.write_styled(&mut input, text)
            };
        }
        child.wait()
    };
    platform::lend_terminal(page).is_ok_and(|status| status.success())
}
