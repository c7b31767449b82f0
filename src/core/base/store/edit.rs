//! Editing JSON by splicing its text, so that everything else keeps its bytes:
//! unknown fields, key order, the spelling of numbers, and lone surrogates.

use std::fmt;
use std::io::Read;
use std::ops::Range;

use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Line, ProjectPath, json};
use crate::core::base::error::{Error, Result};

/// The text of a valid JSON value.
pub struct Document {
    text: String,
    /// For a file that may have comments: the same text, with them in place of as many spaces.
    commented: Option<String>,
    source: ProjectPath,
    /// The file's line ending. A JSON Lines record has none, because its values stay on one line.
    newline: Option<&'static str>,
}

/// A key or an index, as one part of a path into a document.
#[derive(Clone, Copy, Debug)]
pub enum At<'a> {
    Key(&'a str),
    Index(usize),
}

impl Document {
    pub fn read(path: &ProjectPath, empty: &str) -> Result<Self> {
        Self::new(path, path.text()?.as_deref().unwrap_or(empty))
    }

    pub fn new(path: &ProjectPath, text: &str) -> Result<Self> {
        let text = text.to_owned();
        let newline = Some(if text.contains("\r\n") { "\r\n" } else { "\n" });
        let document = Self {
            text,
            commented: None,
            source: path.clone(),
            newline,
        };
        document.parse::<&RawValue>()?;
        Ok(document)
    }

    pub fn with_comments(path: &ProjectPath, text: &str) -> Result<Self> {
        let mut plain = String::new();
        let stripped = json_comments::CommentSettings::c_style()
            .strip_comments(text.as_bytes())
            .read_to_string(&mut plain);
        stripped.map_err(|_| path.damaged(None, "has a comment or a string that never ends"))?;
        Ok(Self {
            commented: Some(text.to_owned()),
            ..Self::new(path, &plain)?
        })
    }

    pub fn from_line(path: &ProjectPath, line: Line) -> Self {
        Self {
            text: String::from_utf8_lossy(line.bytes()).into_owned(),
            source: path.clone(),
            commented: None,
            newline: None,
        }
    }

    pub fn text(&self) -> &str {
        self.commented.as_ref().unwrap_or(&self.text)
    }

    pub fn value<T: DeserializeOwned>(&self) -> Result<T> {
        self.source.parse(&self.text)
    }

    /// Set `key` in the object at `path`.
    pub fn set(&mut self, path: &[At], key: &str, value: &impl Serialize) -> Result<()> {
        let object = self.find(path)?;
        let members = members(object).ok_or_else(|| self.misshapen(path, "an object"))?;
        let value = self.spell(value, path.len() + 1);
        match members.iter().rfind(|member| member.is(key)) {
            Some(member) => self.splice(self.span(member.value), &value),
            None => {
                let colon = if self.newline.is_some() { ": " } else { ":" };
                let last = members.last().map(|member| self.span(member.value));
                self.insert(
                    self.span(object),
                    last,
                    path.len(),
                    &format!("{}{colon}{value}", Value::from(key)),
                );
            }
        }
        Ok(())
    }

    /// Set each field of `fields`, which serialises as an object, in the object at `path`.
    pub fn merge(&mut self, path: &[At], fields: &impl Serialize) -> Result<()> {
        let fields = serde_json::to_value(fields).expect("our types serialise");
        fields
            .as_object()
            .into_iter()
            .flatten()
            .try_for_each(|(key, value)| self.set(path, key, value))
    }

    /// The string under `key` in the object at `path`. One that is absent or `null` is empty.
    pub fn string(&self, path: &[At], key: &str) -> Result<String> {
        let stored = member(self.find(path)?, key).unwrap_or("null");
        let text: Option<String> =
            json::parse(stored).map_err(|_| self.misshapen(&[At::Key(key)], "a string"))?;
        Ok(text.unwrap_or_default())
    }

    /// Add to the end of that string. What it holds keeps its spelling.
    pub fn extend_string(&mut self, path: &[At], key: &str, more: &str) -> Result<()> {
        if self.string(path, key)?.is_empty() {
            return self.set(path, key, &more);
        }
        let closing_quote = self
            .span(member(self.find(path)?, key).expect("it was just read"))
            .end
            - 1;
        let spelt = json::compact(&more);
        self.splice(closing_quote..closing_quote, &spelt[1..spelt.len() - 1]);
        Ok(())
    }

