//! The programs that are only swept, the shells' histories, and the rows that the owner adds.

use std::fs;
use std::os::unix::fs::symlink;

use rusqlite::params;
use sha2::{Digest, Sha256};

use crate::support::databases::{assert_sound, database, open};
use crate::support::planting::Plant;
use crate::support::{Json, SECRET, Value, World, json, place, scan};

const SETTINGS: &str = "home/config/efface/settings.toml";

/// From the home folder. The tests' `XDG_CONFIG_HOME` is `config`, and so on.
const TEXTS: &[(&str, &str)] = &[
    ("Cursor", ".cursor/projects/shop/agent-transcripts/a/a.jsonl"),
    ("Cursor", ".cursor/plans/a.plan.md"),
    ("Cursor", ".cursor/projects/shop/terminals/1.txt"),
    ("Claude Desktop", "config/Claude/local-agent-mode-sessions/a/b/local_1/.claude/history.jsonl"),
    ("Cursor CLI", ".cursor/prompt_history.json"),
    ("VS Code", "config/Code/User/workspaceStorage/9f/chatSessions/a.jsonl"),
    (
        "VS Code",
        "Library/Application Support/Code/User/globalStorage/emptyWindowChatSessions/a.json",
    ),
    (
        "VS Code",
        ".vscode-server-insiders/data/User/workspaceStorage/3/GitHub.copilot-chat/transcripts/a",
    ),
    ("Cline", ".cline/data/user_input_history.jsonl"),
    ("Cline", "config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks/17/ui_messages.json"),
    ("Cline", ".cline/data/sessions/a/a.messages.json"),
    ("Roo Code", ".config/Cursor/User/globalStorage/rooveterinaryinc.roo-cline/tasks/a/api.json"),
    ("Qwen Code", ".qwen/projects/shop/chats/a.jsonl"),
    ("Roo Code", ".vscode-mock/global-storage/tasks/a/api.json"),
    ("Roo Code", ".roo/cli-history.json"),
    ("Qwen Code", ".qwen/tmp/9f/logs.json"),
    ("Qwen Code", ".qwen/tmp/9f/run_shell_command_1.output"),
    ("Qwen Code", ".qwen/projects/shop/subagents/a/a.jsonl"),
    ("Qwen Code", ".qwen/todos/a.json"),
    ("Zed", "config/zed/conversations/a.zed.json"),
    ("Goose", "data/goose/projects.json"),
    ("claude-mem", ".claude-mem/corpora/a.corpus.json"),
    ("Amp", "data/amp/threads/T-1.json"),
    ("Amp", "cache/amp/logs/cli.log"),
    ("Goose", ".local/state/goose/logs/llm_request.0.jsonl"),
    ("Claude Desktop", "config/Claude/local-agent-mode-sessions/a/b/local_1/audit.jsonl"),
    (
        "Claude Desktop",
        "config/Claude/local-agent-mode-sessions/a/b/local_1/.claude/projects/p/a.jsonl",
    ),
    ("claude-mem", ".claude-mem/logs/worker.log"),
    ("agentmemory", ".agentmemory/standalone.json"),
];
const DATABASES: &[(&str, &str)] = &[
    ("Cursor", "config/Cursor/User/globalStorage/state.vscdb"),
    ("VS Code", "config/Code/User/workspaceStorage/5a/state.vscdb"),
    ("VS Code", "config/Code/User/globalStorage/github.copilot-chat/session-store.db"),
    ("Cursor", ".cursor/ai-tracking/ai-code-tracking.db"),
    ("Windsurf", "config/Windsurf/User/globalStorage/state.vscdb"),
    ("Zed", "data/zed/db/0-stable/db.sqlite"),
    ("Goose", "data/goose/sessions/sessions.db"),
    ("claude-mem", ".claude-mem/claude-mem.db"),
    ("mem0", ".mem0/history.db"),
];
const BYSTANDERS: &[&str] = &[
    "orchard/.cursor/chats/a.json",
    "home/.cursor/extensions/acme/main.js",
    "home/.vscode/extensions/saoudrizwan.claude-dev/main.js",
    "home/config/Code/User/settings.json",
    "home/config/Code/User/workspaceStorage/7c/acme.tool/a.json",
    "home/config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/a/checkpoints/a.txt",
    "home/config/Claude/local-agent-mode-sessions/a/b/local_1/outputs/a.txt",
    "home/config/Claude/local-agent-mode-sessions/skills-plugin/a/b/skills/a.md",
    "home/.cline/data/secrets.json",
    "home/.qwen/settings.json",
    "home/data/amp/secrets.json",
    "home/.bash_history",
];

