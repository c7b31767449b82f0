//! A tool's input, kept as text. Parsed, it can take a hundred times the memory, and would round a
//! long number.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::core::base::store::json;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolInput(Box<RawValue>);

impl ToolInput {
    /// `None` unless the text is JSON.
    pub fn from_text(text: &str) -> Option<Self> {
        // A request must fit on one line. JSON has no raw line break inside a string, so replacing
        // them changes no value.
        RawValue::from_string(text.replace(['\n', '\r'], " "))
            .ok()
            .map(Self)
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }

    /// The parsed input, or `None` if parsing would round a number or drop a key.
    pub fn value(&self) -> Option<Value> {
        json::is_exact(self.text()).then(|| json::parse(self.text()).ok())?
    }
}

impl From<&Value> for ToolInput {
    fn from(value: &Value) -> Self {
        Self(serde_json::value::to_raw_value(value).expect("a value serialises"))
    }
}

/// The order of keys does not matter, since a model may change it from one try to the next.
impl PartialEq for ToolInput {
    fn eq(&self, other: &Self) -> bool {
        let sorted_bytes = |input: &Self| {
            let mut bytes = input.text().as_bytes().to_vec();
            bytes.sort_unstable();
            bytes
        };
        self.text() == other.text()
            || (self.text().len() == other.text().len()
                && sorted_bytes(self) == sorted_bytes(other)
                && self.value().is_some_and(|own| Some(own) == other.value()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_are_the_same_only_if_every_digit_and_code_unit_is() {
        let same = |a, b| ToolInput::from_text(a).unwrap() == ToolInput::from_text(b).unwrap();
        assert!(same(r#"{"a":1,"b":[2]}"#, r#"{"b":[2],"a":1}"#));
        assert!(!same(
            "[123456789012345678901234]",
            "[123456789012345678901243]"
        ));
        assert!(!same(r#"["\ud801\ud810"]"#, r#"["\ud810\ud801"]"#));
    }
}
