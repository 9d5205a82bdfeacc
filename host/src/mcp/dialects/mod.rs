//! Other memory tools' calls, mapped onto efface's operations, for the skills written for them.

mod agentmemory;
mod arguments;
mod bilinc;
pub mod json;

use super::tool::ToolSet;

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
