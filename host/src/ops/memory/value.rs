//! What a version of a memory says.

use serde_json::Value as Json;

use super::json;
use crate::model::LabelKind;
use crate::model::error::{Error, Result};
use crate::model::limit::{LABEL, LIST, TEXT};
use crate::ops::Context;
use crate::store::Record;
use crate::text::mask;

#[derive(Clone, Default)]
pub struct Value {
    pub text: String,
    /// The text is a JSON document, for a caller whose values are not all strings.
    pub is_json: bool,
    /// Tags, paths and metadata. With none given, a revision keeps the earlier ones.
    pub labels: Vec<(LabelKind, String)>,
}

impl Value {
    /// A string is stored as itself, unless it is blank, which a text may not be.
    pub fn json(value: &Json) -> Self {
        match value {
            Json::String(text) if !text.trim().is_empty() => Self::text(text),
            other => Self { is_json: true, ..Self::text(json::encode(other)) },
        }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// As it is stored: within the limits, and masked.
    pub fn cleaned(&self) -> Result<Self> {
        TEXT.check("the text", self.text.len())?;
        LIST.check("the list of tags and paths", self.labels.len())?;
        for (_, label) in &self.labels {
            LABEL.check("a tag, a path or the metadata", label.len())?;
        }
        let clean = |text: &str| mask::clean(text).text.into_owned();
        let text = clean(&self.text);
        if text.trim().is_empty() {
            return Err(Error::input(
                "the text is empty, or all private",
                "Nothing was saved. Give it a text.",
            ));
        }
        let labels = self.labels.iter().map(|(kind, label)| (*kind, clean(label.trim())));
        Ok(Self {
            text,
            is_json: self.is_json,
            labels: labels.filter(|label| !label.1.is_empty()).collect(),
        })
    }

    pub(super) fn is_text_of(&self, record: &Record) -> bool {
        self.is_json == record.is_json
            && (self.text == record.text
                || self.is_json && json::is_equal(&self.text, &record.text))
    }

    pub(super) fn labels_are_on(&self, context: &Context, record: &Record) -> bool {
        let stored = context.store.all_labels(record.id);
        let is_same = |a: &(LabelKind, String), b: &(LabelKind, String)| {
            a == b || [a.0, b.0] == [LabelKind::Metadata; 2] && json::is_equal(&a.1, &b.1)
        };
        stored.is_ok_and(|stored| self.labels.iter().all(|a| stored.iter().any(|b| is_same(a, b))))
    }
}
