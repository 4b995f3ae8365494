//! `GET /api/events`: the library's revision, as server-sent events. The page redraws at each one.

use std::time::Duration;

use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::stream::{self, Stream};
use tokio::task::JoinError;

use crate::library::Revisions;
use crate::mcp::Server;

const POLL: Duration = Duration::from_millis(500);

pub async fn revisions(
    State(server): State<Server>,
) -> Sse<impl Stream<Item = Result<Event, JoinError>>> {
    let start = (Revisions::of(server.library), None);
    let events = stream::try_unfold(start, |(revisions, last)| async move {
        let (revisions, next) = next_revision(revisions, last).await?;
        let event = Event::default().data(next.to_string());
        Ok(Some((event, (revisions, Some(next)))))
    });
    Sse::new(events).keep_alive(KeepAlive::default())
}

async fn next_revision(
    mut revisions: Revisions,
    last: Option<u32>,
) -> Result<(Revisions, u32), JoinError> {
    loop {
        let revision;
        (revision, revisions) =
            tokio::task::spawn_blocking(move || (revisions.current(), revisions)).await?;
        if Some(revision) != last {
            return Ok((revisions, revision));
        }
        tokio::time::sleep(POLL).await;
    }
}
