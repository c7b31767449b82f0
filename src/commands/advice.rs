//! The way out of each of the core's errors, in terms of commands, flags and variables.

use crate::core::base::error::{
    AccessError, CallError, CockpitError, Code, Error, Fault, FileError, GateError, InputError,
    SignatureError,
};
use crate::core::base::remedy::Remedy;
use crate::core::base::store::Stage;
use crate::ui::CommandError;

pub const HOW_TO_ENABLE: &str = "run `rstackctl init` at a terminal, which offers to switch it on, or set RSTACK_COCKPIT_CONTROLS=1";

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        let bare = Self::new(error.code(), error.to_string());
        match error {
            Error::File(error) => Self {
                location: Some(Box::new(error.location.clone())),
                ..bare.hint(file_hint(&error))
            },
            Error::Input(error) => input_advice(bare, error),
            Error::Access(error) => access_advice(bare, error),
            Error::Gate(error) => gate_advice(bare, error),
            Error::Call(error) => call_advice(bare, error),
            Error::Signature(error) => bare.hint(signature_advice(&error)),
            Error::Remote { .. } | Error::Push { .. } => {
                bare.hint("check that `git ls-remote` reaches it, and that you may push to it")
            }
            Error::Git { .. } => bare.hint("see that `git status` works there"),
            Error::Cockpit(error) => cockpit_advice(bare, error),
            Error::Changed(_) => bare.hint("run the command again to see it as it is now"),
            Error::After { source, .. } => match Self::from(*source) {
                cause if cause.remedy.is_some() || cause.code == Code::NotEligible => Self {
                    hint: cause.hint,
                    remedy: cause.remedy,
                    ..bare
                },
                _ => bare.hint("mend that, then run the same command again"),
            },
        }
    }
}

fn file_hint(error: &FileError) -> String {
    let hint = match &error.fault {
        fault if fault.is_lack_of_space() => "free some disk space, then run the command again",
        _ if error.location.path.starts_with("refs/rstackctl/live/line-") => {
            "delete that ref with `git push REMOTE :REF`; it holds only what last ran under one title, so check that nothing runs"
        }
        Fault::Io { .. } => "check the path and its permissions, then run the command again",
        Fault::Json(_) | Fault::Content(_) => {
            "mend the file, or put back a good copy; it has been left as it is"
        }
        Fault::Missing => "check its path",
        Fault::Encoding(_) => "save it as UTF-8",
        Fault::NotAFile => "move it away, or put the real file in its place",
        Fault::Symlink => "put the real file or folder in its place",
        Fault::ByteOrderMark => {
            "check what it holds, then save it as UTF-8 without a byte-order mark"
        }
        Fault::LaterFormat(_) => "upgrade rstackctl; the file has been left as it is",
        Fault::TooLarge(_) => "no real run comes near this limit, so look at what wrote the file",
        Fault::Locked { .. } => "try again when it has finished",
        Fault::LockLost => "run the command again",
    };
    hint.to_owned()
}

