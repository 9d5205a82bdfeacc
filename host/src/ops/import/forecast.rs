//! What a dry run found, project by project.

use std::collections::{BTreeMap, HashSet};

use crate::model::project_name;
use crate::ops::intake::Masked;
use crate::store::Holding;

#[derive(Default)]
pub(super) struct Forecast {
    /// The items that would have been stored so far.
    pub seen: HashSet<u64>,
    projects: BTreeMap<String, (Holding, HashSet<String>)>,
}

impl Forecast {
    pub fn add(&mut self, masked: &Masked) {
        let (item, identity) = (masked.item(), &masked.project().identity);
        let (holding, sessions) = self.projects.entry(identity.clone()).or_default();
        sessions.extend(item.session.clone());
        holding.sources += 1;
        holding.bytes += item.text.len() as u64;
        holding.first = holding.first.into_iter().chain(item.at).min();
        holding.last = holding.last.max(item.at);
    }

    pub fn finish(self) -> Vec<Holding> {
        let named =
            |(identity, (holding, sessions)): (String, (Holding, HashSet<String>))| Holding {
                project: project_name(&identity).to_owned(),
                identity,
                sessions: Some(sessions.len() as u64),
                ..holding
            };
        self.projects.into_iter().map(named).collect()
    }
}
