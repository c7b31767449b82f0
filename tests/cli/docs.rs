//! The manual's examples, run for real.

use regex_lite::Regex;

use crate::world::*;

#[test]
fn the_readme_shows_what_its_commands_print() {
    const AFTER_DEMO: &str = "## A coding agent";
    let readme = std::fs::read_to_string(source("README.md")).unwrap();
    let (demo, plain) = readme.split_once(AFTER_DEMO).unwrap();
    let real = [
        run_blocks(demo, &World::demo()),
        run_blocks(plain, &World::plain()),
    ];
    compare("README.md", &real.join(AFTER_DEMO));
}

#[test]
fn the_guide_does() {
    check_page("docs/guide.md", &World::demo());
}

#[test]
fn the_pages_on_calls_do() {
    check_page("docs/exec.md", &World::plain());
    check_page("docs/teams.md", &World::empty());
    check_page("docs/agents.md", &World::empty());
    let world = World::plain();
    world.write(
        ".rstack/ctl/rules.toml",
        blocks("docs/rules.md", "toml").concat(),
    );
    check_page("docs/rules.md", &world);
    assert_eq!(crate::hook::check(&world, "rules"), "ok");
}

#[test]
fn the_ci_jobs_wait_for_two_people_and_deploy() {
    for job in blocks("docs/teams.md", "yaml") {
        let team = crate::remote::Team::new();
        let runner = on_path(&team.job())
            .without("RSTACKCTL_REMOTE")
            .without("RSTACKCTL_SIGNERS");
        let (runner, notices) = crate::notify::with_webhook(&runner, &[]);
        runner.write("plan.txt", "Add a server.\n");
        // GitHub's checkout leaves the code repository's token in a header for the whole host.
        let address = team.serve();
        runner.sh(&format!(
            "git config http.http://{address}/.extraheader 'AUTHORIZATION: basic Y29kZTpvbmx5'"
        ));
        let variables = [
            ("TARGET", "production".into()),
            ("SIGNERS", runner.read(&team.signers)),
            ("RUNNER_TEMP", runner.outside().display().to_string()),
            ("GITHUB_ACTOR", "dev".into()),
            ("GITHUB_TRIGGERING_ACTOR", "ben".into()),
            ("GITLAB_USER_LOGIN", "ben".into()),
            (
                "GATES_URL",
                format!("http://job:gates-token@{address}/shop.git"),
            ),
            ("ALLOWED_SIGNERS", team.signers.clone()),
        ];
        let mut running = runner
            .program("sh")
            .args(["-ec", job.split_once("|\n").unwrap().1])
            .envs(variables)
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let id = team.desk.held_call();
        let shown = team.desk.show(&id);
        assert_eq!(
            serde_json::json!([
                shown["call"]["rule"]["approvals"],
                shown["call"]["rule"]["not_by"][0],
                shown["approval"]["requested_by"]
            ]),
            serde_json::json!([2, "ben", "ben"])
        );
        for name in ["ada", "cy"] {
            team.approve(name, &id);
        }
        assert!(running.wait().unwrap().success() && runner.marks() == 1);
        assert!(notices.recv().unwrap().contains("Deploy to production"));
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = std::fs::read_dir(source("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain(["README.md", "CHANGELOG.md"].map(source));
    for page in pages.filter(|page| page.extension().unwrap() == "md") {
        for link in Regex::new(r"\]\(([^):#]*)#?([\w-]*)\)")
            .unwrap()
            .captures_iter(&std::fs::read_to_string(&page).unwrap())
        {
            let target = if link[1].is_empty() {
                page.clone()
            } else {
                page.with_file_name(&link[1])
            };
            let anchor = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
            };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == link[2])
            };
            assert!(
                target.exists() && (link[2].is_empty() || has_heading()),
                "{page:?}: {}",
                &link[0]
            );
        }
    }
}

#[test]
fn the_manual_names_every_variable_that_the_man_pages_do() {
    let [page, manual] = ["man/rstackctl.1", "docs/configuration.md"]
        .map(|file| std::fs::read_to_string(source(file)).unwrap());
    let missing: Vec<_> = Regex::new("RSTACK[A-Z_]+")
        .unwrap()
        .find_iter(&page)
        .map(|name| name.as_str())
        .filter(|name| !manual.contains(name))
        .collect();
    assert_eq!(missing, [""; 0]);
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(source(page)).unwrap();
    Regex::new(&format!("(?s)```{language}\n(.*?)```"))
        .unwrap()
        .captures_iter(&text)
        .map(|block| block[1].to_owned())
        .collect()
}

