//! The copies that name no session, and are known by their words alone: lists of typed prompts, and
//! dumps or checkpoints of one conversation.

use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;

use super::blanker::{blank_calls, drop_or_report};
use super::conversation::{LONG, Said, Turn};
use super::copies::{self, Repeat};
use super::whole_line;
use crate::agents::Lists;
use crate::agents::files::Role;
use crate::erase::edit::bounded;
use crate::erase::edit::json::{Draft, edited};
use crate::erase::edit::source::{DEEPEST, Source, Text, children, descend};
use crate::erase::findings::Options;
use crate::erase::inventory::Transcript;
use crate::erase::job::{Remove, Rewrite, Stage, Tally};
use crate::erase::obstacle::Obstacle;
use crate::erase::places::Target;
use crate::erase::planner::Planner;
use crate::erase::shared_files::Entries;
use crate::model::Author;
use crate::text::filler::{find_mark, is_filler};
use crate::text::json::Value;

const TAGS: &[&str] = &["role", "type", "mode"];
/// Fewer bytes that two conversations share are a "yes" or a "go on".
const SHORTEST_SECRET: usize = 8;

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
        let mut gone = Gone { own, ..Gone::default() };
        if is_replica {
            (gone.calls, gone.asides) = (entries.calls.clone(), entries.asides.clone());
            replica(planner, target, gone, staying);
        } else {
            let edit = move |file: &[u8]| Ok(gone.blank(&[Author::Owner], file));
            planner.consider(target, Rewrite(edit));
        }
    }
}

fn replica(
    planner: &mut Planner,
    target: &Target,
    mut gone: Gone,
    staying: Option<&[&Transcript]>,
) {
    const BOTH: &[Author] = &[Author::Owner, Author::Assistant];
    let bytes = match target.open().and_then(bounded::whole) {
        Ok(bytes) => bytes,
        Err(cause) => return planner.fail(target, &cause),
    };
    let (source, lists) = (Source::new(&bytes), gone.own[0].lists());
    let messages = messages(lists, &source);
    let has_call = nested(&source, '{')
        .filter_map(Value::object)
        .any(|block| whole_line::call_ids(lists, &block).any(|id| gone.calls.contains(&id)));
    let share = |said: &Said| Share::of(said, &messages);
    gone.own.retain(|said| has_call || share(said).is_kin());
    let Some(most) = gone.own.iter().map(|said| share(said)).max() else { return };
    if target.is(Role::ScreenDump) {
        if gone.blank(BOTH, &bytes).is_some() {
            planner.consider(target, Remove(Stage::Files));
        }
        return;
    }
    let Some(staying) = staying else {
        let options = planner.options;
        let edit = move |old: &[u8]| {
            let new = gone.blank(BOTH, old);
            Ok(unsealed(lists, old, new.as_deref().unwrap_or(old), options).or(new))
        };
        return planner.consider(target, Rewrite(edit));
    };
    let rivals = staying.iter().filter(|file| target.agents().any(|agent| agent == file.agent));
    let mut rivals = rivals.filter_map(|file| Said::read(file, None).ok());
    let is_own = most.is_most() || has_call && most.others == 0;
    if is_own && (has_call || rivals.all(|said| share(&said).bytes < most.bytes)) {
        planner.consider(target, Remove(Stage::Files));
    } else if is_own || has_call || most.bytes >= LONG {
        planner.obstruct(target, Obstacle::Fork);
    } else if most.bytes >= SHORTEST_SECRET {
        planner.consider(target, Rewrite(move |old: &[u8]| Ok(gone.blank(BOTH, old))));
    }
}

/// Drops the reasoning after the first blank, if asked to. Otherwise its transcript is reported.
fn unsealed(lists: Lists, old: &[u8], new: &[u8], options: Options) -> Option<Vec<u8>> {
    let changed = old.iter().zip(new).position(|(old, new)| old != new);
    let blank = changed.into_iter().chain(find_mark(old)).min()? as u64;
    edited(new, |source, draft| {
        let Some(document) = source.json() else { return };
        let mut sealed = whole_line::reasoning(lists, draft, document);
        sealed.retain(|block| block.range.end > blank);
        drop_or_report(draft, sealed, options, &mut Tally::default());
    })
}

