use proptest::prelude::*;

use super::*;
use crate::seeded::seeded;

const NOW: Time = Time(1000);

fn yes(by: &str) -> Fact {
    Fact::Answered(Answer::new(Verdict::Approve, by, None))
}

fn no(by: &str) -> Fact {
    Fact::Answered(Answer::new(Verdict::Reject, by, None))
}

fn outdated(verdict: Verdict) -> Fact {
    Fact::Answered(Answer {
        is_outdated: true,
        ..Answer::new(verdict, "ada", None)
    })
}

fn people(needed: u8) -> GateRule {
    GateRule {
        counting: Counting::People {
            needed: needed.try_into().unwrap(),
        },
        expires: None,
    }
}

fn rstack(history: &[Fact]) -> State {
    evaluate(&GateRule::RSTACK, history, NOW)
}

#[test]
fn the_latest_answer_decides_and_never_falls_back() {
    assert_eq!(rstack(&[]), State::unanswered());
    assert_eq!(
        rstack(&[no("ada"), yes("ben")]),
        State::Approved(vec!["ben".into()])
    );
    assert_eq!(
        rstack(&[yes("ada"), Fact::faulty("unsigned")]),
        State::Untrusted("unsigned".into())
    );
    assert_eq!(
        rstack(&[outdated(Verdict::Approve)]),
        State::Changed("ada".into())
    );
}

#[test]
fn asking_again_or_a_new_draft_reopens_only_what_has_ended() {
    assert!(matches!(
        rstack(&[no("ada"), Fact::Asked]),
        State::Pending(Waiting::AfterRejection(_))
    ));
    assert!(matches!(
        rstack(&[outdated(Verdict::Reject)]),
        State::Pending(Waiting::AfterRejection(_))
    ));
    assert_eq!(
        rstack(&[yes("ada"), Fact::Used, Fact::Asked]),
        State::Pending(Waiting::AfterUse)
    );
    assert_eq!(
        rstack(&[yes("ada"), Fact::Withdrawn, Fact::Asked]),
        State::unanswered()
    );
    assert!(rstack(&[yes("ada"), Fact::Asked]).is_approved());
}

#[test]
fn a_quorum_counts_each_person_once_and_any_rejection_ends_it() {
    let of_two = |history: &[Fact]| evaluate(&people(2), history, NOW);
    assert_eq!(
        of_two(&[yes("ada"), yes(" ADA")]),
        State::Pending(Waiting::ForApprovers(vec![" ADA".into()]))
    );
    assert!(of_two(&[yes("ada"), Fact::faulty("unlisted"), yes("ben")]).is_approved());
    assert!(matches!(
        of_two(&[no("cy"), yes("ada"), yes("ben")]),
        State::Rejected(_)
    ));
    assert!(of_two(&[no("ben"), yes("ada"), yes("ben")]).is_approved());
}

#[test]
fn a_gate_expires_with_its_answers() {
    let rule = GateRule {
        expires: Some(NOW),
        ..people(1)
    };
    assert!(evaluate(&rule, &[yes("ada")], Time(999)).is_approved());
    assert_eq!(evaluate(&rule, &[yes("ada")], NOW), State::Expired);
    assert_eq!(evaluate(&rule, &[yes("ada"), Fact::Used], NOW), State::Used);
}

fn any_rule() -> impl Strategy<Value = GateRule> {
    let rules = prop::sample::select(vec![GateRule::RSTACK, people(1), people(2)]);
    (rules, prop::option::weighted(0.2, 0..2000_i64)).prop_map(|(rule, expires)| GateRule {
        expires: expires.map(Time),
        ..rule
    })
}

fn any_history() -> impl Strategy<Value = Vec<Fact>> {
    let mut facts = vec![
        yes("ada"),
        yes("ben"),
        yes("cy"),
        no("ada"),
        no("ben"),
        Fact::Used,
    ];
    facts.extend(idle_facts());
    prop::collection::vec(prop::sample::select(facts), 0..8)
}

/// Those that nobody's approval is behind.
fn idle_facts() -> Vec<Fact> {
    vec![
        Fact::Asked,
        Fact::Withdrawn,
        Fact::Lapsed,
        Fact::faulty("forged"),
        outdated(Verdict::Approve),
        outdated(Verdict::Reject),
    ]
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_history_that_ends_in_a_rejection_is_open(rule in any_rule(), history in any_history()) {
        prop_assert!(!evaluate(&rule, &[history, vec![no("cy")]].concat(), NOW).is_approved());
    }

    #[test]
    fn a_grant_never_buys_two_uses(rule in any_rule(), attempts in any_history()) {
        let mut history = Vec::new();
        let mut grants = 0;
        let mut uses = 0;
        for fact in attempts {
            if fact == Fact::Used {
                if !evaluate(&rule, &history, NOW).is_approved() {
                    continue;
                }
                uses += 1;
            }
            grants += usize::from([yes("ada"), yes("ben"), yes("cy")].contains(&fact));
            history.push(fact);
            prop_assert!(uses <= grants);
            prop_assert!(uses <= 1 || rule.counting == Counting::Latest);
        }
        history.push(Fact::Used);
        prop_assert!(!evaluate(&rule, &history, NOW).is_approved());
    }

    #[test]
    fn only_an_approval_opens_a_gate(
        rule in any_rule(),
        history in any_history(),
        next in prop::sample::select(idle_facts()),
    ) {
        let was_open = evaluate(&rule, &history, NOW).is_approved();
        let is_open = evaluate(&rule, &[history, vec![next]].concat(), NOW).is_approved();
        prop_assert!(was_open || !is_open);
    }

    #[test]
    fn time_never_opens_a_gate(rule in any_rule(), history in any_history(), later in 0..2000_i64) {
        let was_open = evaluate(&rule, &history, NOW).is_approved();
        prop_assert!(was_open || !evaluate(&rule, &history, NOW.plus(later)).is_approved());
    }
}
