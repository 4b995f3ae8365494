//! Asks the user, through their client, whether other people may see a change.

use std::collections::BTreeMap;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use serde::Deserialize;

use crate::base::digest;
use crate::base::error::Error;

const QUESTION: &str = "share";
const PATIENCE: Duration = Duration::from_secs(300);
const SHOWN_BYTES: usize = 2000;

pub enum Asked {
    Yes,
    /// Or the client cannot ask.
    No,
    /// Since 2026-07-28 a server asks by its result, and the client calls again with the answer.
    ByResult(InputRequiredResult),
}

pub async fn ask(
    call: &CallToolRequestParams,
    refusal: &Error,
    request: &RequestContext<RoleServer>,
) -> Asked {
    let ability = request
        .client_capabilities()
        .and_then(|own| own.elicitation);
    if !ability.is_some_and(|own| own.form.is_some() || own.url.is_none()) {
        return Asked::No;
    }
    let question = ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: format!("{} Allow it?\n\n{}", refusal.cause, shown(call)),
        requested_schema: ElicitationSchema::new(BTreeMap::new()),
    };
    if request.protocol_version() >= Some(ProtocolVersion::V_2026_07_28) {
        let question = InputRequest::Elicitation(ElicitRequest::new(question));
        let questions = BTreeMap::from([(QUESTION.to_owned(), question)]);
        return Asked::ByResult(InputRequiredResult::new(
            Some(questions),
            Some(state_of(call)),
        ));
    }
    let answer = request
        .peer
        .create_elicitation_with_timeout(question, Some(PATIENCE));
    match request.ct.run_until_cancelled(answer).await {
        Some(Ok(answer)) if is_yes(&answer) => Asked::Yes,
        _ => Asked::No,
    }
}

/// The answer that a call brings, if it is to the question about this very call.
pub fn answer_in(call: &CallToolRequestParams) -> Option<bool> {
    let answer = call.input_responses.as_ref()?.get(QUESTION)?;
    let is_about_it = call.request_state == Some(state_of(call));
    is_about_it.then(|| ElicitResult::deserialize(answer).is_ok_and(|answer| is_yes(&answer)))
}

fn is_yes(answer: &ElicitResult) -> bool {
    answer.action == ElicitationAction::Accept
}

fn state_of(call: &CallToolRequestParams) -> String {
    format!("{:016x}", digest::of(&(&call.name, &call.arguments)))
}

/// The user is to see what would be written, and how much of it is not shown.
fn shown(call: &CallToolRequestParams) -> String {
    let arguments = serde_json::Value::from(call.arguments.clone().unwrap_or_default());
    let whole = format!("{} {arguments}", call.name);
    let (start, rest) = whole.split_at(whole.floor_char_boundary(SHOWN_BYTES));
    match rest.chars().count() {
        0 => whole,
        more => format!("{start}… and {more} more characters"),
    }
}