fn plant(world: &World, relative: &str) -> Plant {
    Plant::new(world, relative, "{\"text\":\"it is § today\"}\n", SECRET)
}

fn names(list: &Value) -> Vec<&str> {
    list.items().iter().map(Json::text).collect()
}

#[test]
fn each_programs_store_is_found_and_swept_and_nothing_beside_it() {
    let world = World::new();
    let texts = TEXTS.iter().map(|(title, path)| (*title, plant(&world, &format!("home/{path}"))));
    let texts: Vec<_> = texts.collect();
    let databases: Vec<_> = (DATABASES.iter())
        .map(|(title, path)| (*title, database(&world, &format!("home/{path}"), SECRET)))
        .collect();
    let zed = world.write("home/data/zed/threads/threads.db", "");
    let thread = zstd::encode_all(json!({"text": SECRET}).to_string().repeat(9).as_bytes(), 3);
    open(&zed).execute_batch("CREATE TABLE threads (id TEXT, data BLOB)").unwrap();
    open(&zed).execute("INSERT INTO threads VALUES ('a', ?1)", [thread.unwrap()]).unwrap();
    let bystanders: Vec<_> = BYSTANDERS.iter().map(|path| plant(&world, path)).collect();
    let mut all: Vec<_> = texts.iter().map(|(title, text)| (*title, &text.path)).collect();
    all.extend(databases.iter().map(|(title, path)| (*title, path)).chain([("Zed", &zed)]));

    let (unasked, found) = (world.verify(SECRET, &[], 0), world.verify(SECRET, &["--agents"], 1));
    assert_eq!(found["found"].items().len(), all.len(), "{found}");
    assert_eq!(found["not_searched"], json!(["the shells' histories (bash)"]));
    let preview = world.with_words(SECRET, &["forget", "--agents", "--dry-run"]).run();
    preview.exits(0).says("Files of Qwen Code, transcripts").says("can write the words again");
    let reply = world.forget_text(SECRET, &["--agents"], 0);
    for (title, path) in all {
        assert!(names(&unasked["not_searched"]).contains(&title), "{unasked}");
        assert!(names(&found["searched"]).contains(&title), "{found}");
        assert_eq!(reply["files"].row("path", path)["program"], title);
    }
    world.verify(SECRET, &["--agents"], 0);
    texts.iter().for_each(|(_, text)| text.assert_cleaned(SECRET));
    for (_, path) in &databases {
        assert!(scan(path.rsplit_once('/').unwrap().0.as_ref(), &[SECRET]).is_empty(), "{path}");
        assert_sound(&open(path));
    }
    let thread =
        open(&zed).query_row("SELECT data FROM threads", [], |row| row.get::<_, Vec<u8>>(0));
    let thread = String::from_utf8(zstd::decode_all(&thread.unwrap()[..]).unwrap()).unwrap();
    assert!(thread.contains("forgotten") && !thread.contains(SECRET), "{thread}");
    bystanders.iter().for_each(Plant::assert_untouched);
}

