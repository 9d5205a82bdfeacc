//! The manual is true: its references are the program's, its tour runs and its links resolve.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::cli::help::commands;
use crate::support::mcp::{Client, Era};
use crate::support::{Json, Value, World, program};

const REWRITE: &str = "EFFACE_REWRITE_DOCS";

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn read(relative: &str) -> String {
    fs::read_to_string(path(relative)).unwrap()
}

#[track_caller]
fn assert_ends_with_generated(page: &str, generated: &str) {
    let command = format!("{REWRITE}=1 cargo test --test program manual");
    let marker = format!("<!-- The rest is written by `{command}`. -->\n");
    let text = read(page);
    let (head, tail) = text.split_once(&marker).expect("the page has lost its marker");
    if std::env::var_os(REWRITE).is_some() {
        fs::write(path(page), format!("{head}{marker}{generated}")).unwrap();
    } else {
        assert!(tail == generated, "{page} is stale. Run `{command}`.");
    }
}

#[test]
fn the_cli_reference_is_the_programs_help() {
    let section = |(name, help): &(String, String)| {
        let paragraphs = help.trim_end().split("\n\n");
        let own = paragraphs.filter(|part| name == "efface" || !part.starts_with("Global options"));
        format!("\n## {name}\n\n```text\n{}\n```\n", own.collect::<Vec<_>>().join("\n\n"))
    };
    let sections: String = commands(&World::new()).iter().map(section).collect();
    assert_ends_with_generated("docs/cli.md", &sections);
}

#[test]
fn the_cli_reference_lists_exactly_the_error_codes() {
    let captured = |pattern: &str, text: &str| -> Vec<String> {
        let pattern = Regex::new(pattern).unwrap();
        pattern.captures_iter(text).map(|found| found[1].replace('_', "").to_lowercase()).collect()
    };
    let mut codes = captured(r"(?m)^    ([A-Z]\w+),$", &read("host/src/model/error.rs"));
    // A write that was not kept is reported as a success.
    codes.retain(|code| code != "notkept");
    assert!(!codes.is_empty());
    assert_eq!(captured(r"(?m)^\| `([a-z_]+)` \| \d \|", &read("docs/cli.md")), codes);
}

fn type_of(schema: &Value) -> String {
    let either = |names: Vec<String>| names.join(" or ");
    if let Some(values) = schema["enum"].as_array() {
        either(values.iter().map(|value| format!("`{}`", value.text())).collect())
    } else if let Some(schemas) = schema["anyOf"].as_array() {
        either(schemas.iter().map(type_of).collect())
    } else if schema["items"].is_object() {
        format!("list of {}", type_of(&schema["items"]))
    } else {
        schema["type"].as_str().unwrap_or("any").to_owned()
    }
}

fn argument_rows(prefix: &str, schema: &Value) -> String {
    let mut rows = String::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let required =
            schema["required"].as_array().is_some_and(|all| all.contains(&name.as_str().into()));
        let meaning = field["description"].as_str().unwrap_or_default().replace('|', r"\|");
        let required = if required { ", required" } else { "" };
        if name != "cwd" {
            rows += &format!("| `{prefix}{name}` | {}{required} | {meaning} |\n", type_of(field));
        }
        rows += &argument_rows(&format!("{prefix}{name}."), field);
        rows += &argument_rows(&format!("{prefix}{name}[]."), &field["items"]);
    }
    rows
}

#[test]
fn the_mcp_reference_is_the_servers_list() {
    let world = World::new();
    let mut page = String::new();
    for line in ["mcp", "mcp --tools agentmemory", "mcp --tools bilinc"] {
        page += &format!("\n## efface {line}\n");
        let server = world.call(&line.split(' ').collect::<Vec<_>>());
        for tool in Client::start(server, Era::Handshake).tools().items() {
            page += &format!("\n### {}\n\n{}\n", tool["name"].text(), tool["description"].text());
            let rows = argument_rows("", &tool["inputSchema"]);
            if !rows.is_empty() {
                page += &format!("\n| Argument | Type | Meaning |\n|---|---|---|\n{rows}");
            }
        }
    }
    assert_ends_with_generated("docs/mcp-tools.md", &page);
}

/// Each `sh` block runs on a terminal. A `text` block holds lines that the block before it prints.
#[test]
fn the_tour_runs_as_written() {
    const PASSWORD: &str = "plum-otter-4471";
    let world = World::new();
    crate::support::transcripts::Claude::new(&world).user("Prune the pears.").save(&world);
    let program = program();
    let search_path = format!("{}:/usr/bin:/bin", program.parent().unwrap().display());
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (page, mut printed, mut was_stored) =
        (read("docs/getting-started.md"), String::new(), false);
    for block in page.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        if language == "text" {
            for line in body.lines() {
                assert!(squeezed(&printed).contains(&squeezed(line)), "{line:?} in {printed}");
            }
            continue;
        }
        let call = world.shell(&format!("set -e\n{body}")).env("PATH", &search_path);
        let mut terminal = call.printing_to_terminal().on_terminal();
        if body.contains("--text") {
            terminal = terminal.type_words(PASSWORD);
        }
        let asks = body.contains("efface forget") || body.contains("efface demo");
        printed = if asks { terminal.confirm() } else { terminal.finish() }.exits(0).screen;
        was_stored |= world.store().exists() && world.holds(PASSWORD);
    }
    assert!(was_stored && !world.holds(PASSWORD));
}

fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// As GitHub makes them from headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_resolves_and_the_readme_lists_every_page() {
    let entries = fs::read_dir(path("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> =
        entries.filter(|page| page.extension() == Some("md".as_ref())).collect();
    let readme = read("README.md");
    for page in &pages {
        let name = page.file_name().unwrap().display();
        assert!(readme.contains(&format!("](docs/{name})")), "the README lacks {name}");
    }
    pages.push(path("README.md"));
    pages.extend(fs::read_dir(path("docs/agents")).unwrap().map(|entry| entry.unwrap().path()));

    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let mut broken = Vec::new();
    for page in &pages {
        for found in link.captures_iter(&prose(page)) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has = |anchor: regex::Match| anchors(&target).contains(&anchor.as_str().to_owned());
            if !target.exists() || !found.get(2).is_none_or(has) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
