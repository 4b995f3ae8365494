//! `applenotes mcp --connect`: passes each message on stdio to a running server, and its answers
//! back.

use std::io::Write;
use std::sync::Arc;

use futures::StreamExt;
use parking_lot::Mutex;
use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetMeta, JsonRpcMessage, PingRequest, ProtocolVersion,
    RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::common::client_side_sse::NeverRetry;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, Transport};

use super::protocol::{BRIDGE, Refusal, Terms};
use super::rendezvous;
use crate::base::error::{Code, Error, Result, Source};
use crate::base::limits::MESSAGE_BYTES;
use crate::config::Settings;

/// Requests under way at once. Further lines wait.
const MOST_OPEN: usize = 16;

type Connection = StreamableHttpClientTransport<reqwest::Client>;

struct Bridge<'a> {
    settings: &'a Settings,
    http: reqwest::Client,
    /// The revision that `initialize` agreed on. A request of a newer client names its own.
    revision: Mutex<ProtocolVersion>,
    /// The name that `initialize` gave.
    client: Mutex<Option<String>>,
}

pub fn run(settings: &Settings) -> Result<()> {
    let bridge = Bridge {
        settings,
        http: http_client()?,
        // What the protocol assumes until a revision is named.
        revision: Mutex::new(ProtocolVersion::V_2025_03_26),
        client: Mutex::default(),
    };
    crate::mcp::runtime()?.block_on(async {
        bridge.check_terms().await?;
        bridge.pass_all().await;
        Ok(())
    })
}

/// The token goes to the server alone: through no proxy, and after no redirect.
fn http_client() -> Result<reqwest::Client> {
    reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        // As in rmcp's own client: a reused connection can stall for 40 ms on a delayed ACK.
        .pool_max_idle_per_host(0)
        .build()
        .map_err(Error::internal)
}

impl Bridge<'_> {
    fn address(&self) -> Result<String> {
        let port = rendezvous::find(&self.settings.data_dir, self.settings.port)?;
        Ok(format!("http://127.0.0.1:{port}{BRIDGE}"))
    }

    fn terms(&self) -> Terms {
        Terms {
            limits: self.settings.limits.clone(),
            client: self.client.lock().clone(),
        }
    }

    async fn check_terms(&self) -> Result<()> {
        let (name, terms) = self.terms().header()?;
        let request = self.http.get(self.address()?).header(name, terms);
        let request = request.bearer_auth(rendezvous::token(&self.settings.data_dir)?);
        let answer = request.send().await.map_err(no_answer)?;
        if answer.status().is_success() {
            return Ok(());
        }
        let refusal = answer.json().await.unwrap_or_else(|_| Refusal {
            cause: "The running `applenotes serve` does not take this bridge.".into(),
            next_step: "Restart it, so that both are of one version.".into(),
        });
        Err(Error::new(
            Code::InvalidSettings,
            refusal.cause,
            refusal.next_step,
        ))
    }

    /// Returns when the client has hung up and every request has its answer.
    async fn pass_all(&self) {
        let client = AsyncRwTransport::new_server(tokio::io::stdin(), tokio::io::stdout())
            .with_max_line_length(MESSAGE_BYTES);
        let messages = futures::stream::unfold(client, |mut client| async {
            let message = client.receive().await?;
            Some((message, client))
        });
        messages
            .for_each_concurrent(MOST_OPEN, |message| self.pass(message))
            .await;
    }

    /// The server keeps no sessions and asks the client nothing, so only requests concern it.
    async fn pass(&self, message: ClientJsonRpcMessage) {
        let JsonRpcMessage::Request(request) = &message else {
            return;
        };
        let id = request.id.clone();
        if let ClientRequest::InitializeRequest(hello) = &request.request {
            *self.client.lock() = Some(hello.params.client_info.name.clone());
        }
        let answer = self.ask(message).await.unwrap_or_else(|error| {
            error.log_sources();
            JsonRpcMessage::error(ErrorData::internal_error(error.to_string(), None), Some(id))
        });
        if let JsonRpcMessage::Response(response) = &answer
            && let ServerResult::InitializeResult(agreed) = &response.result
        {
            *self.revision.lock() = agreed.protocol_version.clone();
        }
        print(&answer);
    }

    /// Returns the server's answer. Progress that comes before it goes straight to the client.
    async fn ask(&self, request: ClientJsonRpcMessage) -> Result<ServerJsonRpcMessage> {
        let mut server = self.connect().await?;
        server.send(request).await.map_err(no_answer)?;
        while let Some(message) = server.receive().await {
            match message {
                JsonRpcMessage::Error(failure) if is_hang_up(&failure.error) => break,
                JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => return Ok(message),
                notification => print(&notification),
            }
        }
        Err(no_answer("the connection closed"))
    }

    /// Each request has a connection of its own, since the server may have been restarted.
    async fn connect(&self) -> Result<Connection> {
        let mut config = StreamableHttpClientTransportConfig::with_uri(self.address()?)
            .custom_headers([self.terms().header()?].into())
            .auth_header(rendezvous::token(&self.settings.data_dir)?)
            // The server's settings limit the size of its answers.
            .max_sse_event_size(usize::MAX);
        // By the time of a retry, another program may have the port.
        config.retry_config = Arc::new(NeverRetry::default());
        let mut server = Connection::with_client(self.http.clone(), config);

        // rmcp takes a connection's first request for the handshake: it learns the revision from
        // it, and drops its progress. So a ping goes first.
        let mut ping = ClientRequest::PingRequest(PingRequest::default());
        let revision = self.revision.lock().clone();
        ping.get_meta_mut().set_protocol_version(revision);
        let ping = JsonRpcMessage::request(ping, RequestId::String("bridge".into()));
        server.send(ping).await.map_err(no_answer)?;
        server.receive().await;
        Ok(server)
    }
}

/// rmcp makes up an error when the server stops midway. Ours also says what to do next.
fn is_hang_up(error: &ErrorData) -> bool {
    const MARK: &str = "io.modelcontextprotocol/transportClosed";
    error
        .data
        .as_ref()
        .is_some_and(|data| data.get(MARK).is_some())
}

fn no_answer(source: impl Into<Source>) -> Error {
    let source = source.into();
    Error::new(
        Code::Io,
        format!("`applenotes serve` gave no answer: {source}."),
        "Check that it is still running. If this was a change, look before you repeat it.",
    )
    .with_source(source)
}

/// One write for each line, so that lines never mix. A client that has gone needs no answer.
fn print(message: &ServerJsonRpcMessage) {
    if let Ok(line) = serde_json::to_string(message) {
        let _ = std::io::stdout().write_all(format!("{line}\n").as_bytes());
    }
}
