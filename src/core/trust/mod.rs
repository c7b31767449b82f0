//! Who did what: operators, signatures, the journal, and the one path that every change takes.

pub mod access;
pub mod change;
pub mod identity;
pub mod journal;
pub mod operators;
pub mod signatures;

mod own_files;

pub use own_files::OwnFiles;
