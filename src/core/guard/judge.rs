//! What the hook makes of a call here and now: the rules' matches, less what an exception or the
//! stakes free.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::agents::ToolCall;
use super::effects::{Disk, Effect, Site};
use super::log::CallOutcome;
use super::rules::{Match, RuleVerdict, Rules};
use super::shell::{Command, is_among};
use super::stakes::{Loss, Measurer};
use crate::core::base::git::Inert;
use crate::core::base::store::{real, spell_from};
use crate::core::base::words;
use crate::core::gate::{Scene, Session};
use crate::core::guard::copies::CopyLimits;

/// The default rules that hold a call only for what it would lose.
const FREED_BY_STAKES: &str = "delete git-discard git-force";
/// The verbs of `kubectl` and `helm` that delete nothing.
const GENTLE_VERBS: &str =
    "apply create patch scale autoscale set label annotate rollout expose install upgrade";

/// What the caller knows of how a call is being judged.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    /// Stakes may free a call. They may not where only signatures count.
    pub may_free: bool,
    /// Whether no other call can run before this one. Finding out may take a moment.
    pub is_alone: &'a dyn Fn() -> bool,
    pub can_copy: &'a dyn Fn() -> bool,
}

#[derive(Default)]
pub struct Judgement {
    /// By the call's words.
    pub matches: Vec<Match>,
    /// Those that still hold or refuse it.
    pub holding: Vec<Match>,
    pub loss: Loss,
    pub keeps_copy: bool,
    pub copy_limits: CopyLimits,
    /// It has no prompt, and no stakes unless a rule matched and none refuses.
    pub scene: Scene,
    is_excepted: bool,
}

impl Judgement {
    pub fn of(rules: &Rules, call: &ToolCall, site: &Site, circumstances: Circumstances) -> Self {
        let disk = Disk::at(site);
        let (effects, matches) = rules.matches_on(call, &disk);
        if matches
            .iter()
            .all(|found| found.verdict == RuleVerdict::Pass)
            || matches
                .iter()
                .any(|found| found.verdict == RuleVerdict::Deny)
        {
            return Self {
                holding: matches.clone(),
                matches,
                ..Self::default()
            };
        }

        // Walking has limits of its own, which must not count against reading the call.
        let disk = Disk::at(site);
        let measurer = Measurer::new(&disk, &rules.build_folders);
        let mut losses = measurer.losses(
            &effects,
            &BTreeSet::from_iter(matches.iter().map(|found| found.effect)),
        );
        let folder_of = |found: &Match| {
            real(
                effects[found.effect]
                    .command()
                    .and_then(|command| Some(command.folders.certain()?.join(command.git_folder())))
                    .as_ref()
                    .unwrap_or(&call.cwd),
            )
        };
        let git_of = |folder: &Path| measurer.trackers.git(Inert::top_of(folder)?).ok();

        let mut judgement = Self {
            copy_limits: rules.copy_limits,
            ..Self::default()
        };
        let mut is_alone = None;
        let mut to_keep = Vec::new();
        for found in &matches {
            let folder = folder_of(found);
            let loss = losses.entry(found.effect).or_default();
            let may_be_freed = circumstances.may_free
                && is_for_its_stakes(rules, found, &effects[found.effect])
                && loss.is_nothing();
            let is_excepted = loss.is_undisturbed
                && rules.excepts(found, &effects, call, &disk, &|key| match key {
                    "folder" => Some(spell_from(&folder, None)),
                    // A push acts on the one branch that it names.
                    "branch"
                        if let Some(push) = effects[found.effect].command().filter(|command| {
                            command.program == "git" && command.operand(0) == Some("push")
                        }) =>
                    {
                        loss.context
                            .get(key)
                            .filter(|_| push.operand(3).is_none())
                            .cloned()
                    }
                    "branch" => git_of(&folder)?.branch(),
                    _ => loss.context.get(key).cloned(),
                });
            if found.verdict == RuleVerdict::Keep && !is_excepted {
                to_keep.push(found);
                continue;
            }
            if (may_be_freed || (is_excepted && !loss.context.is_empty()))
                && !*is_alone.get_or_insert_with(circumstances.is_alone)
            {
                loss.doubts
                    .push("the agent may run another call first, from the same turn".to_owned());
            } else if is_excepted || may_be_freed {
                judgement.is_excepted |= is_excepted;
                continue;
            }
            judgement.holding.push(found.clone());
        }

        judgement.loss = Loss::sum(losses.values());
        let fits = rules.copy_limits.fits(&judgement.loss);
        let has_content = !judgement.loss.files.is_empty() || !judgement.loss.ways_back.is_empty();
        let can_copy = has_content && (circumstances.can_copy)();
        judgement.keeps_copy = can_copy && fits && !judgement.loss.cannot_be_kept;
        if can_copy && !judgement.keeps_copy && judgement.holding.is_empty() {
            let too_large = |found: &Match| Match {
                verdict: RuleVerdict::Ask,
                why: "It is too large to keep a copy of, or cannot be read".to_owned(),
                ..found.clone()
            };
            judgement.holding = to_keep.into_iter().map(too_large).collect();
        }

        let folder = judgement
            .holding
            .iter()
            .chain(&matches)
            .next()
            .map(folder_of)
            .unwrap_or_default();
        let git = git_of(&folder);
        let top = git.as_ref().map(|git| git.top.as_path());
        let (stakes, bonds) = judgement.loss.describe(top, judgement.keeps_copy);
        let is_known = stakes.known;
        judgement.scene = Scene {
            checkout: top.map(|top| spell_from(top, None)),
            repository: git.as_ref().and_then(|git| git.origin()),
            branch: git
                .as_ref()
                .filter(|_| !judgement.holding.is_empty())
                .and_then(|git| git.branch()),
            session: call.session.clone().map(|id| Session { id, prompt: None }),
            stakes: Some(stakes),
            bonds,
            like_calls: (is_known && call.session.is_some())
                .then(|| judgement.like_calls(&effects, &losses, top))
                .flatten(),
        };
        judgement.matches = matches;
        judgement
    }