#[test]
fn a_store_that_is_not_safe_to_change_is_listed_with_its_own_remedy() {
    let world = World::new();
    let chat = world.write("home/.cursor/chats/9f/a/store.db", "");
    let blob = json!({"role": "user", "content": SECRET}).to_string();
    let insert = "INSERT INTO blobs VALUES (?1, ?2)";
    open(&chat).execute_batch("CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB)").unwrap();
    open(&chat).execute(insert, params![hex::encode(Sha256::digest(&blob)), blob]).unwrap();
    let text = |path: &str| plant(&world, &format!("home/{path}")).path;
    let stores = [
        (chat, "quit Cursor"),
        (database(&world, "home/.claude-mem/chroma/chroma.sqlite3", SECRET), "Chroma"),
        (text("config/Claude/IndexedDB/a.leveldb/000003.log"), "LevelDB"),
        (text("data/agentmemory/state_store.db/a.bin"), "with agentmemory"),
        (text(".agentmemory/snapshots/state.json"), "snapshots"),
        (text(".mem0/vector_store.db"), "mem0's vector store"),
        (text("data/zed/threads/threads-db.1.mdb/data.mdb"), "quit Zed"),
    ];
    let contents = || Vec::from_iter(stores.iter().map(|(path, _)| fs::read(path).unwrap()));
    let before = contents();
    plant(&world, "home/data/amp/threads/T-1.json");

    let found = world.verify(SECRET, &["--agents"], 1);
    // Granting them a second time makes them no safer.
    let reply = world.forget_text(SECRET, &["--agents", "--in", "../home"], 4);
    for (path, remedy) in &stores {
        place(&found["found"], path);
        assert!(place(&reply["remaining"], path)["why"].text().contains(remedy), "{reply}");
    }
    assert_eq!(reply["remaining"].items().len(), stores.len(), "{reply}");
    // Nor does naming a folder around one, or a file in it.
    for named in ["../home", &stores[2].0] {
        plant(&world, "notes/a.json");
        world.forget_text(SECRET, &["--in", named, "--in", "../notes"], 4);
    }
    assert!(contents() == before);
}

#[test]
fn mem0s_vectors_are_listed_where_tmp_is_the_temporary_folder() {
    let world = World::new();
    // The world lies under /tmp, so the script carries the program and a home across the mount.
    let script = format!(
        r#"exec 3<"$1"; shift; mount -t tmpfs tmpfs /tmp; cd /tmp; mkdir -p h/.mem0 qdrant/c
        : >h/.mem0/history.db; echo {SECRET} | tee words >qdrant/c/storage
        exec env -i HOME=/tmp/h /proc/self/fd/3 "$@""#
    );
    let args = ["forget", "--text-file", "words", "--agents", "--dry-run"];
    let Some(call) = world.call_with_mounts(&script, &args) else { return };
    call.run().exits(0).says("/tmp/qdrant/c/storage: it is in mem0's vector store");
}

#[test]
fn a_store_that_cannot_be_seen_whole_is_named_and_changes_no_exit() {
    let world = World::new();
    world.write("home/config/Claude/IndexedDB/a.blob/1", b"\xff\x06\0\0sNaPpY and so on");
    let reply = world.verify(SECRET, &["--agents"], 0);
    let [named] = names(&reply["not_searched"])[..] else { panic!("{reply}") };
    assert!(named.contains("IndexedDB (Claude Desktop: LevelDB"), "{named}");
}

#[test]
fn no_variable_or_link_leads_out_of_the_home_folder_or_into_a_project() {
    let world = World::new();
    world.write("home/shop/.git/HEAD", "ref: refs/heads/main\n");
    let left =
        ["away/threads/T-1.json", "away/projects/p/chats/a.jsonl", "home/shop/mem/logs/a.log"]
            .map(|path| plant(&world, path));
    world.folder("home/data/goose");
    symlink(world.path("away"), world.path("home/data/amp")).unwrap();
    symlink(world.path("home"), world.path("home/data/goose/sessions")).unwrap();
    let moved = plant(&world, "tmp/cline/sessions/a.json");
    let call = (world.with_words(SECRET, &["forget", "--json", "--agents"]))
        .env("QWEN_HOME", world.path("away"))
        .env("CLAUDE_MEM_DATA_DIR", world.path("home/shop/mem"))
        .env("CLINE_DATA_DIR", world.path("tmp/cline"));
    let named = call.on_terminal().confirm().exits(0).json()["not_searched"].to_string();
    for why in ["Amp: it is outside", "Qwen Code: it is outside", "mem: it is in a project"] {
        assert!(named.contains(why), "{named}");
    }
    assert!(named.contains("Goose: it is all of the home"), "{named}");
    left.iter().for_each(Plant::assert_untouched);
    moved.assert_cleaned(SECRET);
}

