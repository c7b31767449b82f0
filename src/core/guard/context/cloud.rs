//! The contexts of Terraform, the three clouds, Docker and the database clients.

use std::path::Path;

use serde_json::Value;

use super::Unknown;
use super::reader::{Reader, Setting, Settings, text};
use crate::core::base::js;
use crate::core::base::store::remote;

pub(super) fn terraform(reader: &Reader) -> Result<Settings, Unknown> {
    // `-chdir` is among those refused: another folder's workspace of the same name is another workspace.
    reader.check_options(&[], &[], &["-state", "-state-out", "-backend-config"])?;
    if reader.command.operand(0) == Some("workspace") {
        return Err(Unknown::reaches_past("workspace"));
    }
    let data = reader.path(
        &reader
            .value(&[], &["TF_DATA_DIR"])?
            .unwrap_or(".terraform".to_owned()),
    )?;
    let selected = || {
        Some(
            text(&data.join("environment"))
                .map_or("default".to_owned(), |name| name.trim().to_owned()),
        )
    };
    only(
        "terraform_workspace",
        reader.setting(&[], &["TF_WORKSPACE"], selected)?,
    )
}

pub(super) fn aws(reader: &Reader) -> Result<Settings, Unknown> {
    reader.check_options(
        &["--profile", "--region"],
        &[
            "--output",
            "--query",
            "--debug",
            "--no-cli-pager",
            "--no-paginate",
        ],
        &["--endpoint-url", "--role-arn"],
    )?;
    let service = reader.command.operand(0);
    if matches!(service, Some("organizations" | "account"))
        || reader.value(&[], &["AWS_ENDPOINT_URL"])?.is_some()
    {
        return Err(Unknown::reaches_past("profile"));
    }
    // A key in the environment overrules a profile that is named there.
    if !reader.command.has(&["--profile"]) && reader.value(&[], &["AWS_ACCESS_KEY_ID"])?.is_some() {
        return Err(Unknown("AWS_ACCESS_KEY_ID decides its account".to_owned()));
    }
    let (profile, default) = (
        reader.value(&[], &["AWS_PROFILE"])?,
        reader.value(&[], &["AWS_DEFAULT_PROFILE"])?,
    );
    if !reader.command.has(&["--profile"])
        && profile.is_some()
        && default.is_some()
        && profile != default
    {
        return Err(Unknown(
            "AWS_PROFILE and AWS_DEFAULT_PROFILE differ".to_owned(),
        ));
    }
    let mut settings = only(
        "aws_profile",
        reader.setting(
            &["--profile"],
            &["AWS_PROFILE", "AWS_DEFAULT_PROFILE"],
            || Some("default".to_owned()),
        )?,
    )?;
    let is_global = matches!(
        service,
        Some("s3" | "s3api" | "iam" | "route53" | "cloudfront")
    ) || reader.command.program == "cdk";
    if !is_global
        && let Some(region) =
            reader.setting(&["--region"], &["AWS_REGION", "AWS_DEFAULT_REGION"], || {
                None
            })?
    {
        settings.push(("aws_region", region));
    }
    Ok(settings)
}

pub(super) fn gcloud(reader: &Reader) -> Result<Settings, Unknown> {
    let is_bq = reader.command.program == "bq";
    let option = if is_bq { "--project_id" } else { "--project" };
    reader.check_options(
        &[option, "--configuration"],
        &[
            "-q",
            "--quiet",
            "--format",
            "--region",
            "--zone",
            "--location",
            "--config",
        ],
        &["--flags-file", "--organization", "--folder", "--dataset_id"],
    )?;
    // A bucket, an image or an account may be another project's, and BigQuery takes `project.dataset` and SQL.
    let is_qualified = |name: &str| {
        name.contains(['@', ':'])
            || (name.contains('/') && !name.starts_with('.'))
            || (is_bq && name.matches('.').count() > 1)
    };
    let has_other_request = reader.has_word_with("projects/")
        || reader
            .command
            .arguments
            .operands()
            .any(|word| is_qualified(&word.text))
        || (is_bq && reader.command.operand(0) == Some("query"));
    let mut groups = reader.command.arguments.operands().take(2);
    if has_other_request
        || reader.command.program == "gsutil"
        || groups.any(|group| {
            matches!(
                group.text.as_str(),
                "projects" | "organizations" | "resource-manager" | "billing"
            )
        })
    {
        return Err(Unknown::reaches_past("project"));
    }
    let folder = reader.folder(&[], &["CLOUDSDK_CONFIG"], ".config/gcloud")?;
    let active = reader
        .value(&["--configuration"], &["CLOUDSDK_ACTIVE_CONFIG_NAME"])?
        .or_else(|| text(&folder.join("active_config")));
    let configured = || {
        let name = active.as_deref().unwrap_or("default").trim();
        let file = text(&folder.join(format!("configurations/config_{name}")))?;
        let (_, project) = file
            .lines()
            .filter_map(|line| line.split_once('='))
            .find(|(key, _)| key.trim() == "project")?;
        Some(project.trim().to_owned())
    };
    only(
        "gcloud_project",
        reader.setting(&[option], &["CLOUDSDK_CORE_PROJECT"], configured)?,
    )
}

