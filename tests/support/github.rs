//! A stand-in for `gh` that answers from files.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{Output, World, json_lines};

/// A reply is a file with one page a line. Like `gh`, it stops after the first unless asked.
const GH: &str = r#"#!/bin/sh
here=${0%/*} PATH=/usr/bin:/bin
echo "$PWD $GH_REPO$*" >> "$here/calls"
reply=$here/$(echo "${2%%\?*}" | sed 's|{owner}/{repo}|acme/shop|' | tr / _)
if [ -f "$reply.fails" ]; then tail -n +2 "$reply.fails" >&2; exit "$(head -n 1 "$reply.fails")"; fi
if [ ! -f "$reply" ]; then echo 'gh: Not Found (HTTP 404)' >&2; exit 1; fi
if [ "$3" = --paginate ]; then tr -d '\n' < "$reply"; else head -n 1 "$reply"; fi
"#;

pub fn comment(id: u64, association: &str, body: &str) -> Value {
    json!({
        "id": id, "body": body, "user": {"login": "account-1", "type": "User"},
        "author_association": association, "created_at": "2026-03-01T10:00:00Z",
    })
}

pub fn post(address: &str, title: &str, body: Option<&str>) -> Value {
    let number: u64 = address.rsplit('/').next().unwrap().parse().unwrap();
    let mut post = comment(number, "CONTRIBUTOR", "");
    post["html_url"] = json!(format!("https://github.com/{address}"));
    (post["title"], post["body"]) = (json!(title), json!(body));
    post
}

pub fn review(id: u64, state: &str, body: &str) -> Value {
    json!({
        "id": id, "state": state, "body": body, "user": {"login": "account-2", "type": "User"},
        "author_association": "MEMBER", "submitted_at": "2026-03-02T10:00:00Z",
    })
}

pub fn reply_file(path: &str) -> String {
    format!("bin/repos_acme_shop_{}", path.replace('/', "_"))
}

pub fn serve(world: &World, path: &str, pages: &[Value]) {
    world.write(&reply_file(path), json_lines(pages));
}

pub fn install_gh(world: &World) {
    fs::set_permissions(world.write("bin/gh", GH), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A pull request with nothing but a description. Most ids are 12, as different types may share one.
pub fn serve_pull_request(world: &World, body: &str) {
    install_gh(world);
    serve(world, "pulls/12", &[post("acme/shop/pull/12", "Bill weekly", Some(body))]);
    for list in ["comments", "reviews", "commits"] {
        serve(world, &format!("pulls/12/{list}"), &[json!([])]);
    }
    for list in ["comments", "timeline"] {
        serve(world, &format!("issues/12/{list}"), &[json!([])]);
    }
}

/// PATH holds the stand-in alone, so that a real `gh` is never found.
pub fn harvest(world: &World, args: &[&str]) -> Output {
    let call = world.call(&[&["harvest"], args].concat());
    call.env("PATH", world.path("bin")).env("GH_REPO", "other/repo").run()
}
