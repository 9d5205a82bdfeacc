//! The turns of one transcript, which of them go, and which turn another text is a copy of.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use super::answers::{self, Answer};
use super::calls::Calls;
use super::cuts::{self, Piece};
use super::phrases;
use crate::agents::files::Role;
use crate::agents::{Agent, Lists};
use crate::erase::edit::escapes::escaped;
use crate::erase::edit::json::Draft;
use crate::erase::edit::source::Text;
use crate::erase::edit::{self, bounded};
use crate::erase::inventory::Transcript;
use crate::ingest::transcript::{Line, Message};
use crate::model::{Author, Item, Origin, ReaderVersion, SourceKind, Time};
use crate::text::directive::Phrases;
use crate::text::filler::is_filler;
use crate::text::terms::Echo;

/// From this many bytes on, the same words elsewhere in a session are no coincidence.
pub const LONG: usize = 24;

#[derive(Clone, Default)]
pub struct Turns {
    pub chosen: HashMap<Origin, Extent>,
    /// Each alias that the store has, with the chosen origin that it stands for.
    pub aliases: Vec<(Origin, Origin)>,
    /// The actions that the store keeps, though their turn goes.
    pub spared: HashSet<Origin>,
    /// For one transcript: those that it reads its start from, and that have chosen turns.
    pub bases: Vec<Rc<Said>>,
    /// The session whose other lines go by their own dates, even if none of its turns is chosen.
    pub session: Option<String>,
    /// The times at which such a line is private.
    pub windows: Vec<Range<Time>>,
    /// By a memory file's path, what the lines say that go too.
    pub memory_lines: BTreeMap<PathBuf, Vec<String>>,
}

/// The origin under which a message is chosen. One that has aliases is known by those, since its
/// former origin may be another's too.
pub fn chosen_origin(chosen: &HashMap<Origin, Extent>, message: &Message) -> Option<Origin> {
    let Message { item, metadata, .. } = message;
    let former = metadata.former.filter(|_| metadata.aliases.is_empty());
    [item.origin].into_iter().chain(former).find(|origin| chosen.contains_key(origin))
}

/// How much of a turn goes.
#[derive(Clone, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Also the tool calls and results that follow it.
    Private,
    /// Likewise, but only as far as the conversation's own phrases make it private.
    OffTheRecord,
    /// What the cut markers stand for in this text, which is the turn as the store keeps it.
    Cut(String),
}

pub struct Turn {
    pub item: Item,
    /// Its line in the transcript.
    pub bytes: Range<u64>,
    pub fate: Fate,
    /// The lines from here to the next turn are private too.
    pub starts_stretch: bool,
    /// Only its date makes it private, so that stretch is over when the window closes.
    pub ends_with_window: bool,
    /// It opens or closes a private window.
    pub is_switch: bool,
    /// It is given as a tool's result.
    pub is_answer: bool,
    pub agent: &'static dyn Agent,
}

pub enum Fate {
    Kept,
    Whole,
    Cut(Vec<Piece>),
    /// It is to be cut, but is no longer the text that was stored.
    Unaligned,
}

pub struct Said {
    pub agent: &'static dyn Agent,
    /// The session that the owner held in it. A subagent's transcript has none.
    pub session: Option<String>,
    pub turns: Vec<Turn>,
    pub calls: Calls,
    /// The turns by their words without white space, in which the copies of a turn differ.
    by_words: BTreeMap<String, Vec<usize>>,
    /// The chosen words that are long enough to be known inside any text.
    pub distinctive: Vec<String>,
    /// The chosen words, to tell what repeats them.
    pub echo: Echo,
    pub answers: Vec<Answer>,
    pub bases: Vec<Rc<Said>>,
    windows: Vec<Range<Time>>,
}

/// Picks among the turns that have a copy's words. They come in order, and there is at least one.
pub type Pick<'p> = &'p mut dyn FnMut(&[&Turn]) -> usize;

