//! Forgetting a topic, and the browser.

use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use super::topic_history::{TOPICS, history};
use crate::support::folders::FOLDERS;
use crate::support::records::decision;
use crate::support::terminal::Terminal;
use crate::support::transcripts::Claude;
use crate::support::{Json, Value, World, json, program};

const DECIDED: &str = "Keep the job queue in Postgres, and drop Redis from the deploy.";

fn candidates(world: &World, topic: &str, more: &[&str]) -> Value {
    let file = world.write("topic", topic);
    let args = [&["forget", "--about-file", &file, "--dry-run", "--json"], more].concat();
    world.run(&args).json()["candidates"].clone()
}

/// At the list of a terminal that cannot move its cursor.
fn asking(world: &World, topic: &str, more: &[&str]) -> Terminal {
    let call = world.call(&[&["forget", "--about"], more].concat());
    call.on_terminal().answer("The topic: ", &format!("{topic}\n"))
}

#[test]
fn without_a_model_the_words_lead_to_exchanges_cuts_memories_and_memory_files() {
    let world = World::new();
    let session = Claude::new(&world)
        .user("My divorce is slow.")
        .runs("open custody.pdf")
        .assistant("That is hard.");
    let file = session
        .user(format!("{DECIDED} Sorry, the divorce keeps me up."))
        .assistant("Done.")
        .save(&world);
    world.json(&["import", &file]);
    world.json(&["remember", "Mornings go to the divorce", "--project", "other"]);
    world.record(&[decision("queue", &world.source_with(DECIDED).quoting(DECIDED))]);
    let notes = file.rsplit_once('/').unwrap().0.to_owned() + "/memory/MEMORY.md";
    fs::create_dir(notes.trim_end_matches("MEMORY.md")).unwrap();
    fs::write(&notes, "\u{feff}# Notes\r\n- Going through a divorce\r\n- Prefers tabs\r\n")
        .unwrap();

    let mut refs = Vec::from_iter(
        candidates(&world, "my divorce", &[]).items().iter().map(|it| it["refs"].to_string()),
    );
    refs.sort();
    assert_eq!(refs, [r#"["r1"]"#, r#"["s1","s5","s2"]"#, r#"["s3:64-95"]"#]);
    assert_eq!(candidates(&world, "my divorce", &["--project", "other"]).items().len(), 1);
    assert!(!candidates(&world, "my divorce", &["--agents"]).to_string().contains("divorce"));

    assert!(["divorce", "custody", "That is hard"].iter().all(|words| world.holds(words)));
    let receipt =
        asking(&world, "my divorce", &["--agents"]).answer("Which to forget: ", "all\n").confirm();
    receipt.exits(0).says("no proof").says("only words were used");
    let [transcript, notes] = [file, notes].map(|path| fs::read_to_string(path).unwrap());
    for gone in ["divorce", "custody", "That is hard"] {
        assert!(
            !world.holds(gone) && !transcript.contains(gone) && !notes.contains(gone),
            "{gone}"
        );
    }
    assert!(transcript.contains(DECIDED) && notes.contains("- Prefers tabs\r\n"));
    assert_eq!(world.states()["queue"], "active");
    assert_eq!(world.json(&["status"])["forgets"]["cuts"], 1);
}

#[test]
fn nothing_changes_without_a_terminal_a_choice_or_with_the_topic_as_a_reason() {
    let world = World::new();
    world.say(["My divorce is slow."]);
    let file = world.write("topic", "divorce");
    world.run(&["forget", "--about"]).exits(3).says("no terminal");
    world.run(&["forget", "--about-file", &file]).exits(3).says("no terminal");
    world.run(&["ui"]).exits(2).says("needs a terminal");
    world.run(&["forget", "--about", "divorce"]).exits(2).says("never an argument");
    world.run(&["forget", "divorce"]).exits(1).says("--about").says("--text");
    asking(&world, "divorce", &[]).answer("Which to forget: ", "\n").finish().exits(3);
    asking(&world, "sailing", &[]).finish().exits(1).says("no proof");
    let named =
        asking(&world, "divorce", &["--reason", "the divorce"]).answer("Which to forget: ", "1\n");
    named.finish().exits(2).says("names the topic");
    assert_eq!(world.texts(), ["My divorce is slow."]);
}

#[test]
fn more_like_these_follows_a_name() {
    let world = World::new();
    world.say(["My divorce lawyer is Okonkwo.", "Please call Okonkwo back.", "Water the figs."]);
    let more = asking(&world, "divorce", &[]).answer("Which to forget: ", "1 m\n");
    more.answer("call Okonkwo", "2\n").confirm().exits(0);
    assert_eq!(world.texts(), ["Water the figs."]);
}

#[test]
#[ignore = "needs the model"]
fn real_model_puts_most_of_each_topic_among_its_first_twenty() {
    let (world, (lines, remarks)) = (World::new(), history(1050));
    world.import_lines(&lines);
    world.index();
    let share = |((topic, _), remarks): (&(&str, _), &Vec<usize>)| {
        let all = candidates(&world, topic, &[]);
        let refs = Vec::from_iter(all.items().iter().take(20).flat_map(|it| it["refs"].items()));
        let has = |id: &&usize| {
            refs.iter().any(|it| it.text().split(':').next() == Some(&format!("s{id}")))
        };
        let missed =
            Vec::from_iter(remarks.iter().filter(|id| !has(id)).map(|id| &lines[id - 1]["text"]));
        println!(
            "{topic}: {} of {}; missed {missed:?}",
            remarks.len() - missed.len(),
            remarks.len()
        );
        100 - 100 * missed.len() / remarks.len()
    };
    let shares = Vec::from_iter(TOPICS.iter().zip(&remarks).map(share));
    assert!(shares.iter().all(|share| *share >= 85), "{shares:?}");
}

#[test]
#[ignore = "needs the model"]
fn real_model_cuts_a_remark_and_leaves_the_decision_beside_it() {
    let world = World::new();
    let session = Claude::new(&world).user(format!("{DECIDED} The vet said it was time."));
    world.json(&[
        "import",
        &session
            .assistant("I am so sorry about your pet. The queue stays in Postgres.")
            .save(&world),
    ]);
    world.record(&[decision("queue", &world.source_with(DECIDED).quoting(DECIDED))]);
    world.index();
    let near = Claude::new(&world).hook(
        &world,
        "UserPromptSubmit",
        json!({"prompt": "mem:forget my dog"}),
    );
    near.says("close match").says("s1:64-89").never_says("vet said");
    asking(&world, "My dog", &[])
        .answer("Which to forget: ", "1\n")
        .confirm()
        .exits(0)
        .says("Every source was indexed");
    assert_eq!(
        world.texts(),
        [&format!("{DECIDED} [forgotten]"), "[forgotten] The queue stays in Postgres."]
    );
    assert_eq!(world.states()["queue"], "active");
}

/// A shell in a tmux of its own.
struct Pane<'a>(&'a World);

impl Pane<'_> {
    fn tmux(&self, args: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("LANG", "C.UTF-8")
            .env("EFFACE", program());
        tmux.envs(FOLDERS.map(|(name, folder)| (name, self.0.path(folder))))
            .current_dir(self.0.project());
        let output = tmux
            .args(["-f", "/dev/null", "-S"])
            .arg(self.0.path("tmux"))
            .args(args)
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    /// Sends the keys, and gives the screen and its history once they show the words.
    fn after(&self, keys: &[&str], words: &str) -> String {
        self.tmux(&[&["send-keys"], keys].concat());
        let screen = || self.tmux(&["capture-pane", "-p", "-S", "-"]);
        let screens = (0..1200).map(|_| (thread::sleep(Duration::from_millis(50)), screen()).1);
        screens
            .into_iter()
            .find(|screen| screen.contains(words))
            .unwrap_or_else(|| panic!("no {words:?} in {}", screen()))
    }
}

impl Drop for Pane<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn real_terminal_forgets_in_the_browser_and_the_checklist_and_leaves_nothing() {
    let world = World::new();
    let [gate, ..] =
        world.say(["The gate code is quince.", "My divorce is slow.", "Water the figs."]);
    world.record(&[decision("gate", &gate.quoting("code is quince"))]);
    let pane = Pane(&world);
    pane.tmux(&["new-session", "-d", "-x", "80", "-y", "24", "sh"]);
    pane.after(&["$EFFACE ui; echo ended $?", "Enter"], "q quit");
    pane.after(&["/", "the gate cod"], "[ ] s1");
    pane.after(&["Enter", "End", "Space"], "If you forget 1 mark");
    pane.after(&["u", "2"], "Records and memories");
    pane.after(&["Enter"], "Evidence: s1");
    pane.after(&["j", "Space"], "candidate");
    // The idle browser holds nothing that would keep another forget from clearing the bytes.
    assert_eq!(world.forget(&["s3"])["cleared"], true);
    pane.after(&["f"], "Type 1 to forget");
    pane.after(&["1", "Enter"], "bytes are cleared");
    assert!(!pane.after(&["C-c"], "ended 0").contains("quince"));
    assert_eq!(world.texts(), ["My divorce is slow."]);

    pane.after(&["clear; $EFFACE forget --about; echo over $?", "Enter"], "The topic:");
    assert!(pane.after(&["divorce", "Enter"], "0 of 1 ticked").contains("My divorce is slow."));
    pane.after(&["Space", "Enter"], "Type 1 to forget");
    assert!(!pane.after(&["1", "Enter"], "over 0").contains("divorce") && !world.holds("divorce"));
}

#[test]
fn a_name_brings_its_replies_a_key_goes_and_what_keeps_the_word_is_named() {
    let world = World::new();
    let session = Claude::new(&world)
        .user(format!("{DECIDED} My divorce lawyer Okonkwo called."))
        .runs("git commit -m 'before the Okonkwo call'")
        .runs("cat >todo <<EOF\ndivorce\nEOF")
        .assistant("The queue is in the database now. Good luck with Okonkwo today.");
    world.json(&["import", &session.save(&world)]);
    world.json(&["remember", "Mornings go to the divorce", "--key", "divorce-days"]);
    assert!(world.holds("Okonkwo") && world.holds("divorce-days"));
    let list = asking(&world, "my divorce", &["--agents"]).answer("Which to forget: ", "all\n");
    list.confirm().exits(0).says("still has a word of the topic").never_says("divorce-days");
    assert!(!world.holds("Okonkwo") && !world.holds("divorce") && world.holds(DECIDED));
}

#[test]
fn a_project_narrows_the_memory_files_too() {
    let world = World::new();
    let file = Claude::new(&world).user("Water the figs.").save(&world);
    world.json(&["import", &file]);
    let own = std::path::Path::new(&file).with_file_name("memory");
    for folder in [own.join("../../-other/memory"), own] {
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("MEMORY.md"), "- Going through a divorce\n").unwrap();
    }
    let count = |more: &[&str]| candidates(&world, "my divorce", more).items().len();
    assert_eq!([count(&["--agents"]), count(&["--agents", "--project", "."])], [2, 1]);
}
