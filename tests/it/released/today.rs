//! What the binary says today: its tools, its help, and its answers on the sample library.
//! Each is asked once, and shared by the tests.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::harness::{Home, Server, binary, output};

const NOW: &str = "2026-03-15T12:00:00Z";
/// An hour east of UTC, in a form that needs no time zone database.
const TIME_ZONE: &str = "CET-1";

/// Each is a tool and its arguments. The pinned releases know a call by this text, so add calls
/// and change none.
const CALLS: &[&str] = &[
    "index-notes {}",
    "index-health {}",
    "doctor {}",
    r#"search-notes {"query": "what did I decide about pricing?", "limit": 2}"#,
    r#"search-notes {"query": "ferritin 41", "mode": "keyword", "has": "pdf"}"#,
    r#"search-notes {"query": "sourdogh folder:Recipes", "limit": 1, "explain": true}"#,
    r#"search-notes {"query": "weekly sync last week", "limit": 1}"#,
    r#"search-notes {"query": "zebra xylophone", "mode": "keyword"}"#,
    r#"find-notes {"query": "ferritin", "limit": 2}"#,
    r#"get-note {"title": "Pricing decision"}"#,
    r#"get-note {"title": "Follow-up", "format": "text", "includeAttachments": true}"#,
    r#"get-note {"title": "Packing list", "format": "html"}"#,
    r#"get-note {"title": "Therapy notes"}"#,
    r#"list-notes {"limit": 5}"#,
    r#"list-notes {"trashed": true}"#,
    "list-folders {}",
    r#"list-tags {"limit": 5}"#,
    r#"get-tables {"title": "Monthly budget"}"#,
    r#"list-checklist-items {"done": false, "limit": 4}"#,
    r#"get-attachment {"id": "lab-report", "pages": "2"}"#,
    r#"get-attachment {"id": "receipt"}"#,
    r#"get-attachment {"id": "receipt", "format": "image"}"#,
    r#"related-notes {"title": "Blood test results", "limit": 3}"#,
    r#"bridge-notes {"limit": 2}"#,
    r#"list-topics {"k": 3, "limit": 2}"#,
    r#"list-topics {"folder": "Health", "k": 2, "limit": 1, "map": true}"#,
    r#"list-entities {"limit": 5}"#,
    r#"entity-notes {"entity": "Kyoto", "limit": 2}"#,
    r#"feed {"limit": 5}"#,
    r#"synthesize {"query": "sleep"}"#,
];

const COMMANDS: &[&str] = &[
    "index",
    "status",
    "doctor",
    "config",
    "search what did I decide about pricing? --limit 2",
    "search ferritin 41 --mode keyword --has pdf",
    "search sourdogh folder:Recipes --limit 1 --explain",
    "search weekly sync last week --limit 1",
    "search zebra xylophone --mode keyword",
    "find ferritin --limit 2",
    "get Pricing decision",
    "get Follow-up --format text",
    "get Therapy notes",
    "list --limit 5",
    "folders",
    "tags",
    "related Blood test results --limit 3",
    "bridges --limit 2",
    "topics --k 3 --limit 2",
    "entities --limit 5",
    "entities Kyoto --limit 2",
    "feed --limit 5",
    "synthesize sleep",
    "backups",
];

/// Patterns for what differs between two runs or two machines, and what stands for each.
const REDACTIONS: &[(&str, &str)] = &[
    (r#"("seconds": )[\d.e-]+"#, "${1}0"),
    (r#"("indexBytes": )\d+"#, "${1}0"),
    (r#"("lastSync": )"[^"]+""#, r#"$1"[time]""#),
    (r#"applenotes \S+ on [^"]+"#, "[version and system]"),
    (r"in [\d.]+ s\.", "in [seconds] s."),
    (r"(?m)^(Size +).+", "$1[bytes]"),
    (r"(?m)^(Last sync +).+", "$1[time]"),
    (
        r"This (needs|goes through) Notes\.app, .+?(macOS|Notes\.app)\.",
        "[why Notes.app is not used]",
    ),
    // A path pads its column by its length.
    (r"(?m) +$", ""),
];

/// What was asked, and what came back.
pub struct Answer<T> {
    pub asked: String,
    pub answer: T,
}

pub struct Sample {
    pub results: Vec<Answer<Value>>,
    pub terminal: Vec<Answer<String>>,
}

/// The entries of `tools/list`.
pub static TOOLS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let home = Home::with(&[]);
    let mut server = Server::start(home.command(&["mcp", "--allow", "all"]));
    server.initialize();
    let listed = server.request("tools/list", json!({}));
    listed["result"]["tools"].as_array().unwrap().clone()
});

/// The program's own help, and then each command's.
pub static HELP: LazyLock<Vec<Answer<String>>> = LazyLock::new(|| {
    let program = help(&["--help"]);
    let commands: Vec<_> = commands_in(&program.answer)
        .map(|name| help(&[name, "--help"]))
        .collect();
    [program].into_iter().chain(commands).collect()
});

pub static SAMPLE: LazyLock<Sample> = LazyLock::new(|| {
    let home = Home::with(&[]);
    // Metal would give other vectors, and another line in the status.
    home.configure("device = 'cpu'");
    let result = |call: &&str| {
        let (tool, arguments) = call.split_once(' ').unwrap();
        let printed = on_sample(&home, &["call", tool, arguments]);
        Answer {
            asked: call.to_string(),
            answer: serde_json::from_str(&printed).unwrap(),
        }
    };
    let terminal = |line: &&str| {
        let arguments: Vec<&str> = line.split(' ').collect();
        Answer {
            asked: format!("applenotes {line}"),
            answer: on_sample(&home, &arguments),
        }
    };
    Sample {
        results: CALLS.iter().map(result).collect(),
        terminal: COMMANDS.iter().map(terminal).collect(),
    }
});

/// Help shows the values of variables, and wraps at the terminal's width.
fn help(arguments: &[&str]) -> Answer<String> {
    let mut command = Command::new(binary());
    command.args(arguments).env_clear().env("COLUMNS", "100");
    Answer {
        asked: format!("applenotes {}", arguments.join(" ")),
        answer: output(&mut command),
    }
}

fn commands_in(help: &str) -> impl Iterator<Item = &str> {
    let (_, list) = help.split_once("Commands:\n").unwrap();
    let lines = list.lines().take_while(|line| !line.is_empty());
    // A wrapped description is indented further, and so gives an empty name.
    let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name))
}

fn on_sample(home: &Home, arguments: &[&str]) -> String {
    let mut command = home.isolated(arguments);
    command
        .arg("--demo")
        .env("APPLENOTES_NOW", NOW)
        .env("TZ", TIME_ZONE)
        .env("TMPDIR", home.path("home"))
        .env("HF_HOME", model_cache());
    redacted(&output(&mut command), home)
}

/// The user's own, which the scratch home would hide.
fn model_cache() -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let caches = variable("XDG_CACHE_HOME").unwrap_or(dirs::home_dir().unwrap().join(".cache"));
    variable("HF_HOME").unwrap_or(caches.join("huggingface"))
}

fn redacted(printed: &str, home: &Home) -> String {
    let mut text = printed.replace(home.path("").to_str().unwrap(), "[scratch]/");
    for (pattern, replacement) in REDACTIONS {
        text = Regex::new(pattern)
            .unwrap()
            .replace_all(&text, *replacement)
            .into_owned();
    }
    text
}
