//! The streamed pieces of forgotten replies in an agent's debug log, whose rows name no thread.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::erase::by_turn::conversation::{LONG, Said, squeeze};
use crate::erase::edit::escapes::escaped;
use crate::erase::edit::sqlite::rows::{Piece, Stream};
use crate::erase::inventory::Transcript;
use crate::model::{Author, Time};
use crate::text::filler::{FILLER_MARK, is_filler};

/// The milliseconds by which the TUI may log a piece after the server has noted an interruption.
const LAG: i64 = 250;
/// The milliseconds that may pass between a reply's last piece and its line in the transcript.
const SETTLING: u64 = 2000;

/// What the pieces that go are known by.
#[derive(Default)]
pub struct Replies {
    /// Without white space, like the pieces that they are compared with.
    texts: Vec<String>,
    /// An interrupted reply is in no transcript, so only its time tells its pieces.
    interrupted: Vec<RangeInclusive<Time>>,
    /// The TUI writes its pieces late, and by then the transcript may have only filler for the reply.
    finished: Vec<Finished>,
}

/// What is known of a reply with or without its words, so that a second look finds no more.
struct Finished {
    /// From the turn before it to its own line.
    span: RangeInclusive<Time>,
    /// As JSON spells it, which is the length of its filler.
    bytes: usize,
}

impl Finished {
    fn all(said: &Said) -> impl Iterator<Item = Self> {
        said.turns.windows(2).filter_map(|pair| {
            let (before, reply) = (&pair[0].item, &pair[1].item);
            let goes = reply.author == Author::Assistant && pair[1].is_chosen();
            let span = before.at.zip(reply.at).filter(|_| goes).map(|(from, to)| from..=to)?;
            Some(Self { span, bytes: escaped(&reply.text).len() })
        })
    }

    /// Other windows stream at the same time, but seldom start, end and measure alike.
    fn fits(&self, pieces: &[Piece]) -> bool {
        let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else { return false };
        let (start, end) = (self.span.start().0, self.span.end().0);
        (start..=end.saturating_add(LAG)).contains(&first.at().0)
            && last.at().0.abs_diff(end) <= SETTLING
            && pieces.iter().map(|piece| piece.text.trim().len()).sum::<usize>() <= self.bytes
    }
}

impl Replies {
    pub(super) fn of(
        sessions: &BTreeMap<String, Vec<Rc<Said>>>,
        transcripts: &[Transcript],
    ) -> Self {
        let mut replies = Self::default();
        for said in sessions.values().flatten().filter(|said| said.agent.streamed_log().is_some()) {
            // A reply that is only cut loses all its pieces too.
            let own = said.chosen().filter(|turn| turn.item.author == Author::Assistant);
            let texts = own.map(|turn| &turn.item.text).chain(&said.distinctive);
            replies.texts.extend(texts.filter(|text| !is_filler(text)).map(|text| squeeze(text)));
            replies.finished.extend(Finished::all(said));
        }
        replies.texts.sort();
        replies.texts.dedup();
        for file in transcripts {
            let Some(copies) = sessions.get(&file.session) else { continue };
            for end in interruptions(file) {
                replies.interrupted.extend(copies.iter().filter_map(|said| cut_short(said, end)));
            }
        }
        replies
    }

    /// The indexes of the pieces that go.
    pub fn pieces(&self, stream: &Stream) -> Vec<usize> {
        let joined = stream.join(squeeze);
        let (logged, bounds) = (joined.text.as_bytes(), &joined.bounds);
        let is_bound = |at: usize| bounds.binary_search(&at).is_ok();
        let mut runs: HashMap<&[u8], Vec<usize>> = HashMap::new();
        logged
            .windows(LONG)
            .enumerate()
            .for_each(|(at, run)| runs.entry(run).or_default().push(at));
        let mut shared = Vec::new();
        for text in &self.texts {
            // Runs, since the log may have only a part of a reply.
            let starts = text.as_bytes().windows(LONG).filter_map(|run| runs.remove(run));
            shared.extend(starts.flatten().map(|at| at..at + LONG));
            if text.len() < LONG {
                let found = joined.text.match_indices(text).map(|(at, _)| at..at + text.len());
                shared.extend(found.filter(|at| is_bound(at.start) && is_bound(at.end)));
            }
            // The agent prunes its oldest rows, which can leave only a reply's last few pieces.
            let heads = bounds.iter().take_while(|&&end| end < LONG);
            let tails = heads.filter(|&&end| end > 0 && text.ends_with(&joined.text[..end]));
            shared.extend(tails.map(|&end| 0..end));
        }
        // A sweep took pieces out of such a reply, and the rest may be too short for a run.
        let is_swept = |text: &&String| text.contains(FILLER_MARK) || text.contains("____");
        let swept: Vec<&String> = self.texts.iter().filter(is_swept).collect();
        let remnants = stream.replies().filter(|reply| {
            swept.iter().any(|text| {
                let mut pieces = reply.clone().map(|at| &joined.text[bounds[at]..bounds[at + 1]]);
                pieces
                    .try_fold(text.as_str(), |rest, piece| Some(rest.split_once(piece)?.1))
                    .is_some()
            })
        });
        let late = stream.replies().filter(|reply| {
            self.finished.iter().any(|finished| finished.fits(&stream.pieces[reply.clone()]))
        });
        let is_interrupted = |index: &usize| {
            self.interrupted.iter().any(|span| span.contains(&stream.pieces[*index].at()))
        };
        let by_time = (0..stream.pieces.len()).filter(is_interrupted);
        shared
            .into_iter()
            .flat_map(|bytes| joined.pieces(bytes))
            .chain(remnants.chain(late).flatten())
            .chain(by_time)
            .collect()
    }
}

/// When a transcript's turns were interrupted. One that cannot be read is reported by its own job.
fn interruptions(file: &Transcript) -> Vec<Time> {
    let mut times = Vec::new();
    if let Some(log) = file.agent.streamed_log() {
        let _ = file
            .each_line(|_, line| times.extend(line.object().as_ref().and_then(log.interruption)));
    }
    times
}

/// The time from the last turn before an interruption up to it, if the prompt goes.
fn cut_short(said: &Said, end: Time) -> Option<RangeInclusive<Time>> {
    let earlier = said.turns.iter().filter(|turn| turn.item.at.is_some_and(|at| at <= end));
    let prompt = earlier.clone().rfind(|turn| turn.item.author == Author::Owner)?;
    let start = earlier.filter_map(|turn| turn.item.at).max()?;
    prompt.is_chosen().then_some(start..=Time(end.0.saturating_add(LAG)))
}
