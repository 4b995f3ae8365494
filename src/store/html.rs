//! A body that is stored as HTML, as in a mail account.

use super::proto::Damage;
use crate::base::limits::BODY_BYTES;
use crate::note::Body;

pub fn decode(html: &str) -> Result<Body, Damage> {
    if html.len() > BODY_BYTES {
        return Err(Damage::TooLarge);
    }
    Ok(Body::from_html(html))
}