/// With its actions.
pub fn messages(file: &Transcript) -> io::Result<Vec<Message>> {
    let opened = file.target.open()?;
    let (mut messages, mut held) = (Vec::new(), 0);
    for line in file.reader(edit::contents(&opened)?)? {
        if let Line::Message(message) | Line::Action(message) = line? {
            held += size_of::<Message>() + message.verbatim.as_deref().map_or(0, str::len);
            if held >= bounded::MOST_BYTES {
                return Err(bounded::too_long("its conversation"));
            }
            messages.push(message);
        }
    }
    Ok(messages)
}

pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect()
}

impl Said {
    /// With no choice given, every turn goes.
    pub fn read(file: &Transcript, choice: Option<&Turns>) -> io::Result<Self> {
        let (turns, by_words, distinctive, echo, answers) = Default::default();
        let bases = choice.map(|choice| choice.bases.clone()).unwrap_or_default();
        let windows = choice.map(|choice| choice.windows.clone()).unwrap_or_default();
        let is_subagent = file.parent.is_some() || file.target.is(Role::Subagent);
        let session = (!is_subagent).then(|| file.session.clone());
        let mut said = Self {
            agent: file.agent,
            session,
            turns,
            calls: Calls::default(),
            by_words,
            distinctive,
            echo,
            answers,
            bases,
            windows,
        };
        let (mut depth, mut prompt_goes) = (0, false);
        let (actions, spoken): (Vec<_>, Vec<_>) =
            messages(file)?.into_iter().partition(|it| it.item.kind == SourceKind::Action);
        for mut message in spoken {
            if let Some(origin) = choice.and_then(|choice| chosen_origin(&choice.chosen, &message))
            {
                message.item.origin = origin;
            }
            let Message { mut item, bytes, private, private_after, verbatim, metadata, .. } =
                message;
            let storable = std::mem::replace(&mut item.text, verbatim.unwrap_or_default().into());
            let phrases = Phrases::of(&item.text).filter(|_| item.author == Author::Owner);
            let passage = phrases.map(|phrases| phrases.pass(depth));
            let is_switch = passage.as_ref().is_some_and(|p| p.opened + p.closed > 0);
            let extent = choice.map_or(Some(&Extent::Private), |c| c.chosen.get(&item.origin));
            // Only the directive in its prompt keeps such a reply out of the store.
            let is_hushed = item.author == Author::Assistant && storable.is_empty() && !private;
            let fate = match extent {
                None if is_hushed && prompt_goes => Fate::Whole,
                None => Fate::Kept,
                Some(Extent::Cut(kept)) if !is_filler(&item.text) => {
                    cuts::pieces(&storable, kept).map_or(Fate::Unaligned, Fate::Cut)
                }
                Some(Extent::OffTheRecord) if is_switch => {
                    phrases::private_part(&item.text, depth).map_or(Fate::Whole, Fate::Cut)
                }
                Some(_) => Fate::Whole,
            };
            depth = passage.map_or(depth, |passage| passage.depth);
            if item.author == Author::Owner {
                prompt_goes = matches!(fate, Fate::Whole);
            }
            let starts_stretch = match extent {
                Some(Extent::OffTheRecord) => private_after,
                other => other == Some(&Extent::Private),
            };
            let ends_with_window =
                !private_after && item.at.is_some_and(|at| said.is_in_window(at));
            let gone = match &fate {
                Fate::Whole => vec![item.text.as_str()],
                Fate::Cut(pieces) => pieces.iter().map(Piece::words).collect(),
                Fate::Kept | Fate::Unaligned => Vec::new(),
            };
            let echoed = gone.iter().filter(|words| choice.is_some() && !is_filler(words));
            echoed.for_each(|words| said.echo.add(words, LONG));
            let distinctive =
                gone.into_iter().filter(|words| words.len() >= LONG && !is_filler(words));
            said.distinctive.extend(distinctive.map(str::to_owned));
            if !is_filler(&item.text) {
                said.by_words.entry(squeeze(&item.text)).or_default().push(said.turns.len());
            }
            said.turns.push(Turn {
                item,
                bytes,
                fate,
                starts_stretch,
                ends_with_window,
                is_switch,
                is_answer: !file.agent.schema().answer_quotes.is_empty()
                    && metadata.reader == ReaderVersion::SECOND,
                agent: file.agent,
            });
        }
        said.echo.seal();
        if let Some(Turns { chosen, spared, .. }) = choice {
            let goes = |it: &Message| !spared.contains(&it.item.origin) && said.takes(it, chosen);
            let (going, kept): (Vec<_>, Vec<_>) = actions.into_iter().partition(goes);
            let prompts =
                said.turns.iter().filter(|it| it.item.author == Author::Owner && !it.is_answer);
            let start = |turn: &Turn| turn.bytes.start;
            let turns = Vec::from_iter(said.turns.iter().map(start));
            said.calls = Calls::new(going, &kept, &Vec::from_iter(prompts.map(start)), &turns);
        }
        said.answers =
            answers::with_calls(file, said.turns.iter().filter_map(Turn::answer).collect())?;
        Ok(said)
    }

