//! Pull requests, through a stand-in for `gh` that answers from files.

use std::fs;

use crate::support::github::{
    comment, harvest, post, reply_file, review, serve, serve_pull_request,
};
use crate::support::mcp::{Client, Era};
use crate::support::records::decision;
use crate::support::{Json, SECRET, Value, World, json};

const URL: &str = "https://github.com/acme/shop/pull/12";

fn bare_pull_request(body: &str) -> World {
    let world = World::new();
    serve_pull_request(&world, body);
    world
}

fn counts(world: &World) -> [Value; 3] {
    let reply = harvest(world, &["12", "--json"]).exits(0).json();
    ["added", "unchanged", "forgotten"].map(|count| reply[count].clone())
}

fn calls(world: &World) -> String {
    fs::read_to_string(world.path("bin/calls")).unwrap_or_default()
}

#[test]
fn every_part_and_page_is_stored_with_its_author() {
    let world = bare_pull_request("Why.\r\nFixes #3");
    let mut bot = comment(13, "MEMBER", "Coverage is up");
    bot["user"] = json!({"login": "checks[bot]", "type": "Bot"});
    let mut deleted = comment(14, "NONE", "On the last page");
    deleted["user"] = Value::Null;
    serve(
        &world,
        "issues/12/comments",
        &[json!([comment(12, "OWNER", "Mondays"), bot]), json!([deleted])],
    );
    let reviews = [
        review(12, "COMMENTED", "Mind leap years"),
        review(13, "APPROVED", ""),
        review(14, "PENDING", "Draft"),
    ];
    serve(&world, "pulls/12/reviews", &[json!(reviews)]);
    serve(&world, "pulls/12/comments", &[json!([comment(12, "MEMBER", "Off by one")])]);
    let commit = json!({"message": "Send on Mondays", "author": {"date": "2026-02-28T09:00:00Z"}});
    serve(&world, "pulls/12/commits", &[json!([{"sha": "ab12", "author": {}, "commit": commit}])]);
    serve(
        &world,
        "issues/12/timeline",
        &[json!([
            {"event": "committed", "sha": "ab12", "message": "Send on Mondays"},
            {"event": "commented", "id": 12, "body": "Mondays"},
            {"event": "merged", "id": 12, "commit_id": "cd34", "actor": {"login": "account-2"}},
        ])],
    );
    serve(&world, "issues/3", &[post("acme/shop/issues/3", "Bills are late", None)]);
    serve(&world, "issues/3/comments", &[json!([comment(15, "NONE", "Here too")])]);

    let reply = harvest(&world, &["12", "--json"]).exits(0).json();
    let line = |source: &Value| {
        let text = world.read(source["ref"].text())["text"].take();
        let association = source["association"].as_str().unwrap_or("-");
        format!(
            "{} {} {association} {}",
            source["kind"].text(),
            source["author"].text(),
            text.text()
        )
    };
    assert_eq!(
        reply["sources"].items().iter().map(line).collect::<Vec<_>>(),
        [
            "pr_body person CONTRIBUTOR Bill weekly\n\nWhy.\nFixes #3",
            "pr_comment person OWNER Mondays",
            "pr_comment bot - Coverage is up",
            "pr_comment person NONE On the last page",
            "pr_event person MEMBER account-2 approved the pull request",
            "review person MEMBER Mind leap years",
            "review_comment person MEMBER Off by one",
            "commit_message person - Send on Mondays",
            "pr_event person - account-2 merged the pull request as cd34",
            "issue_body person CONTRIBUTOR Bills are late",
            "issue_comment person NONE Here too",
        ]
    );
    let sources = world.sources();
    assert_eq!(sources.column("session"), ["acme/shop#12"; 11]);
    assert_eq!(sources.row("kind", "review")["at"], "2026-03-02T10:00:00Z");
    harvest(&world, &["12"]).exits(0).says("0 added, 11 unchanged").never_says("Mondays");

    let by = |key, words| decision(key, &world.source_with(words));
    world.record(&[by("member", "Off by one"), by("bot", "Coverage"), by("visitor", "Here too")]);
    assert_eq!(
        world.states(),
        json!({"member": "active", "bot": "candidate", "visitor": "candidate"})
    );
}

