//! Settings that parse, but that RStack will not use as their author meant.

use serde_json::{Map, Value};

use super::config::{PRESSURE_THRESHOLDS, pressure_setting};
use super::policy::MANAGER_KEYS;
use super::{Limit, SettingsFile, amount};
use crate::core::base::js;
use crate::core::base::store::{Project, Stage, WithProblems};

#[derive(Clone, Debug)]
pub struct Issue {
    pub path: String,
    /// Empty for the file as a whole.
    pub field: String,
    pub problem: String,
}

/// What a value must be, and how to say so.
type Expectation = (fn(&Value) -> bool, &'static str);

const FLAG: Expectation = (Value::is_boolean, "true or false");
const TEXT: Expectation = (
    |value| js::non_blank(value).is_some(),
    "a text that is not blank",
);
const NAMES: Expectation = (
    |value| is_list(value, |name| js::non_blank(name).is_some()),
    "a list of names",
);
const STAGES: Expectation = (|value| is_list(value, is_stage), "a list of stage ids");
const AMOUNT: Expectation = (
    |value| amount(Some(value)).is_some(),
    "a number of at least 0",
);

/// Every issue in the settings files. A file that does not parse is a problem instead.
pub fn issues(project: &Project) -> WithProblems<Vec<Issue>> {
    type Checker = fn(&mut Section);
    let files: [(&str, Checker); 7] = [
        ("rstack.config.json", config),
        ("budget.json", budget),
        ("policy.json", policy),
        ("memory-config.json", |top| {
            top.one_of(
                "writePolicy",
                &["validator-approved-only", "validation-attempts"],
            )
        }),
        ("notifications.json", |_| {}),
        ("integrations.json", |_| {}),
        ("validators/registry.json", |_| {}),
    ];
    let mut found = WithProblems::clean(Vec::new());
    for (name, check) in files {
        let Some(file) = found
            .problems
            .tolerate(SettingsFile::read(project, name))
            .filter(|file| file.path.exists())
        else {
            continue;
        };

        let mut problems = Vec::new();
        match file.value.as_object() {
            Some(fields) => check(&mut Section {
                prefix: String::new(),
                fields,
                problems: &mut problems,
            }),
            None => problems.push((String::new(), "the top level must be an object".to_owned())),
        }
        found
            .value
            .extend(problems.into_iter().map(|(field, problem)| Issue {
                path: file.path.to_string(),
                field,
                problem,
            }));
    }
    found
}

fn policy(top: &mut Section) {
    top.section("required_approvals", |tasks| tasks.each(NAMES));
    top.section("required_stage_approvals", |stages| {
        stages.only(&Stage::all().map(Stage::id).collect::<Vec<_>>());
        stages.each(NAMES);
    });
    top.section("approvals", |approvals| {
        approvals.check(&["every_stage", "require_authenticated_principal"], FLAG)
    });
    top.section("cockpit_controls", |cockpit| {
        cockpit.check(&["enabled"], FLAG)
    });
    top.check(&["enforce_in_express"], FLAG);
    top.check(&MANAGER_KEYS, NAMES);
    top.section("review_policy", |review| {
        let flags = [
            "require_cross_harness_review",
            "forbid_same_harness_builder_and_validator",
        ];
        review.only(&[&flags[..], &["required_validators", "fallback_behavior"]].concat());
        review.check(&flags, FLAG);
        review.check(&["required_validators"], NAMES);
        review.one_of("fallback_behavior", &["ask_user", "warn", "block"]);
    });
}

fn config(top: &mut Section) {
    top.one_of(
        "profile",
        &["business-flex", "enterprise-webapp", "lean-mvp"],
    );
    top.section("guardrails", guardrails);
    top.section("checkpoints", |checkpoints| {
        checkpoints.only(&["critical_stages"]);
        checkpoints.check(&["critical_stages"], STAGES);
    });
    top.section("context_pressure", |pressure| {
        pressure_thresholds(pressure);
        pressure.section("thresholds", pressure_thresholds);
    });
    top.section("parallel_groups", parallel_groups);
    top.section("sandbox", sandbox);
    top.section("loop", goal_loop);
    let is_pack = |pack: &Value| {
        let packs = [
            "attestations",
            "compliance-iso-42001",
            "compliance-nist-ai-rmf",
            "cross-harness-review",
            "dor-basic",
            "dor-enterprise",
            "drift-detection",
            "untrusted-pr-gate",
        ];
        packs.iter().any(|name| pack == name)
    };
    if top
        .fields
        .get("enabled_packs")
        .is_some_and(|packs| !packs.is_null() && !is_list(packs, is_pack))
    {
        top.report("enabled_packs", "must be a list of RStack's packs");
    }
}

fn guardrails(guardrails: &mut Section) {
    const FLAG_OR_ITS_NAME: Expectation = (
        |value| value.is_boolean() || value == "true" || value == "false",
        FLAG.1,
    );
    let limits = [
        Limit::ATTEMPTS,
        Limit::DESTRUCTIVE_ATTEMPTS,
        Limit::TOOL_CALLS,
        Limit::MESSAGES,
    ]
    .map(|limit| limit.name);
    let flags = [
        "requireBuilderContract",
        "requireValidatorContract",
        "requireEvidenceForPass",
        "requireUserApprovalForDestructiveActions",
        "requireUserApprovalForPublishDeployOrForcePush",
    ];
    guardrails.only(&[&limits[..], &flags].concat());
    guardrails.check(&limits, AMOUNT);
    for limit in limits {
        if guardrails.fields.get(limit) == Some(&Value::Null) {
            guardrails.report(limit, "is null, which RStack reads as 0");
        }
    }
    guardrails.check(&flags, FLAG_OR_ITS_NAME);
}

fn parallel_groups(parallel: &mut Section) {
    const SHARE: Expectation = (
        |value| amount(Some(value)).is_some_and(|share| share < 1.0),
        "at least 0 and below 1",
    );
    const GROUPS: Expectation = (
        |value| is_list(value, is_group),
        "a list of groups, each of 1 to 6 different stage ids",
    );
    parallel.only(&["enabled", "groups", "target", "require_benchmark"]);
    parallel.check(&["enabled", "require_benchmark"], FLAG);
    parallel.check(&["target"], SHARE);
    parallel.check(&["groups"], GROUPS);
    let has_groups = parallel
        .fields
        .get("groups")
        .is_some_and(|groups| !js::items(groups).is_empty());
    if parallel.fields.get("enabled") == Some(&Value::Bool(true)) && !has_groups {
        parallel.report("enabled", "is true, but there are no groups");
    }
}

fn goal_loop(goal_loop: &mut Section) {
    const ITERATIONS: Expectation = (
        |value| amount(Some(value)).is_some_and(|count| (1.0..=20.0).contains(&count)),
        "a number from 1 to 20",
    );
    const STEPS: Expectation = (
        |value| amount(Some(value)).is_some_and(|count| count >= 1.0),
        "a number of at least 1",
    );
    goal_loop.only(&["maxIterations", "maxStepsPerIteration"]);
    goal_loop.check(&["maxIterations"], ITERATIONS);
    goal_loop.check(&["maxStepsPerIteration"], STEPS);
}

fn sandbox(sandbox: &mut Section) {
    let timeouts = ["timeout_ms", "timeoutMs"];
    let stage_lists = ["per_stage", "perStage"];
    sandbox.only(
        &[
            &["enabled", "network", "command", "image", "limits"],
            &timeouts[..],
            &stage_lists,
        ]
        .concat(),
    );
    sandbox.check(&["enabled", "network"], FLAG);
    sandbox.check(&["command", "image"], TEXT);
    sandbox.check(
        &timeouts,
        (
            |value| amount(Some(value)).is_some_and(|ms| ms <= 600_000.0),
            "a number from 0 to 600000",
        ),
    );
    sandbox.section("limits", |limits| {
        limits.check(&["memory"], TEXT);
        limits.check(&["pids", "cpus"], AMOUNT);
    });
    for name in stage_lists {
        sandbox.section(name, |stages| {
            let ids: Vec<_> = Stage::all().map(Stage::id).collect();
            stages.only(&ids);
            for id in ids {
                stages.section(id, |stage| stage.check(&["command"], TEXT));
            }
        });
    }
}

fn pressure_thresholds(section: &mut Section) {
    let names = PRESSURE_THRESHOLDS.map(|(name, _)| name);
    section.only(&[&names[..], &["thresholds"]].concat());
    for name in names {
        if section
            .fields
            .get(name)
            .is_some_and(|value| pressure_setting(name, Some(value)).is_none())
        {
            section.report(name, "must be a number above 0, and at most 1 for a ratio");
        }
    }
}

fn budget(top: &mut Section) {
    top.check(
        &[
            "run_budget_usd",
            "daily_budget_usd",
            "monthly_budget_usd",
            "require_approval_above_usd",
        ],
        AMOUNT,
    );
    top.section("stage_budgets", |stages| stages.each(AMOUNT));
}

fn is_list(value: &Value, of: impl Fn(&Value) -> bool) -> bool {
    value.as_array().is_some_and(|items| items.iter().all(of))
}

fn is_stage(value: &Value) -> bool {
    value.as_str().and_then(Stage::parse).is_some()
}

fn is_group(value: &Value) -> bool {
    let ids = js::items(value);
    (1..=6).contains(&ids.len())
        && ids
            .iter()
            .enumerate()
            .all(|(index, id)| is_stage(id) && !ids[..index].contains(id))
}

/// One object in a settings file. A `null` in it counts as not set.
struct Section<'a> {
    prefix: String,
    fields: &'a Map<String, Value>,
    problems: &'a mut Vec<(String, String)>,
}

