//! The arguments that the dialects have in common.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::mcp::arguments::Arguments;
use crate::mcp::tool;
use crate::model::error::Result;

pub const MOST_HITS: u32 = 100;

/// Skills send arguments that mean nothing here, and cannot be told to stop.
pub fn open_schema(required: &[&str], properties: Value) -> JsonObject {
    let mut schema = tool::schema(required, properties);
    schema.shift_remove("additionalProperties");
    schema
}

pub fn most_hits(arguments: &Arguments) -> Result<usize> {
    Ok(arguments.positive("limit")?.unwrap_or(10).min(MOST_HITS) as usize)
}

pub fn list_schema(what: &str) -> Value {
    json!({
        "anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}],
        "description": format!("{what}, as a list or separated by commas"),
    })
}
