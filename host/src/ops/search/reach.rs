//! The part of the store that one search may find.

use crate::model::error::Result;
use crate::model::{IdSet, Scope, SourceId};
use crate::store::{SourceFilter, Store};

pub struct Reach {
    pub scope: Scope,
    /// `None` for all.
    pub sources: Option<IdSet>,
    pub newest: SourceId,
    /// A record has no author, agent or session.
    pub has_records: bool,
    pub any_state: bool,
}

impl Reach {
    pub fn of(
        store: &Store,
        scope: Scope,
        filter: &SourceFilter<'_>,
        any_state: bool,
    ) -> Result<Self> {
        let is_all = *filter == SourceFilter::default()
            && (scope == Scope::All || store.projects()?.iter().all(|(id, _)| scope.allows(*id)));
        let has_records = filter.author.is_none() && filter.agent.or(filter.session).is_none();
        let mut sources = (!is_all).then(|| store.source_ids(scope, filter)).transpose()?;
        // A global memory's vector is its note's.
        if let Some((sources, global)) = sources.as_mut().zip(store.global_project()?) {
            store
                .sources(Scope::Only(global), filter)?
                .iter()
                .for_each(|note| sources.insert(note.id));
        }
        Ok(Self { scope, sources, newest: store.newest()?.0, has_records, any_state })
    }

    /// To what it has of the sessions of these sources.
    pub fn narrow_to_sessions(&mut self, store: &Store, sources: &[SourceId]) -> Result<()> {
        let mut kept = IdSet::default();
        for session in sources.iter().filter_map(|id| store.session_of(*id).transpose()) {
            store
                .steps(session?)?
                .iter()
                .filter(|it| self.has(it.id))
                .for_each(|it| kept.insert(it.id));
        }
        (self.sources, self.has_records) = (Some(kept), false);
        Ok(())
    }

    pub fn has(&self, id: SourceId) -> bool {
        self.sources.as_ref().is_none_or(|sources| sources.contains(id))
    }

    /// About how many sources it has.
    pub fn count(&self) -> u64 {
        self.sources.as_ref().map_or(self.newest.0.into(), IdSet::count)
    }
}