#[test]
fn more_workspaces_than_open_files_are_searched() {
    let world = World::new();
    for n in 0..300 {
        plant(&world, &format!("home/config/Code/User/workspaceStorage/{n}/chatSessions/a.json"));
    }
    let call = world.shell("ulimit -n 128; exec \"$EFFACE\" verify --agents --json --text-file -");
    assert_eq!(call.stdin(SECRET).run().exits(1).json()["found"].items().len(), 300);
}

#[test]
fn a_forget_by_ref_leaves_the_other_programs_and_names_them() {
    let world = World::new();
    let text = format!("The gate's password is {SECRET} from today on.");
    let [said] = world.say([&text]);
    let thread = Plant::new(&world, "home/data/amp/threads/T-1.json", "[\"§\"]", &text);
    world.write("home/.bash_history", "ls\n");
    assert_eq!(world.forget(&[&said.reference, "--agents"])["not_searched"], json!(["Amp"]));
    thread.assert_untouched();
    world.run(&["forget", "--session", "a", "--shells"]).exits(2).says("--text");
}

#[test]
fn leaks_reads_the_programs_and_the_shells_each_under_its_flag() {
    let world = World::new();
    let line = format!("export DB_PASSWORD={SECRET}\n");
    let log = world.write("home/.claude-mem/logs/a.log", &line);
    let history = world.write("home/.zsh_history", format!(": 1700000000:0;{line}"));
    for (flag, path, other) in [("--agents", log, "--shells"), ("--shells", history, "--agents")] {
        let reply = world.run(&["leaks", flag, "--json"]).exits(1).never_says(SECRET).json();
        assert_eq!(reply["secrets"][0]["places"].column("place"), [&path]);
        world.run(&["leaks", flag]).exits(1).says(other);
    }
}

#[test]
fn every_shells_history_is_swept() {
    let world = World::new();
    let histories = [
        (".bash_history", "[ -f a ] && echo \"\n{ login §; }\n"),
        (".bash_sessions/9F.historynew", "login §\n"),
        (".zsh_history", ": 1700000000:0;login §\n"),
        ("zsh/.zsh_sessions/9F.history", "login §\n"),
        ("data/fish/fish_history", "- cmd: login §\n  when: 1700000000\n"),
        ("commands", "#1700000000\nlogin §\n"),
    ]
    .map(|(path, text)| Plant::new(&world, &format!("home/{path}"), text, SECRET));
    let atuin = database(&world, "home/data/atuin/history.db", SECRET);
    database(&world, "home/data/atuin/records.db", "sealed");
    let left = ["home/.bashrc", "home/data/amp/threads/T-1.json"].map(|path| plant(&world, path));
    let call = |command| {
        (world.with_words(SECRET, &[command, "--shells", "--json"]))
            .env("HISTFILE", world.path("home/commands"))
            .env("ZDOTDIR", world.path("home/zsh"))
    };
    assert_eq!(call("verify").run().exits(1).json()["found"].items().len(), 7);
    let reply = call("forget").on_terminal().confirm().exits(0).json();
    assert!(reply["warnings"].to_string().contains("a running shell"), "{reply}");
    assert!(reply["not_searched"].to_string().contains("records.db (atuin: it is encrypted"));
    call("verify").run().exits(0);
    histories.iter().for_each(|history| history.assert_cleaned(SECRET));
    assert_sound(&open(atuin));
    left.iter().for_each(Plant::assert_untouched);
    for nowhere in [world.path("home/data"), "/dev/null".into()] {
        let call = world.with_words(SECRET, &["verify", "--shells"]).env("HISTFILE", nowhere);
        call.run().exits(0).never_says("HISTFILE");
    }
}

