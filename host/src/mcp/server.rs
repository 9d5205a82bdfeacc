//! The protocol's side of a call: find the tool, run it off the async thread, and ask if it must.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

use super::arguments::Arguments;
use super::asking::{self, Typed};
use super::erasing::{self, Answer, Pass, Relay};
use super::paging::{self, Pager};
use super::reply::Reply;
use super::states::States;
use super::tool::{Format, Step, Tool, ToolSet};
use super::workplace::Workplace;
use super::{consenting, dialects};
use crate::model::error::{Code, Error, Result};
use crate::ops::forget::confirm::Refusal;

type Client = RequestContext<RoleServer>;

#[derive(Clone)]
pub struct Server {
    set: ToolSet,
    workplace: Arc<Workplace>,
    pager: Arc<Pager>,
    states: Arc<States>,
    dialog_lifetime: Duration,
}

#[derive(Clone)]
struct Call {
    tool: &'static Tool,
    arguments: Arguments,
    client: Client,
}

impl Call {
    /// What a request state is sealed for. The server's own project never changes, and any other
    /// is among the arguments.
    fn identity(&self) -> String {
        json!([self.tool.name, self.arguments.canonical()]).to_string()
    }
}

impl Server {
    pub fn new(set: ToolSet, workplace: Arc<Workplace>) -> Result<Self> {
        Ok(Self {
            set,
            workplace,
            pager: Arc::default(),
            states: Arc::new(States::new()?),
            dialog_lifetime: asking::lifetime()?,
        })
    }

    async fn respond(&self, call: Call, params: CallToolRequestParams) -> Result<CallToolResponse> {
        call.arguments.check_names(&(call.tool.schema)())?;
        let mut answer = self.answer_brought(&call, &params);
        // Only a pass without an answer can end in a question, so there are two at most.
        loop {
            let (form, digest) = match self.pass(call.clone(), answer).await? {
                Pass::Ended(reply) => return Ok(self.first_page(call, reply).await?.into()),
                Pass::Ask { form, digest } => (asking::request(form)?, digest),
            };
            if asking::is_stateless(&call.client) {
                let state = self.states.seal(&call.identity(), digest, self.dialog_lifetime)?;
                return Ok(asking::defer(form, state).into());
            }
            answer = answer_to(digest, asking::ask(&call.client, form, self.dialog_lifetime).await);
        }
    }

    fn answer_brought(&self, call: &Call, params: &CallToolRequestParams) -> Answer {
        let responses = params.input_responses.as_ref();
        match &params.request_state {
            Some(state) => match self.states.open(&call.identity(), state) {
                Ok(digest) => answer_to(digest, asking::deferred_answer(responses)),
                Err(refusal) => Answer::Refused(refusal),
            },
            None if responses.is_some_and(|responses| !responses.is_empty()) => {
                Answer::Refused(Refusal::ForgedState)
            }
            None if asking::can_ask(&call.client) => Answer::NotAskedYet,
            None => Answer::Refused(Refusal::CannotAsk),
        }
    }

    async fn pass(&self, call: Call, answer: Answer) -> Result<Pass> {
        self.blocking(move |Self { workplace, .. }| {
            let context = workplace.enter(&call.arguments)?;
            match (call.tool.run)(&context, &call.arguments)? {
                Step::Done(reply) => Ok(Pass::Ended(reply)),
                Step::Cross(crossing) => consenting::pass(crossing, answer),
                Step::Erase(erasure) => {
                    let relay = Relay::new(answer, move || call.client.ct.is_cancelled());
                    let context = if erasure.is_global { context.global() } else { context };
                    erasing::pass(&context, erasure, relay, workplace.chosen_home())
                }
            }
        })
        .await
    }

    async fn first_page(&self, call: Call, reply: Reply) -> Result<CallToolResult> {
        if self.set.format == Format::Json {
            return Ok(unpaged(reply));
        }
        self.blocking(move |Self { pager, workplace, .. }| {
            pager.first_page(workplace, call.tool, &call.arguments, &reply)
        })
        .await
    }

    async fn next_page(&self, arguments: Arguments) -> Result<CallToolResult> {
        self.blocking(move |server| server.pager.next_page(&server.workplace, &arguments)).await
    }

    async fn drop_lapsed_pages(&self) {
        let work = |server: &Self| {
            server.pager.drop_lapsed(&server.workplace);
            Ok(())
        };
        // This must not take the place of a call's own outcome.
        let _ = self.blocking(work).await;
    }

    /// A store stays on the thread that opened it, and may wait there for a lock.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let server = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&server)).await;
        // A panic's message may quote text.
        done.map_err(|_| Error::internal("the tool stopped unexpectedly"))?
    }
}

fn unpaged(reply: Reply) -> CallToolResult {
    paging::result(reply.outcome, reply.is_error)
}

fn answer_to(digest: u64, typed: Typed) -> Answer {
    typed.map_or_else(Answer::Refused, |text| Answer::Typed { text, digest })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("efface", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.set.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Client,
    ) -> Result<ListToolsResult, ErrorData> {
        let more = (self.set.format == Format::Pages).then(paging::listing);
        let tools = self.set.tools.iter().map(Tool::listing).chain(more);
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        mut params: CallToolRequestParams,
        client: Client,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Arguments::new(params.arguments.take().unwrap_or_default());
        let name = params.name.clone();
        self.drop_lapsed_pages().await;
        let response = match self.set.tools.iter().find(|tool| tool.name == params.name) {
            Some(tool) => self.respond(Call { tool, arguments, client }, params).await,
            None if self.set.format == Format::Pages && params.name == paging::TOOL_NAME => {
                self.next_page(arguments).await.map(Into::into)
            }
            None => return Err(ErrorData::invalid_params("there is no such tool", None)),
        };
        // The call may itself have erased something.
        self.drop_lapsed_pages().await;
        Ok(response.unwrap_or_else(|error| match self.set.format {
            Format::Pages => paging::failure(&error).into(),
            Format::Json if error.code == Code::NotKept => {
                unpaged(dialects::json::not_kept(&name)).into()
            }
            Format::Json => unpaged(dialects::json::failure(&error)).into(),
        }))
    }
}