    /// As in the store, an action goes with its prompt and with the reply just before it. The
    /// store cannot say so of a turn that it has already lost.
    fn takes(&self, action: &Message, chosen: &HashMap<Origin, Extent>) -> bool {
        let before = self.turns.partition_point(|turn| turn.bytes.start <= action.bytes.start);
        let before = &self.turns[..before];
        let prompt = before.iter().rfind(|turn| turn.item.author == Author::Owner);
        let goes = |turn: &Turn| chosen.get(&turn.item.origin) == Some(&Extent::Whole);
        chosen.contains_key(&action.item.origin)
            || before.last().into_iter().chain(prompt).any(goes)
    }

    pub fn lists(&self) -> Lists {
        Lists::of(self.agent)
    }

    pub fn is_in_window(&self, at: Time) -> bool {
        self.windows.iter().any(|window| window.contains(&at))
    }

    /// Whether a private stretch that goes was open then.
    pub fn was_private_at(&self, at: Time) -> bool {
        let last = self.turns.iter().rfind(|turn| turn.item.at.is_some_and(|said| said <= at));
        self.is_in_window(at)
            || last.is_some_and(|turn| turn.starts_stretch && !turn.ends_with_window)
    }

    pub fn chosen(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().filter(|turn| turn.is_chosen())
    }

    pub fn earliest(&self) -> Option<Time> {
        self.chosen().filter_map(|turn| turn.item.at).min()
    }

    /// The turn that these blocks repeat, and whether they are only its beginning.
    pub fn original(
        &self,
        author: Author,
        blocks: &[Cow<str>],
        pick: Pick,
    ) -> Option<(&Turn, bool)> {
        let words = squeeze(&self.agent.spoken(author, blocks)?);
        let by_author = |indexes: &mut dyn Iterator<Item = &usize>| {
            let turns = indexes.map(|&index| &self.turns[index]);
            turns.filter(|turn| turn.item.author == author).collect::<Vec<_>>()
        };
        let mut turns = by_author(&mut self.by_words.get(&words).into_iter().flatten());
        let (start, is_partial) = (words.trim_end_matches(['…', '.']), turns.is_empty());
        if is_partial && start.len() >= LONG {
            let after = self.by_words.range(start.to_owned()..);
            let longer = after.take_while(|(words, _)| words.starts_with(start));
            turns = by_author(&mut longer.flat_map(|(_, indexes)| indexes));
            turns.sort_by_key(|turn| turn.bytes.start);
        }
        (!turns.is_empty()).then(|| (turns[pick(&turns).min(turns.len() - 1)], is_partial))
    }

