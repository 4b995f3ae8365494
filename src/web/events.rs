//! `GET /api/events`: the library's revision, as server-sent events. The page redraws at each one.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::stream::{self, Stream};
use tokio::task::JoinError;

use crate::library::Library;
use crate::mcp::Server;

const POLL: Duration = Duration::from_millis(250);

pub async fn revisions(
    State(server): State<Server>,
) -> Sse<impl Stream<Item = Result<Event, JoinError>>> {
    let events = stream::try_unfold(None, move |last| {
        let library = server.library.clone();
        async move {
            let revision = next_revision(library, last).await?;
            Ok(Some((
                Event::default().data(revision.to_string()),
                Some(revision),
            )))
        }
    });
    Sse::new(events).keep_alive(KeepAlive::default())
}

async fn next_revision(library: Arc<Library>, last: Option<u32>) -> Result<u32, JoinError> {
    loop {
        let library = library.clone();
        let revision = tokio::task::spawn_blocking(move || library.revision()).await?;
        if Some(revision) != last {
            return Ok(revision);
        }
        tokio::time::sleep(POLL).await;
    }
}
