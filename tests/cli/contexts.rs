//! Only what a call spells out frees it.

use serde_json::json;

use crate::hook::ref_in;
use crate::world::*;

const RULES: &str = "../.config/rstackctl/rules.toml";

#[test]
fn a_guess_frees_nothing_and_the_agent_is_told_what_to_add() {
    let world = World::guarded().with("AWS_PROFILE", "dev");
    world.write(RULES, "[[exception]]\nrule = 'deploy'\ncommands = [{ run = 'aws *' }]\nwhen = { aws_profile = 'dev' }");
    let remove = "aws s3 rb s3://shop";
    let (decision, reason) = world.agent_tries(remove);
    assert_eq!(decision, "deny");
    assert!(reason.contains("add `--profile dev`"), "{reason}");
    assert_eq!(world.ok(&["--user", "inbox"])["items"], json!([]));
    assert_eq!(
        world.ok(&["hook", "test", remove])["stakes"]["likely"],
        json!(["aws_profile"])
    );

    assert_eq!(world.agent_tries(&format!("{remove} --profile dev")).0, "");
    for held in [
        "aws --prof prod s3 rb s3://shop",
        "aws --profile prod s3 rb s3://shop",
    ] {
        assert!(
            world
                .agent_tries(held)
                .1
                .contains("needs a person's approval"),
            "{held}"
        );
    }
}

#[test]
fn a_standing_approval_covers_only_a_call_that_spells_out_its_context() {
    let world = World::guarded();
    world.write("../.kube/config", "current-context: dev\n");
    let scale = "kubectl scale deployment web --replicas 2";
    let id = ref_in(&world.agent_tries(scale).1);
    assert!(
        world
            .run(&["approvals", "show", &id])
            .stdout
            .contains("Likely acts in kube context dev")
    );
    world.answer("approve", &id, &["--for", "1h"]);
    assert_eq!(world.agent_tries(scale).0, "allow");

    let again = "kubectl scale deployment web --replicas 3";
    assert!(
        world
            .agent_tries(again)
            .1
            .contains("add `--context dev --namespace default`")
    );
    assert_eq!(
        world
            .agent_tries(&format!("{again} --context dev --namespace default"))
            .0,
        "allow"
    );
}

#[test]
fn a_call_that_moves_elsewhere_first_is_not_where_it_seems() {
    let world = World::guarded();
    world.write(RULES, format!("[[exception]]\nrule = 'deploy'\ncommands = [{{ run = 'terraform *' }}]\nwhen = {{ folder = '{}' }}", world.root.display()));
    for (command, here) in [
        ("terraform apply", "pass"),
        ("terraform -chdir=prod apply", "ask"),
        ("docker compose down", "pass"),
        ("docker context use prod && docker compose down", "ask"),
    ] {
        assert_eq!(
            world.ok(&["hook", "test", command])["here"],
            here,
            "{command}"
        );
    }
}