    /// Gives a copy the fate of its turn, which it returns. `None` if it copies no turn.
    pub fn blank_copy(
        &self,
        draft: &mut Draft,
        author: Author,
        texts: &[Text],
        pick: Pick,
    ) -> Option<&Turn> {
        let blocks: Vec<Cow<str>> = texts.iter().map(|text| Cow::from(&*text.words)).collect();
        let (turn, is_partial) = self.original(author, &blocks, pick)?;
        turn.blank(draft, texts);
        if is_partial && let (Fate::Cut(pieces), Some(last)) = (&turn.fate, texts.last()) {
            // The copy may break off in the middle of what was cut.
            let words = last.words.trim_end_matches(['…', '.']);
            let begins = |&at: &usize| pieces.iter().any(|p| p.words().starts_with(&words[at..]));
            if let Some(at) = words.char_indices().map(|(at, _)| at).find(begins) {
                draft.fill_part(last, at..words.len());
            }
        }
        Some(turn)
    }

    /// Fills the chosen words where a text holds them among others, as they are or JSON-escaped.
    pub fn blank_within(&self, draft: &mut Draft, text: &Text) {
        for words in self.distinctive.iter().filter(|words| words.len() <= text.words.len()) {
            draft.fill_each(text, words);
            draft.fill_each(text, &escaped(words));
        }
        if self.agent.schema().joins_turns {
            self.chosen().for_each(|turn| turn.blank_on_own_lines(draft, text));
        }
    }
}

impl Turn {
    /// What goes of it, if it is an answer.
    fn answer(&self) -> Option<Answer> {
        let words = match &self.fate {
            _ if !self.is_answer => return None,
            Fate::Whole => self.item.text.lines().map(str::trim).collect(),
            Fate::Cut(pieces) => pieces.iter().map(|piece| piece.words()).collect(),
            Fate::Kept | Fate::Unaligned => return None,
        };
        Some(Answer::new(self.bytes.start, words, !self.goes_whole()))
    }

    /// However short it is, a turn that takes up whole lines of a text is no coincidence there.
    fn blank_on_own_lines(&self, draft: &mut Draft, text: &Text) {
        let (words, all) = (self.item.text.as_str(), &*text.words);
        for (at, _) in all.match_indices(words).filter(|_| !is_filler(words)) {
            let end = at + words.len();
            let is_break = |next: Option<char>| next.is_none_or(|c| c == '\n');
            if !is_break(all[..at].chars().next_back()) || !is_break(all[end..].chars().next()) {
                continue;
            }
            let parts = match &self.fate {
                Fate::Cut(pieces) => {
                    pieces.iter().flat_map(|piece| piece.places(&[words])).collect()
                }
                Fate::Whole => vec![(0, 0..words.len())],
                Fate::Kept | Fate::Unaligned => Vec::new(),
            };
            parts
                .into_iter()
                .for_each(|(_, part)| draft.fill_part(text, at + part.start..at + part.end));
        }
    }

    pub fn is_chosen(&self) -> bool {
        !matches!(self.fate, Fate::Kept)
    }

    pub fn goes_whole(&self) -> bool {
        matches!(self.fate, Fate::Whole)
    }

    /// Blanks the turn's own texts or a copy's. False if some of its cut words are not among them.
    pub fn blank(&self, draft: &mut Draft, texts: &[Text]) -> bool {
        match &self.fate {
            Fate::Kept => true,
            Fate::Unaligned => false,
            Fate::Whole => {
                for text in texts {
                    if !(self.is_switch && phrases::keep_only(draft, self.agent, text)) {
                        draft.fill(text);
                    }
                }
                true
            }
            Fate::Cut(pieces) => {
                let words: Vec<&str> = texts.iter().map(|text| &*text.words).collect();
                let places: Vec<_> = pieces.iter().map(|piece| piece.places(&words)).collect();
                for (index, part) in places.iter().flatten() {
                    draft.fill_part(&texts[*index], part.clone());
                }
                places.iter().all(|places| !places.is_empty())
            }
        }
    }
}
