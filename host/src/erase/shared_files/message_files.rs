//! The files that each hold one message, or a part of one.

use std::rc::Rc;

use super::Entries;
use crate::agents::Lists;
use crate::agents::files::Role;
use crate::erase::edit::bounded;
use crate::erase::edit::json::edited;
use crate::erase::edit::source::Source;
use crate::erase::job::{Remove, Rewrite, Stage};
use crate::erase::planner::Planner;

impl Entries {
    pub(super) fn plan_message_files(self: &Rc<Self>, planner: &mut Planner) {
        let inventory = planner.inventory;
        for target in inventory.files() {
            let lists = Lists::of(target.agent);
            let mut names =
                target.relative.iter().filter_map(|name| name.to_str()?.split('.').next());
            if names.any(|name| self.messages.has(name)) {
                let entries = Rc::clone(self);
                let edit = move |file: &[u8]| {
                    Ok(edited(file, |source, draft| {
                        source
                            .json()
                            .map(|document| entries.messages.blank(lists, draft, document, None));
                    }))
                };
                planner.consider(target, Rewrite(edit));
            } else if !self.removed.is_empty() && target.is(Role::Message) {
                let is_removed = |bytes: Vec<u8>| {
                    let source = Source::new(&bytes);
                    match source.object() {
                        Some(part) => {
                            lists.session_of(&part).is_some_and(|id| self.removed.contains(&*id))
                        }
                        None => self.removed.iter().any(|id| source.text().contains(id)),
                    }
                };
                match target.open().and_then(bounded::whole).map(is_removed) {
                    Ok(true) => planner.consider(target, Remove(Stage::Files)),
                    Ok(false) => {}
                    Err(cause) => planner.fail(target, &cause),
                }
            }
        }
    }
}
