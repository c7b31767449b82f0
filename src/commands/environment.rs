//! What the process's environment says about the project, the caller and their credentials.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use secrecy::SecretString;

use crate::core::base::digest::SigningKey;
use crate::core::base::error::{self, AccessError, Code};
use crate::core::base::store::{self, Environment, LockTiming, ProjectPath, UserState};
use crate::core::base::{git, js, secrets};
use crate::core::rstack::pipeline::BridgeSearch;
use crate::core::trust::signatures::Signer;
use crate::ui::{CommandError, Result};

/// Each variable and what it does, for the manual.
pub const VARIABLES: [(&str, &str); 26] = [
    ("RSTACK_PROJECT_ROOT", "The project, when -C is not given."),
    (
        "RSTACK_APPROVAL_TOKEN_FILE",
        "A file that holds your operator token. It is read on each use.",
    ),
    (
        "RSTACK_APPROVAL_TOKEN",
        "Your operator token, when no file is named.",
    ),
    (
        "RSTACK_APPROVAL_SIGNING_KEY",
        "The key that signs approvals and the journal. It must be the one that the harness uses.",
    ),
    (
        "RSTACK_USER",
        "Your name where no token gives it. The default is git's user.name.",
    ),
    (
        "RSTACK_MANAGER_USERS",
        "Comma-separated managers, used only when the policy lists nobody. RSTACK_MANAGERS stands \
         in for it.",
    ),
    (
        "RSTACK_COCKPIT_CONTROLS",
        "1, true, yes or on turns the cockpit on.",
    ),
    (
        "RSTACK_REGISTRY_DIR",
        "Where --all-projects finds known-projects.json. The default is ~/.rstack.",
    ),
    (
        "RSTACK_LOCK_STALE_MS",
        "How long a lock may go without a heartbeat before it is taken over. The default is 10000.",
    ),
    (
        "RSTACK_VALIDATOR_HARNESS",
        "The harness that the built-in validator reports. RSTACK_HARNESS stands in for it.",
    ),
    (
        "RSTACKCTL_SSH_KEY",
        "The SSH key to sign with, as for ssh-keygen -f. The default is your own git \
         user.signingkey, when gpg.format is ssh.",
    ),
    (
        "RSTACKCTL_SSH_PROGRAM",
        "The program to run in place of ssh-keygen. With git's key, the default is your gpg.ssh.program.",
    ),
    ("RSTACKCTL_SIGNERS", "The default for --signers."),
    ("RSTACKCTL_REMOTE", "The default for --remote."),
    (
        "RSTACKCTL_LOCK_WAIT_MS",
        "How long to wait for a lock. The default is 5000 more than the stale time.",
    ),
    (
        "RSTACKCTL_BRIDGE",
        "The path of rstack-bridge, when it is not on PATH.",
    ),
    (
        "RSTACKCTL_PREVIOUS_SIGNING_KEY",
        "The key being replaced, for audit rekey.",
    ),
    (
        "RSTACKCTL_PAGER",
        "The pager for long content. The default is PAGER, then less. Empty turns it off.",
    ),
    (
        "RSTACKCTL_WEBHOOK_URL_FILE",
        "A file that holds the URL which notify posts to.",
    ),
    ("RSTACKCTL_WEBHOOK_URL", "That URL, when no file is named."),
    (
        "XDG_STATE_HOME",
        "Its folder rstackctl has your home project, the hook's log and the copies for \
         undo. The default is ~/.local/state.",
    ),
    (
        "XDG_CONFIG_HOME",
        "Its file rstackctl/rules.toml has your own rules. The default is ~/.config.",
    ),
    ("RSTACKCTL_WEBHOOK_FORMAT", "The default for --format."),
    (
        "HTTPS_PROXY",
        "The proxy for an https webhook. HTTP_PROXY, ALL_PROXY and NO_PROXY are read too, in either case.",
    ),
    (
        "SSL_CERT_FILE",
        "The certificate authorities that a webhook may use, in place of the system's.",
    ),
    ("NO_COLOR", "Turns colour off."),
];

