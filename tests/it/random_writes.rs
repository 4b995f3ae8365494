//! Random writes through MCP, with the user at work in Notes and Notes saving late. Each line has
//! a word of its own, and a model says which lines each note must have.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::harness::{Home, Server};

const FOLDERS: [&str; 2] = ["Notes", "Work"];
/// The refusals that the user's work, or an earlier delete, explains.
const EXPECTED: [&str; 4] = ["conflict", "note_locked", "not_found", "not_allowed"];

struct Note {
    script_id: String,
    /// The title first.
    lines: Vec<String>,
    is_locked: bool,
    is_trashed: bool,
}

struct Backup {
    id: Value,
    note: usize,
    /// `None` for a move or a delete, whose restore changes no text.
    lines: Option<Vec<String>>,
}

struct Run {
    home: Home,
    server: Server,
    random: Rng,
    notes: Vec<Note>,
    backups: Vec<Backup>,
    words: usize,
    done: usize,
}

impl Run {
    fn new(seed: u64) -> Self {
        let home = Home::with(&[]);
        home.store.folder(FOLDERS[1]).unwrap();
        home.start_stand_in("0", "");
        let server = home.writing_server();
        Self {
            home,
            server,
            random: Rng::with_seed(seed),
            notes: Vec::new(),
            backups: Vec::new(),
            words: 0,
            done: 0,
        }
    }

    fn new_line(&mut self) -> String {
        self.words += 1;
        format!("line{}end", self.words)
    }

    /// `None` if it was refused.
    fn write(&mut self, tool: &str, arguments: Value) -> Option<Value> {
        let mut reply = self.server.try_call(tool, arguments);
        let mut result = reply["structuredContent"].take();
        if result["results"].is_array() {
            result = result["results"][0].take();
        }
        let refusal = match reply["isError"] == true {
            true => reply["content"][0]["text"].as_str(),
            false => result["error"]["code"].as_str(),
        };
        if let Some(refusal) = refusal {
            assert!(
                EXPECTED.iter().any(|code| refusal.starts_with(code)),
                "{tool}: {refusal}"
            );
            println!("{tool} was refused: {refusal}");
            return None;
        }
        self.done += 1;
        Some(result)
    }

    fn read(&mut self, note: usize) -> Value {
        self.server
            .try_call("get-note", json!({ "id": self.notes[note].script_id }))["structuredContent"]
            .take()
    }

    fn create(&mut self) {
        // Two notes of one second could not be told apart once one is locked.
        std::thread::sleep(std::time::Duration::from_secs(1));
        let lines = vec![self.new_line(), self.new_line(), self.new_line()];
        let folder = FOLDERS[self.random.usize(..FOLDERS.len())];
        let made = self
            .write(
                "create-note",
                json!({ "title": lines[0], "content": lines[1..].join("\n"), "folder": folder }),
            )
            .unwrap();
        let script_id = self.server.call("get-note", json!({ "id": made["id"] }))["appleScriptId"]
            .as_str()
            .unwrap()
            .to_owned();
        self.notes.push(Note {
            script_id,
            lines,
            is_locked: false,
            is_trashed: false,
        });
    }

    fn user_acts(&mut self, number: usize) {
        let line = self.new_line();
        let note = &mut self.notes[number];
        match self.random.u8(..12) {
            _ if note.is_locked || note.is_trashed => {}
            0 => {
                self.home.in_app("user", &["lock", &note.script_id]);
                note.is_locked = true;
            }
            1..4 => {
                self.home
                    .in_app("user", &["rename", &note.script_id, &line]);
                note.lines[0] = line;
            }
            _ => {
                self.home.in_app("user", &["type", &note.script_id, &line]);
                note.lines.push(line);
            }
        }
    }

    fn step(&mut self) {
        let delay = ["0", "0", "0.4", "1.5"][self.random.usize(..4)];
        self.home.in_app("user", &["set", "delay", delay]);
        let usable: Vec<usize> = (0..self.notes.len())
            .filter(|at| !self.notes[*at].is_locked && !self.notes[*at].is_trashed)
            .collect();
        if usable.len() < 4 || self.random.u8(..16) == 0 {
            return self.create();
        }
        let is_any_note = self.random.u8(..10) == 0;
        let note = if is_any_note {
            self.random.usize(..self.notes.len())
        } else {
            usable[self.random.usize(..usable.len())]
        };
        let read = self.read(note);
        if self.random.u8(..5) == 0 {
            self.user_acts(note);
        }
        match self.random.u8(..12) {
            0..8 => self.change_text(note, &read),
            8..10 => self.relocate(note),
            _ if self.backups.is_empty() => {}
            _ => {
                let backup = self.random.usize(..self.backups.len());
                self.restore(backup);
            }
        }
    }

