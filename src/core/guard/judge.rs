//! What the hook makes of a call here and now: the rules' matches, less what an exception or the
//! stakes free.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexSet;

use super::agents::ToolCall;
use super::effects::{Disk, Effect};
use super::log::CallOutcome;
use super::reach;
use super::routine;
use super::rules::MatchInCall;
use super::rules::{Match, RuleVerdict, Rules};
use super::saves::{Ownership, Reach};
use super::stakes::{Loss, Measurer};
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::UserState;
use crate::core::base::store::{real, relative_path};
use crate::core::base::words;
use crate::core::gate::{Scene, Session};
use crate::core::guard::saves::SaveLimits;
use crate::core::guard::site::Site;
use crate::core::mask::{self, Masker, Syntax};
use crate::core::shell::Command;

/// The default rules that hold a call only for what it would lose.
const FREED_BY_STAKES: &[&str] = &["delete", "git-discard", "git-force"];
const MOST_EXCEPTIONS: usize = 3;
/// The verbs of `kubectl` and `helm` that delete nothing.
const GENTLE_VERBS: &[&str] = &[
    "apply",
    "create",
    "patch",
    "scale",
    "autoscale",
    "set",
    "label",
    "annotate",
    "rollout",
    "expose",
    "install",
    "upgrade",
];

/// The options that make a program work in another folder than the one it starts in.
const FOLDER_OPTIONS: &[&str] = &[
    "-chdir",
    "-C",
    "--prefix",
    "--cwd",
    "--dir",
    "--directory",
    "--project-directory",
    "--manifest-path",
];

/// What the caller knows of how a call is being judged.
#[derive(Clone, Copy)]
pub struct EvaluationOptions<'a> {
    /// Stakes may free a call. They may not where only signatures count.
    pub may_free: bool,
    /// Whether no other call can run before this call. Finding out may mean reading a transcript.
    pub is_alone: &'a dyn Fn() -> bool,
    pub saving: Saving,
    pub user: Option<&'a UserState>,
}

/// Whether a save point will be taken before the call.
#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    On,
    /// The user has no state folder that can be written.
    Unavailable,
    /// A point was tried for this call, and failed.
    Failed,
}

#[derive(Default)]
pub struct Evaluation {
    /// Every match of a rule, going by the call's text alone.
    pub matches: Vec<Match>,
    /// The matches that still hold or refuse the call, after exceptions and stakes.
    pub holding: Vec<Match>,
    pub loss: Loss,
    /// The call would lose something, and all of that will be saved.
    pub keeps_copy: bool,
    /// That loss is all that the call is held for.
    pub can_be_undone: bool,
    /// Which files the save point before the call must cover.
    pub reach: Reach,
    pub save_limits: SaveLimits,
    pub build_folders: String,
    /// The call's scene, without its prompt. It has stakes only if a rule matched and none refuses.
    pub scene: Scene,
    /// An exception would free all that is held, if the call had these words to spell out its context.
    pub words_to_add: IndexSet<String>,
    /// The call's text, as it is logged.
    pub text: String,
    /// Knows the call's secrets, for masking any text that quotes the call.
    masker: Masker,
    is_excepted: bool,
}

/// What would free one match of a rule.
enum Exemption {
    /// Nothing would be lost, or nothing that a person need be asked about.
    NothingAtStake,
    /// An exception matches. If that has a `when`, it depends on where the call acts.
    Exception { depends_on_place: bool },
}

/// A call that has been read and measured.
struct MeasuredCall<'a> {
    rules: &'a Rules,
    call: &'a ToolCall,
    disk: &'a Disk<'a>,
    measurer: &'a Measurer<'a>,
    effects: &'a [Effect],
    circumstances: EvaluationOptions<'a>,
}

