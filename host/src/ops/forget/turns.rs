//! What a forget by session, project or ref selects in the agents' own files.

use std::collections::{BTreeSet, HashMap};

use super::preview::{Place, Preview};
use super::selected::Selected;
use crate::erase::{Erasure, Extent, Selection, Turns};
use crate::model::error::Result;
use crate::model::plan::Plan;
use crate::model::{Origin, Ref, Scope, SourceId, SourceKind};
use crate::store::Store;
use crate::text::page::some_of;

const NO_TURNS: &str = "no agent's file has or shows what is selected, so --agents \
    changes no file. Forgetting by text finds words wherever they stand.";

/// What is to go from the agents' files.
pub(super) struct Wanted {
    pub selection: Selection,
    /// The selected messages that the store still has.
    messages: HashMap<Origin, SourceId>,
}

impl Wanted {
    /// Call on the snapshot that the plan was made from.
    pub fn of(store: &Store, selected: &Selected, plan: &Plan) -> Result<Self> {
        let mut messages = HashMap::new();
        if let Some(whole) = &selected.whole {
            return Ok(Self { selection: Selection::Folders(whole.owns.clone()), messages });
        }
        let mut turns = match (&selected.private, &selected.session) {
            (Some(turns), _) => turns.clone(),
            (None, Some(id)) => {
                return Ok(Self { selection: Selection::Session(id.clone()), messages });
            }
            (None, None) => {
                Turns { memory_lines: selected.memory_lines.clone(), ..Turns::default() }
            }
        };
        let earlier = selected.earlier.iter().filter_map(|what| match what {
            Ref::Source(id) => Some(*id),
            Ref::Cut(cut) => Some(cut.source),
            Ref::Record(_) => None,
        });
        let cut = plan.cuts.iter().map(|cut| cut.source);
        for id in plan.sources.iter().copied().chain(cut).chain(earlier).collect::<BTreeSet<_>>() {
            let Some(origin) = store.origin(id)? else { continue };
            let extent = match store.source(Scope::All, id)? {
                // The words of an action are not those of its call, which so goes whole for a cut too.
                Some(source) if source.kind == SourceKind::Action => {
                    messages.insert(origin, id);
                    Extent::Whole
                }
                Some(source) if source.kind != SourceKind::SessionMessage => continue,
                Some(_) if plan.sources.binary_search(&id).is_err() => {
                    messages.insert(origin, id);
                    Extent::Cut(plan.after_cuts(id, &store.source_text(id)?))
                }
                stored => {
                    messages.extend(stored.map(|_| (origin, id)));
                    Extent::Whole
                }
            };
            turns.aliases.extend(store.alias(id)?.map(|alias| (alias, origin)));
            turns.chosen.entry(origin).or_insert(extent);
        }
        for id in store.actions_of(&plan.sources)? {
            turns.spared.extend(store.origin(id)?.filter(|it| !turns.chosen.contains_key(it)));
        }
        Ok(Self { selection: Selection::Turns(turns), messages })
    }

    /// Says what the agents' files turned out not to have.
    pub fn describe_missing(&self, Erasure { plan, .. }: &Erasure, preview: &mut Preview) {
        let lost = self.messages.iter().filter(|(origin, _)| !plan.found.contains(origin));
        let lost: BTreeSet<SourceId> = lost.map(|(_, id)| *id).collect();
        if !lost.is_empty() {
            let why = "no transcript of an agent has it, so its copies in their histories cannot \
                       be told: forgetting by text reaches those";
            preview.remaining.push(Place::new(some_of(lost, 20), why));
        }
        if matches!(&self.selection, Selection::Turns(turns) if turns.chosen.is_empty())
            && plan.scan.files.is_empty()
        {
            preview.warnings.push(NO_TURNS.to_owned());
        }
    }
}