fn input_advice(bare: CommandError, error: InputError) -> CommandError {
    match error {
        InputError::NoRun(_) => bare.remedy(
            "list the runs, with those that are archived",
            Remedy::ListRuns,
        ),
        InputError::NoRequest(id) if id.starts_with("DEC-") => bare.hint(
            "a question is answered with `rstackctl decisions resolve`, or in `rstackctl review`",
        ),
        InputError::NoRequest(_) | InputError::RequestGone(_) => {
            bare.remedy("list them", Remedy::ListApprovals)
        }
        InputError::NoDecision(_) => bare.remedy("list them", Remedy::ListDecisions),
        InputError::NoOperator(_) => bare.remedy("list them", Remedy::ListOperators),
        InputError::NotAskedFor(_) | InputError::SeveralDecisions { .. } => {
            bare.hint("name the run with --run")
        }
        InputError::SeveralRuns { .. } => bare.hint("give more of the run id"),
        InputError::SeveralRequests { .. } => bare.hint("give its ref, or name the run with --run"),
        InputError::NotAStage(_) => {
            let ids: Vec<_> = Stage::all().map(Stage::id).collect();
            bare.hint(format!("use one of {}", ids.join(", ")))
        }
        InputError::BadKey => bare.hint(
            "use 8 to 128 letters, digits and `._:-`, starting with a letter or digit and without \
             `..`",
        ),
        InputError::BadName => bare.hint("use 1 to 100 printable characters"),
        InputError::BadArtifact(_) => {
            bare.hint("use 1 to 255 characters, without `/`, `\\` or `..`")
        }
        InputError::NotRequestable(_) => bare.hint(
            "`rstackctl cockpit restore` asks for a restore, and the Hub asks for its own writes",
        ),
        InputError::BadTell(_) => {
            bare.hint("say it in a few sentences, which may name a file that says more")
        }
        InputError::NoTask { run, .. } => bare.remedy("list its tasks", Remedy::ShowRun { run }),
        InputError::EmptyQuestion => bare.hint("say what has to be decided"),
        InputError::EmptyAnswer => bare.hint("say what was decided, or why it is waived"),
        InputError::EmptyReason => bare.hint("say what you found, and why it is acceptable"),
        InputError::DemoExists(_) => bare.hint("name a new folder, or none"),
    }
}

fn access_advice(bare: CommandError, error: AccessError) -> CommandError {
    match error {
        AccessError::NoTerminal => bare.hint("pass --yes, or --dry-run to see what it would do"),
        AccessError::NoToken { attended: true } | AccessError::UnknownToken { attended: true } => {
            bare.hint("try again, or have a manager run `rstackctl operators rotate` for you")
        }
        AccessError::NoToken { .. } | AccessError::UnknownToken { .. } => bare.hint(
            "set RSTACK_APPROVAL_TOKEN_FILE to your token's file or RSTACKCTL_SSH_KEY to your \
             key, or run at a terminal without --yes",
        ),
        AccessError::TokenFile { .. } => bare.hint("check RSTACK_APPROVAL_TOKEN_FILE"),
        AccessError::FirstOperatorUnattended => bare.hint(
            "run this at a terminal without --yes, or first run: touch \
             .rstack/allow-first-operator",
        ),
        AccessError::UnattendedWithoutOperators | AccessError::PrincipalWithoutOperators => {
            bare.remedy("enrol one at a terminal", Remedy::AddOperator)
        }
        AccessError::NotManager { managers, .. } => {
            bare.hint(format!("the managers are {}", managers.join(", ")))
        }
        AccessError::FirstSignature => bare.hint(
            "pass --no-signing-key or, if the harness has begun to sign here, run `rstackctl \
             audit rekey`",
        ),
        AccessError::SelfApproval { reference, .. }
        | AccessError::AskersToken { reference, .. } => {
            bare.remedy("ask another manager to run", Remedy::Approve { reference })
        }
        AccessError::AlreadyEnrolled(_) => {
            bare.hint("`rstackctl operators rotate` gives an operator a new token")
        }
        AccessError::LastManager(_) => {
            bare.remedy("enrol another manager first", Remedy::AddOperator)
        }
        AccessError::WrongKey(_) | AccessError::Unsigned { .. } => bare.hint(
            "set the key that the harness uses or, if it was changed on purpose, pass \
             --signing-changed",
        ),
        AccessError::Undelivered(_) => {
            bare.hint("send it somewhere that can take it; any old token still works")
        }
        AccessError::NotFirstKey(_) => bare.hint(
            "examine what `rstackctl audit verify` finds, and then use `rstackctl audit accept`",
        ),
        AccessError::OwnIssuance { .. } => bare.hint("have another manager accept it"),
        AccessError::NoNewKey => bare.hint("set RSTACK_APPROVAL_SIGNING_KEY to it"),
        AccessError::NoPreviousKey => bare.hint(
            "set RSTACKCTL_PREVIOUS_SIGNING_KEY to that key; if it is lost, use `rstackctl audit \
             accept`",
        ),
    }
}

