//! The README's picture, drawn from what the program prints.

use std::fs;

use regex::Regex;

use crate::support::World;
use crate::support::transcripts::Claude;

const PASSWORD: &str = "plum-otter-4471";
const ROW: usize = 18;

#[test]
#[ignore = "rewrites docs/picture.svg"]
fn make_the_picture() {
    let world = World::new();
    let session = Claude::new(&world)
        .user("Drop Redis: it lost jobs in the failover. The queue goes into Postgres.")
        .assistant("Done. Jobs are now rows, taken with SKIP LOCKED.")
        .user(format!("Try it on staging, which lets you in with {PASSWORD}"))
        .runs(&format!("./login staging {PASSWORD}"));
    world.json(&["import", &session.save(&world)]);
    let call = |line: &str| {
        let call = world.call(&Vec::from_iter(line.split(' '))).env("NO_COLOR", "1");
        call.printing_to_terminal().on_terminal()
    };
    let (search, forget) = ("search why did we drop redis", "forget --text --agents");
    let found = call(search).finish().exits(0).screen;
    let erased = call(forget).type_words(PASSWORD).confirm().exits(0).screen;
    assert!(found.contains("failover") && !erased.contains(PASSWORD) && !world.holds(PASSWORD));

    let text = format!("$ efface {search}\n{found}\n$ efface {forget}\n{erased}");
    let folder = Regex::new(r"/\S*/home/").unwrap();
    let text = folder.replace_all(&text, "~/");
    let row = |(at, line): (usize, &str)| {
        let colour = if line.starts_with("$ ") { "#7ee787" } else { "#e6edf3" };
        let line = html_escape::encode_text(line.trim_end());
        format!(
            "<text x=\"16\" y=\"{}\" fill=\"{colour}\" xml:space=\"preserve\">{line}</text>\n",
            ROW * at + 28
        )
    };
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"710\" height=\"{}\" font-family=\"monospace\" \
         font-size=\"14\">\n<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#0d1117\"/>\n{}</svg>\n",
        ROW * text.lines().count() + 28,
        String::from_iter(text.lines().enumerate().map(row))
    );
    fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/picture.svg"), svg).unwrap();
}
