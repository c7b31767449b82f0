//! Where a command would act: the cluster, workspace, account or server. No program is run to find out.
//!
//! Only what the call itself spells out is certain. The hook's environment is not the shell's, and a
//! settings file may change before the call runs, so a value from either is a guess.

mod cloud;
mod kubernetes;
mod reader;

use std::collections::BTreeMap;

use self::reader::{Reader, Setting};
use crate::core::guard::site::Site;

use crate::core::shell::{Certainty, Command};

/// The keys that an exception's `when` may name, besides `branch` and `folder`.
pub const KEYS: [&str; 9] = [
    "kube_context",
    "namespace",
    "terraform_workspace",
    "aws_profile",
    "aws_region",
    "gcloud_project",
    "azure_subscription",
    "docker_context",
    "database",
];

#[derive(Debug, Default)]
pub struct Context {
    pub values: BTreeMap<String, String>,
    /// For each key whose value is a guess, the words that would spell it out, such as `--profile dev`.
    pub guesses: BTreeMap<String, String>,
}

/// Why there is no telling where a command acts.
#[derive(Debug)]
pub struct Unknown(pub String);

/// The context of a command, or nothing if its program has none that we know of.
pub fn read(command: &Command, site: &Site) -> Option<Result<Context, Unknown>> {
    let read = match command.program.as_str() {
        "kubectl" | "helm" | "oc" => kubernetes::read,
        "terraform" | "tofu" => cloud::terraform,
        "aws" | "cdk" | "sam" => cloud::aws,
        "gcloud" | "gsutil" | "bq" => cloud::gcloud,
        "az" => cloud::azure,
        "docker" | "docker-compose" => cloud::docker,
        "psql" | "dropdb" | "mysql" | "mariadb" | "redis-cli" | "mongosh" => cloud::database,
        _ => return None,
    };
    for word in &command.arguments.words {
        // An expansion could turn out to be an option that names another context.
        if word.certainty == Certainty::Unknown && word.text.starts_with(['$', '`']) {
            return Some(Err(Unknown(format!("{} is not spelt out", word.text))));
        }
    }
    Some(read(&Reader { command, site }).map(Context::from_iter))
}

/// Whether Docker seems to work on this machine.
pub fn is_local_docker(command: &Command, site: &Site) -> bool {
    let Ok(settings) = cloud::docker(&Reader { command, site }) else {
        return false;
    };
    let is_local = |Setting { value, .. }: &Setting| {
        matches!(
            value.as_str(),
            "default" | "desktop-linux" | "rootless" | "orbstack" | "rancher-desktop"
        ) || value.starts_with("colima")
            || value.starts_with("unix://")
    };
    settings.iter().all(|(_, setting)| is_local(setting))
}

