//! Every rule. Nothing here prints, prompts or reads the environment.
//!
//! The groups are listed from the top down, and each uses only those below it. So the three wings,
//! `calls`, `guard` and `rstack`, never use one another.

pub mod desk;

pub mod calls;
pub mod guard;
pub mod rstack;

pub mod mask;
pub mod trust;

pub mod gate;
pub mod shell;

pub mod base;
