//! A tool is a row of a table: what the model is told about it, and what it does.

use rmcp::model::{JsonObject, MetaObject, ToolAnnotations};
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::reply::Reply;
use crate::model::RecordId;
use crate::model::error::Result;
use crate::ops::Context;
use crate::ops::forget::{Report, Request};
use crate::render::dialog::form::GlobalChange;

/// What one server offers.
#[derive(Clone, Copy)]
pub struct ToolSet {
    pub instructions: &'static str,
    pub tools: &'static [Tool],
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Words, a page at a time. `record_more` is added to the set.
    Pages,
    /// One document that fits a reply, for failures too.
    Json,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: fn() -> JsonObject,
    pub effect: Effect,
    pub run: fn(&Context, &Arguments) -> Result<Step>,
}

/// What a tool does to the store. Its annotations follow from this, and so does its paging.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Nothing, so it can be run again for each page.
    Reads,
    Adds,
    /// Adds, but only once for the same arguments.
    AddsOnce,
    /// Adds what it gets from the network, once.
    Fetches,
    Erases,
}

pub enum Step {
    Done(Reply),
    /// Put this to the owner. The tool is run again when the answer has come, so it must change
    /// nothing on its way here.
    Erase(Erasure),
    /// Likewise.
    Cross(Crossing),
}

/// A change to a global memory.
pub struct Crossing {
    pub change: GlobalChange,
    /// The version that it would change.
    pub version: Option<RecordId>,
    /// The terminal's command for it.
    pub command: &'static str,
    pub carry_out: Box<dyn FnOnce() -> Result<Reply>>,
}

pub struct Erasure {
    pub request: Request,
    /// It is among the global memories.
    pub is_global: bool,
    pub render: Render,
}

/// Words an erasure's ending: forgotten, not confirmed or no match.
pub type Render = Box<dyn FnOnce(&Report) -> Result<Reply>>;

impl From<Reply> for Step {
    fn from(reply: Reply) -> Self {
        Self::Done(reply)
    }
}

impl Tool {
    pub fn listing(&self) -> rmcp::model::Tool {
        self.effect.annotate(rmcp::model::Tool::new(self.name, self.description, (self.schema)()))
    }
}

impl Effect {
    pub fn annotate(self, listing: rmcp::model::Tool) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new()
            .read_only(self == Self::Reads)
            .destructive(self == Self::Erases)
            .idempotent(!matches!(self, Self::Adds | Self::Erases))
            .open_world(self == Self::Fetches);
        let mut listing = listing.annotate(hints);
        if self == Self::Erases {
            // A client that knows this flag prompts even where the owner has turned prompts off.
            let flag = ("anthropic/requiresUserInteraction".to_owned(), Value::Bool(true));
            listing.meta = Some(MetaObject(JsonObject::from_iter([flag])));
        }
        listing
    }
}

/// A write's `properties`, with those that [`Arguments::conditions`] reads.
pub fn conditional(mut properties: Value) -> Value {
    properties["expected_version"] = json!({"type": "string"});
    properties["idempotency_key"] = json!({"type": "string"});
    properties
}

/// The schema of a tool that takes `properties`, `cwd` and nothing else.
pub fn schema(required: &[&str], mut properties: Value) -> JsonObject {
    properties["cwd"] = json!({"type": "string"});
    let fields = [
        ("type", json!("object")),
        ("properties", properties),
        ("required", json!(required)),
        ("additionalProperties", json!(false)),
    ];
    let is_said = |(_, value): &(&str, Value)| value.as_array().is_none_or(|list| !list.is_empty());
    fields.into_iter().filter(is_said).map(|(name, value)| (name.to_owned(), value)).collect()
}
