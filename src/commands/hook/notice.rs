//! Telling the user that a call waits, when nothing else would.

use std::process::{Command, Stdio};

use crate::commands::environment;
use crate::core::base::secrets;
use crate::core::guard::agents::Agent;

/// The notice holds no word of the call: tmux and the desktop each read markup, and others may see the screen.
pub fn show(agent: Agent) {
    let text = format!(
        "{} waits for your approval: run rstackctl review",
        agent.name()
    );
    if environment::text("TMUX").is_some() {
        // With no delay, the message stays until a key is pressed.
        start("tmux", &["display-message", "-d", "0", &text]);
    }
    if cfg!(target_os = "macos") {
        start(
            "osascript",
            &[
                "-e",
                &format!("display notification \"{text}\" with title \"rstackctl\""),
            ],
        );
    } else {
        start("notify-send", &["rstackctl", &text]);
    }
}

/// A program that is missing or slow must not hold up the call.
fn start(program: &str, arguments: &[&str]) {
    let mut command = Command::new(program);
    let _ = secrets::withhold_all(&mut command)
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
}
