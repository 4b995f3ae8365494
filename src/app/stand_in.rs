//! For tests: runs the real scripts against tests/stand-in, and saves what they did into the fixture
//! store. Like Notes, it saves later: only when a test says so.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use rusqlite::OptionalExtension;
use serde_json::{Value, json};

use super::App;
use crate::config::{Flags, Settings};
use crate::fixture::{self, StoreWriter};
use crate::library::Library;
use crate::note::Style;
use crate::store::proto::{Checklist, ParagraphStyle, Run, Text, style};
use crate::testing::{self, World};

pub struct StandIn {
    folder: PathBuf,
}

impl StandIn {
    /// Starts with the notes that the world has now, and becomes its Notes.app.
    pub fn of(world: &mut World) -> Self {
        let stand_in = Self {
            folder: world.path("stand-in"),
        };
        std::fs::create_dir(&stand_in.folder).unwrap();
        for program in ["osascript", "shortcuts"] {
            symlink(
                Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stand-in/program"),
                stand_in.folder.join(program),
            )
            .unwrap();
        }
        let store = &world.library.store();
        let mut stored = Vec::new();
        let outline = store.scan(|note| stored.push(note)).unwrap().outline;
        let id = |id: &String| store.script_id(id).unwrap();
        let account = id(&outline.accounts[0].id);
        let folders = outline.folders.iter().map(|it| {
            let parent = it.parent_id.as_ref().map_or(account.clone(), id);
            json!({ "id": id(&it.id), "name": it.path.0.last(), "parent": parent, "trash": it.trash, "smart": it.smart, "default": it.default })
        });
        let notes = stored.iter().map(|note| {
            let (header, body) = (&note.header, note.body().unwrap_or_default());
            let lines = body.paragraphs().map(|it| match it.style {
                Style::Checklist { done } => json!({ "style": "checklist", "done": done, "runs": [{ "text": crate::note::plain(&it.spans) }] }),
                _ => json!({ "style": "body", "runs": [{ "text": crate::note::plain(&it.spans) }] }),
            });
            json!({
                "id": header.script_id, "folder": id(&header.folder_id), "lines": lines.collect_vec(), "locked": header.locked,
                "created": header.created.as_second(), "modified": header.modified.as_second(), "edits": 0,
            })
        });
        stand_in.write(&json!({
            "prefix": account.split("/ICAccount").next(), "lastKey": 10_000,
            "accounts": [{ "id": account, "name": outline.accounts[0].name }], "folders": folders.collect_vec(), "notes": notes.collect_vec(),
            "selection": [], "changes": [], "scripts": [], "bodiesRead": [], "failures": [],
        }));
        world.library = stand_in.library(world, Flags::default());
        stand_in
    }

    pub fn settings(&self, world: &World, flags: Flags) -> Settings {
        let settings = testing::settings(&world.folder, "data", flags);
        Settings {
            app: App {
                programs: Ok(self.folder.clone()),
                ..settings.app
            },
            ..settings
        }
    }

    /// As a new process would open it.
    pub fn library(&self, world: &World, flags: Flags) -> Library {
        testing::library_with(self.settings(world, flags))
    }

    pub fn impatient(&self, world: &World) -> Library {
        let mut settings = self.settings(world, Flags::default());
        settings.app.timeout = Duration::from_secs(3);
        testing::library_with(settings)
    }

    pub fn state(&self) -> Value {
        crate::base::files::read_json(&self.folder.join("state.json")).unwrap()
    }

    fn write(&self, state: &Value) {
        crate::base::files::write_json(&self.folder.join("state.json"), state).unwrap();
    }

    /// Sets a switch of the stand-in, or by a JSON pointer anything else.
    pub fn set(&self, key: &str, value: impl Into<Value>) {
        let mut state = self.state();
        *if key.starts_with('/') {
            state.pointer_mut(key).unwrap()
        } else {
            &mut state[key]
        } = value.into();
        self.write(&state);
    }

    pub fn select(&self, titles_or_ids: &[&str]) {
        let notes = self.state()["notes"].take();
        let is_wanted = |note: &&Value| {
            titles_or_ids
                .iter()
                .any(|start| Self::text_of(note).starts_with(start))
        };
        self.set(
            "selection",
            notes
                .as_array()
                .unwrap()
                .iter()
                .filter(is_wanted)
                .map(|note| note["id"].clone())
                .collect::<Value>(),
        );
    }

