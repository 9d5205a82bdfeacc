//! Taking whole sessions and projects out of shared files.

use super::{Editor, pastes};
use crate::erase::by_turn::conversation::LONG;
use crate::erase::edit::json::Draft;
use crate::erase::edit::source::Source;
use crate::erase::edit::sqlite::rows::{Row, RowChange};
use crate::erase::owners::{self, is_session_id};
use crate::model::{Author, is_id_character};
use crate::text::json::{Object, Value};

impl Editor<'_> {
    pub(super) fn is_removed_folder(&self, text: &str) -> bool {
        text.starts_with('/') && self.entries.folders.as_ref().is_some_and(|test| test(text))
    }

    fn mentions(&self, text: &str) -> bool {
        let names_one =
            |word| owners::tail(word).is_some_and(|id| self.entries.removed.contains(id));
        text.split(|c| !is_id_character(c)).any(|word| word.len() >= 8 && names_one(word))
    }

    fn is_removed(&self, entry: &Object) -> bool {
        let session = self.lists.session_of(entry);
        let of_folder =
            self.lists.project_of(entry).is_some_and(|folder| self.is_removed_folder(&folder));
        of_folder || session.is_some_and(|id| self.entries.removed.contains(&*id))
    }

    /// An entry stays where it is, with its keys: an agent may read its history by line number.
    pub(super) fn remove_line(&mut self, source: &Source, draft: &mut Draft) {
        match source.json().and_then(|value| Some((value, value.object()?))) {
            Some((value, entry)) if self.is_removed(&entry) || self.is_old_prompt(&entry) => {
                self.tally
                    .pastes
                    .extend(pastes::hashes(&entry).into_iter().map(|hash| (hash, None)));
                draft.wipe(value);
            }
            Some((value, entry))
                if self.lists.session_of(&entry).is_none() && self.mentions(value.raw()) =>
            {
                draft.wipe(value);
            }
            None if self.mentions(source.text()) => draft.fill(&source.plain()),
            _ => {}
        }
    }

    fn is_old_prompt(&mut self, entry: &Object) -> bool {
        self.lists.session_of(entry).is_none() && self.prompted(entry).is_some()
    }

    pub(super) fn prune(&self, draft: &mut Draft, document: Value) -> u64 {
        let is_prompt = |text: &str| {
            let mut transcripts = self.transcripts(None).into_iter();
            text.len() >= LONG
                && transcripts
                    .any(|s| s.original(Author::Owner, &[text.into()], &mut |_| 0).is_some())
        };
        let is_id = |text: &str| {
            self.entries.removed.contains(text) || !text.contains([' ', '/']) && self.mentions(text)
        };
        let is_configured = |name: &str| self.lists.lists(|schema| schema.configured, name);
        draft.prune(document, &is_configured, &|name, value| {
            let is_listed = name.is_empty();
            let goes = |text: &str| is_id(text) || self.is_removed_folder(text);
            let is_entry = |entry: Object| {
                self.is_removed(&entry)
                    || self.lists.typed_prompt(&entry).is_some_and(|s| is_prompt(&s))
            };
            goes(name)
                || value.string().is_some_and(|text| goes(&text) || is_listed && is_prompt(&text))
                || is_listed && value.object().is_some_and(is_entry)
        })
    }

    pub(super) fn remove_row(&mut self, row: &Row) -> RowChange {
        let is_removed = |id: &str| self.entries.removed.contains(id);
        let owner = self.lists.session_of_row(row).filter(|id| is_session_id(id) || is_removed(id));
        let is_id = |(_, cell): &(&str, &[u8])| str::from_utf8(cell).is_ok_and(is_removed);
        if owner.as_deref().map_or_else(|| row.cells.iter().any(is_id), is_removed)
            || self.lists.project_of_row(row).is_some_and(|folder| self.is_removed_folder(&folder))
        {
            return RowChange::Delete;
        }
        self.edit_cells(row, |this, _, source, draft| {
            match source.json().filter(|value| value.scalar().is_none()) {
                _ if owner.is_some() => {}
                Some(document) => _ = this.prune(draft, document),
                None if this.mentions(source.text()) => draft.fill(&source.plain()),
                None => {}
            }
        })
    }
}
