//! The commands that make a fixture: a little of everything that a store can hold.

use std::collections::BTreeMap;
use std::fs;

use super::fixture::{Exchange, Facts, Fixture, KEY_FILE, ORIGIN, migrations};
use crate::support::github::{comment, harvest, serve, serve_pull_request};
use crate::support::mcp::{Client, Era};
use crate::support::planting::backdate;
use crate::support::records::{decision, finding, successor, with};
use crate::support::rollouts::{Marks, Thread};
use crate::support::transcripts::{Claude, Codex, Shape, now};
use crate::support::{Json, World, files_under, json, json_lines, marker};

const NOTE: &str = "Next: the retry tests in upload.rs";
const PRESENT: &str = "Wqbrambtwk";
const REMEMBER: [&str; 9] = [
    "remember",
    "Staging is on port 5433",
    "--key",
    "port",
    "--pin",
    "--tag",
    "hosts",
    "--idempotency-key",
    "first-try",
];

/// The words that must not come back, each from another kind of item.
#[derive(Clone, Copy)]
enum Absent {
    Claude,
    ClaudeWithoutUuid,
    Codex,
    Line,
    Comment,
    Excerpt,
    Cut,
    Swept,
    OffTheRecord,
    InWindow,
}

impl Absent {
    const ERASED: [Self; 6] = [
        Self::Claude,
        Self::ClaudeWithoutUuid,
        Self::Codex,
        Self::Line,
        Self::Comment,
        Self::Excerpt,
    ];
    const OTHERS: [Self; 4] = [Self::Cut, Self::Swept, Self::OffTheRecord, Self::InWindow];

    fn word(self) -> String {
        marker(self as usize)
    }
}

pub fn live(format: u32) -> Fixture {
    // The store keeps paths, and this one is the same on every machine.
    let folder = tempfile::Builder::new().prefix("efface-fixture").rand_bytes(0).tempdir_in("/tmp");
    let world = World::within(folder.unwrap());
    world.clone_of(ORIGIN);
    sources(&world);
    records(&world);
    memories(&world);
    forgets(&world);
    projects(&world);
    privacy(&world);
    world.plant_vector(1, 1);
    world.plant_vector(128, 2);

    let export = world.run(&["export"]).exits(0).stdout;
    let key = world.store().join(KEY_FILE);
    assert_eq!(files_under(&world.store()), [world.database(), key.clone()]);
    let absent = Absent::ERASED.into_iter().chain(Absent::OTHERS).map(Absent::word);
    let facts = Facts {
        migrations: migrations(),
        inputs: inputs(&world),
        key: Some(hex::encode(fs::read(key).unwrap())),
        absent: absent.collect(),
        present: PRESENT.to_owned(),
        note: NOTE.to_owned(),
        repeats: repeats(),
        reads: Vec::new(),
    };
    let mut fixture =
        Fixture { format, database: fs::read(world.database()).unwrap(), export, facts };
    // The replies are taken as a test will get them: in another folder, with this one gone.
    drop(world);
    fixture.facts.reads = reads(&fixture.opened());
    fixture
}