impl MeasuredCall<'_> {
    fn in_call<'m>(
        &'m self,
        found: &'m Match,
        known: &'m dyn Fn(&str) -> Option<String>,
    ) -> MatchInCall<'m> {
        MatchInCall {
            found,
            effects: self.effects,
            call: self.call,
            disk: self.disk,
            known,
        }
    }

    fn exemption(&self, found: &Match, loss: &Loss) -> Option<Exemption> {
        let effect = &self.effects[found.effect];
        let depends_on_place = Cell::new(false);
        let known = |key: &str| {
            depends_on_place.set(true);
            if loss.guesses.contains_key(key) {
                None
            } else {
                self.known(key, effect, loss)
            }
        };
        if loss.is_undisturbed && self.rules.excepts(self.in_call(found, &known)) {
            return Some(Exemption::Exception {
                depends_on_place: depends_on_place.get(),
            });
        }
        let may_free = self.circumstances.may_free && is_for_its_stakes(self.rules, found, effect);
        let is_saved = self.circumstances.saving == Saving::On;
        if self.circumstances.may_free
            && is_saved
            && loss.is_all_saved()
            && self.is_routine(found, effect)
        {
            return Some(Exemption::NothingAtStake);
        }
        (may_free && loss.is_expendable(self.rules.trust_undo && is_saved))
            .then_some(Exemption::NothingAtStake)
    }

    /// Whether a default rule matches a write only by its path, and the write is everyday work.
    fn is_routine(&self, found: &Match, effect: &Effect) -> bool {
        let Effect::Writes(target) = effect else {
            return false;
        };
        if !found.is_default || self.rules.ask_always.contains(&found.rule) {
            return false;
        }
        match found.rule.as_str() {
            "repository" => {
                target.is_certain
                    && target.program != "mv"
                    && routine::is_tracked_workflow(&target.path.real, &self.measurer.trackers)
            }
            "secrets" => routine::changes_only_settings(self.call, self.effects, target),
            _ => false,
        }
    }

    /// The words that every held part lacks for an exception to free it, if that is all that they lack.
    fn words_to_add(&self, holding: &[Match], losses: &BTreeMap<usize, Loss>) -> IndexSet<String> {
        let mut words = IndexSet::new();
        for found in holding {
            let (effect, loss) = (&self.effects[found.effect], &losses[&found.effect]);
            let lacking = RefCell::new(Vec::new());
            let known = |key: &str| {
                lacking.borrow_mut().extend(loss.guesses.get(key).cloned());
                self.known(key, effect, loss)
            };
            let would_be_freed = !loss.guesses.is_empty()
                && loss.is_undisturbed
                && self.rules.excepts(self.in_call(found, &known))
                && (self.circumstances.is_alone)();
            if !would_be_freed {
                return IndexSet::new();
            }
            words.extend(lacking.into_inner());
        }
        words
    }

    /// The exceptions that would free all that is held. A guess at where a call acts would free nothing.
    fn narrowest_exceptions(
        &self,
        holding: &[Match],
        losses: &BTreeMap<usize, Loss>,
    ) -> Option<String> {
        if !self.circumstances.may_free || !(1..=MOST_EXCEPTIONS).contains(&holding.len()) {
            return None;
        }
        let mut texts = IndexSet::new();
        for found in holding {
            let (effect, loss) = (&self.effects[found.effect], losses.get(&found.effect)?);
            if !loss.guesses.is_empty() || !loss.is_undisturbed {
                return None;
            }
            texts.insert(
                self.rules.narrowest_exception(
                    self.in_call(found, &|key| self.known(key, effect, loss)),
                )?,
            );
        }
        let text = Vec::from_iter(texts).join("\n");
        (text.len() <= 2000).then_some(text)
    }

    /// Whether the call is held only for a loss, and `undo` could bring all of that back.
    fn can_be_undone(&self, holding: &[Match], losses: &BTreeMap<usize, Loss>) -> bool {
        let is_saved = |found: &Match| {
            is_for_its_stakes(self.rules, found, &self.effects[found.effect])
                && losses[&found.effect].is_expendable(true)
                && losses[&found.effect].context.is_empty()
        };
        self.circumstances.may_free
            && !holding.is_empty()
            && holding.iter().all(is_saved)
            && (self.circumstances.is_alone)()
    }

    /// The value of a key of an exception's `when`, if it can be told.
    fn known(&self, key: &str, effect: &Effect, loss: &Loss) -> Option<String> {
        let folder = || match (effect.command(), effect.target()) {
            (Some(command), _) if works_elsewhere(command) => None,
            (Some(command), _) => Some(real(&command.certain_folder()?)),
            (_, Some(target)) if target.is_certain => target.path.real.parent().map(Path::to_owned),
            (_, Some(_)) => None,
            _ => Some(real(&self.call.cwd)),
        };
        let push = effect
            .command()
            .filter(|command| command.program == "git" && command.operand(0) == Some("push"));
        match (key, push) {
            ("folder", _) => Some(relative_path(&folder()?, None)),
            ("branch", None) => self.git_at(&folder()?)?.branch(),
            // A push acts on the branch that it names, and this push names several.
            ("branch", Some(push)) if push.operand(3).is_some() => None,
            _ => loss.context.get(key).cloned(),
        }
    }

    fn git_at(&self, folder: &Path) -> Option<Rc<Checkout>> {
        self.measurer
            .trackers
            .git(git::find_worktree_root(folder)?)
            .ok()
    }

    fn scene(&self, evaluation: &Evaluation, losses: &BTreeMap<usize, Loss>) -> Scene {
        let first = evaluation.holding.iter().chain(&evaluation.matches).next();
        let folder = first.and_then(|found| self.effects[found.effect].command()?.certain_folder());
        let git = self.git_at(&real(folder.as_ref().unwrap_or(&self.call.cwd)));
        let top = git.as_ref().map(|git| git.top.as_path());
        let (stakes, stake_digests) = evaluation.loss.describe(top, evaluation.keeps_copy);
        let similar_calls = evaluation.similar_calls(self.effects, losses, top);
        let allows_standing = similar_calls.is_some()
            && stakes.known
            && self.call.session.is_some()
            && (self.circumstances.is_alone)();
        Scene {
            checkout: top.map(|top| relative_path(top, None)),
            repository: git.as_ref().and_then(|git| git.origin()),
            branch: if evaluation.holding.is_empty() {
                None
            } else {
                git.as_ref().and_then(|git| git.branch())
            },
            session: self
                .call
                .session
                .clone()
                .map(|id| Session { id, prompt: None }),
            stakes: Some(stakes),
            stake_digests,
            similar_calls: if allows_standing { similar_calls } else { None },
            exception: self.narrowest_exceptions(&evaluation.holding, losses),
        }
    }
}