#[test]
fn linked_issues_come_from_this_repository_alone() {
    let world = bare_pull_request("Closes #4, fixes #5, fixes #6, fixes acme/payroll#7. See #8.");
    let mut pull = post("acme/shop/pull/5", "A pull request", None);
    pull["pull_request"] = json!({});
    let linked = post("acme/shop/issues/3", "Linked", None);
    let mentions = [&linked, &linked, &pull, &post("acme/payroll/issues/9", "Foreign", None)].map(
        |issue| json!({"event": "cross-referenced", "source": {"type": "issue", "issue": issue}}),
    );
    serve(&world, "issues/12/timeline", &[json!(mentions)]);
    serve(&world, "issues/3", &[linked]);
    serve(&world, "issues/3/comments", &[json!([])]);
    serve(&world, "issues/5", &[pull]);
    serve(&world, "issues/6", &[post("acme/payroll/issues/1", "Moved away", None)]);

    harvest(&world, &["12"]).exits(0).says("#4 was not found");
    assert_eq!(world.texts()[1..], ["Linked"]);
    assert!(
        ["payroll", "issues/7", "issues/8", "issues/9"].iter().all(|p| !calls(&world).contains(p))
    );
}

#[test]
fn an_edit_is_a_revision_and_a_forgotten_item_stays_out() {
    let world = bare_pull_request("Why");
    let edit = |text: &str| {
        serve(
            &world,
            "issues/12/comments",
            &[json!([comment(1, "OWNER", &format!("{text} {SECRET}"))])],
        );
    };
    edit("Try");
    assert_eq!(counts(&world), [2, 0, 0]);
    edit("Please try");
    assert_eq!(counts(&world), [1, 1, 0]);
    assert!(world.holds(SECRET));

    let receipt = world.forget(&[&world.source_with("Please").reference]);
    assert_eq!(receipt["sources"].items().len(), 2);
    assert!(receipt["remaining"].column("place").contains(&URL), "{receipt}");
    edit("Do try");
    assert_eq!(counts(&world), [0, 1, 1]);
    assert!(!world.holds(SECRET));
}

#[test]
fn words_that_were_cut_stay_out() {
    let world = bare_pull_request(&format!("Try {SECRET} there"));
    counts(&world);
    assert!(world.holds(SECRET));
    world.forget(&[&world.source_with(SECRET).cut(SECRET)]);
    assert_eq!(counts(&world)[0], 0);
    assert!(!world.holds(SECRET));
}

#[test]
fn credentials_and_private_parts_are_never_stored() {
    let world =
        bare_pull_request(&format!("https://me:{SECRET}@example.com <private>{SECRET}</private>"));
    counts(&world);
    assert!(world.holds("Bill weekly") && !world.holds(SECRET));
}

#[test]
fn a_failure_at_the_last_request_stores_nothing() {
    let world = bare_pull_request("Why");
    let timeline = reply_file("issues/12/timeline");
    for broken in ["", "[{\"event\": ", &format!("[{{\"id\": \"{SECRET}\"}}]")] {
        world.write(&timeline, broken);
        let output = harvest(&world, &["12", "--json"]).exits(2).never_says(SECRET);
        assert_eq!(output.error_code(), "gh_failed");
    }
    for (failure, code) in [
        ("4\nTo get started with GitHub CLI, please run:  gh auth login", "gh_login"),
        ("1\ngh: Bad credentials (HTTP 401)", "gh_login"),
        ("1\ngh: API rate limit exceeded for user ID 1. (HTTP 403)", "rate_limited"),
        ("1\nerror connecting to api.github.com", "gh_failed"),
    ] {
        world.write(&format!("{timeline}.fails"), failure);
        assert_eq!(harvest(&world, &["12", "--json"]).exits(2).error_code(), code);
    }
    assert_eq!(harvest(&world, &["13", "--json"]).exits(1).error_code(), "not_found");
    fs::remove_file(world.path("bin/gh")).unwrap();
    assert_eq!(harvest(&world, &["12", "--json"]).exits(2).error_code(), "gh_missing");
    assert_eq!(world.sources(), json!([]));
}

