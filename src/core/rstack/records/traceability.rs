//! A run's `traceability.json`.

use serde::Serialize;

use crate::core::base::error::Result;
use crate::core::base::store::{At, Document, Problems, Project, RunId, json};
use crate::core::base::time::Time;

/// Add `{ts, type, …fields}` to the run's traceability, unless this act is there already.
/// RStack skips a damaged file, and so do we: no gate reads it.
pub fn add(
    project: &Project,
    run: &RunId,
    kind: &str,
    act_id: &str,
    fields: &impl Serialize,
) -> Result<Problems> {
    #[derive(Serialize)]
    struct Mapping<'a, T> {
        ts: Time,
        #[serde(rename = "type")]
        kind: &'a str,
        #[serde(flatten)]
        fields: T,
    }

    let lock = project.run_dir(run).join("traceability.json").lock()?;
    let empty = json::pretty(&serde_json::json!({ "run_id": run, "mappings": [] }));
    let extended = Document::read(lock.target(), &empty).and_then(|mut document| {
        // Any text may quote an act id, but inside a string these quotation marks are escaped.
        let is_new = !document
            .text()
            .contains(&format!(r#""act_id": "{act_id}""#));
        document.push(
            &[At::Key("mappings")],
            &Mapping {
                ts: project.now(),
                kind,
                fields,
            },
        )?;
        Ok(is_new.then_some(document))
    });
    let mut problems = Problems::default();
    if let Some(Some(document)) = problems.tolerate(extended) {
        lock.replace(document.text())?;
    }
    Ok(problems)
}
