//! Resolving a remote's name or URL into what git needs in order to reach it.

use std::path::{Path, PathBuf};

use crate::core::base::error::{Error, Result};
use crate::core::base::git::{self};

const LOGIN: &str = r"^(http\.|credential\.|url\.|ssh\.|core\.(sshcommand|askpass)$)";

pub struct Address {
    /// The URL, which may hold credentials.
    pub(super) url: String,
    pub(super) settings: Vec<(String, String)>,
    /// The checkout in which the remote was named.
    pub(super) checkout: Option<PathBuf>,
}

impl Address {
    /// A name is looked up in the checkout around `folder`. Reading its settings runs nothing.
    pub fn find(typed: &str, folder: &Path) -> Result<Self> {
        // If git will not read the checkout, a remote's name must not be taken for a folder.
        let checkout = if typed.contains([':', '/']) {
            git::readable_worktree_root(folder).unwrap_or_default()
        } else {
            git::readable_worktree_root(folder)?
        };
        let urls = git::ask(
            folder,
            &["config", "--get-all", &format!("remote.{typed}.url")],
        );
        let named = urls.and_then(|urls| urls.lines().next().map(String::from));
        let top = if named.is_some() {
            checkout.clone()
        } else {
            None
        };
        // Git will run outside the checkout, where an `includeIf` of the user's would not apply.
        let mut login = git::settings(folder, LOGIN, &[]);
        login.retain(|setting| setting.is_user_level);
        if !login.is_empty() {
            let everywhere = git::settings(Path::new("/"), LOGIN, &[]);
            login.retain(|setting| !everywhere.contains(setting));
        }

        let mut address = Self {
            url: named.clone().unwrap_or(typed.to_owned()),
            settings: login
                .into_iter()
                .map(|setting| (setting.name, setting.value))
                .collect(),
            checkout,
        };
        let is_path = address
            .url
            .split('/')
            .next()
            .is_none_or(|start| !start.contains(':'));
        if is_path {
            let path = top.as_deref().unwrap_or(folder).join(&address.url);
            address.url = crate::core::base::store::normalise(&path)
                .to_string_lossy()
                .into_owned();
        }
        // Git would run a helper of that name, or the hooks of a repository that lies in the
        // checkout.
        let real = Path::new(address.url.trim_start_matches("file://")).canonicalize();
        let is_inside = top
            .zip(real.ok())
            .is_some_and(|(top, real)| real.starts_with(top));
        let scheme = address.url.split_once("://").map(|(scheme, _)| scheme);
        let is_helper = address
            .url
            .split(['/', '['])
            .next()
            .is_some_and(|start| start.contains("::"))
            || scheme.is_some_and(|scheme| {
                !["ssh", "git", "http", "https", "file", "git+ssh"].contains(&scheme)
            });
        let why = if typed.is_empty() || address.url.starts_with('-') {
            "that is no remote's name or URL"
        } else if named.is_some() && (is_inside || is_helper) {
            "the checkout names a program or a repository of its own for it; to use that, give the \
             URL itself"
        } else {
            return Ok(address);
        };
        Err(Error::Remote {
            url: address.public(),
            why: why.to_owned(),
        })
    }

    /// Also use the checkout's own way to log in, where a CI job keeps its credentials. That can
    /// name a program, so it is only for whoever is about to run the checkout's code anyway.
    pub fn with_login_of(mut self, folder: &Path) -> Self {
        let own = git::settings(folder, LOGIN, &[])
            .into_iter()
            .filter(|setting| !setting.is_user_level);
        // GitHub's checkout sets its token as a header for the whole host, which would win over a login in the URL.
        let has_login = self.login().is_some();
        let is_token = |setting: &git::Setting| {
            setting.name.ends_with(".extraheader")
                && setting.value.to_lowercase().starts_with("authorization:")
        };
        let own = own.filter(|setting| !(has_login && is_token(setting)));
        self.settings
            .extend(own.map(|setting| (setting.name, setting.value)));
        self
    }

    /// The server's URL with a name and a password, if it is reached over HTTP with a secret. A long name alone is a token.
    pub(super) fn login(&self) -> Option<String> {
        let (scheme, rest) = self
            .url
            .split_once("://")
            .filter(|(scheme, _)| scheme.starts_with("http"))?;
        let (login, host) = rest.split('/').next()?.rsplit_once('@')?;
        if login.contains(':') {
            return Some(format!("{scheme}://{login}@{host}"));
        }
        (login.len() >= 20).then(|| format!("{scheme}://{login}:@{host}"))
    }

    pub fn public(&self) -> String {
        without_secrets(&self.url)
    }
}

/// The text, with no login or query in any URL. Over HTTP the user's name may be the token, and
/// over SSH it is part of the address.
pub fn without_secrets(text: &str) -> String {
    let url =
        regex_lite::Regex::new(r"([a-z+]+://)(?:([^/\s:]*)[^/\s]*@)?([^\s?']*)(?:\?[^\s']*)?")
            .expect("the pattern is tested");
    let plain = |url: &regex_lite::Captures| match url.get(2) {
        Some(user) if url[1].contains("ssh") => format!("{}{}@{}", &url[1], user.as_str(), &url[3]),
        _ => format!("{}{}", &url[1], &url[3]),
    };
    url.replace_all(text, plain).into_owned()
}

/// Whether two URLs name one repository, perhaps over different protocols.
pub fn is_same(a: &str, b: &str) -> bool {
    host_and_path(a) == host_and_path(b)
}

pub fn host_and_path(url: &str) -> (String, String) {
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None if url.starts_with('/') => ("", url),
        None => url.split_once(':').unwrap_or(("", url)),
    };
    let host = host.rsplit('@').next().unwrap_or(host);
    (
        host.to_lowercase(),
        path.trim_matches('/').trim_end_matches(".git").to_owned(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_no_part_of_a_place() {
        for (url, public) in [
            (
                "https://job:s3@cret@git.example/a.git",
                "https://git.example/a.git",
            ),
            ("https://token@git.example/a@b", "https://git.example/a@b"),
            ("ssh://git:secret@git.example/a", "ssh://git@git.example/a"),
            ("git@git.example:a", "git@git.example:a"),
            ("https://git.example/a?token=b", "https://git.example/a"),
            (
                "no password for 'http://s%2B@git.example'",
                "no password for 'http://git.example'",
            ),
        ] {
            assert_eq!(without_secrets(url), public);
        }
    }

    #[test]
    fn one_repository_may_be_reached_in_several_ways() {
        assert!(
            is_same("git@git.example:team/a.git", "https://git.example/team/a")
                && is_same("/srv/a.git", "file:///srv/a.git/")
        );
        assert!(
            !is_same("https://git.example/team/a", "https://git.example/team/b")
                && !is_same("/srv/a", "ssh://host/srv/a")
        );
    }
}
