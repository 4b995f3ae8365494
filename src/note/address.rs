//! Where a link or an attachment leads, in a form that is written out.

use super::Role;

/// Gives the address to write for a link or an attachment, if it has one.
pub type Addresses<'a> = &'a dyn Fn(&Role) -> Option<Address>;

#[derive(Clone)]
pub struct Address {
    pub url: String,
    /// It is shown in place, and not linked to.
    pub is_picture: bool,
}

impl Address {
    pub fn link(url: String) -> Self {
        Self {
            url,
            is_picture: false,
        }
    }
}
