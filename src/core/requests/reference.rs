//! The short name of a request.

use crate::core::digest::Digest;
use crate::core::store::RunId;

/// Hex digits of a ref that come from the run, and from run and artifact together.
const HALF: usize = 4;

/// The ref starts with digits from the run alone, so finding a request by its ref reads only that run.
pub fn reference(run: Option<&RunId>, artifact: &str) -> String {
    let both = Digest::of(format!("{}/{artifact}", run.map_or("", RunId::as_str))).to_string();
    run_digits(run) + &both[..HALF]
}

pub(super) fn is_well_formed(text: &str) -> bool {
    text.len() == 2 * HALF && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) fn may_be_in(text: &str, run: &RunId) -> bool {
    text.starts_with(&run_digits(Some(run)))
}

pub(super) fn names(text: &str, run: Option<&RunId>, artifact: &str) -> bool {
    is_well_formed(text) && text == reference(run, artifact)
}

fn run_digits(run: Option<&RunId>) -> String {
    Digest::of(run.map_or("", RunId::as_str)).to_string()[..HALF].to_owned()
}
