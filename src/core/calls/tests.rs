//! Counting a call's answers, and the caller's side, under clocks that the tests set.

use std::num::NonZeroU8;
use std::path::PathBuf;

use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};
use tempfile::TempDir;

use super::*;
use crate::core::base::error::{CallError, Code, Error, Result};
use crate::core::base::store::{CallId, Environment, Place, Project, json};
use crate::core::base::time::{DAY, MINUTE, Time};
use crate::core::gate::{Scene, State, Verdict};
use crate::core::trust::journal::{Act, Action, Journal, Outcome};
use crate::core::trust::signatures::{Key, NAMESPACE, Signed};

const NOON: Time = Time(1_780_315_200_000);
const PEOPLE: [&str; 2] = ["ada", "ben"];

/// A project whose callers count the signatures of [`PEOPLE`].
struct Office {
    folder: TempDir,
}

fn private_key(name: &str) -> PrivateKey {
    Ed25519Keypair::from_seed(&[name.as_bytes()[0]; 32]).into()
}

impl Office {
    fn new() -> Self {
        let office = Self {
            folder: tempfile::tempdir().unwrap(),
        };
        std::fs::create_dir(office.folder.path().join(".rstack")).unwrap();
        let lines = PEOPLE.map(|name| {
            format!(
                "{name} {}\n",
                private_key(name).public_key().to_openssh().unwrap()
            )
        });
        std::fs::write(office.signers(), lines.concat()).unwrap();
        office
    }

    fn signers(&self) -> PathBuf {
        self.folder.path().join("signers")
    }

    fn at(&self, clock: fn() -> Time) -> Place {
        Project::at(
            self.folder.path(),
            Environment {
                clock,
                ..Environment::default()
            },
        )
        .into()
    }

    fn pending<'p>(&self, place: &'p Place, program: &str, approvals: u8) -> PendingCall<'p> {
        let call = Call {
            place: Calls::at(place).address_to_ask_at().unwrap(),
            folder: ".".to_owned(),
            rule: CallRule::new("exec", NonZeroU8::new(approvals).unwrap(), &[]),
            work: Work::Exec {
                attachments: Vec::new(),
                changes: Vec::new(),
                env: Default::default(),
                args: vec![program.to_owned()],
                commit: None,
                files: Vec::new(),
            },
        };
        PendingCall::new(
            place,
            CallOptions {
                masker: Default::default(),
                user: None,
                call,
                by: "ci".to_owned(),
                reason: None,
                program: program.to_owned(),
                does: String::new(),
                matched: Vec::new(),
                is_dirty: false,
                lifetime: DAY / 2,
                until: None,
                renews: false,
                again: false,
                signers: vec![self.signers()],
                scene: Scene::default(),
                title: None,
                said: AskersWord::default(),
            },
        )
    }
}

/// Whether the call may now run.
fn advance(pending: &mut PendingCall) -> Result<bool> {
    Ok(matches!(pending.advance(&|_| Ok(()))?, Progress::Granted))
}

fn shown(place: &Place, pending: &PendingCall) -> EvaluatedCall {
    Calls::at(place)
        .reload(pending.latest.as_ref().unwrap())
        .unwrap()
}

/// A statement by this person, on the call as it stands, dated by their own clock.
fn sign(call: &EvaluatedCall, name: &str, verdict: Verdict, time: Time) -> Signed {
    let private = private_key(name);
    let key = Key::parse(&private.public_key().to_openssh().unwrap()).unwrap();
    let mut statement = CallAnswering {
        stands_for: None,
        verdict,
        comment: None,
        amend: true,
    }
    .statement(call, &key, time);
    statement.time = time;
    let statement = json::pretty(&statement);
    let signature = private
        .sign(NAMESPACE, HashAlg::Sha512, statement.as_bytes())
        .unwrap();
    Signed {
        statement,
        signature: signature.to_pem(LineEnding::LF).unwrap(),
    }
}

fn post(place: &Place, pending: &PendingCall, signed: Signed) {
    let note = Note::Answered {
        stands_until: None,
        signed: Some(signed),
    };
    assert!(
        Calls::at(place)
            .store()
            .add(&shown(place, pending).log, &note)
            .unwrap()
    );
}

fn answer(
    place: &Place,
    pending: &PendingCall,
    name: &str,
    verdict: Verdict,
    time: Time,
) -> Signed {
    let signed = sign(&shown(place, pending), name, verdict, time);
    post(place, pending, signed.clone());
    signed
}

#[test]
fn the_later_line_is_the_later_answer_whatever_the_signers_clock_said() {
    let office = Office::new();
    let place = office.at(|| NOON);
    let mut pending = office.pending(&place, "deploy", 1);
    assert!(!advance(&mut pending).unwrap());
    answer(&place, &pending, "ada", Verdict::Approve, NOON.plus(DAY));
    answer(&place, &pending, "ada", Verdict::Reject, NOON);
    assert_eq!(advance(&mut pending).unwrap_err().code(), Code::Rejected);
    answer(&place, &pending, "ada", Verdict::Approve, NOON.plus(-DAY));
    assert!(advance(&mut pending).unwrap());
}

#[test]
fn an_approval_that_is_repeated_or_held_back_does_not_undo_a_rejection() {
    let office = Office::new();
    let place = office.at(|| NOON);
    let mut pending = office.pending(&place, "deploy", 1);
    advance(&mut pending).unwrap();
    let held_back = sign(
        &shown(&place, &pending),
        "ada",
        Verdict::Approve,
        NOON.plus(MINUTE),
    );
    let mut respelt = answer(&place, &pending, "ada", Verdict::Approve, NOON);
    respelt.signature = respelt.signature.replace('\n', "\r\n");
    assert!(respelt.verify().is_ok());
    answer(&place, &pending, "ada", Verdict::Reject, NOON);
    for old in [respelt, held_back] {
        post(&place, &pending, old);
        assert_eq!(advance(&mut pending).unwrap_err().code(), Code::Rejected);
    }
}

