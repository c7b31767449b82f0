//! The context and the namespace of `kubectl`, `oc` and `helm`.

use serde_json::Value;

use super::Unknown;
use super::reader::{Reader, Setting, Settings, text};
use crate::core::base::js;

/// The options that are known to leave the cluster and the user as the context has them.
#[rustfmt::skip]
const OPTIONS: &[&str] = &[
    "--context", "--kube-context", "--kubeconfig", "-n", "--namespace", "-A", "--all-namespaces", "-f", "--filename",
    "-k", "--kustomize", "-R", "--recursive", "-l", "--selector", "--field-selector", "-o", "--output", "-c",
    "--container", "-p", "--patch", "--patch-file", "--type", "-i", "--stdin", "-t", "--tty", "-v", "--all", "--force",
    "--now", "--wait", "--timeout", "--request-timeout", "--grace-period", "--cascade", "--ignore-not-found",
    "--dry-run", "--overwrite", "--prune", "--server-side", "--force-conflicts", "--validate", "--record",
    "--replicas", "--to-revision", "--image", "--port", "--target-port", "--name", "--from", "--from-literal",
    "--from-file", "--from-env-file", "--min", "--max", "--cpu-percent", "--ignore-daemonsets",
    "--delete-emptydir-data", "--install", "--values", "--set", "--set-string", "--set-file", "--set-json",
    "--version", "--repo", "--atomic", "--cleanup-on-fail", "--create-namespace", "--reuse-values",
    "--reset-values", "--force-replace", "--no-hooks", "--keep-history", "--description", "--debug",
];

/// The kinds of object that live in a namespace, and their short names. Any other may be the cluster's.
#[rustfmt::skip]
const NAMESPACED: &[&str] = &[
    "all", "pod", "po", "deployment", "deploy", "replicaset", "rs", "statefulset", "sts", "daemonset", "ds", "job",
    "cronjob", "cj", "service", "svc", "ingress", "ing", "configmap", "cm", "secret", "persistentvolumeclaim", "pvc",
    "serviceaccount", "sa", "role", "rolebinding", "horizontalpodautoscaler", "hpa", "poddisruptionbudget", "pdb",
    "networkpolicy", "netpol", "resourcequota", "quota", "limitrange", "endpoints", "ep",
];

pub(super) fn read(reader: &Reader) -> Result<Settings, Unknown> {
    if let Some(option) = reader
        .options()
        .find(|option| !OPTIONS.contains(&option.name.as_str()))
    {
        return Err(Unknown::option(&option.name));
    }
    let is_helm = reader.command.program == "helm";
    if is_helm && reader.value(&[], &["HELM_KUBEAPISERVER"])?.is_some() {
        return Err(Unknown("HELM_KUBEAPISERVER names its cluster".to_owned()));
    }
    let configs = kubeconfigs(reader)?;
    let current = || {
        configs
            .iter()
            .find_map(|config| js::text(&config["current-context"]))
    };
    let context = if is_helm {
        reader.setting(&["--kube-context"], &["HELM_KUBECONTEXT"], current)?
    } else {
        reader.setting(&["--context"], &[], current)?
    };
    let context = context.ok_or_else(|| Unknown::unset("kube context"))?;

    let usual = || {
        let mut contexts = configs
            .iter()
            .flat_map(|config| js::items(&config["contexts"]));
        let own = contexts.find(|one| js::string(&one["name"]) == context.value);
        own.and_then(|own| js::text(&own["context"]["namespace"]))
            .or(Some("default".to_owned()))
    };
    let variables: &[_] = if is_helm { &["HELM_NAMESPACE"] } else { &[] };
    let mut namespace = reader.setting(&["--namespace", "-n"], variables, usual)?;
    if reader.command.has(&["-A", "--all-namespaces"]) {
        namespace = Some(Setting::certain("every namespace"));
    } else if !is_helm {
        namespace.take_if(|namespace| !stays_in(reader, &namespace.value));
    }
    let mut settings = vec![("kube_context", context)];
    settings.extend(namespace.map(|namespace| ("namespace", namespace)));
    Ok(settings)
}

/// In the order in which they take precedence.
fn kubeconfigs(reader: &Reader) -> Result<Vec<Value>, Unknown> {
    let files = match reader.value(&["--kubeconfig"], &["KUBECONFIG"])? {
        Some(list) => list
            .split(':')
            .map(|file| reader.path(file))
            .collect::<Result<_, _>>()?,
        None => vec![reader.folder(&[], &[], ".kube")?.join("config")],
    };
    Ok(files
        .iter()
        .filter_map(|file| serde_saphyr::from_str(&text(file)?).ok())
        .collect())
}

/// Whether every object that a `kubectl` command names is known to lie in this namespace.
fn stays_in(reader: &Reader, namespace: &str) -> bool {
    let mut has_manifest = false;
    for option in reader.options() {
        match option.name.as_str() {
            "-k" | "--kustomize" | "--prune" => return false,
            "-f" | "--filename" => {
                let manifest = reader
                    .value_of(option)
                    .and_then(|name| reader.path(&name))
                    .ok()
                    .and_then(|file| text(&file));
                let objects =
                    manifest.and_then(|text| serde_saphyr::from_multiple::<Value>(&text).ok());
                if !objects
                    .is_some_and(|objects| objects.iter().all(|object| lies_in(object, namespace)))
                {
                    return false;
                }
                has_manifest = true;
            }
            _ => {}
        }
    }
    let operands = Vec::from_iter(
        reader
            .command
            .arguments
            .operands()
            .map(|word| word.text.as_str()),
    );
    let objects = match operands.as_slice() {
        ["exec" | "run" | "cp", ..] => return true,
        ["rollout" | "set", _, objects @ ..] => objects,
        [
            "delete" | "apply" | "create" | "replace" | "patch" | "edit" | "scale" | "autoscale"
            | "expose" | "label" | "annotate",
            objects @ ..,
        ] => objects,
        _ => return false,
    };
    let Some(first) = objects.first() else {
        return has_manifest;
    };
    // Objects are named as `pod a b`, as `pod,svc a`, or as `pod/a svc/b`.
    let with_own_kind = objects
        .iter()
        .filter(|object| object.contains('/') && !object.contains('='));
    with_own_kind.chain([first]).all(|object| {
        object
            .split('/')
            .next()
            .unwrap_or_default()
            .split(',')
            .all(is_namespaced)
    })
}

fn lies_in(object: &Value, namespace: &str) -> bool {
    if object["kind"] == "List" {
        return js::items(&object["items"])
            .iter()
            .all(|item| lies_in(item, namespace));
    }
    let named = &object["metadata"]["namespace"];
    is_namespaced(&js::string(&object["kind"])) && (named.is_null() || named == namespace)
}

fn is_namespaced(kind: &str) -> bool {
    let kind = kind
        .trim_end_matches(".apps")
        .trim_end_matches(".batch")
        .to_lowercase();
    NAMESPACED
        .iter()
        .any(|known| matches!(kind.strip_prefix(known), Some("" | "s" | "es")))
}
