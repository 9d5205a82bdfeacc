//! What a new session is told about its project.

use serde::Serialize;

use super::Context;
use super::private::window::{self, Privacy};
use super::recent::{Summary, summaries};
use super::settings::{Whose, settings};
use crate::model::error::Result;
use crate::model::{Scope, project_name};
use crate::store::Record;

/// More than fit in an agent's limit.
const MOST_RECORDS: u32 = 200;
const SESSIONS: u32 = 3;

#[derive(Serialize)]
pub struct Brief {
    pub project: String,
    pub records: Vec<Standing>,
    /// How many there are, listed or not.
    pub total: u64,
    /// The last ones, newest first.
    pub sessions: Vec<Summary>,
    #[serde(flatten)]
    pub privacy: Privacy,
}

#[derive(Serialize)]
pub struct Standing {
    #[serde(flatten)]
    pub record: Record,
    pub text: String,
}

#[derive(Clone, Copy)]
pub enum Reader<'a> {
    Owner,
    NewSession {
        agent: &'a str,
        session: Option<&'a str>,
    },
    /// It knows where it stopped.
    SessionGoingOn,
}

pub fn brief(context: &Context, reader: Reader<'_>) -> Result<Brief> {
    context.store.read(|| {
        let (records, total) =
            context.store.standing_records(context.project_id()?, MOST_RECORDS)?;
        let records = records
            .into_iter()
            .map(|record| Standing { text: record.text.clone(), record })
            .collect();
        let project = project_name(&context.project.identity).to_owned();
        let sessions = last_sessions(context, reader)?;
        Ok(Brief { project, records, total, sessions, privacy: window::status(context)? })
    })
}

/// Another agent's words would go to another provider, so that takes a setting.
fn last_sessions(context: &Context, reader: Reader<'_>) -> Result<Vec<Summary>> {
    let (whose, agent, own) = match reader {
        Reader::Owner => (Whose::All, None, None),
        Reader::NewSession { agent, session } => {
            (settings().map_or(Whose::None, |it| it.brief_sessions), Some(agent), session)
        }
        Reader::SessionGoingOn => (Whose::None, None, None),
    };
    let Some(project) = context.project_id()?.filter(|_| whose != Whose::None) else {
        return Ok(Vec::new());
    };
    summaries(&context.store, Scope::Only(project), SESSIONS, |session| {
        Some(&*session.name) != own && (whose == Whose::All || session.agent.as_deref() == agent)
    })
}