/// How many of a replica's spoken messages are the turns of one conversation.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Share {
    bytes: usize,
    turns: usize,
    has_prompt: bool,
    others: usize,
}

impl Share {
    fn of(said: &Said, messages: &[Repeat]) -> Self {
        let mut share = Self::default();
        for message @ &Repeat { author, .. } in messages {
            let blocks: Vec<Cow<str>> = message.texts().into_iter().map(|it| it.words).collect();
            let blocks = Vec::from_iter(blocks.into_iter().filter(|block| !is_filler(block)));
            let Some(words) = said.agent.spoken(author, &blocks) else { continue };
            if said.original(author, &blocks, &mut |_| 0).is_some() {
                (share.bytes, share.turns) = (share.bytes + words.len(), share.turns + 1);
                share.has_prompt |= author == Author::Owner;
            } else {
                share.others += 1;
            }
        }
        share
    }

    fn is_most(&self) -> bool {
        self.turns > self.others
    }

    /// A short reply by itself could be that of any conversation.
    fn is_kin(&self) -> bool {
        self.has_prompt || self.bytes >= LONG || self.is_most()
    }
}

/// A document, or each of its lines.
fn values<'a>(source: &'a Source) -> Vec<Value<'a>> {
    let lines = || source.text().lines().filter_map(parse_line).collect();
    source.json().map_or_else(lines, |document| vec![document])
}

fn parse_line(line: &str) -> Option<Value<'_>> {
    Value::parse(line.trim_start_matches('\u{feff}').trim())
}

/// Every value at any depth that opens with this bracket.
fn nested<'a>(source: &'a Source, bracket: char) -> impl Iterator<Item = Value<'a>> {
    let mut all = Vec::new();
    for value in values(source) {
        descend(value, &mut |inner| all.extend(inner.raw().starts_with(bracket).then_some(inner)));
    }
    all.into_iter()
}

/// Those with a role, and a request that stands among them without one.
fn messages<'a>(lists: Lists, source: &'a Source) -> Vec<Repeat<'a>> {
    let has_role = |value: &Value| value.object().is_some_and(|object| object.has("role"));
    let with_roles = nested(source, '{').filter(has_role).filter_map(Value::object);
    let histories = nested(source, '[').filter_map(Value::array);
    let bare =
        histories.filter(|list| list.iter().any(has_role)).flatten().filter(|it| !has_role(it));
    let requests = bare.map(|content| Repeat { author: Author::Owner, content, is_early: false });
    with_roles.flat_map(|message| copies::on(lists, &message)).chain(requests).collect()
}

fn texts<'a>(source: &'a Source) -> Vec<Text<'a>> {
    let mut pending: Vec<_> = values(source).into_iter().map(|value| (value, 0)).collect();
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

/// The conversations that have chosen turns, with what else their private stretches had.
#[derive(Default)]
struct Gone {
    own: Vec<Rc<Said>>,
    calls: HashSet<String>,
    asides: HashSet<String>,
}

impl Gone {
    fn blank(&self, authors: &[Author], bytes: &[u8]) -> Option<Vec<u8>> {
        let chosen =
            &mut |turns: &[&Turn]| turns.iter().position(|turn| turn.is_chosen()).unwrap_or(0);
        edited(bytes, |source, draft| {
            let mut texts = texts(source);
            if texts.is_empty() {
                texts.push(source.plain());
            } else if source.json().is_none() {
                let torn = source.text().lines().filter(|line| parse_line(line).is_none());
                texts.extend(torn.map(Text::plain));
            }
            texts
                .iter()
                .filter(|it| self.asides.contains(&*it.words))
                .for_each(|it| draft.fill(it));
            for said in &self.own {
                for message in messages(said.lists(), source) {
                    said.blank_copy(draft, message.author, &message.texts(), chosen);
                }
                for text in texts.chunks(1) {
                    if authors.iter().any(|&by| said.blank_copy(draft, by, text, chosen).is_some())
                    {
                        continue;
                    }
                    said.blank_within(draft, &text[0]);
                    if authors == [Author::Owner] {
                        blank_around_pastes(said, draft, &text[0]);
                    }
                }
            }
            if let Some((said, document)) = self.own.first().zip(source.json()) {
                blank_calls(said.lists(), draft, document, &self.calls);
            }
        })
    }
}
