//! A view over a few maps, and an eraser that notes what it is told to do.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::model::error::{Error, Result};
use crate::model::plan::*;
use crate::model::*;
use crate::sandbox::{Answer, Eraser, View};

#[derive(Default)]
pub struct Memory {
    pub records: BTreeMap<RecordId, RecordFacts>,
    pub citations: BTreeMap<RecordId, Vec<CitationFacts>>,
    /// Every source has an entry.
    pub citing: BTreeMap<SourceId, Vec<RecordId>>,
    pub successors: BTreeMap<RecordId, Vec<RecordId>>,
    /// The revisions of one item.
    pub revised: Vec<SourceId>,
    /// The versions of one memory.
    pub versions: Vec<Version>,
    pub failure: Option<Error>,
    last_citation: u32,
}

impl Memory {
    /// Findings `1..=length`. Each supersedes the one before, and cites the source of its number.
    pub fn chain(length: u32) -> Self {
        let mut memory = Self::default();
        (1..=length).for_each(|id| memory.add(id, (id > 1).then(|| id - 1), id));
        memory
    }

    pub fn add(&mut self, id: u32, supersedes: Option<u32>, source: u32) {
        let (record, supersedes) = (RecordId(id), supersedes.map(RecordId));
        if let Some(old) = supersedes.and_then(|id| self.records.get_mut(&id)) {
            (old.holder, old.state) = (Some(record), State::Superseded);
            self.successors.entry(old.id).or_default().push(record);
        }
        let facts = RecordFacts {
            id: record,
            kind: RecordKind::Finding,
            rules: RULES,
            quarantined: false,
            withdrawn: false,
            replaces: supersedes.is_some(),
            supersedes,
            holder: None,
            state: State::Active,
        };
        self.records.insert(record, facts);
        self.cite(id, source);
    }

    pub fn cite(&mut self, record: u32, source: u32) {
        let (record, source) = (RecordId(record), SourceId(source));
        self.last_citation += 1;
        self.citing.entry(source).or_default().push(record);
        self.citations.entry(record).or_default().push(CitationFacts {
            id: CitationId(self.last_citation),
            record,
            source,
            span: Span { start: 10, end: 20 },
            purpose: Purpose::Evidence,
            role: Some(Role::States),
            retracted: false,
            whole: false,
            source_kind: SourceKind::SessionMessage,
            standing: Standing::Owner,
        });
    }

    pub fn shared(self) -> Rc<RefCell<Self>> {
        Rc::new(RefCell::new(self))
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    BTreeSet::from_iter(items).into_iter().collect()
}

fn follow<K: Ord>(links: &BTreeMap<K, Vec<RecordId>>, keys: &[K]) -> Vec<RecordId> {
    sorted(keys.iter().filter_map(|key| links.get(key)).flatten().copied())
}

impl View for RefCell<Memory> {
    fn revisions(&self, sources: &[SourceId]) -> Result<Vec<SourceId>> {
        let memory = self.borrow();
        let revised = sources.iter().any(|id| memory.revised.contains(id));
        let known = sources.iter().filter(|id| memory.citing.contains_key(id));
        Ok(sorted(known.chain(memory.revised.iter().filter(|_| revised)).copied()))
    }

    fn versions(&self, sources: &[SourceId], records: &[RecordId]) -> Result<Vec<Version>> {
        let all = &self.borrow().versions;
        let named = all.iter().any(|v| sources.contains(&v.note) || records.contains(&v.record));
        Ok(if named { all.clone() } else { Vec::new() })
    }

    fn citing(&self, sources: &[SourceId]) -> Result<Vec<RecordId>> {
        let memory = self.borrow();
        memory.failure.clone().map_or_else(|| Ok(follow(&memory.citing, sources)), Err)
    }

    fn records(&self, ids: &[RecordId]) -> Result<Vec<RecordFacts>> {
        let all = &self.borrow().records;
        Ok(sorted(ids.iter()).into_iter().filter_map(|id| all.get(id)).copied().collect())
    }

    fn successors(&self, ids: &[RecordId]) -> Result<Vec<RecordId>> {
        Ok(follow(&self.borrow().successors, ids))
    }

    fn citations(&self, records: &[RecordId]) -> Result<Vec<CitationFacts>> {
        let all = &self.borrow().citations;
        let lists = sorted(records.iter()).into_iter().filter_map(|id| all.get(id));
        let mut found: Vec<_> = lists.flatten().copied().collect();
        found.sort_by_key(|citation| citation.id);
        Ok(found)
    }

    fn size(&self) -> Result<u64> {
        let memory = self.borrow();
        let rows = memory.citing.len() + memory.revised.len() + memory.records.len();
        Ok(rows as u64 + u64::from(memory.last_citation))
    }
}

pub struct Script {
    pub answer: Result<Answer>,
    pub writes: Result<bool>,
    /// Runs while the dialog is open.
    pub meanwhile: Box<dyn Fn()>,
    pub steps: Vec<&'static str>,
    pub plans: Vec<Plan>,
}

impl Script {
    pub fn answering(answer: Answer) -> Self {
        let (steps, plans) = Default::default();
        Self { answer: Ok(answer), writes: Ok(true), meanwhile: Box::new(|| ()), steps, plans }
    }
}

impl Eraser for Script {
    fn ask(&mut self, plan: &Plan) -> Result<Answer> {
        self.steps.push("ask");
        self.plans.push(plan.clone());
        (self.meanwhile)();
        self.answer.clone()
    }

    fn lock(&mut self) -> Result<()> {
        self.steps.push("lock");
        Ok(())
    }

    fn write(&mut self, plan: &Plan) -> Result<bool> {
        self.steps.push("write");
        self.plans.push(plan.clone());
        self.writes.clone()
    }
}
