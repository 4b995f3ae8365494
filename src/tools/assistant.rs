//! The one way by which an assistant calls a tool. It masks secrets and keeps the log, so no tool has to.

use serde_json::Value;

use super::masking::Masking;
use super::{Caller, Reply, Toolbox, log_call};
use crate::base::error::Result;
use crate::config::Secrets;
use crate::library::Library;

pub struct Assistant<'a> {
    /// As its client names itself.
    pub name: &'a str,
    pub library: &'a Library,
    pub toolbox: &'a Toolbox,
}

impl Assistant<'_> {
    pub fn call(&self, caller: Caller, name: &str, arguments: Value) -> Result<Reply<Value>> {
        let (tool, library) = (self.toolbox.find(name)?, self.library.for_assistant());
        let masking = match library.settings().secrets {
            Secrets::Show => None,
            Secrets::Mask | Secrets::Never => Some(Masking::before(tool, &library)?),
        };
        let mut outcome = tool.call_with_json(&library, caller, arguments);
        if let Some(masking) = masking {
            outcome = masking.apply(outcome);
        }
        log_call(&library, self.name, tool, &outcome);
        outcome
    }
}