    /// Remove `key` from the object at `path`.
    pub fn remove(&mut self, path: &[At], key: &str) -> Result<()> {
        loop {
            let members =
                members(self.find(path)?).ok_or_else(|| self.misshapen(path, "an object"))?;
            let Some(index) = members.iter().position(|member| member.is(key)) else {
                return Ok(());
            };
            let spans: Vec<_> = members
                .iter()
                .map(|member| self.span(member.name).start..self.span(member.value).end)
                .collect();
            self.cut(&spans, index);
        }
    }

    pub fn remove_element(&mut self, path: &[At], index: usize) -> Result<()> {
        let elements = elements(self.find(path)?).filter(|elements| index < elements.len());
        let elements =
            elements.ok_or_else(|| self.misshapen(path, "an array with that element"))?;
        let spans: Vec<_> = elements
            .iter()
            .map(|element| self.span(element.get()))
            .collect();
        self.cut(&spans, index);
        Ok(())
    }

    /// Add to the end of the array at `path`.
    pub fn push(&mut self, path: &[At], value: &impl Serialize) -> Result<()> {
        let array = self.find(path)?;
        let elements = elements(array).ok_or_else(|| self.misshapen(path, "an array"))?;
        let last = elements.last().map(|element| self.span(element.get()));
        self.insert(
            self.span(array),
            last,
            path.len(),
            &self.spell(value, path.len() + 1),
        );
        Ok(())
    }

    /// The way to a list that is either the whole document or stands under `key`.
    pub fn list_path<'k>(&self, key: &'k str) -> Vec<At<'k>> {
        if self.text.trim_start().starts_with('[') {
            Vec::new()
        } else {
            vec![At::Key(key)]
        }
    }

    fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        serde_json::from_str(&self.text).map_err(|error| self.source.json_error(&self.text, error))
    }

    fn find(&self, path: &[At]) -> Result<&str> {
        let found = path
            .iter()
            .try_fold(self.text.trim(), |value, step| match *step {
                At::Key(key) => member(value, key),
                At::Index(index) => Some(elements(value)?.get(index)?.get()),
            });
        found.ok_or_else(|| self.misshapen(path, "present"))
    }

    fn insert(
        &mut self,
        container: Range<usize>,
        last: Option<Range<usize>>,
        depth: usize,
        item: &str,
    ) {
        let inner = self.indent(depth + 1);
        let outer = self.indent(depth);
        match last {
            Some(last) => self.splice(last.end..last.end, &format!(",{inner}{item}")),
            None => self.splice(
                container.start + 1..container.end - 1,
                &format!("{inner}{item}{outer}"),
            ),
        }
    }

    /// Remove one of a container's items, with the comma next to it.
    fn cut(&mut self, items: &[Range<usize>], index: usize) {
        let cut = match (index.checked_sub(1), items.get(index + 1)) {
            (Some(before), _) => items[before].end..items[index].end,
            (None, Some(after)) => items[index].start..after.start,
            (None, None) => items[index].clone(),
        };
        self.splice(cut, "");
    }

    /// Replace a range of the text. Any comments in that range move to after the new text.
    fn splice(&mut self, part: Range<usize>, new: &str) {
        let mut comments = String::new();
        if let Some(commented) = &mut self.commented {
            let old = &commented[part.clone()];
            let plain = self.text[part.clone()].as_bytes();
            for line in old.split_inclusive('\n') {
                let blanked = &plain[json::offset(old, line)..][..line.len()];
                let mut differing =
                    (0..line.len()).filter(|at| line.as_bytes()[*at] != blanked[*at]);
                if let Some(first) = differing.next() {
                    comments += &format!(
                        " {}\n",
                        &line[first..=differing.next_back().unwrap_or(first)]
                    );
                }
            }
            commented.replace_range(part.clone(), &format!("{new}{comments}"));
        }
        self.text
            .replace_range(part, &format!("{new}{}", " ".repeat(comments.len())));
    }

    fn spell(&self, value: &impl Serialize, depth: usize) -> String {
        match self.newline {
            Some(_) => json::pretty(value).replace('\n', &self.indent(depth)),
            None => json::compact(value),
        }
    }

    fn indent(&self, depth: usize) -> String {
        self.newline.map_or_else(String::new, |newline| {
            format!("{newline}{}", "  ".repeat(depth))
        })
    }

    fn span(&self, part: &str) -> Range<usize> {
        let start = json::offset(&self.text, part);
        start..start + part.len()
    }

    fn misshapen(&self, path: &[At], expected: &str) -> Error {
        let what = match path.last() {
            None => "the top level".to_owned(),
            Some(At::Key(key)) => format!("`{key}`"),
            Some(At::Index(index)) => format!("element {index}"),
        };
        self.source
            .damaged(None, format!("{what} is not {expected}"))
    }
}

