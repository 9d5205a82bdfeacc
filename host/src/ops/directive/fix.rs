//! `mem:fix`: revising the one memory that is meant, or finding those that may be.

use regex::{NoExpand, Regex, RegexBuilder};

use crate::model::Scope;
use crate::model::error::Result;
use crate::ops::Context;
use crate::ops::memory::{self, Conditions, Value, Written};
use crate::store::Record;
use crate::text::directive::Gist;
use crate::text::mask;
use crate::text::terms::Query;

const ARROWS: [&str; 4] = ["-->", "->", "→", "=>"];
const CANDIDATES: u32 = 50;

pub enum Fixed {
    Revised(Written),
    /// The last revision of this memory made that very change.
    Already(Record),
    /// Nothing was changed. These may be meant, the likeliest first.
    Candidates(Vec<Record>),
}

pub fn fix(context: &Context, wording: &str) -> Result<Fixed> {
    let (store, wording) = (&context.store, &*mask::clean(wording).text);
    let Some(change) = Change::parse(wording) else { return candidates(context, wording) };
    let mut memories = Vec::new();
    for id in context.project_id()?.map_or(Ok(Vec::new()), |id| store.current_versions(id))? {
        memories.extend(store.record(Scope::All, id)?);
    }
    // The memories whose last revision was this very change, and whether it was made in place.
    let (mut done, mut others) = (Vec::new(), Vec::new());
    for memory in &memories {
        let earlier =
            memory.supersedes.map(|id| store.record(Scope::All, id)).transpose()?.flatten();
        let gives_it = |revised: Option<String>| revised.is_some_and(|text| text == memory.text);
        match earlier {
            Some(earlier) if gives_it(change.in_place(&earlier)) => done.push((memory, true)),
            Some(earlier) if gives_it(change.as_whole(&earlier)) => done.push((memory, false)),
            _ => others.push(memory),
        }
    }
    for in_place in [true, false] {
        let revise = if in_place { Change::in_place } else { Change::as_whole };
        let found: Vec<_> = others.iter().filter_map(|m| Some((*m, revise(&change, m)?))).collect();
        match &found[..] {
            [] => {
                if let Some((memory, _)) = done.iter().find(|done| done.1 == in_place) {
                    return Ok(Fixed::Already((*memory).clone()));
                }
            }
            [(memory, text)] if *text == memory.text => {
                return Ok(Fixed::Already((*memory).clone()));
            }
            [(memory, text)] if !memory.is_json => {
                let expected_version = Some(memory.id.0.to_string());
                let conditions = Conditions { expected_version, ..Conditions::default() };
                let (name, value) = (memory.id.to_string(), Value::text(text));
                return memory::revise(context, &name, &value, None, &conditions)
                    .map(Fixed::Revised);
            }
            _ => return Ok(Fixed::Candidates(found.iter().map(|(m, _)| (*m).clone()).collect())),
        }
    }
    candidates(context, wording)
}

fn candidates(context: &Context, wording: &str) -> Result<Fixed> {
    let (store, scope) = (&context.store, context.scope()?);
    let mut memories = Vec::new();
    for id in store.match_records(&Query::parse(wording), scope, false, CANDIDATES)? {
        memories.extend(store.record(scope, id)?.filter(|record| record.memory.is_some()));
    }
    Ok(Fixed::Candidates(memories))
}

/// `OLD -> NEW`.
struct Change<'a> {
    /// OLD as whole words, in any letter case.
    pattern: Regex,
    old: Gist,
    new: &'a str,
}

impl<'a> Change<'a> {
    fn parse(wording: &'a str) -> Option<Self> {
        let (old, new) = ARROWS.into_iter().find_map(|arrow| wording.split_once(arrow))?;
        // With a second arrow, there is no telling which text is to replace which.
        if ARROWS.into_iter().any(|arrow| old.contains(arrow) || new.contains(arrow)) {
            return None;
        }
        let [old, new] = [old, new].map(unquoted);
        let edge = |is_word: bool| if is_word { r"(?-u:\b)" } else { "" };
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let (start, end) = (edge(old.starts_with(is_word)), edge(old.ends_with(is_word)));
        let pattern = format!("{start}{}{end}", regex::escape(old));
        let pattern = RegexBuilder::new(&pattern).case_insensitive(true).build().ok()?;
        (!old.is_empty() && !new.is_empty()).then(|| Self { pattern, old: Gist::of(old), new })
    }

    fn in_place(&self, memory: &Record) -> Option<String> {
        let revised = || self.pattern.replace_all(&memory.text, NoExpand(self.new)).into_owned();
        self.pattern.is_match(&memory.text).then(revised)
    }

    /// NEW for all of a memory that OLD describes. A NEW that shares no word with it is only a
    /// value, and would lose what the value is of.
    fn as_whole(&self, memory: &Record) -> Option<String> {
        let gist = Gist::of(&memory.text);
        (self.old.is_within(&gist) && Gist::of(self.new).shared(&gist) > 0)
            .then(|| self.new.to_owned())
    }
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let inside = text.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
    inside.unwrap_or(text)
}