    /// Every event so far that changed something.
    pub fn changes(&self) -> Vec<String> {
        serde_json::from_value(self.state()["changes"].take()).unwrap()
    }

    pub fn newest(&self) -> Value {
        self.state()["notes"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .clone()
    }

    pub fn text_of(note: &Value) -> String {
        list(&note["lines"])
            .map(|line| {
                list(&line["runs"])
                    .map(|run| run["text"].as_str().unwrap())
                    .join("")
            })
            .join("\n")
    }

    pub fn save(&self, store: &StoreWriter) {
        let state = self.state();
        let key = |id: &Value| {
            id.as_str()
                .unwrap()
                .rsplit_once("/p")
                .unwrap()
                .1
                .parse::<i64>()
                .unwrap()
        };
        let identifier = |entity: i64, object: &Value| -> fixture::Result<String> {
            let (sql, row) = (
                "SELECT ZIDENTIFIER FROM ZICCLOUDSYNCINGOBJECT WHERE Z_PK = ?1",
                key(&object["id"]),
            );
            if let Some(known) = store
                .database
                .query_row(sql, [row], |row| row.get(0))
                .optional()?
            {
                return Ok(known);
            }
            store.insert(entity, &format!("NEW-{row}"), &[("Z_PK", &row)])?;
            store
                .database
                .execute("INSERT INTO ZICNOTEDATA (ZNOTE) VALUES (?1)", [row])?;
            Ok(format!("NEW-{row}"))
        };
        let changes = || {
            let account = key(&state["accounts"][0]["id"]);
            for folder in list(&state["folders"]) {
                let parent = Some(key(&folder["parent"])).filter(|parent| *parent != account);
                store.set(
                    &identifier(15, folder)?,
                    &[
                        ("ZTITLE2", &folder["name"].as_str()),
                        ("ZPARENT", &parent),
                        ("ZOWNER", &account),
                    ],
                )?;
            }
            for note in list(&state["notes"]) {
                let (id, date) = (identifier(12, note)?, |name: &str| {
                    note[name].as_i64().unwrap() - 978_307_200
                });
                store.set(
                    &id,
                    &[
                        ("ZFOLDER", &key(&note["folder"])),
                        ("ZCREATIONDATE3", &date("created")),
                        ("ZMODIFICATIONDATE1", &date("modified")),
                    ],
                )?;
                if note["edits"] != 0 {
                    store.set(
                        &id,
                        &[("ZTITLE1", &Self::text_of(note).trim().lines().next())],
                    )?;
                    store.set_blob(&id, &fixture::pack(&stored_text(note)))?;
                }
            }
            let kept = list(&state["folders"])
                .chain(list(&state["notes"]))
                .map(|object| key(&object["id"]))
                .join(",");
            let gone = format!(
                "UPDATE ZICCLOUDSYNCINGOBJECT SET ZMARKEDFORDELETION = 1 WHERE Z_ENT IN (12, 15) AND Z_PK NOT IN ({kept})"
            );
            Ok(store.database.execute(&gone, [])?)
        };
        store.save(changes).unwrap();
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn stored_text(note: &Value) -> Text {
    let mut text = Text::default();
    for line in list(&note["lines"]) {
        let styles = [
            ("ul", style::BULLET),
            ("ol", style::NUMBERED),
            ("code", style::CODE),
            ("checklist", style::CHECKLIST),
        ];
        let paragraph = ParagraphStyle {
            style: styles
                .iter()
                .find(|(name, _)| line["style"] == *name)
                .map(|(_, style)| *style),
            indent: line["indent"].as_i64().unwrap_or(0) as i32,
            checklist: Some(Checklist {
                done: line["done"] == true,
            }),
            ..ParagraphStyle::default()
        };
        for run in list(&line["runs"]).chain([&json!({ "text": "\n" })]) {
            let words = run["text"].as_str().unwrap();
            text.string.extend(words.as_bytes());
            text.runs.push(Run {
                length: words.encode_utf16().count() as u32,
                paragraph: Some(Box::new(paragraph.clone())),
                emphasis: u32::from(run["bold"] == true) + 2 * u32::from(run["italic"] == true),
                link: run["link"].as_str().map(str::to_owned),
                ..Run::default()
            });
        }
    }
    text
}