fn gate_advice(bare: CommandError, error: GateError) -> CommandError {
    match error {
        GateError::NotApproved { reference, .. } => bare.remedy(
            "an operator can read it and answer",
            Remedy::Approve { reference },
        ),
        GateError::LineBusy(_) => {
            bare.hint("the approval stays, and `rstackctl approvals wait` waits for the line too")
        }
        GateError::NotProven { reference, .. } => bare.remedy(
            "an operator can read it and approve it again",
            Remedy::ApproveAgain { reference },
        ),

        GateError::Rejected { .. } => bare.hint("ask again with `rstackctl approvals request`"),
        GateError::AlreadyAnswered { .. } => bare.hint("pass --amend to replace that answer"),
        GateError::OtherDigest { reference, .. } => {
            bare.remedy("review it as it is now", Remedy::ShowApproval { reference })
        }
        GateError::Overtaken { reference, .. } => {
            bare.remedy("look at it again", Remedy::ShowApproval { reference })
        }
        GateError::Obstructed { reference, .. } => bare.remedy(
            "nothing here can open it; to take it off the list",
            Remedy::Reject { reference },
        ),
        GateError::NobodyToTell => {
            bare.hint("leave out --tell; --comment keeps the words with the answer")
        }
        GateError::WouldNotCount(_) => {
            bare.remedy("see who may still approve", Remedy::ListApprovals)
        }
        GateError::CannotRework { run, .. } => {
            bare.remedy("see its tasks", Remedy::ShowRun { run })
        }
        GateError::NotReleased(_) => bare
            .hint("check out the code that was approved, or have this code approved and exported"),
        GateError::NoRelease(_) => bare.hint("name a run's release-readiness.json"),
        GateError::NothingToRework => bare.hint("leave out --rework"),
        GateError::RestoreDone => bare.hint("`rstackctl cockpit restore` asks for one"),
        GateError::NoEntry(_) => bare.hint("mend its name in policy.json"),
        GateError::ClockBehind { .. } => {
            bare.hint("one of the two clocks is wrong: set this one, or wait")
        }
        GateError::CannotAccept { location, .. } => CommandError {
            location: Some(Box::new(location)),
            ..bare.hint("mend or remove this file first: what cannot be read cannot be accepted")
        },
    }
}

fn signature_advice(error: &SignatureError) -> &'static str {
    match error {
        SignatureError::NoKey | SignatureError::NotEnrolled(_) => {
            "set RSTACKCTL_SSH_KEY to your key's file, or to its public half if ssh-agent has the \
             key"
        }
        SignatureError::BadKey { .. } => {
            "name an Ed25519, ECDSA or RSA key in OpenSSH's format, or its .pub file"
        }
        SignatureError::KeyTaken(_) => "give each operator a key of their own",
        SignatureError::NotSigned(_) => {
            "nothing was changed; check the passphrase, or that ssh-agent has the key"
        }
        SignatureError::NoSigners => "pass --signers FILE, or set RSTACKCTL_SIGNERS",
        SignatureError::Wildcard(_) => "list each person by name",
    }
}

