//! Where the three wings meet: one inbox, one audit, and one way to answer.

pub mod agent_words;
pub mod audit;
pub mod demo;
pub mod doctor;
pub mod enrolment;
pub mod hook;
pub mod inbox;
pub mod init;
pub mod outbox;
pub mod requests;
pub mod run_timeline;
pub mod setup;
pub mod watchers;

mod wings;

pub use wings::AllWings;
