//! Tests of the binary, each in a project and an environment of its own.

#![allow(clippy::unwrap_used)]

mod access;
mod approvals;
mod audit;
mod bridge;
mod calls;
mod conformance;
mod contexts;
mod counting;
mod decisions;
mod defaults;
mod deploy;
mod docs;
mod everyday;
mod evidence;
#[cfg(all(feature = "failpoints", debug_assertions))]
mod faults;
mod files;
mod formats;
mod generated;
mod home;
mod hook;
mod http_remote;
mod inbox;
mod layers;
mod leftovers;
mod line_race;
mod lines;
mod moving_on;
mod notify;
mod proof;
mod properties;
mod quorum;
mod races;
mod record;
mod regressions;
mod release;
mod remote;
mod restore;
mod resume;
mod rework;
#[cfg(all(feature = "failpoints", debug_assertions))]
mod saves;
mod secrets;
mod setup;
mod signatures;
mod snapshots;
mod stakes;
mod tell;
mod terminal;
mod users;
mod waiting;
mod world;
