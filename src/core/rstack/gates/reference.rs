//! The short name of a request.
//!
//! A ref is eight digits from the run and the artifact together, and then four from the run alone,
//! so that finding a request by its ref reads only that run. The short form that scripts may have
//! stored, the run's four digits and then four of the others, names it too.

use crate::core::base::digest::Digest;
use crate::core::base::store::RunId;

const OWN: usize = 8;
const RUN: usize = 4;

pub fn reference(run: Option<&RunId>, artifact: &str) -> String {
    own_digits(run, artifact) + &run_digits(run)
}

pub(super) fn is_well_formed(text: &str) -> bool {
    [OWN + RUN, 2 * RUN].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) fn may_be_in(text: &str, run: &RunId) -> bool {
    let digits = run_digits(Some(run));
    if text.len() == OWN + RUN {
        text.ends_with(&digits)
    } else {
        text.starts_with(&digits)
    }
}

pub(super) fn names(text: &str, run: Option<&RunId>, artifact: &str) -> bool {
    is_well_formed(text)
        && (text == reference(run, artifact)
            || text == run_digits(run) + &own_digits(run, artifact)[..RUN])
}

fn own_digits(run: Option<&RunId>, artifact: &str) -> String {
    Digest::of(format!("{}/{artifact}", run.map_or("", RunId::as_str))).to_string()[..OWN]
        .to_owned()
}

fn run_digits(run: Option<&RunId>) -> String {
    Digest::of(run.map_or("", RunId::as_str)).to_string()[..RUN].to_owned()
}
