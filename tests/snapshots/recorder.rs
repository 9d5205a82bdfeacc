//! Runs commands, logs what they print, and compares the log with a snapshot.

use std::os::unix::fs::symlink;
use std::path::Path;

use regex::{Captures, Regex};

use crate::support::{Call, Output, SECRET, Value, World, program};

/// Stands for the world's folder, and is as long, because a path's length moves line wraps.
const ROOT: &str = "/tmp/snapshot-0000000000";

/// What differs between runs or builds, apart from the folder and the date.
const FILTERS: [(&str, &str); 6] = [
    (r"\b[0-9a-f]{64}\b", "[hash]"),
    (r"\b[0-9.]+ [kM]B\b", "[size]"),
    (r#""(bytes_scanned|rescanned_bytes)": [1-9]\d*"#, r#""$1": "[size]""#),
    // The matches in a database's raw bytes depend on the layout of its pages.
    (r"(efface\.db): \d+ match(es)?", "$1: [count] matches"),
    (r#"\d+(,"place":"[^"]*efface\.db")"#, r#""[count]"$1"#),
    (r"(?m) +$", ""),
];

pub struct Recorder {
    pub world: World,
    log: String,
}

impl Recorder {
    pub fn new() -> Self {
        // `TMPDIR` can have any length, and `/tmp` is a link on macOS.
        let parent = Path::new("/tmp").canonicalize().unwrap();
        let prefix = "s".repeat(ROOT.len() - parent.as_os_str().len() - "/".len() - 10);
        let folder = tempfile::Builder::new().prefix(&prefix).rand_bytes(10).tempdir_in(parent);
        let world = World::within(folder.unwrap());
        world.folder("bin");
        symlink(program(), world.path("bin/efface")).unwrap();
        Self { world, log: String::new() }
    }

    /// Starts the program through a link, so that its name and path are the same for any build,
    /// and with no other program on `PATH`. The secret is on standard input.
    pub fn call(&self, args: &str) -> Call {
        let bin = self.world.path("bin");
        self.world.shell(&format!("PATH={}; exec efface {args}", bin.display())).stdin(SECRET)
    }

    /// Runs with no terminal.
    #[track_caller]
    pub fn run(&mut self, args: &str, exit: i32) {
        let output = self.call(args).run();
        self.log_run(args, output, exit);
    }

    #[track_caller]
    pub fn run_as_words_and_json(&mut self, args: &str, exit: i32) {
        self.run(args, exit);
        self.run(&format!("{args} --json"), exit);
    }

    /// Types each of `answers` into the dialog. `N` is the number that it asks for.
    #[track_caller]
    pub fn answer(&mut self, args: &str, answers: &[&str], exit: i32) {
        let terminal = self.call(args).on_terminal();
        let terminal = answers.iter().fold(terminal, |terminal, answer| match *answer {
            "N" => terminal.agree(),
            _ => terminal.press(&format!("{answer}\n")),
        });
        let mut output = terminal.finish();
        if args.ends_with("--json") {
            // The dialog is the same as without the flag.
            output.screen.clear();
        }
        self.log_run(args, output, exit);
    }

    #[track_caller]
    fn log_run(&mut self, args: &str, output: Output, exit: i32) {
        let mut output = output.exits(exit).never_says(SECRET);
        if args.ends_with("--json") {
            output.stdout = outline(output.json());
        }
        let streams =
            [("terminal", output.screen), ("stdout", output.stdout), ("stderr", output.stderr)];
        let shown = streams.iter().filter(|(_, text)| !text.is_empty());
        let shown: String = shown.map(|(name, text)| format!("[{name}]\n{text}")).collect();
        self.log(&format!("$ efface {args}"), &format!("{shown}[exit {exit}]"));
    }

    pub fn log(&mut self, heading: &str, text: &str) {
        let root = self.world.project().parent().unwrap().to_str().unwrap().to_owned();
        // The name of a folder of transcripts is the project's path with dashes.
        let dashed = |path: &str| path.replace('/', "-");
        let entry = format!("{heading}\n{}\n\n", text.trim_end());
        self.log += &entry.replace(&root, ROOT).replace(&dashed(&root), &dashed(ROOT));
    }

    /// Goes on in a new world, with the same log.
    pub fn start_over(&mut self) {
        self.world = Self::new().world;
    }

    #[track_caller]
    pub fn assert_matches(self, name: &str) {
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("expected");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.set_filters(FILTERS.to_vec());
        settings.bind(|| insta::assert_snapshot!(name, without_clock(&self.log)));
    }
}

/// Hides the digits of every time but the fixed one of the made-up transcripts.
fn without_clock(log: &str) -> String {
    let time = Regex::new(r"(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)(?:\.\d+)?").unwrap();
    let replace = |found: &Captures| match found[0].starts_with("2026-03-04") {
        true => found[0].to_owned(),
        false => found[1].replace(char::is_numeric, "#"),
    };
    time.replace_all(log, replace).into_owned()
}

/// JSON with sorted keys, and a line for each field and for each item of a field's list.
fn outline(mut document: Value) -> String {
    document.sort_all_objects();
    let field = |(name, value): (&String, &Value)| match value.as_array() {
        Some(items) if !items.is_empty() => {
            let items: String = items.iter().map(|item| format!("  {item}\n")).collect();
            format!("{name:?}: [\n{items}]\n")
        }
        _ => format!("{name:?}: {value}\n"),
    };
    document.as_object().unwrap().iter().map(field).collect()
}
