//! Reads the product's source, and holds it to the order of its layers.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// The folders of `src/`. Each may use only those before it.
const LAYERS: &[&str] = &[
    "base",
    "text",
    "math",
    "secrets",
    "note",
    "model",
    "app",
    "extract",
    "config",
    "store",
    "fixture",
    "index",
    "sync",
    "library",
    "search",
    "discover",
    "export",
    "write",
    "setup",
    "doctor",
    "tools",
    "self_test",
    "mcp",
    "web",
    "cli",
    "bench",
];

/// Crates that stay behind a boundary, and the folders that may use them.
const CONFINED_CRATES: &[(&str, &[&str])] = &[
    ("clap", &["config", "setup", "tools", "cli"]),
    ("rmcp", &["mcp", "web"]),
    ("tantivy", &["index"]),
    ("lancedb", &["index"]),
    ("rusqlite", &["store", "fixture"]),
];

/// A file of the product, without its comments and tests.
struct Source {
    /// Below `src/`.
    path: PathBuf,
    folder: String,
    code: String,
}

static SOURCES: LazyLock<Vec<Source>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    for module in declared_modules(&read_code(&root.join("lib.rs"))) {
        read_module(&root, Path::new(&module), &mut sources);
    }
    sources
});

/// Follows `mod` declarations, so a file that only tests compile is never read.
fn read_module(root: &Path, module: &Path, sources: &mut Vec<Source>) {
    let path = [module.with_extension("rs"), module.join("mod.rs")]
        .into_iter()
        .find(|path| root.join(path).exists())
        .unwrap_or_else(|| panic!("{module:?} has no file"));
    let code = read_code(&root.join(&path));
    for child in declared_modules(&code) {
        read_module(root, &module.join(child), sources);
    }
    let folder = path.iter().next().unwrap().to_str().unwrap().to_owned();
    sources.push(Source { path, folder, code });
}

fn declared_modules(code: &str) -> Vec<String> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bmod (\w+);").unwrap());
    DECLARATION
        .captures_iter(code)
        .map(|found| found[1].to_owned())
        .collect()
}

fn read_code(path: &Path) -> String {
    without_tests(&std::fs::read_to_string(path).unwrap())
}

/// Relies on rustfmt: an item ends on a line that is indented like its attribute.
fn without_tests(source: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let mut code = String::new();
    while let Some(line) = lines.next() {
        if line.trim() == "#[cfg(test)]" {
            lines.find(|later| indent(later) == indent(line) && later.ends_with([';', '}', ',']));
        } else {
            code.extend([line, "\n"]);
        }
    }
    code
}

/// The folders that a file names through the crate's root, `depth` modules above it.
fn folders_used(code: &str, depth: usize) -> Vec<&str> {
    let root = Regex::new(&format!(r"\b(crate::|(super::){{{depth}}})")).unwrap();
    let paths = root.find_iter(code).map(|found| &code[found.end()..]);
    paths.flat_map(first_segments).collect()
}

/// Of `a::b` it is `a`. Of `{a::{b, c}, d}` they are `a` and `d`.
fn first_segments(path: &str) -> Vec<&str> {
    let mut segments = vec![];
    let mut open_braces = 0;
    for (at, letter) in path.char_indices() {
        match letter {
            '{' => open_braces += 1,
            '}' => open_braces -= 1,
            _ => {}
        }
        if open_braces == 0 {
            segments.push(first_word(path));
            break;
        }
        if open_braces == 1 && matches!(letter, '{' | ',') {
            segments.push(first_word(&path[at + 1..]));
        }
    }
    segments.retain(|segment| !segment.is_empty());
    segments
}

fn first_word(text: &str) -> &str {
    let ends_word = |letter: char| !letter.is_alphanumeric() && letter != '_';
    text.trim_start()
        .split(ends_word)
        .next()
        .unwrap_or_default()
}

impl Source {
    fn depth(&self) -> usize {
        self.path.iter().filter(|part| *part != "mod.rs").count()
    }

    fn lines_matching(&self, pattern: &Regex) -> Vec<String> {
        let lines = self.code.lines().filter(|line| pattern.is_match(line));
        lines
            .map(|line| format!("{}: {}", self.path.display(), line.trim()))
            .collect()
    }
}

#[test]
fn every_folder_is_a_layer() {
    let is_layer = |source: &&Source| LAYERS.contains(&source.folder.as_str());
    let strays: Vec<_> = SOURCES
        .iter()
        .filter(|source| !is_layer(source))
        .map(|source| &source.path)
        .collect();
    assert!(strays.is_empty(), "not in LAYERS: {strays:#?}");
}

#[test]
fn imports_point_one_way() {
    let rank = |folder: &str| LAYERS.iter().position(|layer| *layer == folder);
    let mut upward = Vec::new();
    for source in SOURCES.iter() {
        for used in folders_used(&source.code, source.depth()) {
            if rank(used) > rank(&source.folder) {
                upward.push(format!("{} uses {used}", source.path.display()));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn confined_crates_stay_in_their_folders() {
    let mut strays = Vec::new();
    for (name, folders) in CONFINED_CRATES {
        let usage = Regex::new(&format!(r"\b{name}(_\w+)?::")).unwrap();
        for source in SOURCES.iter() {
            if !folders.contains(&source.folder.as_str()) {
                strays.extend(source.lines_matching(&usage));
            }
        }
    }
    assert!(strays.is_empty(), "{strays:#?}");
}

fn lines_in(folder: &str, pattern: &str) -> Vec<String> {
    let sources = SOURCES.iter().filter(|source| source.folder == folder);
    sources
        .flat_map(|source| source.lines_matching(&Regex::new(pattern).unwrap()))
        .collect()
}

#[test]
fn mcp_calls_tools_only_as_an_assistant() {
    assert_eq!(
        lines_in("mcp", r"call_with_json|TOOL\s*$|TOOL\.call"),
        [""; 0]
    );
}

#[test]
fn changes_read_notes_only_through_the_view_and_the_census() {
    assert_eq!(lines_in("write", r"\.scan\(|\.note\([^)]"), [""; 0]);
}

#[test]
fn tools_and_the_terminal_use_no_loose_json() {
    let loose_json = Regex::new(r#"\bjson!|[\w)\]?]\[""#).unwrap();
    let found: Vec<String> = SOURCES
        .iter()
        .filter(|source| ["tools", "cli"].contains(&source.folder.as_str()))
        .flat_map(|source| source.lines_matching(&loose_json))
        .collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_reader_finds_each_form_of_import_and_skips_tests() {
    let source = "\
use crate::{base::{error, files}, note};
// crate::comment
#[cfg(test)]
mod tests {
    use crate::testing;
}
fn run() { super::sibling(); super::super::cli::run(); crate::web::serve() }";
    assert_eq!(
        folders_used(&without_tests(source), 2),
        ["base", "note", "cli", "web"]
    );
}
