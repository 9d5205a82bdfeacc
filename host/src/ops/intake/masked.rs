//! An item that has been through the mask, and where it comes from.

use std::rc::Rc;

use crate::agents::Agent;
use crate::model::error::Result;
use crate::model::limit::TEXT;
use crate::model::{Item, Metadata, Origin, Project, SourceKind};
use crate::text::mask;

/// Where items come from.
pub struct Provenance {
    pub project: Project,
    /// Set for a transcript, whose messages never get a second revision.
    pub agent: Option<&'static dyn Agent>,
    /// The file that keeps a copy.
    pub file: Option<String>,
}

/// An item whose texts have all been through the mask. Nothing else can be stored.
pub struct Masked {
    pub(super) item: Item,
    pub(super) secrets: usize,
    pub(super) from: Rc<Provenance>,
    pub metadata: Box<Metadata>,
}

impl Masked {
    pub fn new(item: Item, from: Rc<Provenance>) -> Result<Self> {
        Self::with_metadata(item, from, Box::default())
    }

    pub fn with_metadata(
        mut item: Item,
        from: Rc<Provenance>,
        mut metadata: Box<Metadata>,
    ) -> Result<Self> {
        TEXT.check("the text", item.text.len())?;
        let texts =
            [&mut item.id, &mut item.association].into_iter().flatten().chain([&mut item.text]);
        let in_session = item.session.as_mut().map(|id| clean_in_place(id, mask::clean_name));
        let secrets = texts.map(|text| clean_in_place(text, mask::clean)).chain(in_session).sum();
        metadata.branch.as_mut().map(|branch| clean_in_place(branch, mask::clean_name));
        Ok(Self { item, secrets, from, metadata })
    }

    pub fn item(&self) -> &Item {
        &self.item
    }

    pub fn is_action(&self) -> bool {
        self.item.kind == SourceKind::Action
    }

    pub fn project(&self) -> &Project {
        &self.from.project
    }

    pub(super) fn alias(&self) -> Option<Origin> {
        self.metadata.aliases.first().copied()
    }

    /// The text that tells this revision from others, if the item can have several.
    pub(super) fn revision(&self) -> Option<&str> {
        self.from.agent.is_none().then_some(&self.item.text)
    }
}

/// Returns how many secrets it masked.
fn clean_in_place(text: &mut String, clean: fn(&str) -> mask::Clean<'_>) -> usize {
    let clean = clean(text);
    let masked = clean.masked;
    if let std::borrow::Cow::Owned(changed) = clean.text {
        *text = changed;
    } else if clean.text.len() != text.len() {
        *text = clean.text.into_owned();
    }
    masked
}
