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
    pass_on_secret_files(&rules);
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("defaults.toml"), text)?;
    fs::write(folder.join("defaults.json"), rules.to_string())?;
    Ok(())
}

/// The files whose values are masked are those that two of the rules guard, so they are listed once.
fn pass_on_secret_files(rules: &serde_json::Value) {
    for rule in rules["rule"].as_array().into_iter().flatten() {
        let (name, files) = match rule["name"].as_str() {
            Some("secrets") => ("SECRETS", "writes"),
            Some("disclosure") => ("DISCLOSURE", "reads"),
            _ => continue,
        };
        let patterns = |key: &str| rule[key].as_str().unwrap_or_default().replace('\n', " ");
        println!("cargo::rustc-env={name}_FILES={}", patterns(files));
        println!("cargo::rustc-env={name}_EXCEPT={}", patterns("except"));
    }
}
