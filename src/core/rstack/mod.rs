//! RStack's runs and gates, read and written in place beside its harness.

pub mod archive;
pub mod archive_move;
pub mod checkpoints;
pub mod cockpit;
pub mod code;
pub mod code_diff;
pub mod code_history;
pub mod code_tree;
pub mod content;
pub mod decisions;
pub mod evidence;
pub mod format_1;
pub mod gates;
pub mod guardrails;
pub mod kind;
pub mod pipeline;
pub mod provenance;
pub mod records;
pub mod release_record;
pub mod rework;
pub mod run;
pub mod second_person;
pub mod settings;
pub mod signing_key;
pub mod tell;

pub mod commit_points;
pub mod journal_view;
pub mod sealed_run;
pub mod sealing;
pub mod writes;
