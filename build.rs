//! Turns the default rules into JSON. The hook reads them before every tool call of an agent,
//! and reading them as TOML would be a tenth of its time.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const RULES: &str = "src/core/rules/defaults.toml";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={RULES}");
    let rules: serde_json::Value = toml::from_str(&fs::read_to_string(RULES)?)?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("defaults.json"), rules.to_string())?;
    Ok(())
}
