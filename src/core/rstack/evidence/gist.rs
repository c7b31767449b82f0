//! What a document says, without its markup or its JSON.

use serde_json::Value;

use super::reports::words;
use crate::core::base::store::json;

/// The keys that RStack writes at the top of every document. The goal is among them, since `review` shows it anyway.
const BOILERPLATE: [&str; 10] = [
    "run_id",
    "title",
    "status",
    "schema_version",
    "stage_id",
    "generated_at",
    "goal",
    "mode",
    "profile",
    "workflow",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub name: String,
    pub points: Vec<String>,
}

impl Section {
    pub fn all(text: &str) -> Vec<Self> {
        let mut sections = match json::parse::<Value>(text) {
            Ok(value) => json_sections("", &value),
            Err(_) => markdown_sections(text),
        };
        sections.retain(|section| !section.points.is_empty());
        sections
    }
}

fn json_sections(name: &str, value: &Value) -> Vec<Section> {
    let points = match value {
        Value::Object(fields) => {
            let own = fields
                .iter()
                .filter(|(key, _)| !BOILERPLATE.contains(&key.as_str()));
            return own
                .flat_map(|(key, value)| json_sections(key, value))
                .collect();
        }
        Value::Array(items) => items.iter().filter_map(point).collect(),
        other => Vec::from_iter(words(other)),
    };
    vec![Section {
        name: name.replace('_', " "),
        points,
    }]
}

/// One item of a list, in a line. An object is given by its strings, such as its id and its description.
fn point(item: &Value) -> Option<String> {
    let texts: Vec<_> = item
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values())
        .filter_map(Value::as_str)
        .collect();
    if texts.is_empty() {
        words(item)
    } else {
        Some(texts.join(" "))
    }
}

fn markdown_sections(text: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut section = Section::default();
    for line in text
        .lines()
        .filter(|line| !line.starts_with([' ', '\t']) && !line.is_empty())
    {
        let label = line.split_once(':').map(|(label, _)| label.to_lowercase());
        if line.starts_with('#') {
            // The document's title is skipped, since `review` names the document anyway.
            let name = if line.starts_with("##") {
                line.trim_start_matches(['#', ' '])
            } else {
                ""
            };
            sections.push(std::mem::replace(
                &mut section,
                Section {
                    name: name.to_owned(),
                    points: Vec::new(),
                },
            ));
        } else if !label.is_some_and(|label| BOILERPLATE.contains(&label.as_str())) {
            let marks = ["- [ ] ", "- [x] ", "- ", "* "];
            section.points.push(
                marks
                    .iter()
                    .find_map(|mark| line.strip_prefix(mark))
                    .unwrap_or(line)
                    .to_owned(),
            );
        }
    }
    sections.push(section);
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gist(text: &str) -> Vec<String> {
        Section::all(text)
            .iter()
            .map(|section| format!("{}={}", section.name, section.points.join("|")))
            .collect()
    }

    #[test]
    fn a_document_is_its_points_under_their_names() {
        let json = r#"{"status": "READY", "content": {"non_goals": ["Refunds"], "functional": [{"id": "F1", "text": "Lend", "tests": []}]}}"#;
        assert_eq!(gist(json), ["non goals=Refunds", "functional=F1 Lend"]);
        assert_eq!(
            gist("# Plan\nGoal: x\nLend it.\n## Steps\n- [ ] Ask\n  - detail\n- Lend\n## Empty\n"),
            ["=Lend it.", "Steps=Ask|Lend"]
        );
    }
}