pub fn settings() -> Environment {
    let defaults = Environment::default();
    let milliseconds = |name| {
        text(name)?
            .trim()
            .parse::<f64>()
            .ok()
            .and_then(|ms| Duration::try_from_secs_f64(ms / 1000.0).ok())
    };
    let stale = milliseconds("RSTACK_LOCK_STALE_MS")
        .filter(|stale| !stale.is_zero())
        .unwrap_or(defaults.lock_timing.stale);
    let wait = milliseconds("RSTACKCTL_LOCK_WAIT_MS")
        .unwrap_or(stale.saturating_add(Duration::from_secs(5)));
    let managers = text("RSTACK_MANAGER_USERS")
        .or_else(|| text("RSTACK_MANAGERS"))
        .unwrap_or_default();
    let switch = text("RSTACK_COCKPIT_CONTROLS")
        .unwrap_or_default()
        .trim()
        .to_lowercase();
    Environment {
        signing_key: text("RSTACK_APPROVAL_SIGNING_KEY").and_then(|key| SigningKey::new(&key)),
        managers: managers
            .split(',')
            .map(js::trim)
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect(),
        cockpit_controls: ["1", "true", "yes", "on"].contains(&switch.as_str()),
        harness: text("RSTACK_VALIDATOR_HARNESS")
            .or_else(|| text("RSTACK_HARNESS"))
            .unwrap_or(defaults.harness),
        lock_timing: LockTiming { stale, wait },
        clock: defaults.clock,
        user: user(),
        home_folder: env::home_dir(),
        variable: text,
        variables,
    }
}

fn variables() -> Vec<(String, String)> {
    let as_text = |(name, value): (OsString, OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    env::vars_os().filter_map(as_text).collect()
}

fn user() -> Option<UserState> {
    let folder = |variable, usual| {
        path(variable)
            .filter(|dir| dir.is_absolute())
            .or_else(|| Some(env::home_dir()?.join(usual)))
    };
    let state = folder("XDG_STATE_HOME", ".local/state")?;
    let config = folder("XDG_CONFIG_HOME", ".config").unwrap_or_else(|| state.clone());
    Some(UserState {
        folder: state.join("rstackctl"),
        rules: config.join("rstackctl/rules.toml"),
    })
}

pub fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|error| {
        CommandError::new(
            Code::Io,
            format!("cannot locate {}: {error}", path.display()),
        )
        .hint("give a path that exists")
    })
}

pub fn known_projects() -> error::Result<Vec<PathBuf>> {
    let registry = path("RSTACK_REGISTRY_DIR").or_else(|| Some(env::home_dir()?.join(".rstack")));
    registry.map_or(Ok(Vec::new()), |registry| store::known_projects(&registry))
}

/// The token in the environment. A file that is named but unusable is an error, never a reason to
/// try the variable.
pub fn token() -> error::Result<Option<SecretString>> {
    let Some(file) = path("RSTACK_APPROVAL_TOKEN_FILE") else {
        return Ok(text("RSTACK_APPROVAL_TOKEN").map(SecretString::from));
    };
    let fault = match ProjectPath::anywhere(&file).text() {
        Ok(Some(token)) if !js::trim(&token).is_empty() => return Ok(Some(token.into())),
        Ok(Some(_)) => "is empty".to_owned(),
        Ok(None) => "does not exist".to_owned(),
        Err(error) => format!(
            "cannot be used: {}",
            error
                .file()
                .map_or_else(|| error.to_string(), |file| file.fault.to_string())
        ),
    };
    Err(AccessError::TokenFile { file, fault }.into())
}

