//! MCP over HTTP: `/mcp` for any client, and `/bridge` for one whose own limits narrow the server's.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::limits::MESSAGE_BYTES;
use crate::config::Limits;
use crate::mcp::Server;

/// A route of its own, so that a server which cannot narrow answers no bridge.
pub const BRIDGE: &str = "/bridge";
const HEADER: HeaderName = HeaderName::from_static("applenotes-bridge");

/// What a bridge says with each request.
#[derive(Serialize, Deserialize)]
pub struct Terms {
    pub limits: Limits,
    pub client: Option<String>,
}

/// Why a server does not take a bridge's terms.
#[derive(Serialize, Deserialize)]
pub struct Refusal {
    pub cause: String,
    pub next_step: String,
}

impl Terms {
    pub fn header(&self) -> Result<(HeaderName, HeaderValue)> {
        let encoded = BASE64_STANDARD.encode(serde_json::to_vec(self).map_err(Error::internal)?);
        Ok((HEADER, encoded.try_into().map_err(Error::internal)?))
    }

    fn of(headers: &HeaderMap) -> Option<Self> {
        serde_json::from_slice(&BASE64_STANDARD.decode(headers.get(HEADER)?).ok()?).ok()
    }
}

pub fn routes(server: Server) -> Router {
    Router::new()
        .route_service("/mcp", service(server.clone()))
        .route(BRIDGE, get(check).post(pass))
        .with_state(server)
}

/// Without sessions, a client outlives a restart of this server.
fn service(server: Server) -> StreamableHttpService<Server, NeverSessionManager> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(MESSAGE_BYTES);
    StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config)
}

/// A bridge asks once, at its start.
async fn check(State(server): State<Server>, headers: HeaderMap) -> Response {
    let check = move || narrowed(&server, &headers)?.library.check_scope();
    let outcome = tokio::task::spawn_blocking(check).await;
    outcome
        .map_err(Error::internal)
        .flatten()
        .map_err(refusal)
        .into_response()
}

async fn pass(State(server): State<Server>, request: Request) -> Response {
    match narrowed(&server, request.headers()) {
        Ok(server) => service(server).handle(request).await.into_response(),
        Err(error) => refusal(error).into_response(),
    }
}

fn narrowed(server: &Server, headers: &HeaderMap) -> Result<Server> {
    let Terms { limits, client } = Terms::of(headers).ok_or_else(|| {
        Error::argument(
            "This bridge is of another version.",
            "Restart `applenotes serve`.",
        )
    })?;
    server.narrowed(&limits, client)
}

fn refusal(
    Error {
        cause, next_step, ..
    }: Error,
) -> (StatusCode, Json<Refusal>) {
    (StatusCode::BAD_REQUEST, Json(Refusal { cause, next_step }))
}
