//! `efface leaks` and `forget --leaks`: secrets that the owner does not know about.

use std::fs;

use crate::support::databases::{database, open};
use crate::support::decode::files_holding;
use crate::support::planting::Plant;
use crate::support::transcripts::{Claude, Codex, Shape};
use crate::support::{CUT, Json, SECRET, Value, World, json, marker, place};

const WHICH: &str = "Which to forget: ";

fn github_token() -> String {
    ["gh", "p_", &"aB3dE6gH9".repeat(4)].concat()
}

fn npm_token() -> String {
    ["np", "m_", &"zY8xW5vU2".repeat(4)].concat()
}

#[track_caller]
fn leaks(world: &World, args: &[&str], exit: i32) -> Value {
    let output = world.run(&[&["leaks", "--json"], args].concat()).exits(exit);
    output
        .never_says(SECRET)
        .never_says(&github_token()[4..13])
        .never_says(&npm_token()[4..13])
        .json()
}

/// Three secrets in a file each, with the kinds that they are listed under.
fn three_secrets(world: &World) -> [(&'static str, String, Plant); 3] {
    [
        ("github-token", github_token(), "push with §\n"),
        ("npm-token", npm_token(), "publish with §\n"),
        ("password", SECRET.to_owned(), "DB_PASSWORD=§\n"),
    ]
    .map(|(kind, value, template)| {
        let plant = Plant::new(world, &format!("claude/debug/{kind}.txt"), template, &value);
        (kind, value, plant)
    })
}

#[test]
fn secrets_are_grouped_by_value_with_kind_places_and_count() {
    let world = World::new();
    let token = github_token();
    let chat =
        Claude::new(&world).user(format!("Push with {token}")).assistant(&token).save(&world);
    let rollout = Codex::new(&world, Shape::ItemsOnly).user(&token).save_compressed(&world);
    let debug = Plant::new(&world, "claude/debug/1.txt", "GH_TOKEN=§\n", &token);
    world.write("codex/log/1.log", format!("DB_PASSWORD={SECRET}\nDB_PASSWORD={}7\n", marker(0)));

    let reply = leaks(&world, &["--agents"], 1);
    let secrets = reply["secrets"].items();
    assert_eq!(
        secrets.iter().map(|secret| secret["number"].clone()).collect::<Vec<_>>(),
        [1, 2, 3]
    );
    let found = reply["secrets"].row("kind", "github-token");
    assert!(found["matches"] == 4 && found["is_login"] == false, "{found}");
    for (path, matches) in [(&chat, 2), (&rollout, 1), (&debug.path, 1)] {
        assert_eq!(found["places"].row("place", path)["matches"], matches);
    }
    debug.assert_untouched();

    let output = world.run(&["leaks", "--agents"]).exits(1).says("github-token").says("1.log");
    output.says("forget --leaks").never_says(&token[4..13]).never_says(SECRET);
    assert!(!world.holds(SECRET) && !world.holds(&token));
}

#[test]
fn one_value_is_one_secret_however_it_is_escaped() {
    let world = World::new();
    let setting = "DB_PASSWORD='plüm\"7Qx/5512'";
    world.write("claude/debug/1.txt", setting);
    Claude::new(&world).user(setting).user(json!({"command": setting}).to_string()).save(&world);
    let reply = leaks(&world, &["--agents"], 1);
    assert_eq!(reply["secrets"].items().len(), 1, "{reply}");
    assert_eq!(reply["secrets"][0]["matches"], 3);

    world
        .call(&["forget", "--leaks", "--agents"])
        .on_terminal()
        .answer(WHICH, "1\n")
        .confirm()
        .exits(0);
    assert!(files_holding(&world.path("claude"), "7Qx/5512").is_empty());
}

#[test]
fn the_store_is_searched() {
    let world = World::new();
    world.say(["It rains."]);
    // As stored by a version whose table lacked the shape.
    open(world.database()).execute("UPDATE sources SET text = ?1", [npm_token()]).unwrap();

    assert_eq!(leaks(&world, &[], 1)["secrets"].column("kind"), ["npm-token"]);
}

#[test]
fn a_secret_in_a_database_is_one_secret_however_the_pages_cut_it() {
    let world = World::new();
    let logs = database(&world, "codex/logs_2.sqlite", &github_token());
    let reply = leaks(&world, &["--agents"], 1);
    assert_eq!(reply["secrets"].items().len(), 1, "{reply}");
    place(&reply["secrets"].row("kind", "github-token")["places"], logs);
}

#[test]
fn masks_and_placeholders_are_no_leaks_and_unsearched_folders_are_named() {
    let world = World::new();
    world.say([&format!("Push with {}", github_token())]);
    world.write("orchard/.env", "API_KEY=<your-key>\nDB_PASSWORD=$DB_PASSWORD\n");
    world.write("claude/debug/1.txt", github_token());
    let reply = leaks(&world, &["--in", "."], 0);
    assert_eq!(reply["secrets"], json!([]));
    assert_eq!(reply["not_searched"], json!([world.path("claude")]));
    world.run(&["leaks"]).exits(0).says("--agents");
    world.call(&["forget", "--leaks"]).on_terminal().finish().exits(1).says("--agents");
}

#[test]
fn a_name_that_holds_a_secret_is_not_printed() {
    let world = World::new();
    world.write(&format!("claude/debug/{SECRET}.txt"), format!("DB_PASSWORD={SECRET}"));
    assert_eq!(leaks(&world, &["--agents"], 1)["secrets"].column("kind"), ["password"]);
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let world = World::new();
    let packed = zstd::encode_all(&b"It rains."[..], 0).unwrap();
    let damaged = world.write("codex/rollout-a.jsonl.zst", &packed[..packed.len() - 3]);
    let output = world.run(&["leaks", "--json", "--agents"]);
    assert!(!output.status.success(), "{output}");
    place(&output.json()["unreadable"], damaged);
}

#[test]
fn only_the_picked_secrets_are_forgotten() {
    let world = World::new();
    let secrets = three_secrets(&world);
    let listed = leaks(&world, &["--agents"], 1);
    let mut dialog =
        world.call(&["forget", "--leaks", "--agents"]).on_terminal().answer(WHICH, "1,3\n");
    assert_eq!(dialog.prompt(), 2);
    let output = dialog.confirm().exits(0);

    for (kind, value, plant) in &secrets {
        assert!(!output.mentions(value), "{output}");
        match listed["secrets"].row("kind", kind)["number"] == 2 {
            true => plant.assert_untouched(),
            false => plant.assert_cleaned(value),
        }
    }
    assert_eq!(leaks(&world, &["--agents"], 1)["secrets"].items().len(), 1);
}

#[test]
fn all_forgets_every_secret_also_where_no_rule_saw_it() {
    let world = World::new();
    let secrets = three_secrets(&world);
    let prose = Plant::new(&world, "claude/plans/shed.md", "The shed opens with §.\n", SECRET);
    world.say([&format!("The shed opens with {SECRET}.")]);
    assert!(world.holds(SECRET));

    world
        .call(&["forget", "--leaks", "--agents"])
        .on_terminal()
        .answer(WHICH, "all\n")
        .confirm()
        .exits(0);
    secrets.iter().for_each(|(_, value, plant)| plant.assert_cleaned(value));
    prose.assert_cleaned(SECRET);
    assert_eq!(world.texts(), [format!("The shed opens with {CUT}.")]);
    assert!(!world.holds(SECRET));
    assert_eq!(leaks(&world, &["--agents"], 0)["secrets"], json!([]), "filler is no secret");
}

#[test]
fn a_pick_is_not_yet_a_yes() {
    let world = World::new();
    let secrets = three_secrets(&world);
    let call = || world.call(&["forget", "--leaks", "--agents"]);
    call().stdin("all\n3\n").run().exits(3);
    call().on_terminal().answer(WHICH, "all\n").press("no\n").finish().exits(3);
    for keys in ["\n", "\x03", "\x04", "4\n", "0\n", "1,x\n"] {
        let output = call().on_terminal().answer(WHICH, keys).finish();
        assert!(matches!(output.status.code(), Some(2 | 3)), "{keys:?}: {output}");
    }
    secrets.iter().for_each(|(_, _, plant)| plant.assert_untouched());
}

#[test]
fn a_login_file_is_named_as_such_and_left_alone() {
    let world = World::new();
    let login = ["sk-", "ant-oat01-", &"kM4nP7qR1".repeat(5)].concat();
    let claude = r#"{"claudeAiOauth":{"accessToken":"§"}}"#;
    let logins = [
        Plant::new(&world, "claude/.credentials.json", claude, &login),
        Plant::new(&world, "codex/auth.json", r#"{"OPENAI_API_KEY":"§"}"#, marker(0) + "7q2"),
    ];
    let copy = world.write("claude/debug/1.txt", format!("sent {login}\n"));
    let other = Plant::new(&world, "claude/debug/2.txt", "§\n", github_token());

    let reply = leaks(&world, &["--agents"], 1);
    assert_eq!(reply["secrets"].row("kind", "anthropic-key")["is_login"], true);
    assert_eq!(reply["secrets"].row("kind", "github-token")["is_login"], false);
    for plant in &logins {
        assert!(reply["login_files"].to_string().contains(&plant.path), "{reply}");
    }

    let dialog = world.call(&["forget", "--leaks", "--agents"]).on_terminal();
    dialog.answer(WHICH, "all\n").confirm().says("login").never_says(&login);
    logins.iter().for_each(Plant::assert_untouched);
    other.assert_cleaned(&github_token());
    assert!(!fs::read_to_string(copy).unwrap().contains(&login));
}

#[test]
fn a_secret_that_no_row_holds_any_more_is_still_one_secret() {
    let world = World::new();
    let logs = database(&world, "codex/logs_2.sqlite", &github_token());
    open(&logs).execute_batch("PRAGMA secure_delete = OFF; DELETE FROM items").unwrap();
    assert_eq!(leaks(&world, &["--agents"], 1)["secrets"].column("kind"), ["github-token"]);
}

#[test]
fn only_a_file_in_an_agents_home_is_its_login() {
    let world = World::new();
    let setting = json!({"token": github_token()}).to_string();
    let own =
        ["orchard/auth.json", "orchard/.credentials.json"].map(|at| world.write(at, &setting));
    let login = world.write("codex/auth.json", &setting);
    let reply = leaks(&world, &["--agents", "--in", "."], 1);
    assert_eq!(reply["login_files"], json!([login]));
    own.iter().for_each(|path| _ = place(&reply["secrets"][0]["places"], path));

    let dialog = world.call(&["forget", "--leaks", "--json", "--agents", "--in", "."]);
    let reply = dialog.on_terminal().answer(WHICH, "all\n").confirm().exits(4).json();
    let why = place(&reply["remaining"], login)["why"].text();
    assert!(why.contains("log out") && !why.contains("--skip"), "{why}");
}

#[test]
fn a_forget_that_finds_no_secret_names_what_it_could_not_read() {
    let world = World::new();
    let packed = zstd::encode_all(&b"It rains."[..], 0).unwrap();
    let damaged = world.write("codex/rollout-a.jsonl.zst", &packed[..packed.len() - 3]);
    let reply = world.run(&["forget", "--leaks", "--json", "--agents"]).exits(1).json();
    place(&reply["remaining"], damaged);
}

#[test]
fn an_ordinary_word_is_forgotten_only_where_it_is_the_secret() {
    let world = World::new();
    let text =
        "PostgreSQL: require(\"postgres\") at postgres://postgres:§@localhost\nPGPASSWORD=§\n";
    let log = world.write("claude/debug/1.txt", text.replace('§', "postgres"));
    let said = "We moved to postgres, and PostgreSQL 17 is fine.";
    let chat = Claude::new(&world).user(said).save(&world);
    let before = fs::read(&chat).unwrap();
    world.say([said]);

    let reply = leaks(&world, &["--agents"], 1);
    assert!(
        reply["secrets"][0]["matches"] == 2 && reply["secrets"][0]["is_ordinary"] == true,
        "{reply}"
    );
    let dialog = world.call(&["forget", "--leaks", "--agents"]).on_terminal();
    dialog.answer(WHICH, "all\n").confirm().exits(0);
    assert_eq!(fs::read_to_string(log).unwrap(), text.replace('§', "________"));
    assert_eq!(fs::read(&chat).unwrap(), before);
    assert_eq!(world.texts(), [said]);
    leaks(&world, &["--agents"], 0);
}

#[test]
fn the_count_of_a_rare_value_has_every_copy_that_a_forget_takes() {
    let world = World::new();
    let log = world.write("claude/debug/1.txt", format!("DB_PASSWORD={SECRET}\nTry {SECRET}.\n"));
    let prose = world.write("claude/plans/shed.md", format!("It opens with {SECRET}.\n"));
    world.say([&format!("It opens with {SECRET}.")]);

    let reply = leaks(&world, &["--agents"], 1);
    assert_eq!(reply["secrets"][0]["matches"], 4, "{reply}");
    let preview = world.run(&["forget", "--leaks", "--agents", "--dry-run", "--json"]).json();
    for (path, matches) in [(&log, 2), (&prose, 1)] {
        assert_eq!(reply["secrets"][0]["places"].row("place", path)["matches"], matches);
        assert_eq!(preview["files"].row("path", path)["matches"], matches);
    }
}

#[test]
fn a_live_looking_key_comes_before_a_stock_password() {
    let world = World::new();
    let stock = "DB_PASSWORD=admin123\n".repeat(3);
    let chosen = "smtp://ann:Marigold2291@mail\n".repeat(2);
    world.write("claude/debug/1.txt", stock + &chosen + &npm_token());
    let reply = leaks(&world, &["--agents"], 1);
    assert_eq!(reply["secrets"].column("kind"), ["npm-token", "url-password", "password"]);
}

#[test]
fn a_secret_is_found_and_forgotten_inside_each_encoding() {
    use base64::Engine;

    let world = World::new();
    let text = format!("HOST=db.example\nDB_PASSWORD={SECRET}\nPORT=5432\n");
    let each = |spell: fn(u8) -> String| text.bytes().map(spell).collect::<String>();
    let wide = [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let files = [
        ("base64", base64::engine::general_purpose::STANDARD.encode(&text).into_bytes()),
        ("hex", each(|byte| format!("{byte:02x}")).into_bytes()),
        ("percent", each(|byte| format!("%{byte:02X}")).into_bytes()),
        ("utf16", wide.collect()),
        ("nested", json!({"a": json!({"b": text}).to_string()}).to_string().into_bytes()),
    ]
    .map(|(name, bytes)| world.write(&format!("claude/debug/{name}.txt"), bytes));

    let reply = leaks(&world, &["--agents"], 1);
    assert_eq!(reply["secrets"].column("kind"), ["password"], "{reply}");
    files.iter().for_each(|path| _ = place(&reply["secrets"][0]["places"], path));
    let dialog = world.call(&["forget", "--leaks", "--agents"]).on_terminal();
    dialog.answer(WHICH, "all\n").confirm().exits(0);
    leaks(&world, &["--agents"], 0);
}
