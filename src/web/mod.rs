//! `applenotes serve`: MCP, a JSON API and the web app, on the loopback address behind a token.

mod access;
mod api;
mod assets;
pub mod bridge;
mod events;
mod protocol;
mod rendezvous;

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;

use self::access::Access;
use crate::base::error::{Code, Error, Result};
use crate::base::limits::MESSAGE_BYTES;
use crate::library::Library;
use crate::mcp::{self, Server};
use crate::tools::Toolbox;

pub fn serve(library: Library, toolbox: Toolbox, port: u16) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        Error::new(
            Code::Io,
            format!("Cannot listen on port {port}: {error}."),
            "If `applenotes serve` is running already, use that one. Otherwise pass another --port.",
        )
    })?;
    let port = listener.local_addr().map_err(Error::internal)?.port();
    let token = rendezvous::token(&library.settings().data_dir)?;
    let _announced = rendezvous::announce(&library.settings().data_dir, port)?;
    let _ = writeln!(std::io::stdout(), "http://127.0.0.1:{port}/#token={token}");

    let server = Server::start(library, toolbox);
    let access = Arc::new(Access::new(&token, port));
    let served = mcp::runtime()?.block_on(async {
        let routes = api::routes(server.clone())
            .merge(protocol::routes(server))
            .fallback(|| async { axum::http::StatusCode::NOT_FOUND })
            .layer(from_fn_with_state(access.clone(), access::need_token))
            .merge(assets::routes())
            .layer(DefaultBodyLimit::max(MESSAGE_BYTES))
            .layer(from_fn_with_state(access, access::own_site_only));
        listener.set_nonblocking(true)?;
        axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
    });
    served.map_err(Error::internal)
}
