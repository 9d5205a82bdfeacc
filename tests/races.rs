//! Eight processes at a time capture, write, search and forget in one store.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::sync::Mutex;

use crate::support::transcripts::Claude;
use crate::support::{Call, Json, Output, SECRET, World, json, marker, scan, setting};

const SESSIONS: usize = 3;

#[track_caller]
fn calm(output: Output) -> Output {
    output.never_says("database is locked").never_says("store_busy")
}

struct Race {
    /// Locked only to prepare a call, never while one runs.
    world: Mutex<World>,
    rounds: usize,
}

impl Race {
    fn call(&self, args: &[&str]) -> Call {
        self.world.lock().unwrap().call(args)
    }

    /// The word of one worker in one round. Workers 0 and 1 forget theirs.
    fn word(&self, worker: usize, round: usize) -> String {
        marker(worker * self.rounds + round)
    }

    fn words(&self, workers: std::ops::Range<usize>) -> Vec<String> {
        let of = |worker| (0..self.rounds).map(move |round| self.word(worker, round));
        workers.flat_map(of).collect()
    }

    fn hook(&self, transcript: &str) {
        let cwd = self.world.lock().unwrap().project();
        let event = json!({"hook_event_name": "Stop", "transcript_path": transcript, "cwd": cwd});
        calm(self.call(&["hook"]).stdin(event.to_string()).run()).exits(0);
    }

    fn capture(&self, worker: usize, mut session: Claude) {
        for round in 0..self.rounds {
            session = session.user(self.word(worker, round));
            let path = session.append(&self.world.lock().unwrap());
            self.hook(&path);
        }
    }

    fn forget(&self, call: Call, word: &str) {
        let output = calm(call.on_terminal().confirm());
        let reply = output.json();
        assert_eq!(reply["outcome"], "forgotten", "{output}");
        if reply["cleared"] == true {
            let store = self.world.lock().unwrap().store();
            for name in ["efface.db", "efface.db-wal"] {
                let bytes = fs::read(store.join(name)).unwrap_or_default();
                assert!(memchr::memmem::find(&bytes, word.as_bytes()).is_none(), "in {name}");
            }
        }
    }
}

#[test]
fn no_write_is_lost_and_nothing_forgotten_comes_back() {
    let race =
        &Race { world: Mutex::new(World::new()), rounds: setting("EFFACE_ROUNDS", 12) as usize };
    let (doomed, kept) = (race.words(0..2), race.words(2..3 + SESSIONS));
    let world = race.world.lock().unwrap();
    let old = doomed.iter().fold(Claude::new(&world), |session, word| session.user(&**word));
    let old = &old.user("Water the ferns.").save(&world);
    world.json(&["import", old]);
    let doomed: Vec<&str> = doomed.iter().map(String::as_str).collect();
    assert_eq!(scan(&world.store(), &doomed).len(), doomed.len());
    let sessions = [(); SESSIONS].map(|()| Claude::new(&world).user("Good morning."));
    let paths = sessions.each_ref().map(|session| session.save(&world));
    drop(world);

    std::thread::scope(|scope| {
        let each_round = |work: fn(&Race, usize, &str)| {
            scope.spawn(move || (0..race.rounds).for_each(|round| work(race, round, old)));
        };
        each_round(|race, round, _| {
            let call = race.call(&["forget", "--json", &format!("s{}", round + 1)]);
            race.forget(call, &race.word(0, round));
        });
        each_round(|race, round, _| {
            let word = race.word(1, round);
            race.forget(race.call(&["forget", "--json", "--text-file", "-"]).stdin(&*word), &word);
        });
        each_round(|race, round, _| {
            calm(race.call(&["remember", "--json", &race.word(2, round)]).run()).exits(0);
        });
        each_round(|race, _, old| {
            let reply = calm(race.call(&["import", "--json", old]).run()).exits(0).json();
            assert_eq!(reply["added"], 0);
        });
        each_round(|race, _, _| {
            for _ in 0..3 {
                calm(race.call(&["search", "--json", "--sources", "ferns"]).run())
                    .exits(0)
                    .says("Water");
            }
        });
        for (index, session) in sessions.into_iter().enumerate() {
            scope.spawn(move || race.capture(3 + index, session));
        }
    });

    // A hook that finds the store busy leaves its turn in the transcript for the next one.
    paths.iter().for_each(|path| race.hook(path));
    let world = race.world.lock().unwrap();
    assert_eq!(world.json(&["status"])["cleared"], true);
    assert_eq!(scan(&world.store(), &doomed), BTreeSet::new());
    let export = world.export();
    let sources = export.iter().filter(|row| row["type"] == "source");
    let texts: Vec<&str> = sources.map(|row| row["text"].text()).collect();
    for word in &kept {
        assert_eq!(texts.iter().filter(|text| *text == word).count(), 1, "{word}");
    }
    for word in kept.iter().step_by(5) {
        let hits = world.search(word);
        assert_eq!(hits.iter().filter(|hit| hit.starts_with('s')).count(), 1, "{word}: {hits:?}");
    }
    world.run(&["log", "--check"]).exits(0);
    world.assert_intact();
}

#[test]
fn an_import_does_not_store_what_it_read_before_a_sweep() {
    let world = World::new();
    let transcript = Claude::new(&world).user(format!("It is {SECRET}.")).save(&world);
    let unswept = World::new();
    unswept.json(&["import", &transcript]);
    assert!(unswept.holds(SECRET));
    world.shell("mkfifo pipe").run().exits(0);
    let import = world.shell(&format!(r#"exec "$EFFACE" import --json '{transcript}' - < pipe"#));
    let import = std::thread::spawn(|| import.run());
    let mut pipe = fs::File::options().write(true).open(world.project().join("pipe")).unwrap();
    // This is more than a pipe holds, so the transcript has been read when it returns.
    pipe.write_all(&vec![b'\n'; 2 << 20]).unwrap();
    world.forget_text(SECRET, &["--agents"], 0);
    drop(pipe);
    assert_eq!(import.join().unwrap().exits(2).error_code(), "conflict");
    assert_eq!(world.json(&["import", &transcript])["added"], 1);
    assert!(!world.holds(SECRET));
}