/// The text of a key's value. Of two equal keys the last counts, as in JavaScript.
pub(super) fn member<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    members(object)?
        .into_iter()
        .rfind(|member| member.is(key))
        .map(|member| member.value)
}

fn elements(array: &str) -> Option<Vec<&RawValue>> {
    serde_json::from_str(array).ok()
}

struct Member<'a> {
    name: &'a str,
    value: &'a str,
}

impl Member<'_> {
    fn is(&self, key: &str) -> bool {
        json::parse::<String>(self.name).is_ok_and(|name| name == key)
    }
}

fn members(object: &str) -> Option<Vec<Member<'_>>> {
    struct Members;

    impl<'de> Visitor<'de> for Members {
        type Value = Vec<Member<'de>>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(
            self,
            mut map: A,
        ) -> std::result::Result<Self::Value, A::Error> {
            let mut members = Vec::new();
            while let Some((name, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                members.push(Member {
                    name: name.get(),
                    value: value.get(),
                });
            }
            Ok(members)
        }
    }

    serde_json::Deserializer::from_str(object)
        .deserialize_map(Members)
        .ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::core::base::store::LockTiming;
    use crate::seeded::seeded;

    fn document(text: &str) -> Document {
        let nowhere = ProjectPath::root("/nowhere".into(), LockTiming::default());
        Document::read(&nowhere.join("absent.json"), text).unwrap()
    }

    #[test]
    fn new_values_are_laid_out_as_node_would() {
        let mut edited = document("{\n  \"tasks\": [],\n  \"old\": 1\n}");
        edited
            .push(&[At::Key("tasks")], &json!({ "id": "a" }))
            .unwrap();
        edited
            .set(
                &[At::Key("tasks"), At::Index(0)],
                "claim",
                &json!({ "n": 1 }),
            )
            .unwrap();
        edited.remove(&[], "old").unwrap();
        assert_eq!(
            edited.text(),
            json::pretty(&json!({ "tasks": [{ "id": "a", "claim": { "n": 1 } }] }))
        );
    }

    /// Values in spellings that a parse and a rewrite would not keep.
    fn awkward_value() -> impl Strategy<Value = String> {
        let leaves = [
            "1.50",
            "1E3",
            "12345678901234567890123",
            r#""\ud83d""#,
            r#""\u00e9\/""#,
            r#""},]""#,
            "null",
            "[ ]",
        ];
        prop::sample::select(leaves.to_vec())
            .prop_map(String::from)
            .prop_recursive(3, 12, 3, |inner| {
                prop_oneof![
                    prop::collection::vec(inner.clone(), 0..3)
                        .prop_map(|items| format!("[{} ]", items.join(",\r\n"))),
                    inner.prop_map(|value| format!(
                        r#"{{"status" :{value},"\udc00":0, "status":{value}}}"#
                    )),
                ]
            })
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_rewrite_preserves_everything_it_did_not_mean_to_change(
            before in awkward_value(),
            after in awkward_value(),
        ) {
            let text = |status: &str, extra: &str| {
                let list = format!(r#"[{after}, {{"k":{before}, "status": {status}{extra}}}]"#);
                format!(r#" {{"z\ud83d": {before}, "list": {list}, "a":{after}}}"#)
            };
            let path = [At::Key("list"), At::Index(1)];
            let mut edited = document(&text(r#""old""#, &format!(r#", "claim": {after}"#)));
            edited.set(&path, "status", &"new").unwrap();
            edited.remove(&path, "claim").unwrap();
            edited.set(&path, "passing", &[1]).unwrap();
            edited.remove(&path, "passing").unwrap();
            prop_assert_eq!(edited.text(), text(r#""new""#, ""));
        }
    }
}