impl FromIterator<(&'static str, Setting)> for Context {
    fn from_iter<I: IntoIterator<Item = (&'static str, Setting)>>(settings: I) -> Self {
        let mut context = Self::default();
        for (
            key,
            Setting {
                value,
                words_to_add,
            },
        ) in settings
        {
            context.values.insert(key.to_owned(), value);
            if let Some(words) = words_to_add {
                context.guesses.insert(key.to_owned(), words);
            }
        }
        context
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::shell::{Script, ShellEnvironment};

    /// The context of a script's last command, with `?` after each guess.
    fn describe(script: &str) -> String {
        let home = tempfile::tempdir().unwrap();
        let minikube = "contexts:\n- context:\n    extensions:\n    - extension: {}\n      name: context_info\n    namespace: shop\n  name: minikube\ncurrent-context: minikube # local\n";
        for (name, text) in [
            (".kube/config", minikube),
            (
                ".config/gcloud/configurations/config_default",
                "[core]\nproject = dev\n",
            ),
            (
                ".azure/azureProfile.json",
                r#"{"subscriptions":[{"name":"dev","isDefault":true}]}"#,
            ),
            (
                "pod.yaml",
                "kind: Pod\n---\nkind: Service\nmetadata: {namespace: dev}\n",
            ),
            (
                "crd.yaml",
                "kind: Pod\n---\nkind: CustomResourceDefinition\n",
            ),
            (
                "prod.yaml",
                "kind: List\nitems:\n- kind: Pod\n  metadata: {namespace: prod}\n",
            ),
        ] {
            let path = home.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let site = Site {
            root: home.path().into(),
            home: Some(home.path().into()),
            environment: |name| (name == "AWS_PROFILE").then(|| "dev".to_owned()),
        };
        let script = Script::read(script, home.path(), ShellEnvironment::NOTHING);
        let Ok(context) = read(script.commands.last().unwrap(), &site).unwrap() else {
            return "unknown".to_owned();
        };
        let spell = |(key, value): (&String, &String)| {
            format!(
                "{key}={value}{}",
                if context.guesses.contains_key(key) {
                    "?"
                } else {
                    ""
                }
            )
        };
        Vec::from_iter(context.values.iter().map(spell)).join(" ")
    }

    #[test]
    fn only_what_a_call_spells_out_is_certain() {
        for (script, expected) in [
            ("aws s3 rb s3://a", "aws_profile=dev?"),
            (
                "aws s3 rb s3://a --force --profile prod --region eu-west-1",
                "aws_profile=prod",
            ),
            (
                "AWS_PROFILE=prod aws ec2 stop-instances --region eu-west-1",
                "aws_profile=prod aws_region=eu-west-1",
            ),
            ("gcloud run deploy web", "gcloud_project=dev?"),
            (
                "gcloud run deploy web --project=prod",
                "gcloud_project=prod",
            ),
            ("bq --project_id prod rm shop", "gcloud_project=prod"),
            ("az group delete -n web", "azure_subscription=dev?"),
            (
                "az group delete -n web --subscription prod",
                "azure_subscription=prod",
            ),
            ("terraform apply", "terraform_workspace=default?"),
            (
                "TF_WORKSPACE=dev terraform apply -auto-approve",
                "terraform_workspace=dev",
            ),
            ("docker compose down", "docker_context=default?"),
            (
                "DOCKER_HOST=tcp://me:hunter2@db docker volume rm a",
                "docker_context=tcp://db",
            ),
            (
                "kubectl delete pod a",
                "kube_context=minikube? namespace=shop?",
            ),
            (
                "kubectl --context minikube delete pod/a svc/b",
                "kube_context=minikube namespace=shop?",
            ),
            (
                "kubectl --context a -n dev apply -f pod.yaml",
                "kube_context=a namespace=dev",
            ),
            (
                "helm upgrade --install web . --kube-context a -n dev",
                "kube_context=a namespace=dev",
            ),
        ] {
            assert_eq!(describe(script), expected, "{script}");
        }
    }

    #[test]
    fn an_unknown_option_or_a_verb_that_reaches_further_makes_it_unknown() {
        for script in [
            "aws --prof prod s3 rb s3://a",
            "aws s3 rb s3://a --profile dev --prof prod",
            "aws s3 rb s3://a --profile dev --endpoint-url http://b",
            "gcloud projects delete prod --project dev",
            "gcloud run services delete projects/prod/services/a --project dev",
            "gsutil rm -r gs://prod",
            "bq --project_id dev rm prod.shop.orders",
            "gcloud --project dev container images delete gcr.io/prod/app",
            "gcloud --project dev iam service-accounts delete a@prod.iam.example",
            "AWS_PROFILE=dev AWS_DEFAULT_PROFILE=prod aws s3 rb s3://a",
            "bq --project_id dev rm prod:shop",
            "az vm delete --subscription dev --ids a",
            "az group delete --sub prod",
            "TF_WORKSPACE=dev terraform -chdir=prod apply",
            "TF_WORKSPACE=dev terraform workspace delete prod",
            "docker context use prod && docker compose down",
            "kubectl --context a --cluster prod delete pod a",
            "kubectl --context a --novel delete pod a",
        ] {
            assert_eq!(describe(script), "unknown", "{script}");
        }
        for rest in [
            "delete crd a",
            "delete pod,node a",
            "delete pod/a pv/b",
            "drain a",
            "apply -f crd.yaml",
            "apply -f prod.yaml",
            "apply -k .",
        ] {
            assert_eq!(
                describe(&format!("kubectl --context a -n dev {rest}")),
                "kube_context=a",
                "{rest}"
            );
        }
    }
}