    pub fn verdict(&self) -> RuleVerdict {
        let keeps = if self.keeps_copy {
            RuleVerdict::Keep
        } else {
            RuleVerdict::Pass
        };
        self.holding
            .iter()
            .map(|found| found.verdict)
            .max()
            .unwrap_or(keeps)
    }

    /// How a call that nothing holds is logged.
    pub fn outcome(&self) -> CallOutcome {
        if self.is_excepted {
            CallOutcome::Excepted
        } else if self.loss.files.is_empty() && self.loss.doubts.is_empty() && !self.keeps_copy {
            CallOutcome::Harmless
        } else {
            CallOutcome::Kept
        }
    }

    /// What a standing approval would cover. Every part that is held must be of that one kind.
    fn like_calls(
        &self,
        effects: &[Effect],
        losses: &BTreeMap<usize, Loss>,
        top: Option<&Path>,
    ) -> Option<String> {
        let kind = |found: &Match| {
            let (program, loss) = (&found.program, losses.get(&found.effect)?);
            match &effects[found.effect] {
                _ if found.approvals.get() > 1 || !found.not_by.is_empty() => None,
                Effect::Reads(target) => Some(format!(
                    "{program} reading {}",
                    spell_from(&target.path.real, top)
                )),
                Effect::Writes(target) => Some(format!(
                    "{program} writing {}",
                    spell_from(&target.path.real, top)
                )),
                Effect::Runs(command) if !loss.context.is_empty() => {
                    gentle_deploy(command, loss).filter(|_| found.rule == "deploy")
                }
                Effect::Runs(command)
                    if (self.keeps_copy || self.loss.is_nothing())
                        && loss.is_within(top?)
                        && loss.warnings.is_empty() =>
                {
                    let verb = command
                        .operand(0)
                        .filter(|_| program == "git")
                        .map(|verb| format!(" {verb}"))
                        .unwrap_or_default();
                    Some(format!(
                        "any `{program}{verb}` whose losses are in this checkout, and are copied first"
                    ))
                }
                _ => None,
            }
        };
        let kinds: BTreeSet<_> = self
            .holding
            .iter()
            .map(|found| Some((&found.rule, kind(found)?)))
            .collect();
        let (_, only) = kinds.first().filter(|_| kinds.len() == 1)?.clone()?;
        Some(only)
    }

    /// The checkout that its copy belongs to or, outside any, its folder.
    pub fn folder(&self, call: &ToolCall) -> PathBuf {
        self.scene
            .checkout
            .as_ref()
            .map_or_else(|| real(&call.cwd), PathBuf::from)
    }
}

fn is_for_its_stakes(rules: &Rules, found: &Match, effect: &Effect) -> bool {
    let is_new_env = found.rule == "secrets" && matches!(effect, Effect::Writes(_));
    found.is_default
        && (is_among(FREED_BY_STAKES, &found.rule) || is_new_env)
        && !rules.ask_always.contains(&found.rule)
}

fn gentle_deploy(command: &Command, loss: &Loss) -> Option<String> {
    let verb = command
        .operand(0)
        .filter(|verb| is_among(GENTLE_VERBS, verb))?;
    let may_delete = command.has(&[
        "--prune",
        "--force",
        "--force-replace",
        "--cleanup-on-fail",
        "--atomic",
        "-A",
        "--all-namespaces",
    ]);
    let (context, namespace) = (
        loss.context.get("kube_context")?,
        loss.context.get("namespace")?,
    );
    (!may_delete).then(|| {
        format!(
            "any `{} {verb}` in the context {} and the namespace {}",
            command.program,
            words::quoted(context),
            words::quoted(namespace)
        )
    })
}
