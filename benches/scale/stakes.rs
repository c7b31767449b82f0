//! Working out what a call would lose.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::measure::{self, race};
use crate::{PROGRAM, report};

pub fn all() -> io::Result<()> {
    let home = tempfile::tempdir()?;
    let (home, top) = (home.path(), home.path().join("shop"));
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&top)
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", home);
        command
    };
    let hook = |call: &str| -> io::Result<Vec<Command>> {
        let payload = home.join("payload.json");
        fs::write(
            &payload,
            json!({ "cwd": top, "tool_name": "Bash", "tool_input": { "command": call } })
                .to_string(),
        )?;
        let mut command = run(PROGRAM, &["hook", "run", "claude", "--user"]);
        command.stdin(File::open(payload)?);
        Ok(vec![command])
    };

    write_files(&top.join("src"), 10_000, 1000)?;
    // Git reads a file again and again if it is as new as the index.
    let commit = "git init -q; sleep 1; git add .; git -c user.name=a -c user.email=a@b -c gc.auto=0 commit -qm a";
    measure::time(vec![run("sh", &["-ec", commit])])?;
    for call in ["rm -rf src", "git reset --hard"] {
        let [status, ours] = race([&|| Ok(vec![run("git", &["status"])]), &|| hook(call)])?;
        report(
            &format!("Stakes of `{call}`, among 10,000 files"),
            &format!(
                "{ours:.0} ms, {:.1} × `git status` ({status:.0} ms)",
                ours / status
            ),
            "3 ×",
            ours <= 3.0 * status,
        )?;
    }
    Ok(())
}

pub fn write_files(folder: &Path, count: usize, bytes: usize) -> io::Result<()> {
    for number in 0..count {
        let folder = folder.join((number / 100).to_string());
        fs::create_dir_all(&folder)?;
        fs::write(
            folder.join(number.to_string()),
            format!("{number:9}\n").repeat(bytes / 10),
        )?;
    }
    Ok(())
}