#[test]
fn a_rejection_that_no_longer_verifies_does_not_revive_the_approval_before_it() {
    let office = Office::new();
    let place = office.at(|| NOON);
    let mut pending = office.pending(&place, "deploy", 1);
    advance(&mut pending).unwrap();
    answer(&place, &pending, "ada", Verdict::Approve, NOON);
    let mut rejection = sign(&shown(&place, &pending), "ada", Verdict::Reject, NOON);
    rejection.signature.truncate(100);
    post(&place, &pending, rejection);
    assert!(!advance(&mut pending).unwrap());
}

#[test]
fn a_quorum_takes_two_listed_people_before_the_call_expires() {
    let office = Office::new();
    let place = office.at(|| NOON);
    let mut pending = office.pending(&place, "deploy", 2);
    advance(&mut pending).unwrap();
    for (name, minutes) in [("ada", 0), ("ada", 1), ("stranger", 2)] {
        answer(
            &place,
            &pending,
            name,
            Verdict::Approve,
            NOON.plus(minutes * MINUTE),
        );
    }
    assert_eq!(shown(&place, &pending).still_needed(), 1);
    answer(&place, &pending, "ben", Verdict::Approve, NOON);
    assert!(
        shown(&office.at(|| NOON.plus(DAY / 2 - 1)), &pending)
            .state
            .is_approved()
    );
    assert_eq!(
        shown(&office.at(|| NOON.plus(DAY / 2)), &pending).state,
        State::Expired
    );
    assert!(advance(&mut pending).unwrap());
    assert_eq!(shown(&place, &pending).state, State::Used);
}

#[test]
fn a_fast_clock_that_tidies_leaves_no_call_waiting_unseen() {
    let clocks: [(fn() -> Time, bool); 2] = [
        (|| NOON.plus(2 * DAY), true),
        (|| NOON.plus(400 * DAY), false),
    ];
    for (fast, is_kept) in clocks {
        let office = Office::new();
        let (place, elsewhere) = (office.at(|| NOON), office.at(fast));
        let mut pending = office.pending(&place, "deploy", 1);
        advance(&mut pending).unwrap();
        let first = shown(&place, &pending).log.id;
        for number in 0..23 {
            let mut other = office.pending(&elsewhere, &number.to_string(), 1);
            advance(&mut other).unwrap();
            other.leave(&CallError::Interrupted.into()).unwrap();
        }
        advance(&mut pending).unwrap();
        let listed = Calls::at(&place).list(false).unwrap().value;
        let open: Vec<_> = listed.iter().filter(|call| call.is_waited_for).collect();
        assert_eq!(open.len(), 1);
        assert_eq!(open[0].log.id == first, is_kept);
    }
}

#[test]
fn an_expired_request_ends_the_wait_unless_the_caller_renews_it() {
    static NOW: std::sync::atomic::AtomicI64 = std::sync::atomic::AtomicI64::new(NOON.0);
    let office = Office::new();
    let place = office.at(|| Time(NOW.load(std::sync::atomic::Ordering::Relaxed)));
    let mut pending = office.pending(&place, "deploy", 1);
    pending.asking.until = Some(NOON.plus(2 * DAY));
    advance(&mut pending).unwrap();
    NOW.store(NOON.plus(DAY).0, std::sync::atomic::Ordering::Relaxed);
    assert!(matches!(
        advance(&mut pending),
        Err(Error::Call(CallError::Expired))
    ));
    pending.asking.renews = true;
    assert!(!advance(&mut pending).unwrap());
    assert_eq!(shown(&place, &pending).log.request.asked_at, NOON.plus(DAY));
}

#[test]
fn a_ref_that_names_two_requests_is_not_answered() {
    // The digests of these two start with the same twelve digits.
    let id = CallId::parse("02359dde73f5").unwrap();
    let request = |nonce: u32| {
        let call = r#"{"place":"here","folder":".","rule":{"name":"exec","approvals":1,"not_by":[]},"kind":"exec","args":["true"],"commit":null,"files":[]}"#;
        let times =
            r#""asked_at":"2026-01-01T00:00:00.000Z","expires_at":"2026-01-02T00:00:00.000Z""#;
        format!(
            r#"{{"version":2,"call":{call},"by":"maya","reason":null,"program":"true","is_dirty":false,{times},"nonce":"{nonce}"}}"#
        )
    };
    let office = Office::new();
    let place = office.at(|| NOON.plus(-365 * DAY));
    let project = place.project().unwrap();
    let [live, unsealed, _] = local::Local::new(project).paths(&id);
    let read = || Calls::at(&place).store().read(&id);
    live.replace(&request(5_063_059)).unwrap();
    unsealed.replace(&request(7_972_362)).unwrap();
    assert_eq!(read().unwrap_err().code(), Code::Ambiguous);

    // The journal remembers one that has since been swapped for the other.
    unsealed.remove().unwrap();
    let by = Act::new(Action::Seal, Outcome::Noted);
    seal::all(project, &mut Journal::open(project).unwrap(), &by).unwrap();
    let obstacle = || {
        EvaluatedCall::for_display(&Calls::at(&place), read().unwrap().unwrap())
            .unwrap()
            .obstacle
    };
    assert_eq!(obstacle(), None);
    live.replace(&request(7_972_362)).unwrap();
    assert!(obstacle().unwrap().contains("another request"));
}