fn sources(world: &World) {
    Claude::new(world)
        .user("Send invoices on Mondays.")
        .assistant("Mondays it is. Daily runs would be too noisy.")
        .marked(json!({"gitBranch": "billing"}))
        .assistant_block(json!({"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make bills"}}))
        .user("Send invoices on Tuesdays instead.")
        .user("Make that Wednesdays.")
        .user(format!("The café's door code is {} and it sticks in the rain.", Absent::Cut.word()))
        .user(Absent::Claude.word())
        .user("The ledger has two currencies.")
        .marked(json!({"uuid": "none"}))
        .user(Absent::ClaudeWithoutUuid.word())
        .marked(json!({"uuid": "none"}))
        .hook(world, "Stop", json!({}));
    let rollout = Codex::new(world, Shape::Paginated).user(&format!("The supplier is {PRESENT}."));
    rollout.assistant("Noted: 請求書 go by post.").user(&Absent::Codex.word()).save(world);
    let thread = Thread::new(world, Marks::Legacy).turn("Count the crates.", "Twelve.");
    thread.subagent().turn("task", "Two are empty.").save(world);
    let undo = json!({"type": "thread_rolled_back", "num_turns": 1});
    thread.turn("Sell them.", "Sold.").event(undo).save(world);
    world.json(&["import", "--agents"]);

    let line = |id, text: &str| json!({"id": id, "text": text, "session": "standup", "at": "2026-03-02T09:00:00Z"});
    world.import_lines(&[line("refunds", "Refunds take five days.")]);
    let lines = [
        line("refunds", "Refunds take three days."),
        line("slip", &Absent::Line.word()),
        json!({"id": "printer", "text": format!("The printer is {}.", Absent::Swept.word())}),
    ];
    world.json(&["import", &world.write("orchard/notes.jsonl", json_lines(&lines))]);
    let other =
        world.write("garden.jsonl", json_lines(&[json!({"id": "1", "text": "Mulch the beds."})]));
    world.json(&["import", &other, "--project", "garden"]);

    serve_pull_request(world, "One run a week is enough.");
    let comments =
        [comment(1, "MEMBER", "Mind leap years."), comment(2, "NONE", &Absent::Comment.word())];
    serve(world, "issues/12/comments", &[json!(comments)]);
    harvest(world, &["12"]).exits(0);

    let code = format!("fn bill_weekly() {{}}\n// {}\n", Absent::Excerpt.word());
    backdate(world.write("orchard/billing.rs", code).as_ref());
    world.json(&["excerpt", "billing.rs:1"]);
    world.json(&["excerpt", "billing.rs:2"]);
}

fn records(world: &World) {
    let said = |words: &str| world.source_with(words);
    let options = json!([
        {"text": "Weekly", "outcome": "chosen"},
        {"text": "Daily", "outcome": "rejected", "why": "Noise", "evidence": [said("noisy").evidence()]},
    ]);
    let extras =
        json!({"why": "Finance closes on Friday", "paths": ["billing.rs"], "options": options});
    let implements = with(said("bill_weekly").evidence(), json!({"role": "implements"}));
    world.record(&[
        with(decision("monday", &said("on Mondays")), extras),
        successor("tuesday", &said("Tuesdays"), "monday"),
        successor("wednesday", &said("Wednesdays"), "tuesday"),
        finding("door", &said("door code").quoting("sticks in the rain")),
        finding("bare", &said(&Absent::Claude.word())),
        finding("misquoted", &said("ledger").quoting("three currencies")),
        finding("refunds", &said("five days")),
        finding("currencies", &said("ledger")),
        finding("erased", &said("leap years")),
        finding(&Absent::Swept.word(), &said("printer").quoting("The printer")),
        with(finding("supplier", &said(PRESENT)), json!({"text": format!("We buy from {PRESENT}.")})),
        json!({"key": "weekly", "kind": "implementation", "text": "Billing is weekly.", "evidence": [implements]}),
    ]);
    let reason = said("three days").cited();
    let source = said("five days").reference;
    world.amend(with(
        said("three days").evidence(),
        json!({"op": "add_evidence", "record": "refunds"}),
    ));
    world.amend(
        json!({"op": "retract_evidence", "record": "refunds", "source": source, "reason": reason}),
    );
    world
        .amend(json!({"op": "withdraw", "record": "currencies", "reason": said("ledger").cited()}));
}

fn memories(world: &World) {
    world.json(&REMEMBER);
    world.json(&["remember", "Use the lift", "--key", "lift", "--lesson"]);
    world.json(&["remember", "The van is blue", "--key", "van"]);
    let limits = json!({"key": "limits", "value": {"retries": 3}, "metadata": {"by": "ops"}});
    let bilinc = Client::start(world.call(&["mcp", "--tools", "bilinc"]), Era::Handshake);
    assert_eq!(bilinc.json("commit_mem", limits)["success"], true);
    drop(bilinc);
    world.json(&["checkpoint", "create", "before the move"]);
    world.json(&["revise", "port", "Staging is on port 6000"]);
    world.json(&["retire", "lift", "--reason", "it broke"]);
}