fn on_path(world: &World) -> World {
    world.with(
        "PATH",
        format!(
            "{}:/usr/bin:/bin",
            std::path::Path::new(PROGRAM).parent().unwrap().display()
        ),
    )
}

fn check_page(page: &str, world: &World) {
    let written = std::fs::read_to_string(source(page)).unwrap();
    compare(page, &run_blocks(&written, world));
}

/// The text, with what its `console` blocks print when one shell runs them.
fn run_blocks(written: &str, world: &World) -> String {
    // A call's ref is random, so this stands for that of the page's one call.
    const CALL: &str = "5e0c1b7a93d4";
    let world = on_path(world)
        .with("COLUMNS", "80")
        .with("RSTACK_USER", "ben");
    let mut call = None::<String>;
    let home = world.root.parent().unwrap().to_str().unwrap();
    let mut run = |command: &str| {
        let typed = command.replace(CALL, call.as_deref().unwrap_or(CALL));
        let output = world.sh(&format!(
            "set +e; touch ~/shell; . ~/shell; {{ {typed}\n}} > ~/printed 2>&1; echo $? > ~/status; export -p > ~/shell; cat ~/printed"));
        let has_failed = world.read("../status") != "0\n";
        let shows_error = output.lines().any(|line| line.starts_with("error: "));
        assert_eq!(has_failed, shows_error, "{command}\n{output}");
        if command.contains(" exec ") && call.is_none() {
            call = Regex::new(r"show (\w{12})")
                .unwrap()
                .captures(&output)
                .map(|found| found[1].to_owned());
        }
        let output = output
            .replace(call.as_deref().unwrap_or(CALL), CALL)
            .replace(home, "/home/ada");
        format!(
            "$ {command}\n{output}{}",
            if output.is_empty() { "" } else { "\n" }
        )
    };
    let transcript = |block: &regex_lite::Captures| {
        format!(
            "```console\n{}```",
            block[1]
                .lines()
                .filter_map(|line| line.strip_prefix("$ "))
                .map(&mut run)
                .collect::<String>()
        )
    };
    Regex::new("(?s)```console\n(.*?)```")
        .unwrap()
        .replace_all(written, transcript)
        .into()
}

/// With `UPDATE_GENERATED=1`, a page that differs is replaced.
fn compare(page: &str, real: &str) {
    let written = std::fs::read_to_string(source(page)).unwrap();
    let steady = |text: &str| {
        let filters = crate::snapshots::FILTERS
            .iter()
            .chain(&[("5e0c1b7a93d4[0-9a-f]{52}", "[request]")]);
        filters.fold(text.to_owned(), |text, (pattern, with)| {
            Regex::new(pattern)
                .unwrap()
                .replace_all(&text, *with)
                .into()
        })
    };
    if std::env::var_os("UPDATE_GENERATED").is_some() && steady(&written) != steady(real) {
        return std::fs::write(source(page), real).unwrap();
    }
    assert_eq!(steady(&written), steady(real), "{page}");
}

#[test]
fn the_guides_loop_starts_the_agent_after_each_answer_until_the_run_is_done() {
    let world = World::new();
    // This stands in for an agent that notes its prompt, and finishes the run once it may.
    let agent = r#"claude() { echo "$2" >> ../prompts; case $2 in *"can go on"*) sed -i.old 's/PENDING/PASS/; s/PLANNED/DONE/' .rstack/runs/*/*.json ;;
        *) rstackctl approvals request plan.md --run $run ;; esac; }"#;
    let script = blocks("docs/guide.md", "sh")
        .into_iter()
        .find(|block| block.starts_with("while"))
        .unwrap();
    let mut running = on_path(&world)
        .program("sh")
        .args(["-c", &format!("run={RUN}; {agent}\n{script}")])
        .stdout(std::process::Stdio::null())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    world.answer("reject", "plan.md", &["-m", "Too dear"]);
    eventually(|| {
        (world.read("../prompts").contains("Too dear") && world.status_of("plan.md") == "pending")
            .then_some(())
    });
    world.approve("plan.md");
    assert!(running.wait().unwrap().success());
    assert_eq!(
        world.read("../prompts").matches("The RStack run").count(),
        2
    );
}
