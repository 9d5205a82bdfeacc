//! The screens as the owner sees them, in a small window and a large one.

use std::cell::OnceCell;

use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::{Frame, Terminal};
use serde_json::json;

use super::app::App;
use super::checklist::{Checklist, Choice};
use super::draw;
use super::list::Row;
use crate::model::Project;
use crate::ops::{self, Context};
use crate::store::{Patience, Store};

fn furnished(home: &std::path::Path) -> Context {
    let store = Store::open(&home.join("store"), Patience::NORMAL).unwrap();
    let context = Context {
        project: Project::named("shop"),
        store,
        via: crate::model::Via::Cli,
        confined: false,
    };
    let said = [
        ("a", "01-05", "owner", "Send invoices on Mondays."),
        ("a", "01-05", "assistant", "Mondays it is.\x1b[2J\x1b]0;title\x07\u{202e}\r"),
        ("b", "03-04", "owner", "Send invoices on Tuesdays instead."),
        (
            "b",
            "03-04",
            "assistant",
            &format!(
                "{}The invoices now go out on Tuesdays.",
                "I changed the schedule. ".repeat(30)
            ),
        ),
    ];
    let lines = said.iter().enumerate().map(|(id, (session, day, author, text))| {
        let line = json!({"id": id, "session": session, "at": format!("2026-{day}"), "author": author, "text": text, "kind": "session_message"});
        format!("{line}\n")
    });
    let paths = [home.join("lines.jsonl")];
    std::fs::write(&paths[0], lines.collect::<String>()).unwrap();
    let progress = &|_| indicatif::ProgressBar::hidden();
    ops::import::import(
        &context,
        &ops::import::Request {
            paths: &paths,
            agents: false,
            since: None,
            dry_run: false,
            progress,
        },
    )
    .unwrap();
    let decision = |key, day: &str, supersedes: Option<&str>| {
        let quotes = [json!({"quote": format!("Send invoices on {day}")})];
        json!({"key": key, "kind": "decision", "text": format!("Invoices go out on {day}"), "why": "Finance asked",
            "evidence": quotes, "adoption": quotes, "supersedes": supersedes})
    };
    let records = json!({"records": [decision("monday", "Mondays", None), decision("tuesday", "Tuesdays", Some("monday"))]});
    ops::record::save(&context, &ops::record::Document::from_value(records).unwrap()).unwrap();
    context
}

fn key(c: char) -> KeyEvent {
    match c {
        '\n' => KeyCode::Enter,
        c => KeyCode::Char(c),
    }
    .into()
}

fn shown((columns, rows): (u16, u16), draw: impl FnOnce(&mut Frame<'_>)) -> String {
    let mut terminal = Terminal::new(TestBackend::new(columns, rows)).unwrap();
    terminal.draw(draw).unwrap();
    let cells = &terminal.backend().buffer().content;
    assert!(cells.iter().all(|cell| !cell.symbol().contains(crate::text::page::is_hazard)));
    let line = |row: &[ratatui::buffer::Cell]| {
        row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n"
    };
    cells.chunks(columns.into()).map(line).collect()
}

#[test]
fn the_screens_are_as_pinned() {
    let home = tempfile::tempdir().unwrap();
    let context = furnished(home.path());
    for size in [(80, 24), (160, 50), (8, 3)] {
        let mut screens = String::new();
        for keys in [
            "",
            "\n",
            "\nj\n",
            "/tuesdays",
            "/tuesdays\njj\n",
            "/schedule\n\nv",
            "2",
            "2\nj ",
            "3",
            "4",
        ] {
            let mut app = App::new(false);
            for c in keys.chars().map(Some).chain([None]) {
                while !app.jobs.is_empty() {
                    let done = app.jobs.remove(0).run(Ok(context.clone()), &OnceCell::new());
                    app.take(done);
                }
                c.map(|c| app.press(key(c)));
            }
            screens +=
                &format!("== {keys:?}\n{}", shown(size, |frame| draw::browser(frame, &mut app)));
        }
        let rows = ["The vet said it was time.", "We buried Rex today."]
            .map(|text| Row::markable("s1  exchange", text));
        let mut list = Checklist::new("What may be about: my dog".to_owned(), rows.to_vec());
        list.can_widen = true;
        assert_eq!("j m".chars().find_map(|c| list.press(key(c)).unwrap()), Some(Choice::More));
        screens += &format!("== a checklist\n{}", shown(size, |frame| list.draw(frame)));
        if size.0 >= 80 {
            let today = format!(r"{} \d\d:\d\d", crate::model::Time::now().date());
            insta::with_settings!({filters => vec![(&*today, "[today and time]")], snapshot_path => "expected", prepend_module_to_snapshot => false, omit_expression => true}, {
                insta::assert_snapshot!(format!("{}x{}", size.0, size.1), screens);
            });
        }
    }
}
