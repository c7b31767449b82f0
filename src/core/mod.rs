//! Every rule. Nothing here prints, prompts or reads the environment.
//!
//! Modules are listed from the top down: each uses only those below it.

pub mod demo;

pub mod doctor;

pub mod hooks;

pub mod init;

pub mod outbox;

pub mod inbox;

pub mod cockpit;

pub mod audit;

pub mod guardrails;

pub mod requests;

pub mod evidence;

pub mod pipeline;

pub mod decisions;

pub mod agents;

pub mod enrolment;

pub mod rules;

pub mod shell;

pub mod tell;

pub mod change;

pub mod access;

pub mod content;

pub mod checkpoints;

pub mod calls;

pub mod proof;

pub mod run;

pub mod journal;

pub mod records;

pub mod settings;

pub mod signatures;

pub mod gate;

pub mod store;

pub mod git;

pub mod secrets;

pub mod digest;

pub mod js;

pub mod time;

pub mod remedy;

pub mod error;
