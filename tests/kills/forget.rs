//! A forget in the store, row by row or in bulk.

use super::{KEPT, assert_killed, at, moments, rows};
use crate::support::databases::open;
use crate::support::records::{decision, successor, with};
use crate::support::{Call, Json, SMALL_DISK, Value, World, json, marker, scan};

/// How many sources and records a forget erases.
type Size = (usize, usize);

const SMALL: Size = (40, 1);
/// Enough of each that the one index is emptied and built again, and the other merged.
const BULK: Size = (200, 200);

/// A store in which one forget erases sources and records, and changes two other records' states.
struct Chain {
    world: World,
    size: Size,
    refs: String,
    words: Vec<String>,
    before: Vec<Value>,
}

impl Chain {
    fn new(size @ (sources, records): Size) -> Self {
        let (world, words) = (World::new(), (0..sources + records).map(marker).collect::<Vec<_>>());
        let [march, april] = world.say([KEPT, &words[0]]);
        let line =
            |n: usize| json!({"id": n.to_string(), "text": format!("{} ", words[n]).repeat(60)});
        world.import_lines(&(1..sources).map(line).collect::<Vec<_>>());
        let doomed = (sources..words.len())
            .map(|n| with(decision(&format!("doomed-{n}"), &march), json!({"text": words[n]})));
        let chain = [decision("march", &march), successor("april", &april, "march")];
        world.record(&chain.into_iter().chain(doomed).collect::<Vec<_>>());
        let refs = (0..sources).map(|n| format!("s{}", n + 2));
        let refs: Vec<_> = refs.chain((0..records).map(|n| format!("r{}", n + 3))).collect();
        let chain = Self { before: world.export(), world, size, refs: refs.join(","), words };
        assert_eq!(chain.words_in_bytes(), chain.words.len());
        chain
    }

    fn words_in_bytes(&self) -> usize {
        scan(&self.world.store(), &self.words.iter().map(|word| &**word).collect::<Vec<_>>()).len()
    }

    fn forget(&self) -> Call {
        self.world.call(&["forget", "--json", &self.refs])
    }

    /// Whether the forget happened. It must have happened whole, or not at all.
    #[track_caller]
    fn happened(&self) -> bool {
        // While this is open, the next run's closing of the store does not clear it by the way.
        let bystander = open(self.world.database());
        bystander
            .query_row("SELECT count(*) FROM sources", [], |row| row.get::<_, u32>(0))
            .unwrap();
        assert_eq!(self.world.json(&["status"])["cleared"], true);
        drop(bystander);
        let in_bytes = self.words_in_bytes();
        let after = self.world.export();
        let happened = after[1..] != self.before[1..];
        assert_eq!(in_bytes, if happened { 0 } else { self.words.len() });
        if happened {
            assert_eq!(rows(&after, "source", "text"), [KEPT]);
            assert_eq!(rows(&after, "record", "state"), ["active", "candidate"]);
            assert_eq!(rows(&after, "log", "operation").last(), Some(&"forget"));
            assert_eq!(rows(&after, "tombstone", "origin").len(), self.words.len());
        }
        assert_eq!(self.world.search("prune"), ["s1"]);
        assert_eq!(self.world.search(&self.words[1]).is_empty(), happened);
        let found =
            |query| self.world.run(&["search", "--json", "--all", query]).json()["hits"].take();
        assert_eq!(found("decided").items().len(), 2);
        assert_eq!(found(&self.words[self.size.0]).items().is_empty(), happened);
        self.world.assert_intact();
        happened
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_forget_killed_before_its_commit_did_not_happen() {
    let stages =
        ["forget-confirmed", "forget-records-erased", "forget-sources-erased", "forget-written"];
    for (size, more) in [(SMALL, &[][..]), (BULK, &["index-merged", "index-emptied"])] {
        let chain = Chain::new(size);
        for point in [&stages, more].concat() {
            assert_killed(&at(point, chain.forget()).on_terminal().confirm());
            assert!(!chain.happened());
        }
        chain.forget().on_terminal().confirm().exits(0);
        assert!(chain.happened());
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn a_forget_killed_after_its_commit_is_cleared_by_the_next_run() {
    for (point, is_left) in [("committed", true), ("truncated", false), ("cleared", false)] {
        let chain = Chain::new(SMALL);
        assert_killed(&at(&format!("forget-{point}"), chain.forget()).on_terminal().confirm());
        assert_eq!(chain.words_in_bytes(), if is_left { chain.words.len() } else { 0 });
        assert!(chain.happened());
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn the_index_that_a_killed_bulk_forget_emptied_is_built_by_a_later_search() {
    let chain = Chain::new(BULK);
    assert_killed(&at("forget-committed", chain.forget()).on_terminal().confirm());
    assert_eq!(chain.words_in_bytes(), chain.words.len());
    assert_killed(&at("index-source", chain.world.call(&["search", "--sources", "prune"])).run());
    assert!(chain.happened());
}

#[test]
fn neither_a_fail_point_nor_a_kill_answers_the_dialog() {
    let chain = Chain::new(SMALL);
    at("forget-committed", chain.forget()).run().exits(3);
    let mut terminal = chain.forget().on_terminal();
    terminal.prompt();
    assert_killed(&terminal.kill());
    assert_eq!(chain.world.sources().items().len(), SMALL.0 + 1);
}

#[test]
fn a_forget_killed_at_any_moment_happened_whole_or_not_at_all() {
    for size in [SMALL, BULK] {
        let mut chain = Chain::new(size);
        let terminal = chain.forget().on_terminal().agree();
        for delay in moments(|| drop(terminal.finish().exits(0))) {
            if chain.happened() {
                chain = Chain::new(size);
            }
            chain.forget().on_terminal().agree().kill_after(delay);
        }
        chain.happened();
    }
}

#[test]
fn a_forget_on_a_full_disk_happened_whole_or_not_at_all() {
    let mut outcomes = Vec::new();
    for room in ["40", "72", "104", "136", "168", "200", "600"] {
        let chain = Chain::new(SMALL);
        let args = ["forget", "--json", &chain.refs];
        let Some(call) = chain.world.call_with_mounts(SMALL_DISK, &args) else { return };
        let output = call.env("ROOM", room).on_terminal().confirm();
        let (reply, in_bytes) = (output.json(), chain.words_in_bytes());
        assert!(reply["cleared"] != true || in_bytes == 0, "{output}");
        let happened = chain.happened();
        assert_eq!(reply["outcome"] == "forgotten", happened, "{output}");
        assert!(happened || output.error_code() == "disk_full", "{output}");
        outcomes.push(happened);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false), "{outcomes:?}");
}