    fn change_text(&mut self, note: usize, read: &Value) {
        let (id, new) = (self.notes[note].script_id.clone(), self.new_line());
        let content = read["content"].as_str().unwrap_or("# gone");
        let old = content
            .lines()
            .last()
            .unwrap_or("gone")
            .trim_start_matches("# ")
            .to_owned();
        let (tool, arguments) = match self.random.u8(..3) {
            0 => ("append-note", json!({ "id": id, "content": new })),
            1 => (
                "edit-note",
                json!({ "id": id, "edits": [{ "find": old, "replace": new }] }),
            ),
            _ => (
                "update-note",
                json!({ "id": id, "revision": read["revision"].as_str().unwrap_or("0"), "content": content.replace(&old, &new) }),
            ),
        };
        let Some(mut result) = self.write(tool, arguments) else {
            return;
        };
        let lines = &mut self.notes[note].lines;
        self.backups.push(Backup {
            id: result["backup"].take(),
            note,
            lines: Some(lines.clone()),
        });
        match tool {
            "append-note" => lines.push(new),
            _ => *lines.iter_mut().find(|line| **line == old).unwrap() = new,
        }
    }

    fn relocate(&mut self, note: usize) {
        let (ids, deletes) = ([self.notes[note].script_id.clone()], self.random.bool());
        let folder = FOLDERS[self.random.usize(..FOLDERS.len())];
        let result = match deletes {
            true => self.write("delete-notes", json!({ "ids": ids })),
            false => self.write("move-notes", json!({ "ids": ids, "folder": folder })),
        };
        let Some(mut result) = result.filter(|result| result["backup"].is_string()) else {
            return;
        };
        self.notes[note].is_trashed = deletes;
        self.backups.push(Backup {
            id: result["backup"].take(),
            note,
            lines: None,
        });
    }

    fn restore(&mut self, backup: usize) -> bool {
        let is_restored = self
            .write("restore-note", json!({ "backup": self.backups[backup].id }))
            .is_some();
        let Backup { note, lines, .. } = &self.backups[backup];
        let note = &mut self.notes[*note];
        assert!(
            !(is_restored && note.is_locked),
            "a locked note was restored"
        );
        if is_restored {
            note.is_trashed = false;
            note.lines = lines.clone().unwrap_or(note.lines.clone());
        }
        is_restored
    }

    fn assert_as_modelled(&mut self, note: usize) {
        let read = self.server.call(
            "get-note",
            json!({ "id": self.notes[note].script_id, "format": "text" }),
        );
        assert_eq!(read["content"], self.notes[note].lines.join("\n"));
        assert_eq!(
            read["trashed"] == true,
            self.notes[note].is_trashed,
            "{read}"
        );
    }

    fn check(&mut self) {
        self.home.in_app("user", &["set", "delay", "0"]);
        self.home.in_app("save", &[]);
        for note in 0..self.notes.len() {
            if self.notes[note].is_locked {
                assert_eq!(
                    self.server
                        .call("find-notes", json!({ "query": self.notes[note].lines[1] }))["total"],
                    0
                );
            } else {
                self.assert_as_modelled(note);
            }
        }
        for backup in 0..self.backups.len() {
            let note = self.backups[backup].note;
            assert_eq!(self.restore(backup), !self.notes[note].is_locked);
            if !self.notes[note].is_locked {
                self.assert_as_modelled(note);
            }
        }
    }
}

fn run(seed: u64, writes: usize) {
    let mut run = Run::new(seed);
    let mut steps = 0;
    while run.done < writes {
        run.step();
        steps += 1;
    }
    run.check();
    let locked = run.notes.iter().filter(|note| note.is_locked).count();
    println!(
        "{writes} writes in {steps} steps; {} notes, {locked} locked; {} backups",
        run.notes.len(),
        run.backups.len()
    );
}

#[test]
fn a_short_run_loses_no_line() {
    run(1, 25);
}

#[test]
#[ignore = "takes minutes: make check-writes"]
fn five_hundred_writes_lose_no_line_and_each_backup_restores() {
    run(2, 500);
}
