//! The JSON API of the web app: `POST /api/TOOL`, through the same table of tools as MCP.

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::mcp::Server;
use crate::tools::{Caller, Reply, feed};

pub fn routes(server: Server) -> Router {
    Router::new()
        .route("/api/{tool}", post(call))
        .with_state(server)
}

/// As in MCP, a tool's failure is a result and not a failure of the transport.
async fn call(State(server): State<Server>, Path(tool): Path<String>, body: Bytes) -> Json<Value> {
    let run = move || -> Result<Value> {
        let arguments = serde_json::from_slice(if body.is_empty() { b"{}" } else { &body })
            .map_err(|error| {
                Error::argument(
                    format!("The body is not JSON: {error}."),
                    "Send the tool's arguments as a JSON object.",
                )
            })?;
        match tool.as_str() {
            // Votes are the person's, so no assistant has a tool for them.
            "vote" if server.toolbox.has("feed") => feed::vote(&server.library, arguments),
            _ => server
                .toolbox
                .call(&server.library, Caller::PROGRAM, &tool, arguments)
                .map(Reply::into_json),
        }
    };
    let outcome = tokio::task::spawn_blocking(run)
        .await
        .map_err(Error::internal)
        .and_then(|outcome| outcome);
    Json(outcome.unwrap_or_else(|error| json!({ "error": error })))
}
