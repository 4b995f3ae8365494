//! The JSON API of the web app: `POST /api/TOOL`, through the same table of tools as MCP.

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::mcp::Server;
use crate::tools::discover::{feed, synthesize};
use crate::tools::read::{get_note, overlay};
use crate::tools::{Caller, ErrorReply, log_call, to_json};

pub fn routes(server: Server) -> Router {
    Router::new()
        .route("/api/events", get(super::events::revisions))
        .route("/api/{tool}", post(call))
        .with_state(server)
}

/// As in MCP, a tool's failure is a result and not a failure of the transport.
async fn call(State(server): State<Server>, Path(tool): Path<String>, body: Bytes) -> Response {
    let outcome = tokio::task::spawn_blocking(move || run(&server, &tool, &body)).await;
    match outcome.map_err(Error::internal).flatten() {
        Ok(result) => Json(result).into_response(),
        Err(error) => {
            error.log_sources();
            Json(ErrorReply { error }).into_response()
        }
    }
}

fn run(server: &Server, tool: &str, body: &[u8]) -> Result<Value> {
    let body = if body.is_empty() { b"{}" } else { body };
    let arguments = serde_json::from_slice(body).map_err(|error| {
        Error::argument(
            format!("The body is not JSON: {error}."),
            "Send the tool's arguments as a JSON object.",
        )
    })?;
    // Votes are the person's, so no assistant has a tool for them.
    if tool == "vote" && server.toolbox.has(feed::TOOL.name) {
        return to_json(&feed::vote(
            &server.library,
            feed::Ballot::parse(arguments)?,
        )?);
    }
    if tool == "overlay" && server.toolbox.has(get_note::TOOL.name) {
        return to_json(&overlay::of(&server.library, parsed(arguments)?)?);
    }
    if tool == "sources" && server.toolbox.has(synthesize::TOOL.name) {
        return to_json(&synthesize::sources(&server.library, parsed(arguments)?)?);
    }
    let tool = server.toolbox.find(tool)?;
    let outcome = tool.call_with_json(&server.library, Caller::PROGRAM, arguments);
    // The owner's own reading is not logged.
    if tool.group().changes_something() {
        log_call(&server.library, "api", tool, &outcome);
    }
    outcome?.to_json()
}

/// The arguments of a route that only the web app uses.
fn parsed<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| {
        Error::argument(
            format!("The arguments do not fit: {error}."),
            "Reload the page.",
        )
    })
}
