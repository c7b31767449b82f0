//! `policy.json`: which approvals are required, and who may give them.

use serde_json::Value;

use super::{Config, SettingsFile, names};
use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::{Project, Stage, TaskId};

pub(super) const MANAGER_KEYS: [&str; 3] = ["managers", "manager_users", "manager_allowlist"];

#[derive(Clone, Debug)]
pub struct Policy(pub(super) SettingsFile);

/// How independent of the builder a review must be.
#[derive(Clone, Debug)]
pub struct ReviewPolicy {
    pub require_cross_harness: bool,
    pub forbid_same_harness: bool,
    pub required_validators: Vec<String>,
    /// `warn`, `ask_user` or `block`.
    pub fallback: String,
}

impl Policy {
    pub fn read(project: &Project) -> Result<Self> {
        SettingsFile::read(project, "policy.json").map(Self)
    }

    /// RStack reads a misshapen list as no list, which lets anyone approve. We refuse it.
    pub fn managers(&self) -> Result<Vec<String>> {
        let file = &self.0;
        if !file.value.is_object() && file.path.exists() {
            return Err(file.path.damaged(Some(1), "the top level is not an object"));
        }
        let mut managers = Vec::new();
        for key in MANAGER_KEYS {
            match &file.value[key] {
                Value::Null => {}
                Value::Array(list) if list.iter().all(Value::is_string) => {
                    managers.extend(names(&file.value[key]).map(String::from))
                }
                _ => {
                    return Err(file
                        .path
                        .damaged(None, format!("`{key}` is not a list of names")));
                }
            }
        }
        Ok(managers)
    }

    pub fn requires_authenticated_principal(&self) -> bool {
        self.0.value["approvals"]["require_authenticated_principal"] == true
    }

    pub fn enables_cockpit(&self) -> bool {
        self.0.value["cockpit_controls"]["enabled"] == true
    }

    pub fn enforces_in_express(&self) -> bool {
        js::truthy(&self.0.value["enforce_in_express"])
    }

    pub fn gates_every_stage(&self) -> bool {
        self.0.value["approvals"]["every_stage"] == true
    }

    /// A restriction of the wrong shape must never read as none.
    pub fn check_restrictions(&self, task: &TaskId, stages: &[Stage]) -> Result<()> {
        let file = &self.0;
        let misshapen = |field: &str, shape: &str| {
            Err(file.path.damaged(None, format!("`{field}` is not {shape}")))
        };
        for section in [
            "required_approvals",
            "required_stage_approvals",
            "approvals",
        ] {
            if js::truthy(&file.value[section]) && !file.value[section].is_object() {
                return misshapen(section, "an object");
            }
        }
        let lists = stages
            .iter()
            .map(|stage| ("required_stage_approvals", stage.id()))
            .chain([("required_approvals", task.as_str())]);
        for (section, key) in lists {
            let list = &file.value[section][key];
            if js::truthy(list) && !list.is_array() {
                return misshapen(&format!("{section}.{key}"), "a list of names");
            }
        }
        Ok(())
    }

    /// A text in place of the list is shown as what was meant. [`Self::check_restrictions`] keeps
    /// the task blocked, as RStack does.
    pub fn required_for_task(&self, task: &TaskId) -> Vec<String> {
        match &self.0.value["required_approvals"][task.as_str()] {
            Value::String(name) => vec![name.clone()],
            list => js::items(list).iter().map(js::string).collect(),
        }
    }

    pub fn required_for_stage(&self, stage: Stage) -> impl Iterator<Item = String> {
        names(&self.0.value["required_stage_approvals"][stage.id()]).map(String::from)
    }

    pub fn review(&self, config: &Config) -> ReviewPolicy {
        ReviewPolicy::new(&config.0.value, &self.0.value["review_policy"])
    }
}

impl ReviewPolicy {
    fn new(config: &Value, own: &Value) -> Self {
        let enterprise = config["profile"] == "enterprise-webapp";
        let business = config["profile"].is_null() || config["profile"] == "business-flex";
        let fallback = own["fallback_behavior"]
            .as_str()
            .filter(|name| ["warn", "ask_user", "block"].contains(name));
        Self {
            require_cross_harness: own["require_cross_harness_review"]
                .as_bool()
                .unwrap_or(enterprise),
            forbid_same_harness: own["forbid_same_harness_builder_and_validator"]
                .as_bool()
                .unwrap_or(enterprise || business),
            required_validators: names(&own["required_validators"])
                .map(String::from)
                .collect(),
            fallback: fallback
                .unwrap_or(if enterprise { "block" } else { "warn" })
                .to_owned(),
        }
    }

    pub fn is_enforced(&self) -> bool {
        self.require_cross_harness
            || self.forbid_same_harness
            || !self.required_validators.is_empty()
    }

    pub fn can_fail_a_task(&self) -> bool {
        self.is_enforced() && self.fallback != "warn"
    }
}
