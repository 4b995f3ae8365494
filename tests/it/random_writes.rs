//! Random writes, kills and undos, with the user at work in Notes and Notes saving late. Each line
//! has a word of its own. At the end, one undo must give back the first library and what was typed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fastrand::Rng;
use itertools::Itertools;
use regex::Regex;
use serde_json::{Value, json};

use crate::deadline;
use crate::harness::{Home, Server};

const FOLDERS: [&str; 3] = ["Notes", "Work", "Ours"];
const TAGS: [&str; 3] = ["red", "green", "blue"];
/// Each `@` is a new word.
const KINDS: [&str; 5] = [
    "@\n@\n@",
    "@\n[x] @\n[ ] @\n  [ ] @",
    "@\n@\n| @ | @ |\n| @ | @ |",
    "@\n@\n@\n{#red} {#blue}",
    "@\n## @\n- @\n[ ] @\n> @\n{#green}",
];
/// The refusals that the user's work, an earlier delete or the system explains.
const EXPECTED: [&str; 6] = [
    "conflict",
    "note_locked",
    "not_found",
    "not_allowed",
    "would_lose_content",
    "app_unavailable",
];
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("line[a-j]+end").unwrap());

#[derive(Default)]
struct Note {
    script_id: String,
    /// As get-note gave it before the run. Missing for a note that we made.
    first: Option<Value>,
    typed: Vec<String>,
    renamed_to: Option<String>,
    is_locked: bool,
    /// It may have a line of ours that no undo can take out.
    is_stuck: bool,
}

struct Run {
    home: Home,
    server: Server,
    system: &'static str,
    random: Rng,
    notes: Vec<Note>,
    backups: Vec<Value>,
    words: usize,
    /// By tool, and by how it ended.
    counts: BTreeMap<(&'static str, &'static str), usize>,
}

fn words_of(note: &Value) -> Vec<String> {
    let content = note["content"].as_str().unwrap_or_default();
    WORD.find_iter(content)
        .map(|word| word.as_str().to_owned())
        .collect()
}

/// Without the tags, whose place Notes chooses, and the empty lines that Markdown needs.
fn lines_of(note: &Value) -> Vec<String> {
    let lines = note["content"].as_str().unwrap().lines();
    lines
        .filter(|line| WORD.is_match(line))
        .map(str::to_owned)
        .collect()
}

fn tags_of(note: &Value) -> Vec<String> {
    let tags = note["tags"].as_array().into_iter().flatten();
    tags.map(Value::to_string).sorted().collect()
}

impl Run {
    fn new(system: &'static str, seed: u64, first_notes: usize) -> Self {
        let home = Home::with(&[]);
        home.store.folder(FOLDERS[1]).unwrap();
        std::fs::write(home.path("file.txt"), "attached").unwrap();
        home.start_stand_in("0", &format!("save_folders = [{:?}]", home.path("")));
        home.in_app("user", &["set", "system", &format!("{system:?}")]);
        home.text(&["setup", "shortcut"]);
        let mut run = Self {
            server: home.writing_server(),
            home,
            system,
            random: Rng::with_seed(seed),
            notes: Vec::new(),
            backups: Vec::new(),
            words: 0,
            counts: BTreeMap::new(),
        };
        (0..first_notes).for_each(|number| run.add_first_note(number));
        run
    }

    fn add_first_note(&mut self, number: usize) {
        let pieces = KINDS[number % KINDS.len()].split('@').skip(1);
        let source = pieces.map(|piece| self.new_word() + piece).join("");
        let id = format!("first{number}");
        let made = jiff::Timestamp::from_second(1_700_000_000 + number as i64).unwrap();
        self.home
            .store
            .add(&id, FOLDERS[number % 2], made, &source)
            .unwrap();
        self.home
            .store
            .set(&id, &[("ZISPINNED", &number.is_multiple_of(3))])
            .unwrap();
        let first = self.server.call("get-note", json!({ "id": id }));
        self.notes.push(Note {
            script_id: first["appleScriptId"].as_str().unwrap().to_owned(),
            first: Some(first),
            ..Note::default()
        });
    }

