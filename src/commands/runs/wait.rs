//! `runs wait`

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::{complete, duration, examples};
use crate::core::base::error::Code;
use crate::core::base::store::RunId;
use crate::core::desk::agent_words::{AgentWords, Progress};
use crate::core::rstack::run::Snapshot;
use crate::ui::{CommandError, Page, Reply, Result, Tone, View};

/// How often the run is read. Polling one run is cheap, and works on any file system.
const POLL: Duration = Duration::from_millis(50);

/// Wait until a run can go on, and print the words for its agent
///
/// This exits 0 once the run can go on or is done, 3 if a rejection stops it, and 124 if the time runs out. The words
/// give each rejection and decision, and name the tool to call. An agent can run this itself. Nothing is written.
#[derive(clap::Args)]
#[command(after_help = examples(&["runs wait gift-cards --timeout 2h"]))]
pub struct WaitArgs {
    /// The run: its id, or any part of it that matches one run
    #[arg(add = complete::runs())]
    run: String,
    /// Give up after this long, such as 90s, 10m or 2h
    #[arg(long, value_name = "D", value_parser = duration)]
    timeout: Option<Duration>,
}

#[derive(Serialize, JsonSchema)]
pub struct WaitedRun {
    run_id: RunId,
    /// What the run's agent should be told.
    words: String,
}

pub fn run(context: &Context, args: WaitArgs) -> Result<Reply> {
    let project = context.project()?;
    let run_id = project.find_run(&args.run)?;
    context.check_key(&project, Some(&run_id));
    let started = Instant::now();
    let wait = || -> Result<AgentWords> {
        loop {
            let looked = Instant::now();
            let words = AgentWords::for_run(&Snapshot::new(&project).run(&run_id))?;
            if words.progress != Progress::Waits
                || args
                    .timeout
                    .is_some_and(|timeout| started.elapsed() >= timeout)
            {
                return Ok(words);
            }
            // A long run is read less often, so that waiting never takes a whole core.
            std::thread::sleep(POLL.max(looked.elapsed() * 4));
        }
    };
    let AgentWords { progress, text } = context.ui.working("Waiting for an answer", wait)?;
    let error = match progress {
        Progress::GoesOn => None,
        Progress::Rejected => Some(CommandError::new(
            Code::Rejected,
            "a rejection stops the run",
        )),
        Progress::Waits => Some(CommandError::new(Code::Timeout, "the time ran out")),
    };
    Ok(Reply::new(WaitedRun {
        run_id,
        words: text,
    })
    .failing(error))
}

impl View for WaitedRun {
    fn render(&self, page: &mut Page) {
        for line in self.words.lines() {
            page.unwrapped(0, Tone::Plain, line);
        }
    }
}
