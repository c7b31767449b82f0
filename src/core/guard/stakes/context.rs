//! Where a command would act: the cluster, workspace, account or server. It is read from options,
//! variables and files, and no program is run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::core::base::store::{ProjectPath, remote};
use crate::core::guard::effects::Site;
use crate::core::shell::{Arguments, Certainty, Command, Word, is_among};

pub const KEYS: &str = "kube_context namespace terraform_workspace aws_profile aws_region gcloud_project \
     azure_subscription docker_context database";

type Context = BTreeMap<String, String>;
/// The error says why there is no telling.
type Told<T> = Result<T, String>;

struct Reader<'a> {
    command: &'a Command,
    site: &'a Site,
}

/// Nothing, for a program that has no context that we know of.
pub fn of(command: &Command, site: &Site) -> Option<Told<Context>> {
    let read = match command.program.as_str() {
        "kubectl" | "helm" | "oc" => Reader::kubernetes,
        "terraform" | "tofu" => Reader::terraform,
        "aws" | "cdk" | "sam" => Reader::aws,
        "gcloud" | "gsutil" | "bq" => Reader::gcloud,
        "az" => Reader::azure,
        "docker" | "docker-compose" => Reader::docker,
        "psql" | "dropdb" | "mysql" | "mariadb" | "redis-cli" | "mongosh" => Reader::database,
        _ => return None,
    };
    // It could turn out to be an option that names another.
    if let Some(word) = command
        .arguments
        .words
        .iter()
        .find(|word| word.certainty == Certainty::Unknown && word.text.starts_with(['$', '`']))
    {
        return Some(Err(format!("{} is not spelt out", word.text)));
    }
    let pairs = read(&Reader { command, site });
    Some(pairs.map(|pairs| {
        pairs
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect()
    }))
}

/// Whether Docker is known to work on this machine.
pub fn is_local_docker(command: &Command, site: &Site) -> bool {
    let is_local = |name: &str| {
        is_among(
            "default desktop-linux rootless orbstack rancher-desktop",
            name,
        ) || name.starts_with("colima")
            || name.starts_with("unix://")
    };
    let context = Reader { command, site }
        .docker()
        .ok()
        .and_then(|mut pairs| pairs.pop()?.1);
    command.folders.iter().any(|folder| folder.is_some())
        && context.is_some_and(|name| is_local(&name))
}