pub(super) fn azure(reader: &Reader) -> Result<Settings, Unknown> {
    reader.check_options(
        &["--subscription"],
        &["--subnet"],
        &["--ids", "--scope", "--scopes"],
    )?;
    if reader.has_word_with("/subscriptions/")
        || matches!(
            reader.command.operand(0),
            Some("account" | "ad" | "rest" | "devops" | "repos")
        )
    {
        return Err(Unknown::reaches_past("subscription"));
    }
    let folder = reader.folder(&[], &["AZURE_CONFIG_DIR"], ".azure")?;
    let default = || {
        let profile = json(&folder.join("azureProfile.json"));
        js::text(
            &js::items(&profile["subscriptions"])
                .iter()
                .find(|one| one["isDefault"] == true)?["name"],
        )
    };
    only(
        "azure_subscription",
        reader.setting(&["--subscription"], &[], default)?,
    )
}

pub(super) fn docker(reader: &Reader) -> Result<Settings, Unknown> {
    let folder = reader.folder(&["--config"], &["DOCKER_CONFIG"], ".docker")?;
    let current = || {
        js::text(&json(&folder.join("config.json"))["currentContext"])
            .or(Some("default".to_owned()))
    };
    let context = reader.setting(
        &["--context", "-c", "-H", "--host"],
        &["DOCKER_HOST", "DOCKER_CONTEXT"],
        current,
    )?;
    only("docker_context", context.map(without_login))
}

pub(super) fn database(reader: &Reader) -> Result<Settings, Unknown> {
    let words = Vec::from_iter(
        reader
            .command
            .arguments
            .words
            .iter()
            .map(|word| word.text.as_str()),
    );
    let names_server = |word: &&str| {
        !word.starts_with("--host=")
            && ["host=", "hostaddr=", "service="]
                .iter()
                .any(|key| word.contains(key))
    };
    if words.iter().any(names_server) || reader.value(&[], &["PGHOSTADDR", "PGSERVICE"])?.is_some()
    {
        return Err(Unknown(
            "it names its server in a way that we cannot follow".to_owned(),
        ));
    }
    if let Some(short) = reader
        .options()
        .find(|option| matches!(option.name.as_str(), "--ho" | "--hos"))
    {
        return Err(Unknown::option(&short.name));
    }
    let variable = if matches!(reader.command.program.as_str(), "psql" | "dropdb") {
        "PGHOST"
    } else {
        "MYSQL_HOST"
    };
    let server = match words
        .iter()
        .find(|word| word.contains("://") && !word.contains(' '))
    {
        Some(url) => Some(without_login(Setting::certain(*url))),
        None => reader.setting(&["-h", "--host"], &[variable], || None)?,
    };
    match server {
        Some(server) => Ok(vec![("database", server)]),
        None => Err(Unknown("it does not name its server".to_owned())),
    }
}

/// A context of one setting, which must be there.
fn only(key: &'static str, setting: Option<Setting>) -> Result<Settings, Unknown> {
    Ok(vec![(
        key,
        setting.ok_or_else(|| Unknown::unset(&key.replace('_', " ")))?,
    )])
}

/// For a value that may be a URL, which `--context` would not take.
fn without_login(setting: Setting) -> Setting {
    if !setting.value.contains("://") {
        return setting;
    }
    let url = remote::without_secrets(&setting.value);
    match setting.words_to_add {
        Some(_) => Setting::guess(url, "-H"),
        None => Setting::certain(url),
    }
}

fn json(file: &Path) -> Value {
    text(file)
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default()
}