fn call_advice(bare: CommandError, error: CallError) -> CommandError {
    match error {
        CallError::Rejected { .. } => bare
            .hint("that answers the same call, and any of its title and commit, until the request expires; `exec --again` asks anew"),
        CallError::Expired
        | CallError::Changed(_)
        | CallError::Interrupted
        | CallError::Contended => bare.hint("run it again to ask anew"),
        CallError::Unanswered { reference } => bare.remedy(
            "the request stays open, and the same command joins it; an operator can read it and \
             answer",
            Remedy::Approve { reference },
        ),
        CallError::LineBusy(_) => bare.hint("the approval stays, so run the same command again, or give it a longer --timeout"),
CallError::Overtaken(_) => bare.hint("to run this commit all the same, run it again: that asks anew, and tells the approver which way it goes"),
CallError::TooLarge(_) => {
            bare.hint("nobody could read that much, so do it in smaller steps")
        }
        CallError::Over { .. } | CallError::AnothersRejection { .. } => {
            bare.hint("whoever asked can make the call again")
        }
        CallError::NotText(_) | CallError::TooLargeToAttach { .. } => {
            bare.hint("pin it with --file, and attach a text that describes it")
        }
        CallError::CannotStand => bare.hint("leave out --for"),
        CallError::WouldOverwrite(_) => {
            bare.hint("nothing was changed; pass --to DIR to put the files elsewhere, or --force to replace them")
        }
        CallError::NoCalls(_) => bare.hint("check the URL; if it did have calls, their refs were deleted, as `git push --mirror` does"),
CallError::NoCopy(_) => bare.hint("`rstackctl undo --list` shows what is saved"),
        CallError::DoesNotCount(_) => {
            bare.hint("it stands in nobody's way, so someone else can answer")
        }
    }
}

fn cockpit_advice(bare: CommandError, error: CockpitError) -> CommandError {
    match error {
        CockpitError::Disabled => bare.hint(HOW_TO_ENABLE),
        CockpitError::KeyReused { .. } => bare.hint("use a new key"),
        CockpitError::KeyRunning(_) => bare.hint("run this again later to get its result"),
        CockpitError::KeyHeldByHub(_) => bare.hint(
            "there is no telling whether it still runs: check with `rstackctl runs show`, then \
             use a new key",
        ),
        CockpitError::RunBusy(_) => bare.hint("try again when it has ended"),
        CockpitError::NeedsBridge {
            is_installed_locally: true,
            ..
        } => bare.hint(
            "pass --engine bridge to run the project's own copy, or let the harness validate it; \
             no attempt was spent",
        ),
        CockpitError::CannotMove { remedy, .. } => match *remedy {
            remedy @ Remedy::ShowRun { .. } => bare.remedy("see what it waits for", remedy),
            remedy => bare.remedy("an operator can read it, and then answer it again", remedy),
        },
        CockpitError::NotWaiting { run, .. } => {
            bare.remedy("see what it waits for", Remedy::ShowRun { run })
        }
        CockpitError::NeedsBridge { .. } => bare.hint(
            "put rstack-bridge on PATH, or let the harness validate it; no attempt was spent",
        ),
        CockpitError::NoBridge => bare.hint("put it on PATH, or set RSTACKCTL_BRIDGE to its path"),
        CockpitError::NotAProgram(_) => {
            bare.hint("set RSTACKCTL_BRIDGE to the path of rstack-bridge, or pass --engine builtin")
        }
        CockpitError::BridgeUnusable(_) => bare.hint("pass --engine builtin"),
        CockpitError::BridgeNotRun { .. }
        | CockpitError::BridgeUnreadable { .. }
        | CockpitError::BridgeFailed { .. } => {
            bare.hint("mend the bridge, or pass --engine builtin")
        }
        CockpitError::BridgeTimedOut(_) => bare.hint(
            "see how far it got with `rstackctl runs show`, then try again with a longer --timeout",
        ),
        CockpitError::NotRestorable { .. } => {
            bare.hint("`rstackctl cockpit checkpoints` lists what a run can restore")
        }
        CockpitError::ApprovalRequired {
            asked_by,
            reference,
            ..
        } => {
            let hint = match asked_by {
                Some(asker) => format!(
                    "{asker} has asked for it; run this again once a manager other than {asker} has approved it"
                ),
                None => "run this again once another manager has read and approved it".to_owned(),
            };
            bare.remedy(hint, Remedy::Approve { reference })
        }
        CockpitError::NothingToUndo(_) => {
            bare.hint("only the latest restore made with rstackctl can be undone, once")
        }
        CockpitError::ChangedSinceRestore { kept_in, .. } => {
            bare.hint(format!("copy what you need from {kept_in}"))
        }
    }
}
