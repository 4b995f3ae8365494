//! What a tool has at hand during one call.

use std::cell::RefCell;

use crate::base::error::Result;
use crate::extract::Picture;
use crate::index::View;
use crate::library::{Library, Progress};
use crate::write::Editor;

/// Who is calling.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    /// A person at a terminal can wait, and may write where they like.
    pub is_person: bool,
    /// The user has said yes to other people seeing this change.
    pub may_share: bool,
    /// Returns whether the caller still wants the result.
    pub progress: &'a dyn Fn(Progress) -> bool,
}

impl Caller<'_> {
    pub const PROGRAM: Caller<'static> = Caller {
        is_person: false,
        may_share: false,
        progress: &|_| true,
    };
}

pub struct Context<'a> {
    pub(super) library: &'a Library,
    pub(super) caller: Caller<'a>,
    pub(super) warnings: RefCell<Vec<String>>,
    pub(super) pictures: RefCell<Vec<Picture>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(library: &'a Library, caller: Caller<'a>) -> Self {
        Self {
            library,
            caller,
            warnings: RefCell::default(),
            pictures: RefCell::default(),
        }
    }

    /// The view's warnings go into the result.
    pub(super) fn view(&self) -> Result<View> {
        let view = self.library.view()?;
        self.warn_all(&view.warnings);
        Ok(view)
    }

    pub(super) fn editor(&self) -> Result<Editor<'_>> {
        let mut editor = Editor::open(self.library, &self.warnings)?;
        editor.may_share = self.caller.may_share;
        editor.is_person = self.caller.is_person;
        editor.progress = self.caller.progress;
        Ok(editor)
    }

    pub(super) fn result_bytes(&self) -> usize {
        self.library.settings().result_bytes
    }

    pub(super) fn list_limit(&self) -> usize {
        self.library.settings().list_limit
    }

    pub(super) fn warn(&self, warning: impl Into<String>) {
        self.warnings.borrow_mut().push(warning.into());
    }

    pub(super) fn warn_all(&self, warnings: &[String]) {
        self.warnings.borrow_mut().extend_from_slice(warnings);
    }

    pub(super) fn now(&self) -> jiff::ZonedDateTime {
        self.library.now()
    }
}
