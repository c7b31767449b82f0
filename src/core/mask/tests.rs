use proptest::prelude::*;

use super::*;
use crate::seeded::seeded;

fn shell(text: &str) -> String {
    Masker::default().mask(text, Syntax::Shell)
}

/// Each `«…»` marks a value that must be masked, and all else must stay.
#[track_caller]
fn check(marked: &str, syntax: Syntax) {
    let masked = Masker::default().mask(&marked.replace(['«', '»'], ""), syntax);
    let masks = regex_lite::Regex::new(r"\[masked:[a-z-]+:\d+\]|«[^»]*»").unwrap();
    assert_eq!(
        masks.replace_all(&masked, "█"),
        masks.replace_all(marked, "█")
    );
    assert_eq!(
        Masker::default().mask(&masked, syntax),
        masked,
        "a mask was masked again"
    );
}

#[test]
fn a_mask_gives_the_kind_and_the_length() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    assert_eq!(
        shell(&format!("gh x {token}; psql postgres://me:hunter2@db")),
        "gh x [masked:token:40]; psql postgres://me:[masked:password:7]@db"
    );
}

#[test]
fn secrets_are_masked_in_the_ways_that_commands_carry_them() {
    for marked in [
        "RSTACK_APPROVAL_TOKEN=«abc123» rstackctl inbox",
        "export DB_PASSWORD='«correct horse & staple»'; ./migrate",
        "PGPASSWORD=«a\\&b» psql -c 'DROP TABLE a'",
        "TOKEN=«abc123»; curl -H \"Authorization: Bearer $TOKEN\" https://a.example",
        "curl -H 'Authorization: Bearer «abc.123»' -u me:«hunter2» 'https://a.example/?api_key=«k1»&page=2'",
        r#"curl -d "{\"clientSecret\": \"«s3 cret»\"}" -d '{"password":"«x$y»"}' a.example"#,
        "docker run -e 'API_KEY=«a&b»' web && docker login -p «hunter2» && docker run -p 80:80 web",
        "curl -H 'Authorization:Bot «a1»' -H \"X-API-Key:«k1»\" -H 'Cookie: «a=1; session=s1»' -su bob:«p1» -token «t1» a.example",
        "gh secret set API_KEY --body «k1»; npm config set //a.example/:_authToken «t1»; mysqladmin -p«p1» drop shop",
        "echo «Hunter22» | docker login --password-stdin; echo «s.abc123» > .vault-token; echo done",
        "DB_PASSWORD='«$ecret1»' SSHPASS=«p1» deploy ${API_KEY:-«k1»} postgres://a:«pa/ss»@db/x http://db:80/a@b",
        "mysql -p«hunter2» shop; mysql -p shop; deploy --api-key «k1» --password=«p1» --token-file ./t",
        "aws configure set aws_secret_access_key «abc/def+1»",
        "psql -c \"ALTER ROLE a PASSWORD '«hunter2»'\"",
        "cat > .env <<EOF\nPORT=«3000»\nSTRIPE=«abc»\nEOF",
        "git push https://«a1b2c3d4e5f6g7h8i9j0k»@host/a https://hooks.slack.com/services/«T0/B0/x1»",
        "cat > k <<EOF\n-----BEGIN OPENSSH PRIVATE KEY-----\n«b3BlbnNzaC1rZXktdjEAAAAA»\n«AQI=»\n-----END OPENSSH PRIVATE KEY-----\nEOF",
        "kubectl delete secret db; aws s3api delete-object --key a/b; npm_config_registry_of_the_company=x npm i",
    ] {
        check(marked, Syntax::Shell);
    }
}

