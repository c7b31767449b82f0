//! The save points that the hook takes before and after a call.

use super::{Hook, shorten};
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::Result;
use crate::core::base::words;
use crate::core::guard::judge::Evaluation;
use crate::core::guard::saves::{CallStart, SaveStore, SavedCall};

/// How much of a call's text, and of its prompt, goes into the log of save points.
const TEXT_CHARS: usize = 500;
const PROMPT_CHARS: usize = 200;

impl Hook<'_> {
    /// Take the save point before the call, if it may write. The error is the reason, for the user.
    pub(super) fn save_before(
        &self,
        evaluation: &Evaluation,
        reference: &str,
        was_asked: bool,
    ) -> std::result::Result<(), String> {
        if evaluation.reach.is_empty() && !evaluation.keeps_copy {
            return Ok(());
        }
        let user = self.guard.env.user.as_ref().ok_or("HOME is not set")?;
        let prompt = self
            .agent
            .last_prompt(self.call, &self.guard.site(self.call))
            .map(|prompt| evaluation.masked(&prompt));
        let now = (self.guard.env.clock)();
        let mut call = SavedCall::new(
            reference,
            now,
            evaluation.folder(self.call),
            shorten(&evaluation.text, TEXT_CHARS),
        );
        call.session = self.call.session.clone();
        call.prompt = prompt.as_ref().map(|prompt| shorten(prompt, PROMPT_CHARS));
        call.foresee_discards(
            evaluation
                .loss
                .files
                .iter()
                .filter(|(_, file)| !file.is_written)
                .map(|(path, _)| path),
        );
        // The save points hold the local refs, but not a remote's.
        if evaluation.loss.context.contains_key("remote") {
            call.commands = evaluation.loss.recovery_commands.clone();
        }
        let turn = self
            .call
            .turn
            .as_ref()
            .or(prompt.as_ref())
            .map(|turn| Fingerprint::of(turn).to_string());
        let start = CallStart {
            key: self.call.key(),
            call,
            turn,
            reach: &evaluation.reach,
            was_asked,
            must_save: evaluation.keeps_copy,
            build_folders: &evaluation.build_folders,
        };
        SaveStore::open(user, evaluation.save_limits, now)
            .and_then(|mut store| store.begin(start))
            .map_err(|error| error.to_string())
    }

    /// Take the save point after the call. Gives a line for the user and the model, if the call took the person's work unasked.
    pub fn save_after(&self) -> Result<Option<String>> {
        let key = self.call.key();
        let Some(user) = self
            .guard
            .env
            .user
            .as_ref()
            .filter(|user| SaveStore::may_have_open(user, &key))
        else {
            return Ok(None);
        };
        let rules = self.guard.read_rules()?;
        let mut store = SaveStore::open(user, rules.save_limits, (self.guard.env.clock)())?;
        Ok(store
            .end(&key, &rules.build_folders)?
            .map(|call| notice(&call)))
    }
}

fn notice(call: &SavedCall) -> String {
    let (mut saved, mut unsaved) = (Vec::new(), Vec::new());
    for change in call.losses_of_person() {
        if change.is_saved() {
            &mut saved
        } else {
            &mut unsaved
        }
        .push(call.name(&change.path.0));
    }
    let mut sentences = Vec::new();
    if !saved.is_empty() {
        sentences.push(format!("That call deleted or discarded the user's work in {}. `rstackctl undo {}` brings it back.", words::first_few(&saved, 5, ", "), call.reference));
    }
    if !unsaved.is_empty() {
        sentences.push(format!(
            "No copy was kept of {}, which the call took.",
            words::first_few(&unsaved, 5, ", ")
        ));
    }
    format!("rstackctl: {}", sentences.join(" "))
}
