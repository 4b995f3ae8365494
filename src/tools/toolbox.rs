//! The tools that `--allow` lets a client see and call.

use itertools::Itertools;

use super::{AnyTool, Group, TOOLS};
use crate::base::error::{Code, Error, Result};

const GROUPS: [&str; 5] = ["read", "app", "write", "destructive", "all"];

#[derive(Clone)]
pub struct Toolbox {
    allowed: Vec<&'static dyn AnyTool>,
}

impl Toolbox {
    #[cfg(test)]
    pub fn everything() -> Self {
        Self {
            allowed: TOOLS.to_vec(),
        }
    }

    /// `names` are groups and tools. `write` includes `read` and `app`.
    pub fn allowing(names: &[String]) -> Result<Self> {
        let names = names
            .iter()
            .map(|name| name.to_lowercase())
            .filter(|name| !name.is_empty())
            .collect_vec();
        let valid = GROUPS
            .into_iter()
            .chain(TOOLS.iter().map(|tool| tool.name()))
            .collect_vec();
        if let Some(unknown) = names.iter().find(|name| !valid.contains(&name.as_str())) {
            return Err(Error::new(
                Code::InvalidSettings,
                format!("There is no tool or group {unknown:?} to allow."),
                format!("Use any of: {}.", valid.join(", ")),
            ));
        }
        let is_allowed = |tool: &&dyn AnyTool| names.iter().any(|name| covers(name, *tool));
        Ok(Self {
            allowed: TOOLS.iter().copied().filter(is_allowed).collect(),
        })
    }

    /// Those that `keep` lets through.
    pub fn narrowed(&self, keep: impl Fn(&dyn AnyTool) -> bool) -> Self {
        Self {
            allowed: self
                .allowed
                .iter()
                .copied()
                .filter(|tool| keep(*tool))
                .collect(),
        }
    }

    pub fn tools(&self) -> &[&'static dyn AnyTool] {
        &self.allowed
    }

    pub fn has(&self, name: &str) -> bool {
        self.allowed.iter().any(|tool| tool.name() == name)
    }

    pub fn switched_off(&self) -> impl Iterator<Item = &'static str> {
        TOOLS
            .iter()
            .map(|tool| tool.name())
            .filter(|name| !self.has(name))
    }

    /// Refuses a tool that is unknown or switched off.
    pub fn find(&self, name: &str) -> Result<&'static dyn AnyTool> {
        if let Some(tool) = self.allowed.iter().find(|tool| tool.name() == name) {
            return Ok(*tool);
        }
        if self.switched_off().contains(name) {
            return Err(Error::new(
                Code::NotAllowed,
                format!("The tool {name} is switched off."),
                format!(
                    "The user can add it to this server's arguments, as in --allow read,app,{name}."
                ),
            ));
        }
        let names = self.allowed.iter().map(|tool| tool.name()).join(", ");
        Err(Error::new(
            Code::NotFound,
            "There is no such tool.",
            format!("The tools are: {names}."),
        ))
    }
}

fn covers(name: &str, tool: &dyn AnyTool) -> bool {
    match name {
        "all" => true,
        "write" => tool.group() != Group::Destructive,
        _ => name == tool.name() || name == tool.group().name(),
    }
}
