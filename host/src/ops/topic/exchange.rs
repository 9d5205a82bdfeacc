//! From passages to what would be forgotten: a whole exchange, or only its sentences on the topic.

use std::collections::HashSet;
use std::ops::Range;

use super::candidate::{Candidate, WHOLE};
use super::leads::Lead;
use super::sense::{RELATED, Sense, Weight};
use crate::model::error::Result;
use crate::model::{Author, Cut, Ref, Scope, SourceId, SourceKind};
use crate::store::{Conversations, Source, Step, Store};
use crate::text::directive::sentences;

/// So many sentences are weighed at each end of a message, and on each side of a lead.
const NEARBY: usize = 2;
/// A sentence this close to the remark belongs to it, if it leans this far from work.
const BELONGS: f32 = 0.15;
const LIFE: f32 = -0.08;
/// So few words, such as "Thanks.", are about nothing else.
const FILLER_WORDS: usize = 3;

struct Message {
    source: Source,
    text: String,
    sentences: Vec<(Range<usize>, Option<Weight>)>,
}

/// One for each exchange with a lead that holds up.
pub fn candidates(
    store: &Store,
    sense: &Sense<'_>,
    leads: Vec<Lead>,
    most: usize,
) -> Result<Vec<Candidate>> {
    let weights = sense.weigh(&Vec::from_iter(leads.iter().map(|lead| &*lead.text)))?;
    let mut leads = Vec::from_iter(leads.into_iter().zip(weights));
    leads.iter_mut().for_each(|(lead, weight)| weight.score += lead.bonus);
    leads.retain(|(_, weight)| weight.has_words || weight.score >= RELATED);
    leads.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let (mut taken, mut found, mut sessions) =
        (HashSet::new(), Vec::new(), Conversations::default());
    for (lead, weight) in &leads {
        if taken.contains(&lead.id) || found.len() >= most && !weight.has_words {
            continue;
        }
        let ids = exchange_of(store, lead.id, &mut sessions)?;
        taken.extend(ids.iter().copied());
        // Weighing sentences takes time, so far down the list only the words decide.
        let is_weighed = found.len() < most / 2;
        let mut messages = Vec::new();
        for id in ids {
            let own = leads.iter().filter(|it| it.0.id == id).map(|it| it.0.passage.clone());
            let Some(source) = store.source(Scope::All, id)? else { continue };
            messages.push(Message::read(
                sense,
                source,
                store.source_text(id)?,
                &own.collect::<Vec<_>>(),
                is_weighed,
            )?);
        }
        found.extend(candidate(&messages, lead, weight));
    }
    Ok(found)
}

/// A prompt, its replies and its actions. Anything outside a conversation stands alone.
fn exchange_of(store: &Store, id: SourceId, sessions: &mut Conversations) -> Result<Vec<SourceId>> {
    let Some(steps) = sessions.around(store, id)? else { return Ok(vec![id]) };
    let answers = |_: &_, next: &Step| {
        next.author == Author::Assistant
            && (next.is_action() || next.kind == SourceKind::SessionMessage)
    };
    let exchange = steps.chunk_by(answers).find(|steps| steps.iter().any(|it| it.id == id));
    Ok(exchange.map_or(vec![id], |steps| steps.iter().map(|step| step.id).collect()))
}

impl Message {
    fn read(
        sense: &Sense<'_>,
        source: Source,
        text: String,
        leads: &[Range<usize>],
        is_weighed: bool,
    ) -> Result<Self> {
        let all = sentences(&text);
        let is_action = source.kind == SourceKind::Action;
        let leads =
            Vec::from_iter(leads.iter().map(|lead| all.partition_point(|it| it.end <= lead.start)));
        let is_likely = |at: usize| {
            let reach = if source.author == Author::Assistant { NEARBY } else { 3 * NEARBY };
            sense.has_words(&text[all[at].clone()])
                || !is_action && leads.contains(&at)
                || !is_action
                    && is_weighed
                    && (at < reach
                        || at + NEARBY >= all.len()
                        || leads.iter().any(|it| it.abs_diff(at) <= reach))
        };
        let likely = Vec::from_iter((0..all.len()).filter(|at| is_likely(*at)).take(40));
        let weights =
            sense.weigh(&Vec::from_iter(likely.iter().map(|at| &text[all[*at].clone()])))?;
        let mut sentences = Vec::from_iter(all.iter().map(|range| {
            let has_words = sense.has_words(&text[range.clone()]);
            (range.clone(), has_words.then(|| Weight { has_words, ..Weight::default() }))
        }));
        likely.into_iter().zip(weights).for_each(|(at, weight)| sentences[at].1 = Some(weight));
        Ok(Self { source, text, sentences })
    }