impl Evaluation {
    pub fn evaluate(
        rules: &Rules,
        call: &ToolCall,
        site: &Site,
        circumstances: EvaluationOptions,
    ) -> Self {
        let (effects, matches) = rules.matches_on(call, &Disk::at(site));
        let mut evaluation = Self {
            reach: reach::of_call(call, &effects, site),
            save_limits: rules.save_limits,
            build_folders: rules.build_folders.clone(),
            ..Self::default()
        };
        if matches.is_empty()
            || matches
                .iter()
                .any(|found| found.verdict == RuleVerdict::Deny)
        {
            return Self {
                holding: matches.clone(),
                matches,
                ..evaluation
            };
        }

        // Walking has limits of its own, which must not count against reading the call.
        let disk = Disk::at(site);
        let can_save = circumstances.saving == Saving::On;
        let measurer = Measurer::new(&disk, &rules.build_folders, can_save);
        let mut losses = measurer.losses(
            &effects,
            &BTreeSet::from_iter(matches.iter().map(|found| found.effect)),
        );
        let ownership = Ownership::new(circumstances.user, call.session.as_deref());
        Loss::mark_files(
            losses.values_mut(),
            &ownership,
            can_save.then(|| rules.save_limits.call_bytes()),
        );
        let case = MeasuredCall {
            rules,
            call,
            disk: &disk,
            measurer: &measurer,
            effects: &effects,
            circumstances,
        };

        let mut to_keep = Vec::new();
        for found in &matches {
            let loss = losses.entry(found.effect).or_default();
            match case.exemption(found, loss) {
                None | Some(Exemption::NothingAtStake) if found.verdict == RuleVerdict::Keep => {
                    to_keep.push(found)
                }
                None => evaluation.holding.push(found.clone()),
                Some(
                    Exemption::NothingAtStake
                    | Exemption::Exception {
                        depends_on_place: true,
                    },
                ) if !(circumstances.is_alone)() => {
                    loss.doubts.push(
                        "the agent may run another call first, from the same turn".to_owned(),
                    );
                    if found.verdict == RuleVerdict::Keep {
                        to_keep.push(found);
                    } else {
                        evaluation.holding.push(found.clone());
                    }
                }
                Some(Exemption::NothingAtStake) => {}
                Some(Exemption::Exception { .. }) => evaluation.is_excepted = true,
            }
        }
        evaluation.loss = Loss::sum(losses.values());
        evaluation.plan_save(&to_keep, circumstances.saving);
        evaluation.matches = matches;
        evaluation.can_be_undone =
            evaluation.keeps_copy && case.can_be_undone(&evaluation.holding, &losses);
        evaluation.words_to_add = case.words_to_add(&evaluation.holding, &losses);
        evaluation.scene = case.scene(&evaluation, &losses);
        evaluation
    }

