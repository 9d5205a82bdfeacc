//! Reading a growing file in steps.

use std::io;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;

fn resumed<'a>(bytes: &'a [u8], cursor: &Cursor) -> Reader<'a> {
    let saved = serde_json::to_string(cursor).unwrap();
    Reader::resume(io::Cursor::new(bytes), "stem", &serde_json::from_str(&saved).unwrap()).unwrap()
}

fn transcript() -> impl Strategy<Value = String> {
    let noise = ["\n", "{\"cut\n", "{}\r\n"].map(str::to_owned).to_vec();
    let (mut claude, mut codex, mut replies) = (noise.clone(), noise, Vec::new());
    codex.extend([file(&[header(THREAD)]), file(&[header("parent")])]);
    for (kind, turn) in [("task_started", 1), ("task_started", 2), ("thread_rolled_back", 0)] {
        let id = format!("0199aaaa-0000-7000-8000-00000000001{turn}");
        let event = json!({"type": kind, "turn_id": id, "num_turns": 1});
        codex.push(file(&[envelope("event_msg", event)]));
    }
    let queued = json!({"type": "queued_command", "prompt": "mem: yes\nand"});
    claude.push(file(&[json!({"type": "attachment", "sessionId": "s", "attachment": queued})]));
    for text in ["yes", "né", "mem:forget it all", "mem: né\nand"] {
        for role in ["user", "assistant"] {
            claude.extend(
                [turn(role, text), with(turn(role, text), "cwd", text)].map(|l| file(&[l])),
            );
            codex.extend([item, event, completed].map(|form| file(&[form(role, text)])));
        }
        replies.extend([item, item, event].map(|form| file(&[form("assistant", text)])));
    }
    let lines = |pool| prop::collection::vec(select(pool), 0..60).prop_map(|lines| lines.concat());
    prop_oneof![lines(claude), lines(codex), lines(replies)]
}

proptest! {
    #[test]
    fn steps_give_what_one_reading_gives(text in transcript(), stops: Vec<Index>) {
        let bytes = text.as_bytes();
        let mut stops: Vec<_> = stops.iter().take(12).map(|at| at.index(bytes.len() + 1)).collect();
        stops.push(bytes.len());
        stops.sort_unstable();
        let mut whole = reader(bytes);
        let expected = messages(&mut whole);

        let (mut found, mut cursor) = (Vec::new(), Cursor::default());
        for stop in stops {
            let mut step = resumed(&bytes[..stop], &cursor);
            found.extend(messages(&mut step));
            cursor = step.cursor();
            if stop == bytes.len() {
                prop_assert_eq!((step.cwd(), step.format()), (whole.cwd(), whole.format()));
            }
        }
        // Only a line that was read before its line feed arrived comes twice, and then in a row.
        found.dedup();
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn a_file_that_no_longer_fits_is_read_from_the_start() {
    let rollout = |id, first| file(&[header(id), item("user", first), item("assistant", "b")]);
    let text = rollout("one", "a");
    let mut first = reader(text.as_bytes());
    assert_eq!(messages(&mut first).len(), 2);
    let count = |text: &str| messages(&mut resumed(text.as_bytes(), &first.cursor())).len();
    assert_eq!(count(&text), 0);
    assert_eq!(count(&rollout("two", "a")), 2);
    assert_eq!(count(&rollout("one", "longer")), 2);
    assert_eq!(count(&file(&[header("one"), item("user", "a")])), 1);
}

#[test]
fn resuming_reads_only_a_few_lines_again() {
    struct Counted<'a>(io::Cursor<&'a [u8]>, &'a mut usize);
    impl io::Read for Counted<'_> {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            self.0.read(out).inspect(|count| *self.1 += count)
        }
    }
    impl io::Seek for Counted<'_> {
        fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }

    let output = envelope("response_item", json!({"type": "function_call_output", "output": "x"}));
    let text = file(&[header(THREAD), item("user", "go")]) + &file(&[output]).repeat(2000);
    let mut first = reader(text.as_bytes());
    assert_eq!(messages(&mut first).len(), 1);
    let (grown, mut read) = (text.clone() + &file(&[item("assistant", "Done.")]), 0);
    let file = Counted(io::Cursor::new(grown.as_bytes()), &mut read);
    let found = messages(&mut Reader::resume(file, "stem", &first.cursor()).unwrap());
    assert_eq!((found.len(), found[0].line), (1, 2003));
    assert!(read < 1000, "{read}");
}