#[test]
fn words_are_found_as_zsh_escapes_them() {
    let escaped = |text: &str| -> Vec<u8> {
        let bytes = |byte: u8| match byte {
            0x83..=0xa2 => vec![0x83, byte ^ 0x20],
            _ => vec![byte],
        };
        text.bytes().flat_map(bytes).collect()
    };
    let (world, words) = (World::new(), "пароль-ß-уж");
    let [before, secret, after] = ["я → ", words, " ф\n"].map(escaped);
    assert!(secret.len() > words.len());
    let zsh = world.write("home/.zsh_history", [&before[..], &secret, &after].concat());
    let bash = world.write("home/.bash_history", format!("у {words} у\n"));
    assert_eq!(world.verify(words, &["--shells"], 1)["found"].items().len(), 2);
    world.verify(words, &["--in", &zsh], 1);
    world.forget_text(words, &["--shells"], 0);
    let filler = |length: usize| format!("{:_<length$}", "_forgotten");
    assert_eq!(fs::read(zsh).unwrap(), [before, filler(secret.len()).into(), after].concat());
    assert_eq!(fs::read_to_string(bash).unwrap(), format!("у {} у\n", filler(words.len())));
}

#[test]
fn the_owner_adds_rows_in_the_settings_file() {
    let world = World::new();
    let settings = "\u{feff}# mine\r\n\r\n[places.Aider]\r\nPaths = [\"~/work/*/.aider.*.md\"]\r\n\
        [places.\"Big Store\"]\r\npaths = \"$XDG_DATA_HOME/big\"\r\nremedy = \"run big purge\"\r\n\
        [places.psql]\r\npaths = [\"~/.psql_history\"]\r\nshell = true\r\n";
    world.write(SETTINGS, settings);
    world.write("home/work/shop/.git/HEAD", "ref: refs/heads/main\n");
    let [chat, code, big, psql] =
        ["work/shop/.aider.chat.md", "work/shop/a.md", "data/big/a", ".psql_history"]
            .map(|path| plant(&world, &format!("home/{path}")));
    let reply = world.forget_text(SECRET, &["--agents"], 4);
    assert_eq!(reply["files"].column("program"), ["Aider"]);
    assert_eq!(place(&reply["remaining"], &big.path)["why"], "run big purge");
    chat.assert_cleaned(SECRET);
    [&code, &big, &psql].into_iter().for_each(Plant::assert_untouched);
    world.forget_text(SECRET, &["--shells"], 0);
    psql.assert_cleaned(SECRET);
}

#[test]
fn an_added_row_can_protect_a_store_and_is_named_if_it_matches_nothing() {
    let world = World::new();
    let settings = "[places.Mine]\npaths = '$XDG_DATA_HOME/amp/threads'\nremedy = 'ask first'\n\
        [places.Typo]\npaths = '~/.aidre'";
    world.write(SETTINGS, settings);
    let thread = plant(&world, "home/data/amp/threads/T-1.json");
    plant(&world, "home/data/amp/history.jsonl");
    let reply = world.forget_text(SECRET, &["--agents"], 4);
    thread.assert_untouched();
    assert_eq!(reply["not_searched"], json!(["Typo (none of its paths exists)"]));
}

#[test]
fn faulty_settings_are_refused_with_their_line_where_they_matter() {
    let world = World::new();
    for (text, fault) in [
        ("\n[places.a", "line 2: this is not valid TOML"),
        ("plaecs = 1", "line 1: there is no such setting"),
        ("places = 1", "places is a table"),
        ("[places]\npaths = ['~/a']", "line 2: this is outside any program's table"),
        ("[places.a]\npath = ['~/a']", "line 2: a program has no such key"),
        ("[places.a]\npaths = '~/a'\nPaths = '~/b'", "line 3: paths is given twice"),
        ("[places.a]\npaths = [1]", "a list of paths"),
        ("[places.a]\npaths = ['a/b']", "a path starts with"),
        ("[places.a]\npaths = ['~/**/b']", "** is not supported"),
        ("[places.a]\nshell = true", "line 1: this program has no paths"),
    ] {
        world.write(SETTINGS, text);
        let call = world.with_words(SECRET, &["verify", "--agents"]);
        call.run().exits(2).says("settings.toml").says(fault);
    }
    fs::remove_file(world.path(SETTINGS)).unwrap();
    symlink("moved.toml", world.path(SETTINGS)).unwrap();
    world.run(&["agents"]).exits(2).says("settings.toml");
    let [said] = world.say(["It rains."]);
    world.verify(SECRET, &[], 0);
    world.forget(&[&said.reference, "--agents"]);
}