    /// The runs of sentences on the topic, and whether nothing else is left.
    fn on_topic(
        &self,
        remark: &Weight,
        names: &[&str],
        at: Option<usize>,
    ) -> (Vec<Range<usize>>, bool) {
        let belongs = |range: &Range<usize>, own: &Weight| {
            let alike =
                own.vector.as_ref().zip(remark.vector.as_ref()).map_or(0.0, |(a, b)| a.cosine(b));
            at == Some(range.start)
                || own.has_words && (own.score >= RELATED.min(remark.score) || own.vector.is_none())
                || own.score >= RELATED.max(0.5 * remark.score)
                || alike >= BELONGS && own.lean < LIFE
        };
        let (mut runs, mut is_all, mut follows) = (Vec::<Range<usize>>::new(), true, false);
        for (range, weight) in &self.sentences {
            let goes = weight.as_ref().is_some_and(|own| belongs(range, own))
                || names.iter().any(|name| self.text[range.clone()].contains(name));
            match runs.last_mut() {
                Some(run) if goes && follows => run.end = range.end,
                _ if goes => runs.push(range.clone()),
                _ => is_all &= self.text[range.clone()].split_whitespace().count() < FILLER_WORDS,
            }
            follows = goes;
        }
        let is_all = is_all && !runs.is_empty();
        (runs, is_all)
    }
}

fn candidate(messages: &[Message], lead: &Lead, weight: &Weight) -> Option<Candidate> {
    // A lead can be a message's whole beginning, in which one sentence is the remark.
    let holder = messages.iter().find(|message| message.source.id == lead.id)?;
    let within = holder.sentences.iter().filter(|(range, _)| {
        lead.passage.contains(&range.start) || range.contains(&lead.passage.start)
    });
    let weighed = within.filter_map(|(range, weight)| Some((range, weight.as_ref()?)));
    let (range, remark) =
        weighed.max_by(|a, b| a.1.score.total_cmp(&b.1.score)).unwrap_or((&lead.passage, weight));
    // A reply or a commit message takes up the remark by a name in it.
    let words = holder.text.get(range.clone()).unwrap_or_default().split_whitespace().skip(1);
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphabetic()));
    let is_name = |word: &&str| {
        word.len() > 3
            && word.starts_with(char::is_uppercase)
            && word.chars().skip(1).all(char::is_lowercase)
    };
    let names = Vec::from_iter(words.filter(is_name).filter(|word| !word.ends_with("day")));
    let parts =
        Vec::from_iter(messages.iter().map(|it| {
            it.on_topic(remark, &names, (it.source.id == lead.id).then_some(range.start))
        }));
    let whole = Vec::from_iter(messages.iter().map(|message| Ref::Source(message.source.id)));
    let (mut refs, mut texts) = (Vec::new(), Vec::new());
    for (Message { source, text, .. }, (runs, is_all)) in messages.iter().zip(&parts) {
        if parts[0].1 || *is_all || source.kind == SourceKind::Action && !runs.is_empty() {
            refs.push(Ref::Source(source.id));
            texts.push(text.clone());
            continue;
        }
        refs.extend(
            runs.iter().map(|run| Ref::Cut(Cut { source: source.id, span: run.clone().into() })),
        );
        texts.extend(runs.iter().map(|run| text[run.clone()].to_owned()));
    }
    let is_whole = refs == whole;
    (!refs.is_empty()).then(|| Candidate {
        kind: if is_whole { WHOLE } else { "part of an exchange" },
        at: holder.source.at,
        project: Some(holder.source.project.clone()),
        line: None,
        has_words: weight.has_words,
        whole: if is_whole { Vec::new() } else { whole },
        gist: holder.text.get(range.clone()).unwrap_or_default().to_owned(),
        score: weight.score,
        refs,
        texts,
    })
}