fn forgets(world: &World) {
    for absent in Absent::ERASED {
        world.forget(&[&world.source_with(&absent.word()).reference, "--reason", "a slip"]);
    }
    let cut = Absent::Cut.word();
    world.forget(&[&world.source_with(&cut).cut(&cut), "erased"]);
    world.forget(&["--key", "van"]);
    world.forget_text(&Absent::Swept.word(), &["--keep-out"], 0);
    world.json(&["guard", "watch", &world.write("orchard/.env", "PORT=5432")]);
}

fn projects(world: &World) {
    world.repository("depot", "https://github.com/acme/depot");
    for name in ["shed", "barn"] {
        world.json(&["import", "../garden.jsonl", "--project", name]);
    }
    world.json(&["project", "rename", "barn", "loft"]);
    world.forget(&["--all", "--project", "loft"]);
    world.json(&["project", "merge", "shed", "../depot"]);
    world.git("depot", "remote set-url origin https://github.com/acme/stock");
    world.json_in("depot", &["status"]);
    world.json(&["exclude", "add", "../depot"]);
    world.json(&["remember", "Indent with tabs.", "--global"]);
}

fn privacy(world: &World) {
    world.json(&["exclude", "add", &world.folder("client")]);
    world.json(&["private", "start"]);
    Claude::new(world).user(Absent::InWindow.word()).marked(now()).hook(world, "Stop", json!({}));
    world.json(&["private", "stop"]);

    let session = Claude::new(world);
    session.hook(world, "UserPromptSubmit", json!({"prompt": "Off the record."}));
    let session = session.user("Off the record.").marked(now());
    session.assistant(&Absent::OffTheRecord.word()).marked(now()).hook(world, "Stop", json!({}));
    Claude::new(world).hook(world, "SessionStart", json!({"source": "clear"}));
    world.json(&["private", "note", NOTE]);
}

fn inputs(world: &World) -> BTreeMap<String, String> {
    let files = ["claude", "codex", "orchard", "bin"].map(|name| files_under(&world.path(name)));
    let entry = |file: &std::path::PathBuf| {
        let path = file.strip_prefix(world.path("")).unwrap().to_str().unwrap();
        (path.to_owned(), fs::read_to_string(file).unwrap())
    };
    let mut inputs: BTreeMap<_, _> = files.iter().flatten().map(entry).collect();
    inputs.retain(|path, _| !path.contains(".git") && path != "bin/gh" && path != "bin/calls");
    inputs
}

fn repeats() -> Vec<Exchange> {
    vec![
        Exchange::new(&["import", "--agents"], json!({"added": 0, "forgotten": 4})),
        Exchange::new(&["import", "notes.jsonl"], json!({"added": 0, "forgotten": 2})),
        Exchange::new(&["harvest", "12"], json!({"added": 0, "forgotten": 1})),
        Exchange::new(&["excerpt", "billing.rs:1"], json!({})),
        Exchange::new(&["excerpt", "billing.rs:2"], json!({"ref": null})),
        Exchange::new(&REMEMBER, json!({"key": "port", "replayed": true})),
    ]
}

/// None of these depends on the date, and each search has one hit, as ranking may change.
fn reads(world: &World) -> Vec<Exchange> {
    let (sources, records) = (world.sources(), world.json(&["list"])["records"].take());
    let refs = [sources.column("ref"), records.column("ref")].concat().join(",");
    let commands: [&[&str]; _] = [
        &["list"],
        &["list", "--sources"],
        &["list", "--sessions"],
        &["list", "--projects"],
        &["read", &refs],
        &["search", "finance", "--all"],
        &["search", "hosts"],
        &["search", "cafe", "--sources"],
        &["search", "請求", "--sources"],
        &["history", "port"],
        &["history", "lift"],
        &["history", "limits"],
        &["checkpoint", "list"],
        &["checkpoint", "diff", "1"],
        &["log"],
        &["log", "--check"],
        &["private", "status"],
        &["exclude", "list"],
    ];
    commands.map(|args| Exchange::new(args, world.json(args))).into()
}