#[test]
fn endless_or_crowded_replies_are_refused() {
    let world = bare_pull_request("Why");
    let refusal = || {
        let call = world.capped("harvest 12 --json");
        let path = format!("{}:/usr/bin:/bin", world.path("bin").display());
        let output = call.env("PATH", path).run().exits(2);
        assert_eq!(output.error_code(), "too_large");
        output
    };
    world.write(&reply_file("issues/12/timeline"), format!("[{}{{}}]", "{},".repeat(2 << 20)));
    refusal().says("100000 entries");
    world.write("bin/gh", "#!/bin/sh\nexec cat /dev/zero\n");
    refusal().says("128 MiB");
    assert_eq!(world.sources(), json!([]));
}

#[test]
fn every_spelling_names_the_same_pull_request() {
    let world = bare_pull_request("Why");
    for pr in ["12", " #12 ", "acme/shop#12", URL, &format!("{URL}/files?w=1#top"), &URL[8..]] {
        harvest(&world, &[pr]).exits(0).says("acme/shop#12");
    }
    assert_eq!(world.texts().len(), 1);
    let start = format!("{} api repos/", world.project().display());
    assert!(calls(&world).lines().all(|call| call.starts_with(&start)), "{}", calls(&world));
    assert!(calls(&world).contains("--hostname github.com"));
}

#[test]
fn nothing_else_reaches_gh() {
    let world = bare_pull_request("Why");
    for pr in [
        "",
        "0",
        "-12",
        "--method=DELETE",
        "12/merge",
        "12 13",
        "../..#1",
        "acme/..#1",
        "acme/.#1",
        "acme/shop/x#1",
        "acme/{branch}#1",
        "acme/shop?x#1",
        "https://-x/acme/shop/pull/1",
        "99999999999999999999",
        SECRET,
    ] {
        let output = harvest(&world, &["--json", "--", pr]).exits(2).never_says(SECRET);
        assert_eq!(output.error_code(), "usage", "{pr}");
    }
    assert_eq!(calls(&world), "");
}

#[test]
fn each_project_has_its_own_revisions_and_a_forgotten_item_stays_out_of_all() {
    let world = bare_pull_request("Why");
    let edit = |text| serve(&world, "issues/12/comments", &[json!([comment(1, "OWNER", text)])]);
    let into = |project| harvest(&world, &[URL, "--project", project, "--json"]).exits(0).json();
    edit(SECRET);
    counts(&world);
    harvest(&world, &["12", "--project", "other"]).exits(2).says("no repository");
    edit("Edited");
    let reply = into("other");
    assert!(reply["added"] == 2 && reply["unchanged"] == 0 && reply["warnings"] == json!([]));
    assert_eq!(into("other")["sources"], reply["sources"]);
    assert_eq!(counts(&world), [1, 1, 0]);

    assert!(world.holds(SECRET));
    world.forget(&[&world.source_with(SECRET).reference]);
    assert!(!world.holds(SECRET) && !world.holds("Edited"));
    assert_eq!(into("third")["forgotten"], 1);
}

#[test]
fn an_address_without_a_host_goes_to_the_projects_own() {
    for (host, is_named) in [("git.example.com", true), ("github.com-work", false)] {
        let world = bare_pull_request("Why");
        let remote = format!("[remote \"origin\"]\nurl = git@{host}:acme/shop.git\n");
        world.write("orchard/.git/config", remote);
        world.write("home/config/gh/hosts.yml", "git.example.com:\n    user: someone\n");
        let server = world.call(&["mcp"]).env("PATH", world.path("bin"));
        let client = Client::start(server, Era::Handshake);
        for pr in ["12", "acme/shop#12"] {
            harvest(&world, &[pr]).exits(0);
            client.call("harvest", json!({"pr": pr})).ok();
        }
        client.call("harvest", json!({"pr": URL})).fails("not in this project's repository");
        let calls = calls(&world);
        assert!(calls.lines().all(|call| call.ends_with(host) == is_named), "{calls}");
    }
}

#[test]
fn a_closed_pipe_ends_a_harvest_quietly() {
    let world = bare_pull_request("Send invoices on Mondays.");
    let output = crate::cli::help::into_closed_pipe(&world, "harvest 12", ">&4").run();
    assert_eq!(output.exits(0).stderr, "");
    assert_eq!(world.search("invoices").len(), 1);
}