    /// Mask the secrets in the call's text and stakes.
    pub fn mask(&mut self, call: &ToolCall, mut masker: Masker) {
        self.text = call.text(&mut masker);
        self.masker = masker.with_found_as_known();
        if let Some(stakes) = &mut self.scene.stakes {
            self.masker.mask_stakes(stakes);
        }
        // An exception would put the call's secrets in a file.
        if self.text.contains(mask::START) {
            self.scene.exception = None;
        }
    }

    /// The part of the call that a rule matched, masked.
    pub fn part(&self, found: &Match) -> String {
        self.masker.clone().mask(&found.part, Syntax::Shell)
    }

    /// Add the foreseen losses to the save point. What passes only if it is saved is held when it cannot be.
    fn plan_save(&mut self, to_keep: &[&Match], saving: Saving) {
        let Loss {
            files,
            folders,
            recovery_commands,
            ..
        } = &self.loss;
        let saved = files
            .iter()
            .filter(|(_, file)| file.is_saved)
            .map(|(path, _)| path);
        self.reach.foreseen = saved.chain(folders).cloned().collect();
        let has_content = !files.is_empty() || !recovery_commands.is_empty();
        self.keeps_copy = has_content && saving == Saving::On && self.loss.is_all_saved();
        if has_content
            && saving != Saving::Unavailable
            && !self.keeps_copy
            && self.holding.is_empty()
        {
            let why = if saving == Saving::Failed {
                "No copy could be kept"
            } else {
                "It is too large to keep a copy of, or cannot be read"
            };
            for found in to_keep {
                self.holding.push(Match {
                    verdict: RuleVerdict::Ask,
                    why: why.to_owned(),
                    ..(*found).clone()
                });
            }
        }
    }

    /// Whether the verdict, or what an approver was shown, counts on the save point.
    pub fn needs_save(&self) -> bool {
        self.keeps_copy || self.loss.relies_on_save
    }

    pub fn verdict(&self) -> RuleVerdict {
        if !self.words_to_add.is_empty() {
            return RuleVerdict::Deny;
        }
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

    /// The kind of call that a standing approval would cover. Every held part must be of the same
    /// kind.
    fn similar_calls(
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
                    relative_path(&target.path.real, top)
                )),
                Effect::Writes(target) => Some(format!(
                    "{program} writing {}",
                    relative_path(&target.path.real, top)
                )),
                Effect::Runs(command) if !loss.context.is_empty() => {
                    if found.rule == "deploy" {
                        gentle_deploy(command, loss)
                    } else {
                        None
                    }
                }
                Effect::Runs(command)
                    if (self.keeps_copy || self.loss.is_nothing())
                        && loss.is_within(top?)
                        && loss.warnings.is_empty() =>
                {
                    let verb = match command.operand(0) {
                        Some("checkout" | "restore") if program == "git" => {
                            " checkout` or `git restore".to_owned()
                        }
                        Some(verb) if program == "git" => format!(" {verb}"),
                        _ => String::new(),
                    };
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
        if kinds.len() != 1 {
            return None;
        }
        let (_, only) = kinds.first()?.clone()?;
        Some(only)
    }

    /// The checkout that the call is listed under, or the call's folder if that is in no checkout.
    pub fn folder(&self, call: &ToolCall) -> PathBuf {
        let cwd = real(&call.cwd);
        self.scene.checkout.as_ref().map_or_else(
            || git::find_worktree_root(&cwd).unwrap_or(&cwd).to_owned(),
            PathBuf::from,
        )
    }

    /// Any text that may quote the call, with the call's secrets masked.
    pub fn masked(&self, text: &str) -> String {
        self.masker.clone().mask(text, Syntax::Text)
    }
}

fn is_for_its_stakes(rules: &Rules, found: &Match, effect: &Effect) -> bool {
    let is_new_env = found.rule == "secrets" && matches!(effect, Effect::Writes(_));
    found.is_default
        && (FREED_BY_STAKES.contains(&found.rule.as_str()) || is_new_env)
        && !rules.ask_always.contains(&found.rule)
}

/// Git's own `-C` is followed, and so is no such option.
fn works_elsewhere(command: &Command) -> bool {
    let names = command
        .arguments
        .words
        .iter()
        .filter_map(|word| word.text.split('=').next());
    command.program != "git" && names.into_iter().any(|name| FOLDER_OPTIONS.contains(&name))
}

fn gentle_deploy(command: &Command, loss: &Loss) -> Option<String> {
    let verb = command
        .operand(0)
        .filter(|verb| GENTLE_VERBS.contains(verb))?;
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
