//! The copies that name no session, and are known by their words alone: lists of typed prompts, and
//! dumps or checkpoints of one conversation.

use std::collections::HashSet;
use std::rc::Rc;

use super::blanker::blank_calls;
use super::conversation::{LONG, Said, Turn};
use crate::agents::files::Role;
use crate::erase::edit::bounded;
use crate::erase::edit::json::{Draft, edited};
use crate::erase::edit::source::{DEEPEST, Source, Text, children};
use crate::erase::inventory::Transcript;
use crate::erase::job::{Remove, Rewrite, Stage};
use crate::erase::obstacle::Obstacle;
use crate::erase::places::Target;
use crate::erase::planner::Planner;
use crate::erase::shared_files::Entries;
use crate::model::Author;
use crate::text::json::Value;

const TAGS: &[&str] = &["role", "type", "mode"];

/// `staying` is given when the sessions go whole, and has every other transcript.
pub fn plan(planner: &mut Planner, entries: &Entries, staying: Option<&[&Transcript]>) {
    let inventory = planner.inventory;
    for target in inventory.files().filter(|file| !file.is(Role::Foreign)) {
        let is_replica = target.is(Role::Replica);
        if !is_replica && !target.is(Role::Prompts) {
            continue;
        }
        let own =
            entries.said.values().flatten().filter(|said| target.agents().any(|a| a == said.agent));
        let own: Vec<Rc<Said>> = own.cloned().collect();
        if own.is_empty() {
            continue;
        }
        if is_replica {
            replica(planner, target, own, entries.calls.clone(), staying);
        } else {
            let edit = move |file: &[u8]| Ok(blank(&own, &[Author::Owner], &HashSet::new(), file));
            planner.consider(target, Rewrite(edit));
        }
    }
}

/// It is a copy of the conversation that has the most of its prompts.
fn replica(
    planner: &mut Planner,
    target: &Target,
    mut own: Vec<Rc<Said>>,
    calls: HashSet<String>,
    staying: Option<&[&Transcript]>,
) {
    let bytes = match target.open().and_then(bounded::whole) {
        Ok(bytes) => bytes,
        Err(cause) => return planner.fail(target, &cause),
    };
    let source = Source::new(&bytes);
    let texts = texts(&source);
    let shared = |said: &Said| -> usize {
        let is_prompt = |text: &&Text| {
            said.original(Author::Owner, std::slice::from_ref(&text.words), &mut |_| 0).is_some()
        };
        texts.iter().filter(is_prompt).map(|text| text.words.len()).sum()
    };
    own.retain(|said| shared(said) > 0);
    let Some(most) = own.iter().map(|said| shared(said)).max() else { return };
    if target.is(Role::ScreenDump) {
        if blank(&own, &[Author::Owner, Author::Assistant], &calls, &bytes).is_some() {
            planner.consider(target, Remove(Stage::Files));
        }
        return;
    }
    // A few short words could be those of a conversation whose transcript is gone.
    let Some(staying) = staying.filter(|_| most >= LONG) else {
        let edit =
            move |file: &[u8]| Ok(blank(&own, &[Author::Owner, Author::Assistant], &calls, file));
        return planner.consider(target, Rewrite(edit));
    };
    let rivals = staying.iter().filter(|file| target.agents().any(|agent| agent == file.agent));
    if rivals.filter_map(|file| Said::read(file, None).ok()).any(|said| shared(&said) >= most) {
        planner.obstruct(target, Obstacle::Fork);
    } else {
        planner.consider(target, Remove(Stage::Files));
    }
}

/// The strings of a document, or of each of its lines.
fn texts<'a>(source: &'a Source) -> Vec<Text<'a>> {
    let lines = || source.text().lines().filter_map(|line| Value::parse(line.trim())).collect();
    let values: Vec<Value> = source.json().map_or_else(lines, |document| vec![document]);
    let mut pending: Vec<_> = values.into_iter().map(|value| (value, 0)).collect();
    let mut texts = Vec::new();
    while let Some((value, depth)) = pending.pop() {
        texts.extend(Text::of(value));
        // A prompt can be a word that the format uses too.
        let members = children(value).into_iter().filter(|(name, _)| !TAGS.contains(&&**name));
        pending.extend(members.filter(|_| depth < DEEPEST).map(|(_, member)| (member, depth + 1)));
    }
    texts
}

/// Blanks a paste that stands apart from its prompt, or what was typed around its placeholder.
fn blank_around_pastes(said: &Said, draft: &mut Draft, text: &Text) {
    let marks = said.agent.schema().paste_marks;
    let (mut pieces, mut rest) = (Vec::new(), &*text.words);
    while let Some(at) = marks.iter().filter_map(|mark| rest.find(mark)).min() {
        pieces.push(rest[..at].trim());
        rest = rest[at..].split_once(']').map_or("", |(_, after)| after);
    }
    pieces.push(rest.trim());
    let is_telling = match pieces.len() {
        1 => !marks.is_empty() && rest.len() >= LONG,
        _ => pieces.iter().any(|piece| !piece.is_empty()),
    };
    let has_all = |turn: &&Turn| pieces.iter().all(|piece| turn.item.text.contains(piece));
    let prompts = said.chosen().filter(|turn| is_telling && turn.item.author == Author::Owner);
    for turn in prompts.filter(has_all) {
        turn.blank(draft, std::slice::from_ref(text));
    }
}

fn blank(
    own: &[Rc<Said>],
    authors: &[Author],
    calls: &HashSet<String>,
    bytes: &[u8],
) -> Option<Vec<u8>> {
    let chosen = &mut |turns: &[&Turn]| turns.iter().position(|turn| turn.is_chosen()).unwrap_or(0);
    edited(bytes, |source, draft| {
        let mut texts = texts(source);
        if texts.is_empty() {
            texts.push(source.plain());
        }
        for (text, said) in
            texts.chunks(1).flat_map(|text| own.iter().map(move |said| (text, said)))
        {
            if !authors.iter().any(|&by| said.blank_copy(draft, by, text, chosen).is_some()) {
                said.blank_within(draft, &text[0]);
                if authors == [Author::Owner] {
                    blank_around_pastes(said, draft, &text[0]);
                }
            }
        }
        if let Some((said, document)) = own.first().zip(source.json()) {
            blank_calls(said.lists(), draft, document, calls);
        }
    })
}
