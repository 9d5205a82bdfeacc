//! What a new session is told about its project.

use serde::Serialize;

use super::Context;
use super::private::window::{self, Privacy};
use crate::model::error::Result;
use crate::model::project_name;
use crate::store::Record;

/// More than fit in an agent's limit.
const MOST_RECORDS: u32 = 200;

#[derive(Serialize)]
pub struct Brief {
    pub project: String,
    pub records: Vec<Standing>,
    /// How many there are, listed or not.
    pub total: u64,
    #[serde(flatten)]
    pub privacy: Privacy,
}

#[derive(Serialize)]
pub struct Standing {
    #[serde(flatten)]
    pub record: Record,
    pub text: String,
}

pub fn brief(context: &Context) -> Result<Brief> {
    context.store.read(|| {
        let (records, total) =
            context.store.standing_records(context.project_id()?, MOST_RECORDS)?;
        let records = records
            .into_iter()
            .map(|record| Standing { text: record.text.clone(), record })
            .collect();
        let project = project_name(&context.project.identity).to_owned();
        Ok(Brief { project, records, total, privacy: window::status(context)? })
    })
}
