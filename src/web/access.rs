//! Who may ask: only this machine's own pages and programs, and for anything of the notes only with the token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Access {
    /// Hashes compare in constant time.
    token: blake3::Hash,
    hosts: [String; 2],
}

impl Access {
    pub fn new(token: &str, port: u16) -> Self {
        Self {
            token: blake3::hash(token.as_bytes()),
            hosts: ["127.0.0.1", "localhost"].map(|name| format!("{name}:{port}")),
        }
    }
}

/// A page elsewhere can send requests here, and by its DNS even seem to be this site.
pub async fn own_site_only(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    let is_own = |value: &HeaderValue, scheme: &str| {
        access.hosts.iter().any(|host| {
            value
                .as_bytes()
                .eq_ignore_ascii_case(format!("{scheme}{host}").as_bytes())
        })
    };
    let headers = request.headers();
    if !headers
        .get(header::HOST)
        .is_some_and(|host| is_own(host, ""))
        || !headers
            .get_all(header::ORIGIN)
            .iter()
            .all(|origin| is_own(origin, "http://"))
    {
        return (
            StatusCode::FORBIDDEN,
            "Only pages of this server may ask it. Use the address that `applenotes serve` printed.",
        )
            .into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

pub async fn need_token(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    let given = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    if given.is_some_and(|(scheme, token)| {
        scheme.eq_ignore_ascii_case("bearer")
            && blake3::hash(token.trim().as_bytes()) == access.token
    }) {
        return next.run(request).await;
    }
    let advice = "Send the header Authorization: Bearer TOKEN, with the token that `applenotes serve` printed.";
    (
        StatusCode::UNAUTHORIZED,
        [(header::WWW_AUTHENTICATE, "Bearer")],
        advice,
    )
        .into_response()
}
