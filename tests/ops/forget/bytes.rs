//! Forgotten text leaves every byte of the store, or the receipt says that it has not yet.

use rusqlite::Connection;

use crate::support::{Json, SECRET, World, copy_folder, json, marker, scan};

/// About 300 bytes of varied words, with `middle` among them.
fn note(number: usize, middle: &str) -> String {
    const WORDS: [&str; 11] = [
        "ladder", "crate", "graft", "frost", "cider", "press", "mulch", "wasp", "row", "net", "dew",
    ];
    let word = |at: usize| format!("{}{}", WORDS[(number + at * at) % 11], (number * at) % 97);
    let mut words: Vec<_> = (0..20 + number % 40).map(word).collect();
    words.insert(number % 20, middle.to_owned());
    words.join(" ")
}

#[test]
fn five_hundred_among_five_thousand_leave_no_trace() {
    let world = World::new();
    let markers: Vec<_> = (0..500).map(marker).collect();
    let markers: Vec<_> = markers.iter().map(String::as_str).collect();
    let line = |number: usize| {
        let middle = if number.is_multiple_of(10) { markers[number / 10] } else { "plain" };
        json!({"id": format!("n{number}"), "text": note(number, middle)})
    };
    // Many imports leave the index in many segments, as real use does.
    for lines in (0..5_000).map(line).collect::<Vec<_>>().chunks(250) {
        assert_eq!(world.import_lines(lines)["added"], 250);
    }
    assert_eq!(scan(&world.store(), &markers).len(), 500);

    let sources = world.sources();
    // 7 and 500 are coprime: this visits every marker once, scattered over the file.
    let mut order = (0..500).map(|step| step * 7 % 500);
    let mut left = 500;
    for size in [&[1; 24][..], &[2, 10, 300, 40, 100], &[1; 24]].concat() {
        let batch: Vec<_> = order.by_ref().take(size).collect();
        let reference = |at: &usize| sources.row("id", &format!("n{}", at * 10))["ref"].text();
        let reply = world.forget(&batch.iter().map(reference).collect::<Vec<_>>());
        assert_eq!(reply["sources"].items().len(), size);

        left -= size;
        let found = scan(&world.store(), &markers);
        let survivors: Vec<_> = batch.iter().filter(|at| found.contains(markers[**at])).collect();
        assert!(survivors.is_empty(), "of a batch of {size}, these survive: {survivors:?}");
        assert_eq!(found.len(), left);
    }
    assert_eq!(left, 0);
    assert!(world.search(&markers[..20].join(" ")).is_empty());
    assert_eq!(world.sources().items().len(), 4_500);
    assert!(!world.search("plain").is_empty());
}

#[test]
fn a_long_source_and_other_scripts_leave_no_trace() {
    let world = World::new();
    let words = [&marker(0), &marker(1), "пятнадцатьёжиков", "周五把备份搬到机房"];
    let text = words.map(|word| format!("{} {word} ", note(7, "plain").repeat(60))).concat();
    let [said, _] = world.say([&text, "Something else."]);
    assert_eq!(scan(&world.store(), &words).len(), words.len());
    assert!(world.holds("备份"));

    world.forget(&[&said.reference]);
    assert_eq!(scan(&world.store(), &words), [].into());
    assert!(!world.holds("备份"));
}

/// A store with the secret among 500 notes, the secret's ref, and a second connection to it.
fn shared_store() -> (World, String, Connection) {
    let world = World::new();
    let line =
        |n| json!({"id": format!("n{n}"), "text": note(n, if n == 250 { SECRET } else { "" })});
    world.import_lines(&(0..500).map(line).collect::<Vec<_>>());
    let reference = world.search(SECRET).remove(0);
    assert!(world.holds(SECRET));
    let other = Connection::open(world.database()).unwrap();
    read_schema(&other);
    (world, reference, other)
}

fn read_schema(connection: &Connection) {
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(())).unwrap();
}

fn holds_while_connected(world: &World) -> bool {
    let copy = tempfile::tempdir().unwrap();
    copy_folder(&world.store(), copy.path());
    !scan(copy.path(), &[SECRET]).is_empty()
}

/// Forgets while the other connection is in the middle of a read, and then ends that read.
fn forget_under_a_reader(world: &World, reference: &str, reader: &Connection) {
    reader.execute_batch("BEGIN").unwrap();
    read_schema(reader);
    let call = world.call(&["forget", "--json", reference]);
    let reply = call.on_terminal().confirm().exits(4).json();
    assert!(reply["outcome"] == "forgotten" && reply["cleared"] == false, "{reply}");
    assert_eq!(world.json(&["status"])["cleared"], false);
    assert!(world.read(reference)["text"].is_null());
    reader.execute_batch("COMMIT").unwrap();
    assert!(holds_while_connected(world), "the reader kept nothing alive");
}

#[test]
fn an_idle_connection_does_not_stop_the_clearing() {
    let (world, reference, _idle) = shared_store();
    world.forget(&[&reference]);
    assert!(!holds_while_connected(&world));
}

#[test]
fn a_reader_delays_the_clearing_until_forget_runs_again() {
    let (world, reference, reader) = shared_store();
    forget_under_a_reader(&world, &reference, &reader);

    // No terminal: with nothing left to remove there is nothing to confirm.
    assert_eq!(world.json(&["forget", &reference])["cleared"], true);
    assert!(!holds_while_connected(&world));
    assert_eq!(world.json(&["status"])["cleared"], true);
}

#[test]
fn any_later_run_finishes_the_clearing() {
    let (world, reference, reader) = shared_store();
    forget_under_a_reader(&world, &reference, &reader);

    world.say(["Something else."]);
    assert!(!holds_while_connected(&world));
}