/// The SSH key that is named for us, or else the one that git signs with. A checkout's own settings
/// never count, since an agent can write them.
pub fn signer() -> error::Result<Option<Signer>> {
    let named_program = path("RSTACKCTL_SSH_PROGRAM");
    if let Some(key) = path("RSTACKCTL_SSH_KEY") {
        return Signer::new(&key, named_program.unwrap_or("ssh-keygen".into())).map(Some);
    }
    let settings = git::settings(
        Path::new("."),
        r"^(gpg\.(format|ssh\.program|ssh\.defaultkeycommand)|user\.signingkey)$",
        &["--type=path"],
    );
    let setting = |name| {
        settings
            .iter()
            .rfind(|setting| setting.is_user_level && setting.name == name)
            .map(|setting| setting.value.clone())
    };
    if setting("gpg.format").as_deref() != Some("ssh") {
        return Ok(None);
    }
    let of_command = || {
        let mut shell = std::process::Command::new("/bin/sh");
        let output =
            secrets::withhold_all(shell.args(["-c", &setting("gpg.ssh.defaultkeycommand")?]))
                .output()
                .ok()?;
        let first = String::from_utf8_lossy(&output.stdout)
            .lines()
            .next()?
            .trim_start_matches("key::")
            .to_owned();
        output.status.success().then(|| format!("key::{first}"))
    };
    let program = named_program
        .or(setting("gpg.ssh.program").map(PathBuf::from))
        .unwrap_or("ssh-keygen".into());
    setting("user.signingkey")
        .or_else(of_command)
        .map(|key| Signer::new(key.as_ref(), program))
        .transpose()
}

/// The link to the CI job that this runs in.
pub fn job_link() -> Option<String> {
    let on_github = || {
        Some(format!(
            "{}/{}/actions/runs/{}",
            text("GITHUB_SERVER_URL")?,
            text("GITHUB_REPOSITORY")?,
            text("GITHUB_RUN_ID")?
        ))
    };
    let link = on_github().or_else(|| {
        [
            "CI_JOB_URL",
            "BUILDKITE_BUILD_URL",
            "CIRCLE_BUILD_URL",
            "BUILD_URL",
        ]
        .into_iter()
        .find_map(text)
    })?;
    Some(store::remote::without_secrets(js::cut(&link, 500)))
}

/// A CI job's checkout is often on no branch.
pub fn job_branch() -> Option<String> {
    ["GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME"]
        .into_iter()
        .find_map(text)
}

/// The caller's name by their own account, as RStack finds it.
pub fn user_name(project: &Path) -> String {
    let name = |text: String| Some(js::trim(&text).to_owned()).filter(|name| !name.is_empty());
    text("RSTACK_USER")
        .and_then(name)
        .or_else(|| git::ask(project, &["config", "user.name"]).and_then(name))
        .unwrap_or_else(|| "unknown".to_owned())
}

pub fn webhook_url() -> Result<Option<SecretString>> {
    let Some(file) = path("RSTACKCTL_WEBHOOK_URL_FILE") else {
        return Ok(text("RSTACKCTL_WEBHOOK_URL").map(|url| js::trim(&url).into()));
    };
    let url = ProjectPath::anywhere(&file).text()?.ok_or_else(|| {
        CommandError::new(
            Code::Usage,
            "the file that RSTACKCTL_WEBHOOK_URL_FILE names does not exist",
        )
        .hint("put the webhook's URL in it")
    })?;
    Ok(Some(js::trim(&url).into()))
}

/// What belongs to the user, and to no project.
pub fn user_state() -> Result<UserState> {
    user().ok_or_else(|| {
        CommandError::new(Code::Usage, "there is no home folder to keep state in")
            .hint("set XDG_STATE_HOME")
    })
}

/// The path that this program was started by, which may be a link, and the file itself.
pub fn own_paths() -> Vec<PathBuf> {
    let typed = env::args_os()
        .next()
        .map(PathBuf::from)
        .filter(|typed| typed.components().count() > 1);
    typed
        .and_then(|typed| std::path::absolute(typed).ok())
        .into_iter()
        .chain(env::current_exe())
        .collect()
}

pub fn previous_signing_key() -> Option<SigningKey> {
    SigningKey::new(&text("RSTACKCTL_PREVIOUS_SIGNING_KEY")?)
}

pub fn bridge_search() -> BridgeSearch {
    let named = path("RSTACKCTL_BRIDGE").map(|named| absolute(&named).unwrap_or(named));
    BridgeSearch {
        named,
        path: search_path(),
    }
}

pub fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

pub fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

pub fn text(name: &str) -> Option<String> {
    path(name).map(|value| value.to_string_lossy().into_owned())
}