type Pairs = Vec<(&'static str, Option<String>)>;

impl Reader<'_> {
    fn kubernetes(&self) -> Told<Pairs> {
        if let Some(option) =
            self.command
                .arguments
                .option(&["-s", "--server", "--cluster", "--kube-apiserver"])
        {
            return Err(format!("{} names its cluster", option.name));
        }
        if self.setting(&[], &["HELM_KUBEAPISERVER"])?.is_some() {
            return Err("HELM_KUBEAPISERVER names its cluster".to_owned());
        }
        let files = match self.setting(&["--kubeconfig"], &["KUBECONFIG"])? {
            Some(list) => list
                .split(':')
                .map(|file| self.path(file))
                .collect::<Told<_>>()?,
            None => Vec::from_iter(self.in_home(".kube/config")),
        };
        let config: Vec<_> = files.iter().filter_map(|file| text(file)).collect();
        let config = config.join("\n");
        let variables: &[_] = if self.command.program == "helm" {
            &["HELM_KUBECONTEXT"]
        } else {
            &[]
        };
        let context = self
            .setting(&["--context", "--kube-context"], variables)?
            .or_else(|| field(&config, "current-context"));
        let context = context.ok_or("no kube context is set")?;
        // Each context is an item of a list, with its name and any namespace.
        let items = config.split("\n- ").flat_map(|item| item.split("\n  - "));
        let own = items
            .filter(|item| item.contains("context:"))
            .find(|item| field(item, "name").as_ref() == Some(&context));
        let variables: &[_] = if self.command.program == "helm" {
            &["HELM_NAMESPACE"]
        } else {
            &[]
        };
        let namespace = match self.setting(&["-n", "--namespace"], variables)? {
            _ if self.command.has(&["-A", "--all-namespaces"]) => {
                Some("every namespace".to_owned())
            }
            _ if self.command.operand(1).is_some_and(|kind| {
                is_among(
                    "ns namespace namespaces",
                    kind.split('/').next().unwrap_or(kind),
                )
            }) =>
            {
                None
            }
            Some(named) => Some(named),
            None => Some(
                own.and_then(|item| field(item, "namespace"))
                    .unwrap_or("default".to_owned()),
            )
            .filter(|usual| self.manifests_stay_in(usual)),
        };
        Ok(vec![
            ("kube_context", Some(context)),
            ("namespace", namespace),
        ])
    }

    /// A manifest may name a namespace of its own.
    fn manifests_stay_in(&self, namespace: &str) -> bool {
        let Arguments { words, options, .. } = &self.command.arguments;
        let stays = |name: &Word| {
            let file = self.path(&name.text).ok().filter(|file| {
                !file.is_dir() && name.text != "-" && !name.text.contains(['*', ':', ','])
            });
            file.is_some_and(|file| {
                text(&file)
                    .unwrap_or_default()
                    .lines()
                    .filter(|line| line.contains("namespace"))
                    .all(|line| field(line, "namespace").as_deref() == Some(namespace))
            })
        };
        let mut manifests = options
            .iter()
            .filter(|option| is_among("-f --filename -k --kustomize", &option.name));
        self.command.program == "helm"
            || manifests.all(|option| {
                option
                    .value
                    .as_ref()
                    .or(words.get(option.at + 1))
                    .is_some_and(stays)
            })
    }

    fn terraform(&self) -> Told<Pairs> {
        let folder = self.path(&self.setting(&["-chdir"], &[])?.unwrap_or_default())?;
        let data = self
            .setting(&[], &["TF_DATA_DIR"])?
            .unwrap_or(".terraform".to_owned());
        let selected = || {
            Some(
                text(&folder.join(data).join("environment"))?
                    .trim()
                    .to_owned(),
            )
        };
        Ok(vec![(
            "terraform_workspace",
            self.setting(&[], &["TF_WORKSPACE"])?
                .or_else(selected)
                .or(Some("default".to_owned())),
        )])
    }

    fn aws(&self) -> Told<Pairs> {
        let of_key = self.setting(&[], &["AWS_ACCESS_KEY_ID"])?.map(|key| {
            format!(
                "the access key that ends in {}",
                &key[key.floor_char_boundary(key.len().saturating_sub(4))..]
            )
        });
        let profile = self
            .setting(&["--profile"], &[])?
            .or(of_key)
            .or(self.setting(&[], &["AWS_PROFILE", "AWS_DEFAULT_PROFILE"])?);
        Ok(vec![
            ("aws_profile", profile.or(Some("default".to_owned()))),
            (
                "aws_region",
                self.setting(&["--region"], &["AWS_REGION", "AWS_DEFAULT_REGION"])?,
            ),
        ])
    }

    fn gcloud(&self) -> Told<Pairs> {
        let folder = self
            .setting(&[], &["CLOUDSDK_CONFIG"])?
            .map(PathBuf::from)
            .or(self.in_home(".config/gcloud"))
            .unwrap_or_default();
        let active = self
            .setting(&["--configuration"], &["CLOUDSDK_ACTIVE_CONFIG_NAME"])?
            .or_else(|| text(&folder.join("active_config")));
        let configured = || {
            field(
                &text(&folder.join(format!(
                    "configurations/config_{}",
                    active.as_deref().unwrap_or("default").trim()
                )))?
                .replace(" =", ":"),
                "project",
            )
        };
        let project = self
            .setting(&["--project"], &["CLOUDSDK_CORE_PROJECT"])?
            .or_else(configured);
        Ok(vec![(
            "gcloud_project",
            Some(project.ok_or("no gcloud project is set")?),
        )])
    }

    fn azure(&self) -> Told<Pairs> {
        let folder = self
            .setting(&[], &["AZURE_CONFIG_DIR"])?
            .map(PathBuf::from)
            .or(self.in_home(".azure"))
            .unwrap_or_default();
        let profile = json(&folder.join("azureProfile.json"));
        let default = profile["subscriptions"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|one| one["isDefault"] == true);
        let name = self
            .setting(&["--subscription"], &[])?
            .or(default.and_then(|one| one["name"].as_str().map(String::from)));
        Ok(vec![(
            "azure_subscription",
            Some(name.ok_or("no Azure subscription is set")?),
        )])
    }

    fn docker(&self) -> Told<Pairs> {
        let folder = self
            .setting(&["--config"], &["DOCKER_CONFIG"])?
            .map(PathBuf::from)
            .or(self.in_home(".docker"))
            .unwrap_or_default();
        let current = || {
            json(&folder.join("config.json"))["currentContext"]
                .as_str()
                .map(String::from)
        };
        let named = self.setting(
            &["-c", "--context", "-H", "--host"],
            &["DOCKER_HOST", "DOCKER_CONTEXT"],
        )?;
        Ok(vec![(
            "docker_context",
            named.or_else(current).or(Some("default".to_owned())),
        )])
    }

    fn database(&self) -> Told<Pairs> {
        let words = &self.command.arguments.words;
        let names_otherwise = |word: &Word| {
            ["host=", "hostaddr=", "service="]
                .iter()
                .any(|key| word.text.contains(key) && !word.text.starts_with("--host="))
        };
        if words.iter().any(names_otherwise)
            || self.setting(&[], &["PGHOSTADDR", "PGSERVICE"])?.is_some()
        {
            return Err("it names its server in a way that we cannot follow".to_owned());
        }
        let url = words
            .iter()
            .find(|word| word.text.contains("://") && !word.text.contains(' '))
            .map(|word| remote::without_secrets(&word.text));
        let is_postgres = is_among("psql dropdb", &self.command.program);
        let host = self.setting(
            &["-h", "--host"],
            if is_postgres {
                &["PGHOST"]
            } else {
                &["MYSQL_HOST"]
            },
        )?;
        Ok(vec![(
            "database",
            Some(url.or(host).ok_or("it does not name its server")?),
        )])
    }

    /// The last of these options or else the first of these variables that is set.
    fn setting(&self, options: &[&str], variables: &[&str]) -> Told<Option<String>> {
        let arguments = &self.command.arguments;
        // Docker's own options stand before its verb, which has others of the same names.
        let end = arguments
            .operands
            .first()
            .filter(|_| self.command.program == "docker")
            .map_or(usize::MAX, |verb| verb.at);
        if let Some(option) = arguments
            .options
            .iter()
            .rfind(|option| option.at < end && options.contains(&option.name.as_str()))
        {
            let value = option
                .value
                .as_ref()
                .or(arguments.words.get(option.at + 1))
                .filter(|value| value.certainty == Certainty::Literal);
            return value
                .map(|value| Some(value.text.trim_start_matches('=').to_owned()))
                .ok_or(format!("its {} is not spelt out", option.name));
        }
        for name in variables {
            match self.command.exported.get(*name) {
                Some(None) => return Err(format!("it sets {name} in a way that we cannot follow")),
                Some(value) => return Ok(value.clone()),
                None if let Some(value) = (self.site.environment)(name) => return Ok(Some(value)),
                None => {}
            }
        }
        Ok(None)
    }

    fn path(&self, named: &str) -> Told<PathBuf> {
        Ok(self
            .command
            .folders
            .certain()
            .ok_or("there is no telling which folder it runs in")?
            .join(named))
    }

    fn in_home(&self, name: &str) -> Option<PathBuf> {
        Some(self.site.home.as_ref()?.join(name))
    }
}

fn text(file: &Path) -> Option<String> {
    ProjectPath::anywhere(file).text().ok()?
}

fn json(file: &Path) -> Value {
    text(file)
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default()
}

/// The first value of this key, in lines of `key: value`.
fn field(lines: &str, key: &str) -> Option<String> {
    let mut values = lines.lines().filter_map(|line| {
        line.trim()
            .trim_start_matches("- ")
            .strip_prefix(key)?
            .strip_prefix(':')
    });
    values
        .find_map(|value| {
            Some(value.trim().trim_matches(['"', '\''])).filter(|value| !value.is_empty())
        })
        .map(String::from)
}