    /// Without digits, which could be taken for a secret.
    fn new_word(&mut self) -> String {
        self.words += 1;
        let digits = self.words.to_string().into_bytes().into_iter();
        format!(
            "line{}end",
            digits.map(|digit| char::from(digit - b'0' + b'a')).join("")
        )
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn count(&self, ending: &str) -> usize {
        let own = self.counts.iter().filter(|((_, own), _)| *own == ending);
        own.map(|(_, count)| count).sum()
    }

    fn read(&mut self, note: usize) -> Value {
        let id = &self.notes[note].script_id;
        self.server.try_call("get-note", json!({ "id": id }))["structuredContent"].take()
    }

    /// `None` if it was refused.
    fn write(&mut self, tool: &'static str, arguments: Value) -> Option<Value> {
        let mut reply = self.server.try_call(tool, arguments.clone());
        let mut result = reply["structuredContent"].take();
        let rows = result["results"].as_array().cloned().unwrap_or_default();
        let mut refusals = rows
            .iter()
            .filter_map(|row| row["error"]["code"].as_str())
            .collect_vec();
        refusals.extend(
            reply["content"][0]["text"]
                .as_str()
                .filter(|_| reply["isError"] == true),
        );
        for refusal in &refusals {
            let is_expected = EXPECTED.iter().any(|code| refusal.starts_with(code));
            let is_for_a_lack =
                refusal.starts_with("app_unavailable") || refusal.starts_with("would_lose");
            let may_lack = self.system == "15.6" || self.notes.iter().any(|note| note.is_stuck);
            assert!(
                is_expected && (!is_for_a_lack || may_lack),
                "{tool} {arguments}: {refusal} {result}"
            );
        }
        let ending = if refusals.is_empty() {
            "done"
        } else {
            "refused"
        };
        *self.counts.entry((tool, ending)).or_default() += 1;
        if let Some(row) = rows.first() {
            result = row.clone();
        }
        self.backups.extend(result.get("backup").cloned());
        refusals.is_empty().then_some(result)
    }

    /// The stand-in kills the process right after one of its changes to Notes.
    fn write_until_killed(&mut self, tool: &'static str, arguments: Value) {
        let changes = [1, 1, self.random.u8(2..9)][self.random.usize(..3)];
        self.home
            .in_app("user", &["set", "killsAfter", &changes.to_string()]);
        let mut call = self
            .home
            .command(&["call", tool, &arguments.to_string(), "--allow", "all"]);
        let ending = match deadline::run(&mut call).status.code() {
            None => "killed",
            Some(0) => "done",
            Some(_) => "refused",
        };
        *self.counts.entry((tool, ending)).or_default() += 1;
        self.home.in_app("user", &["set", "killsAfter", "0"]);
    }

    fn user_acts(&mut self, number: usize) {
        let (word, action) = (self.new_word(), self.random.u8(..16));
        let note = &mut self.notes[number];
        match action {
            _ if note.is_locked || !self.home.is_outside_trash(&note.script_id) => {}
            0 if self.words > 200 => {
                self.home.in_app("user", &["lock", &note.script_id]);
                note.is_locked = true;
            }
            1..4 => {
                self.home
                    .in_app("user", &["rename", &note.script_id, &word]);
                note.renamed_to = Some(word);
            }
            _ => {
                self.home.in_app("user", &["type", &note.script_id, &word]);
                note.typed.push(word);
            }
        }
    }

    fn step(&mut self) {
        let delay = ["0", "0", "0.4", "1.5"][self.random.usize(..4)];
        self.home.in_app("user", &["set", "delay", delay]);
        if self.one_in(20) {
            return self.create();
        }
        let note = self.random.usize(..self.notes.len());
        let read = self.read(note);
        if self.one_in(6) {
            self.user_acts(note);
        }
        let (tool, arguments, replaced) = self.random_call(note, &read);
        let keeps_words = !["undo-changes", "restore-note"].contains(&tool);
        let mut kept = words_of(&read).into_iter().skip(1).collect_vec();
        kept.retain(|word| Some(word) != replaced.as_ref());
        let is_rich = self.notes[note]
            .first
            .as_ref()
            .is_some_and(|first| first["content"].as_str().unwrap().matches('\n').count() != 2);
        let has_file = arguments.get("files").is_some();
        self.notes[note].is_stuck |=
            tool == "append-note" && (has_file || (is_rich && self.system == "15.6"));

        if self.one_in(6) {
            self.write_until_killed(tool, arguments);
            return self.after_kill(note, if keeps_words { &kept } else { &[] });
        }
        let added = arguments.to_string();
        let added = WORD.find_iter(&added).map(|word| word.as_str().to_owned());
        kept.extend(
            added
                .filter(|word| Some(word) != replaced.as_ref())
                .collect_vec(),
        );
        if let Some(result) = self.write(tool, arguments).filter(|_| keeps_words) {
            assert!(
                result["cannotUndo"].is_null() || self.notes[note].is_stuck,
                "{result}"
            );
            let now = words_of(&self.read(note));
            assert!(
                kept.iter().all(|word| now.contains(word)),
                "{tool}: {kept:?} {now:?}"
            );
        }
    }

    /// Also gives the word that it replaces.
    fn random_call(&mut self, note: usize, read: &Value) -> (&'static str, Value, Option<String>) {
        let (id, new) = (self.notes[note].script_id.clone(), self.new_word());
        let content = read["content"].as_str().unwrap_or_default();
        let old = self
            .random
            .choice(words_of(read).into_iter().skip(1).collect_vec());
        let folder = FOLDERS[self.random.usize(..FOLDERS.len())];
        let tag = [TAGS[self.random.usize(..TAGS.len())]];
        let edit = |find: &str, replace: &str| json!({ "id": id, "edits": [{ "find": find, "replace": replace }] });
        let open_item = content
            .lines()
            .find(|line| line.contains("- [ ] line"))
            .map(str::trim);
        let (tool, arguments) = match (self.random.u8(..24), old, open_item) {
            _ if read["trashed"] == true && self.random.bool() => {
                ("move-notes", json!({ "ids": [id], "folder": "Notes" }))
            }
            (0..4, Some(old), _) => return ("edit-note", edit(&old, &new), Some(old)),
            (4..6, Some(old), _) => {
                let update = json!({ "id": id, "revision": read["revision"], "content": content.replace(&old, &new) });
                return ("update-note", update, Some(old));
            }
            (6..9, _, Some(item)) => ("edit-note", edit(item, &item.replace("[ ]", "[x]"))),
            (6..10, ..) if content.ends_with('|') => (
                "append-note",
                json!({ "id": id, "content": format!("| {new} | x |") }),
            ),
            (10, ..) if self.notes[note].first.is_none() => (
                "append-note",
                json!({ "id": id, "files": [self.home.path("file.txt")] }),
            ),
            (13 | 14, ..) => ("tag-notes", json!({ "ids": [id], "add": tag })),
            (15, ..) => ("tag-notes", json!({ "ids": [id], "remove": tag })),
            (16, ..) => (
                "tag-notes",
                json!({ "ids": [id], "pinned": self.random.bool() }),
            ),
            (17, ..) => ("create-folder", json!({ "folder": FOLDERS[2] })),
            (18 | 19, ..) => ("move-notes", json!({ "ids": [id], "folder": folder })),
            (20, ..) => ("delete-notes", json!({ "ids": [id] })),
            (21, ..) if !self.backups.is_empty() => (
                "restore-note",
                json!({ "backup": self.random.choice(&self.backups) }),
            ),
            (22 | 23, ..) => ("undo-changes", json!({ "last": self.random.u8(1..4) })),
            _ => ("append-note", json!({ "id": id, "content": new })),
        };
        (tool, arguments, None)
    }

    fn create(&mut self) {
        // Two notes of one second could not be told apart once one is locked.
        std::thread::sleep(std::time::Duration::from_secs(1));
        let marker = if self.random.bool() { "- [ ] " } else { "" };
        let content = format!("{}\n{marker}{}", self.new_word(), self.new_word());
        let arguments = json!({ "title": self.new_word(), "content": content, "folder": FOLDERS[self.random.usize(..2)] });
        if self.one_in(4) {
            return self.write_until_killed("create-note", arguments);
        }
        let made = self.write("create-note", arguments).unwrap();
        let read = self.server.call("get-note", json!({ "id": made["id"] }));
        self.notes.push(Note {
            script_id: read["appleScriptId"].as_str().unwrap().to_owned(),
            ..Note::default()
        });
    }

    /// All of `kept` must be in the note, or in one spare copy that `doctor` names.
    fn after_kill(&mut self, note: usize, kept: &[String]) {
        self.home.in_app("save", &[]);
        let has_all = |read: &Value| kept.iter().all(|word| words_of(read).contains(word));
        if !self.notes[note].is_locked && !has_all(&self.read(note)) {
            let report = self.server.call("doctor", json!({})).to_string();
            let spares = self.spares();
            let is_named = |spare: &&Value| report.contains(spare["title"].as_str().unwrap());
            assert!(
                spares.iter().filter(is_named).any(has_all),
                "{kept:?} {spares:?} {report}"
            );
        }
        if !self.spares().is_empty() && !self.one_in(4) {
            self.write("undo-changes", json!({ "last": 1 }));
        }
    }

    fn listed(&mut self) -> Vec<Value> {
        let listed = self
            .server
            .call("list-notes", json!({ "limit": 500, "detail": "brief" }));
        listed["notes"].as_array().unwrap().clone()
    }

    fn spares(&mut self) -> Vec<Value> {
        let mut notes = self.listed();
        notes.retain(|note| note["title"].as_str().unwrap().starts_with("Spare copy"));
        let read = |note: &Value| self.server.call("get-note", json!({ "id": note["id"] }));
        notes.iter().map(read).collect()
    }

    fn undo_all_and_compare(&mut self) {
        self.home.in_app("user", &["set", "delay", "0"]);
        self.home.in_app("save", &[]);
        let undone = self.server.call("undo-changes", json!({ "since": "2020" }));
        let rows = undone["results"].as_array().unwrap().iter();
        let failures = rows.filter(|row| row["outcome"] == "failed").collect_vec();
        let causes = failures
            .iter()
            .map(|row| format!("{} {}", row["change"], row["error"]["code"]));
        println!(
            "{}: the last undo reversed {}, and not {:?}",
            self.system,
            undone["succeeded"],
            causes.counts()
        );
        let mut remaining = 0;
        for number in 0..self.notes.len() {
            let now = self.read(number);
            let note = &self.notes[number];
            let why = failures
                .iter()
                .filter(|row| row["id"] == now["id"])
                .join("\n");
            remaining += usize::from(!note.is_locked && now["trashed"].is_null());
            if !note.is_locked {
                compare(note, &now, &why);
            }
        }
        let mut unlocked = self.listed();
        unlocked.retain(|note| note["locked"].is_null());
        assert_eq!(unlocked.len(), remaining, "{unlocked:?}");
    }
}

fn compare(note: &Note, now: &Value, why: &str) {
    let is_touched = !note.typed.is_empty() || note.renamed_to.is_some();
    let Some(first) = &note.first else {
        let words = words_of(now);
        assert_eq!(now["trashed"].is_null(), is_touched, "{now} {why}");
        assert!(
            note.is_stuck || note.typed.iter().all(|word| words.contains(word)),
            "{now} {why}"
        );
        return;
    };
    let (mut wanted, mut found) = (
        [lines_of(first), note.typed.clone()].concat(),
        lines_of(now),
    );
    if let Some(title) = &note.renamed_to {
        wanted[0].clone_from(title);
    }
    found.retain(|line| !note.is_stuck || wanted.contains(line));
    assert_eq!(found, wanted, "{why}");
    assert_eq!(tags_of(now), tags_of(first), "{now} {why}");
    for key in ["folder", "pinned", "trashed"] {
        assert_eq!(now[key], first[key], "{now} {why}");
    }
}

impl Home {
    /// As Notes has it, whatever the store says.
    fn is_outside_trash(&self, script_id: &str) -> bool {
        let state: Value =
            serde_json::from_slice(&std::fs::read(self.path("app/state.json")).unwrap()).unwrap();
        let find = |list: &str, id: &str| {
            state[list]
                .as_array()
                .unwrap()
                .iter()
                .find(|own| own["id"] == id)
        };
        let folder =
            find("notes", script_id).and_then(|note| find("folders", note["folder"].as_str()?));
        folder.is_some_and(|folder| folder["trash"] != true)
    }
}

fn run(system: &'static str, seed: u64, first_notes: usize, writes: usize) {
    let mut run = Run::new(system, seed, first_notes);
    while run.count("done") < writes {
        run.step();
    }
    println!("{system}: {:?}", run.counts);
    println!(
        "{system}: {writes} writes, {} killed and {} refused",
        run.count("killed"),
        run.count("refused")
    );
    run.undo_all_and_compare();
}

#[test]
fn a_short_run_is_undone_to_the_first_library_and_what_was_typed() {
    run("26.0", 1, 5, 20);
}

#[test]
#[ignore = "takes minutes: make check-writes"]
fn five_hundred_writes_on_macos_15() {
    run("15.6", 15, 25, 500);
}

#[test]
#[ignore = "takes minutes: make check-writes"]
fn five_hundred_writes_on_macos_26() {
    run("26.0", 26, 25, 500);
}

#[test]
#[ignore = "takes minutes: make check-writes"]
fn five_hundred_writes_on_macos_27() {
    run("27.0", 27, 25, 500);
}