impl Section<'_> {
    fn section(&mut self, key: &str, check: impl FnOnce(&mut Section)) {
        match self.fields.get(key) {
            Some(Value::Object(fields)) => {
                check(&mut Section {
                    prefix: format!("{}{key}.", self.prefix),
                    fields,
                    problems: self.problems,
                });
            }
            None | Some(Value::Null) => {}
            Some(_) => self.report(key, "must be an object"),
        }
    }

    fn check(&mut self, keys: &[&str], (holds, expected): Expectation) {
        for key in keys {
            if self
                .fields
                .get(*key)
                .is_some_and(|value| !value.is_null() && !holds(value))
            {
                self.report(key, &format!("must be {expected}"));
            }
        }
    }

    fn each(&mut self, rule: Expectation) {
        self.check(
            &self.fields.keys().map(String::as_str).collect::<Vec<_>>(),
            rule,
        );
    }

    fn one_of(&mut self, key: &str, allowed: &[&str]) {
        if self
            .fields
            .get(key)
            .is_some_and(|value| !value.is_null() && !allowed.iter().any(|name| value == name))
        {
            self.report(key, &format!("must be one of {}", allowed.join(", ")));
        }
    }

    fn only(&mut self, known: &[&str]) {
        for key in self
            .fields
            .keys()
            .filter(|key| !known.contains(&key.as_str()))
        {
            self.report(key, "is not a name that RStack knows here");
        }
    }

    fn report(&mut self, key: &str, problem: &str) {
        let field = format!("{}{key}", self.prefix);
        self.problems
            .push((field.clone(), format!("`{field}` {problem}")));
    }
}