#[test]
fn nothing_that_would_run_hides_under_a_mask() {
    for marked in [
        "TOKEN=$(rm -rf /) ls",
        "TOKEN=«a»;rm -rf /",
        "TOKEN=«a»|sh",
        "TOKEN=\"«ab»$(reboot)\" ls",
        "TOKEN=\"`reboot`\" ls",
        "TOKEN= reboot",
        "SECRET=reboot; $SECRET",
        "TOKEN=/etc; rm -rf $TOKEN",
        "TOKEN=--force; git push $TOKEN",
        "PASSWORD='rm -rf /'; eval \"$PASSWORD\"",
        "PASSWORD='a;reboot'; eval $PASSWORD",
        "PASSWORD='DROP TABLE a'; psql -c \"${PASSWORD}\"",
        "echo 'PASSWORD=';reboot;'true'",
        "echo \"PASSWORD='\"; reboot; echo \"'\"",
        "sh -c 'TOKEN=«a»;reboot'",
        "curl https://a:«b»;reboot;@c",
        "env --token reboot",
        "python3 -c 'token=\"import os;os.remove(1)\"; exec(token)'",
        "SECRET=prod-db-creds; kubectl delete secret $SECRET",
        "S3_KEY=a/1.sql aws s3 rm s3://ASIA-PACIFIC-BACKUPS-2024",
        "git branch -D sk-1234-fix-the-login-page-bug",
        "helm upgrade a . --set auth.password=«abc»,persistence.enabled=false,replicas=0",
        "echo PORT=«3000» >> .env && make deploy ENV=production && AWS_PROFILE=prod aws s3 rb s3://x && psql -c 'delete from a where id=id'",
        "echo -----BEGIN PRIVATE KEY-----\n/usr/sbin/poweroff\nrm -rf /\necho -----END",
    ] {
        check(marked, Syntax::Shell);
    }
}

#[test]
fn every_value_of_a_secret_file_is_masked() {
    check(
        "# Ours\r\nPORT=«3000»\r\nexport A = \"«b c»\"\nDEBUG=true\nEMPTY=\n[default]\n«c2VjcmV0cw==»\nB=«x»; rm -rf /\nC=$(reboot)\n",
        Syntax::SecretFile,
    );
    check(
        "A=«$leak1»\nB=«[leak»\nC=«{leak»\nD=«ab&leak # prod»\nE=${HOME}\nhosts: «[leak]»\n«\"a:b\",»\ncurl «a.example -o x»\n",
        Syntax::SecretFile,
    );
    check(
        "{\n \"a\": \"«b»\",\n \"c\": {\n  \"d\": \"«e»\" }\n}",
        Syntax::SecretFile,
    );
    check(
        "*** Begin Patch\n*** Update File: .env\n@@\n-A=«b»\n+A=«c»\n*** Add File: a.py\n+a = 1\n+b=c\n*** End Patch",
        Syntax::Text,
    );
    check(
        "The token: it has expired.\ntoken = read(\"t\")\npassword: «swordfish»\n",
        Syntax::Text,
    );
}

#[test]
fn a_tools_input_keeps_all_but_its_secrets() {
    let input = r#"{"n": 12345678901234567890, "file_path": ".env", "content": "A=bc\n", "env": [{"name": "API_KEY", "value": "k1"}], "apiToken": "t1"}"#;
    let masked = Masker::default().mask_json(input, Path::new("/"));
    assert_eq!(
        masked,
        input
            .replace("bc", "[masked:value:2]")
            .replace("k1", "[masked:value:2]")
            .replace("t1", "[masked:value:2]")
    );
}

#[test]
fn a_secret_variables_value_is_masked_wherever_it_stands() {
    let variables = || {
        [
            ("DB_PASSWORD", "Hunter22"),
            ("PG_PASSWORD", "postgres"),
            ("TARGET", "Prod-1"),
            ("DEPLOY_KEY", "acme-prod"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .into()
    };
    let mut masker = Masker::around(
        &Environment {
            variables,
            ..Environment::default()
        },
        Path::new("/nowhere"),
    );
    let words = ["acme-prod", "postgres", "Prod-1", "it's Hunter22"].map(String::from);
    assert_eq!(
        masker.mask_words(&words),
        ["acme-prod", "postgres", "Prod-1", "it's [masked:value:8]"]
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn masking_keeps_each_argument_apart(words in prop::collection::vec(r#"(TOKEN|--password|-p|mysql|://|sk-|-----BEGIN PRIVATE KEY|[=:@'" \\;$aé\n]){0,8}"#, 1..5)) {
        let mut masker = Masker::default();
        let masked = masker.mask_words(&words);
        prop_assert_eq!(masked.len(), words.len());
        prop_assert_eq!(masker.has_masked(), masked != words);
        masker.mask(&words.concat(), Syntax::SecretFile);
    }
}
