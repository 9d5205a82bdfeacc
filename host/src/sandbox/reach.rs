//! The host's own account of what a selection allows a plan to remove.
//!
//! It is worked out from the selection, never from the plan: a plan could otherwise justify
//! erasing a memory's record by its note, and the note by the record.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::View;
use crate::model::error::Result;
use crate::model::plan::{CitationFacts, Selection};
use crate::model::{CitationId, Cut, Purpose, RecordId, SourceId};

#[derive(Default)]
pub struct Reach {
    pub sources: BTreeSet<SourceId>,
    pub records: BTreeSet<RecordId>,
    pub cuts: Vec<Cut>,
    /// The citations whose words go, each with its surviving record.
    pub lost: BTreeMap<CitationId, RecordId>,
    intact: HashMap<SourceId, Vec<CitationFacts>>,
    evidence_left: HashMap<RecordId, usize>,
}

impl Reach {
    pub fn of(view: &dyn View, selection: &Selection) -> Result<Self> {
        let mut reach = Self::default();
        let mut cuts = merged(view, &selection.cuts)?;
        let mut bare = reach.strike(view, &sources_of(&cuts), |citation| {
            let start = (citation.source, citation.span.start);
            let next = cuts.get(cuts.partition_point(|cut| (cut.source, cut.span.end) <= start));
            let hits =
                |cut: &Cut| cut.source == citation.source && cut.span.overlaps(citation.span);
            !citation.whole && next.is_some_and(hits)
        })?;

        let mut sources = selection.sources.clone();
        let mut records: Vec<_> = view.records(&selection.records)?.iter().map(|r| r.id).collect();
        loop {
            if selection.with_records {
                records.append(&mut bare);
            }
            records.retain(|&id| reach.records.insert(id));
            sources = view.revisions(&sources)?;
            sources.retain(|&id| reach.sources.insert(id));
            if sources.is_empty() && records.is_empty() {
                break;
            }
            bare = reach.strike(view, &sources, |_| true)?;
            let versions = view.versions(&sources, &records)?;
            (sources, records) = versions.iter().map(|v| (v.note, v.record)).unzip();
        }

        cuts.retain(|cut| !reach.sources.contains(&cut.source));
        reach.lost.retain(|_, record| !reach.records.contains(record));
        Ok(Self { cuts, ..reach })
    }

    /// Loses the citations of `sources` that `goes` picks. Returns the records that this leaves
    /// with no evidence.
    fn strike(
        &mut self,
        view: &dyn View,
        sources: &[SourceId],
        goes: impl Fn(&CitationFacts) -> bool,
    ) -> Result<Vec<RecordId>> {
        let weight =
            |c: &CitationFacts| usize::from(c.purpose == Purpose::Evidence && !c.retracted);
        let mut unseen = view.citing(sources)?;
        unseen.retain(|id| !self.evidence_left.contains_key(id));
        for citation in view.citations(&unseen)? {
            *self.evidence_left.entry(citation.record).or_default() += weight(&citation);
            self.intact.entry(citation.source).or_default().push(citation);
        }

        let mut bare = Vec::new();
        for source in sources {
            let Some(intact) = self.intact.get_mut(source) else { continue };
            for citation in intact.extract_if(.., |citation| goes(citation)) {
                self.lost.insert(citation.id, citation.record);
                let left = self.evidence_left.entry(citation.record).or_default();
                *left -= weight(&citation);
                if *left == 0 && citation.purpose != Purpose::Reason {
                    bare.push(citation.record);
                }
            }
        }
        Ok(bare)
    }
}

fn merged(view: &dyn View, selected: &[Cut]) -> Result<Vec<Cut>> {
    let mut cuts = selected.to_vec();
    cuts.sort_unstable();
    let known = view.revisions(&sources_of(&cuts))?;
    cuts.retain(|cut| cut.span.start < cut.span.end && known.binary_search(&cut.source).is_ok());
    cuts.dedup_by(|next, kept| {
        let meet = next.source == kept.source && next.span.start <= kept.span.end;
        if meet {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        meet
    });
    Ok(cuts)
}

fn sources_of(sorted: &[Cut]) -> Vec<SourceId> {
    sorted.chunk_by(|a, b| a.source == b.source).map(|run| run[0].source).collect()
}
