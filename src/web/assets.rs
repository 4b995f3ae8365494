//! The web app's files, embedded in the binary. They hold nothing of the notes, so they need no token.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

macro_rules! embedded {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("app/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded!(
    "index.html",
    "icon.svg",
    "style.css",
    "main.js",
    "api.js",
    "dom.js",
    "route.js",
    "live.js",
    "keys.js",
    "marks.js",
    "memory.js",
    "pane.js",
    "results.js",
    "controls.js",
    "rows.js",
    "status.js",
    "wording.js",
    "reader/note.js",
    "reader/article.js",
    "reader/attachment.js",
    "reader/place.js",
    "reader/viewer.js",
    "views/answer.js",
    "views/search.js",
    "views/feed.js",
    "views/map.js",
    "views/chart.js",
    "views/bridges.js",
    "views/entities.js",
    "views/synthesize.js"
);

pub fn routes() -> Router {
    FILES.iter().fold(Router::new(), |router, &(name, text)| {
        let kind = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        router.route(
            &format!("/{}", name.trim_end_matches("index.html")),
            get(move || async move { ([(CONTENT_TYPE, kind)], text) }),
        )
    })
}
