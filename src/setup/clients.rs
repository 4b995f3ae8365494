//! Where each client keeps its servers and its guidance.

use std::path::PathBuf;

use clap::ValueEnum;

use super::entry::Syntax;
use super::guidance::Form;
use crate::base::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Codex,
    Vscode,
    Windsurf,
    Zed,
    Antigravity,
    Hermes,
    Devin,
}

pub struct Places {
    pub config: PathBuf,
    pub guidance: Vec<(PathBuf, Form)>,
}

const SKILL: &str = "skills/apple-notes/SKILL.md";

impl Client {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    pub fn name(self) -> String {
        self.to_possible_value()
            .expect("none is hidden")
            .get_name()
            .to_owned()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Codex => "Codex",
            Self::Vscode => "Visual Studio Code",
            Self::Windsurf => "Windsurf",
            Self::Zed => "Zed",
            Self::Antigravity => "Antigravity",
            Self::Hermes => "Hermes",
            Self::Devin => "Devin",
        }
    }

    /// Its file is not edited: the user gets a snippet.
    pub fn is_by_hand(self) -> bool {
        matches!(self, Self::Zed | Self::Antigravity | Self::Hermes)
    }

    pub(super) fn syntax(self) -> Syntax {
        match self {
            Self::Codex => Syntax::Toml,
            Self::Hermes => Syntax::Yaml,
            Self::Vscode => Syntax::Json("servers"),
            Self::Zed => Syntax::Json("context_servers"),
            _ => Syntax::Json("mcpServers"),
        }
    }

    fn folder(self) -> PathBuf {
        let home = dirs::home_dir().unwrap_or_default();
        let settings = dirs::config_dir().unwrap_or_default();
        match self {
            Self::ClaudeCode => {
                variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
            }
            Self::ClaudeDesktop => settings.join("Claude"),
            Self::Cursor => home.join(".cursor"),
            Self::Codex => variable("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
            Self::Vscode => settings.join("Code/User"),
            Self::Windsurf => home.join(".codeium/windsurf"),
            Self::Zed => home.join(".config/zed"),
            // Version 2 ignores the older folder once it has this one.
            Self::Antigravity if home.join(".gemini/config").exists() => {
                home.join(".gemini/config")
            }
            Self::Antigravity => home.join(".gemini/antigravity"),
            Self::Devin => home.join(".config/devin"),
            Self::Hermes => home.join(".hermes"),
        }
    }

    pub fn is_installed(self) -> bool {
        self.folder().exists()
            || [false, true].iter().any(|project| {
                self.places(*project)
                    .is_ok_and(|places| places.config.exists())
            })
    }

    pub(super) fn places(self, project: bool) -> Result<Places> {
        let own = self.folder();
        let home = dirs::home_dir().unwrap_or_default();
        let here = |path: &str| crate::config::whole(path.as_ref());
        let (config, guidance) = match (self, project) {
            (Self::ClaudeCode, false) => (
                variable("CLAUDE_CONFIG_DIR")
                    .unwrap_or(home)
                    .join(".claude.json"),
                Some((own.join(SKILL), Form::Skill)),
            ),
            (Self::ClaudeCode, true) => (
                here(".mcp.json"),
                Some((here(".claude").join(SKILL), Form::Skill)),
            ),
            (Self::ClaudeDesktop, false) => (own.join("claude_desktop_config.json"), None),
            (Self::Cursor, false) => (own.join("mcp.json"), Some((own.join(SKILL), Form::Skill))),
            (Self::Cursor, true) => (
                here(".cursor/mcp.json"),
                Some((here(".cursor/rules/apple-notes.mdc"), Form::Rule)),
            ),
            (Self::Codex, false) => (
                own.join("config.toml"),
                Some((own.join("AGENTS.md"), Form::Section)),
            ),
            (Self::Codex, true) => (
                here(".codex/config.toml"),
                Some((here("AGENTS.md"), Form::Section)),
            ),
            (Self::Vscode, false) => (
                own.join("mcp.json"),
                Some((home.join(".copilot").join(SKILL), Form::Skill)),
            ),
            (Self::Vscode, true) => (
                here(".vscode/mcp.json"),
                Some((here(".github").join(SKILL), Form::Skill)),
            ),
            (Self::Windsurf, false) => (
                own.join("mcp_config.json"),
                Some((own.join("memories/global_rules.md"), Form::Section)),
            ),
            (Self::Zed, false) => (own.join("settings.json"), None),
            (Self::Zed, true) => (here(".zed/settings.json"), None),
            (Self::Antigravity | Self::Devin, false) => (own.join("mcp_config.json"), None),
            (Self::Antigravity, true) => (here(".agents/mcp_config.json"), None),
            (Self::Hermes, false) => (own.join("config.yaml"), None),
            (Self::ClaudeDesktop | Self::Windsurf | Self::Hermes | Self::Devin, true) => {
                return Err(Error::argument(
                    format!("{} has no servers for one project.", self.title()),
                    "Leave out --project.",
                ));
            }
        };
        Ok(Places {
            config,
            guidance: Vec::from_iter(guidance),
        })
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
