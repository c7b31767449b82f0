//! Sending what is too long for the screen through the user's pager.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use super::Stream;
use crate::core::secrets;

/// Whether the pager showed the text. It is not used for text that fits, or when there is none.
pub(super) fn show(stream: Stream, text: &str) -> bool {
    let is_capable = std::env::var("TERM").is_ok_and(|term| term != "dumb");
    if !is_capable
        || !stream.is_terminal()
        || stream
            .height()
            .is_none_or(|height| text.lines().count() < height)
    {
        return false;
    }
    let pager = std::env::var("RSTACKCTL_PAGER")
        .or_else(|_| std::env::var("PAGER"))
        .unwrap_or_else(|_| "less".to_owned());
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", &pager])
        .stdin(Stdio::piped())
        .stderr(Stdio::null());
    secrets::withhold_all(&mut command);
    // Pass colours through, and leave the text on the screen for the question that follows.
    command.env(
        "LESS",
        format!("{} -FRX", std::env::var("LESS").unwrap_or_default()),
    );
    if stream == Stream::Err {
        command.stdout(io::stderr());
    }
    let page = |mut child: std::process::Child| {
        // Quitting early closes the pipe, which is no failure.
        let _ = child
            .stdin
            .take()
            .map(|mut input| input.write_all(stream.styled(text).as_bytes()));
        child.wait()
    };
    !pager.trim().is_empty()
        && command
            .spawn()
            .and_then(page)
            .is_ok_and(|status| status.success())
}
