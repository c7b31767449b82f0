//! `inbox --watch`

use super::{Args, read};
use crate::commands::changes::Changes;
use crate::commands::context::Context;
use crate::core::base::store::json;
use crate::ui::{Reply, Result, Stream, Tone, View};

pub(super) fn run(context: &Context, args: &Args) -> Result<Reply> {
    let mut changes = Changes::new();
    let mut shown = String::new();
    let is_screen = !context.ui.json && Stream::Out.is_terminal();
    loop {
        // Watching starts before reading, so that no change falls between the two.
        changes.cover(&args.coverage.places(context)?);
        context.ui.forget_warnings();
        let view = read(context, args, Some(&mut changes))?;
        let holds_until = view.holds_until;
        let outage = changes.outage.take();
        let state = json::compact(&(&view, outage.is_some()));
        let is_polling = changes.is_polling();
        if is_screen {
            context.ui.clear();
            if is_polling {
                context.ui.warn(
                    "the system cannot watch this many folders, so they are read every 2 s"
                        .to_owned(),
                );
            }
            context.show(Stream::Out, |page| {
                page.say(Tone::Faint, "Watching the inbox. Ctrl-C stops.");
                page.gap();
                if outage.is_some() {
                    page.say(
                        Tone::Bad,
                        "The remote does not answer, so its calls are missing from this list.",
                    );
                }
                view.render(page);
                if let Some(height) = Stream::Out.height() {
                    page.fit(height);
                }
            })?;
        }
        if state != shown
            && !is_screen
            && !context.reply(&Reply::new(view.clone()).failing(outage), true)?
        {
            return Ok(Reply::default());
        }
        shown = state;
        if !changes.wait(holds_until) {
            return Ok(Reply::default());
        }
    }
}
