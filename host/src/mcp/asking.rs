//! The dialog as a form elicitation: the question on the wire, and the answer off it.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    ElicitRequest, ElicitRequestParams, InputRequest, InputRequests, InputRequiredResult,
    InputResponses, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext, ServiceError};
use serde_json::{Value, json};

use crate::model::error::{Error, Result};
use crate::ops::forget::confirm::Refusal;
use crate::render::dialog::form::Form;

/// The form's one field, and the form's own name in a stateless exchange.
const FIELD: &str = "confirm";
const LIFETIME_VARIABLE: &str = "EFFACE_DIALOG_SECONDS";
const USUAL_LIFETIME: Duration = Duration::from_secs(600);

/// What the owner typed, or why there is nothing.
pub type Typed = Result<String, Refusal>;

/// How long a dialog can be answered.
pub fn lifetime() -> Result<Duration> {
    let Some(seconds) = std::env::var_os(LIFETIME_VARIABLE).filter(|value| !value.is_empty())
    else {
        return Ok(USUAL_LIFETIME);
    };
    let seconds = seconds.to_str().and_then(|seconds| seconds.trim().parse::<u32>().ok());
    seconds.map(|seconds| Duration::from_secs(seconds.into())).ok_or_else(|| {
        Error::usage(format!("{LIFETIME_VARIABLE} is not a whole number"), "Correct or unset it.")
    })
}

pub fn can_ask(client: &RequestContext<RoleServer>) -> bool {
    let elicitation = client.client_capabilities().and_then(|able| able.elicitation);
    elicitation.is_some_and(|elicitation| elicitation.supports_form())
}

/// Whether the client takes no requests, and calls again with the answer instead.
pub fn is_stateless(client: &RequestContext<RoleServer>) -> bool {
    client.protocol_version().is_some_and(|version| !version.has_initialize())
}

pub fn request(Form { message, title }: Form) -> Result<ElicitRequest> {
    // A client may accept a form by itself if it has no field or a default.
    let schema = json!({
        "type": "object",
        "properties": {FIELD: {"type": "string", "title": title}},
        "required": [FIELD],
    });
    let requested_schema = serde_json::from_value(schema).map_err(Error::internal)?;
    let meta = None;
    Ok(ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta,
        message,
        requested_schema,
    }))
}

pub fn defer(form: ElicitRequest, state: String) -> InputRequiredResult {
    let requests = InputRequests::from([(FIELD.to_owned(), InputRequest::Elicitation(form))]);
    InputRequiredResult::new(Some(requests), Some(state))
}

pub fn deferred_answer(responses: Option<&InputResponses>) -> Typed {
    responses.and_then(|responses| responses.get(FIELD)).map_or(Err(Refusal::EmptyAnswer), typed)
}

pub async fn ask(
    client: &RequestContext<RoleServer>,
    form: ElicitRequest,
    lifetime: Duration,
) -> Typed {
    let request = ServerRequest::ElicitRequest(form);
    let sent = client.peer.send_request_with_option(request, PeerRequestOptions::no_options());
    let mut open = sent.await.map_err(|_| Refusal::CannotAsk)?;
    let refusal = tokio::select! {
        biased;
        () = client.ct.cancelled() => Refusal::Cancelled,
        () = tokio::time::sleep(lifetime) => Refusal::Unanswered,
        response = &mut open.rx => return match response {
            Ok(Ok(result)) => typed(&serde_json::to_value(result).unwrap_or_default()),
            Ok(Err(ServiceError::McpError(_))) => Err(Refusal::CannotAsk),
            _ => Err(Refusal::Cancelled),
        },
    };
    // This takes the form off the owner's screen. If it fails, a late answer still counts for nothing.
    let _ = open.cancel(Some(refusal.cause().to_owned())).await;
    Err(refusal)
}

fn typed(result: &Value) -> Typed {
    match (result["action"].as_str(), &result["content"][FIELD]) {
        (Some("accept"), Value::String(text)) => Ok(text.clone()),
        (Some("accept"), Value::Null) => Err(Refusal::EmptyAnswer),
        (Some("accept"), other) => Ok(other.to_string()),
        (Some("decline"), _) => Err(Refusal::Declined),
        _ => Err(Refusal::Cancelled),
    }
}
