//! Showing proof beside the name of whoever answered.

use crate::core::base::store::json;
use crate::core::gate::Proof;
use crate::ui::{Cell, Tone};

pub fn tone(proof: Proof) -> Tone {
    match proof {
        Proof::None => Tone::Bad,
        Proof::Hub => Tone::Warning,
        _ => Tone::Plain,
    }
}

pub fn cell(proof: Option<Proof>) -> Cell {
    match proof {
        Some(proof) => Cell::word(&proof).toned(tone(proof)),
        None => Cell::plain("-"),
    }
}

/// `ada (proof: token)`
pub fn name(name: &str, proof: Option<Proof>) -> String {
    match proof {
        Some(proof) => format!("{name} (proof: {})", json::word(&proof)),
        None => name.to_owned(),
    }
}
