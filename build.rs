//! Work that is done once here, so that the program starts faster.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const RULES: &str = "src/core/guard/rules/defaults";
/// In the order that they are printed and matched.
const SUBJECTS: [&str; 8] = [
    "files", "git", "publish", "deploy", "data", "code", "secrets", "gates",
];

fn main() -> Result<(), Box<dyn Error>> {
    // The tests start a debug build thousands of times. At a fixed address it has nothing to
    // relocate.
    if env::var("PROFILE")? == "debug" && env::var("TARGET")?.ends_with("-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    write_rules_as_json()
}

/// The hook reads them before every tool call, and as TOML they would be a tenth of its time.
fn write_rules_as_json() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={RULES}");
    let mut texts = Vec::new();
    for subject in SUBJECTS {
        texts.push(fs::read_to_string(format!("{RULES}/{subject}.toml"))?);
    }
    let text = texts.join("\n");
    let rules: serde_json::Value = toml::from_str(&text)?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("defaults.toml"), text)?;
    fs::write(folder.join("defaults.json"), rules.to_string())?;
    Ok(())
}
