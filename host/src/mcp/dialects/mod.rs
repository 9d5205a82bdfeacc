//! Other memory tools' calls, mapped onto efface's operations, for the skills written for them.

mod agentmemory;
mod bilinc;
pub mod json;

use rmcp::model::JsonObject;
use serde_json::Value;

use super::arguments::Arguments;
use super::tool::{self, ToolSet};
use crate::model::error::Result;

const MOST_HITS: u32 = 100;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Dialect {
    Agentmemory,
    Bilinc,
}

impl Dialect {
    pub(super) fn tools(self) -> ToolSet {
        match self {
            Self::Agentmemory => agentmemory::TOOLS,
            Self::Bilinc => bilinc::TOOLS,
        }
    }
}

/// Skills send arguments that mean nothing here, and cannot be told to stop.
fn open_schema(required: &[&str], properties: Value) -> JsonObject {
    let mut schema = tool::schema(required, properties);
    schema.shift_remove("additionalProperties");
    schema
}

fn most_hits(arguments: &Arguments) -> Result<usize> {
    Ok(arguments.positive("limit")?.unwrap_or(10).min(MOST_HITS) as usize)
}
