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
use crate::note::{Paragraph, Style, plain};
use crate::store::Store;
use crate::store::proto::{Checklist, ParagraphStyle, Run, Text, style};
use crate::testing::{self, World};

/// As the fixture's schema numbers them.
const NOTE_ENTITY: i64 = 12;
const FOLDER_ENTITY: i64 = 15;
/// Seconds from 1970 to 2001.
const CORE_DATA_EPOCH: i64 = 978_307_200;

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
        stand_in.write(&first_state(world.library.store()));
        world.library = stand_in.library(world, Flags::default());
        stand_in
    }

    /// As a new process would open it.
    pub fn library(&self, world: &World, flags: Flags) -> Library {
        self.library_with(testing::settings(&world.folder, "data", flags))
    }

    pub fn library_with(&self, settings: Settings) -> Library {
        let app = App {
            programs: Ok(self.folder.clone()),
            timeout: settings.app_timeout,
        };
        testing::library_with(settings).with_app(app)
    }

    /// It gives up on Notes after a few seconds.
    pub fn impatient(&self, world: &World) -> Library {
        let mut settings = testing::settings(&world.folder, "data", Flags::default());
        settings.app_timeout = Duration::from_secs(3);
        self.library_with(settings)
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
        let place = if key.starts_with('/') {
            state.pointer_mut(key).unwrap()
        } else {
            &mut state[key]
        };
        *place = value.into();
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
        let account = row_of(&state["accounts"][0]["id"]);
        let changes = || {
            for folder in list(&state["folders"]) {
                save_folder(store, folder, account)?;
            }
            for note in list(&state["notes"]) {
                save_note(store, note)?;
            }
            mark_the_rest_deleted(store, &state)
        };
        store.save(changes).unwrap();
    }
}

/// The store's accounts, folders and notes, as tests/stand-in keeps them.
fn first_state(store: &Store) -> Value {
    let mut stored = Vec::new();
    let outline = store.scan(|note| stored.push(note)).unwrap().outline;
    let script_id = |id: &String| store.script_id(id).unwrap();
    let account = script_id(&outline.accounts[0].id);
    let folders = outline.folders.iter().map(|folder| {
        json!({
            "id": script_id(&folder.id),
            "name": folder.path.0.last(),
            "parent": folder.parent_id.as_ref().map_or(account.clone(), script_id),
            "trash": folder.trash,
            "smart": folder.smart,
            "default": folder.default,
        })
    });
    let notes = stored.iter().map(|note| {
        let body = note.body().unwrap_or_default();
        json!({
            "id": note.header.script_id,
            "folder": script_id(&note.header.folder_id),
            "lines": body.paragraphs().map(line_of).collect_vec(),
            "locked": note.header.locked,
            "created": note.header.created.as_second(),
            "modified": note.header.modified.as_second(),
            "edits": 0,
        })
    });
    json!({
        "prefix": account.split("/ICAccount").next(),
        "lastKey": 10_000,
        "accounts": [{ "id": account, "name": outline.accounts[0].name }],
        "folders": folders.collect_vec(),
        "notes": notes.collect_vec(),
        "selection": [],
        "changes": [],
        "scripts": [],
        "bodiesRead": [],
        "failures": [],
    })
}

fn line_of(paragraph: &Paragraph) -> Value {
    let runs = json!([{ "text": plain(&paragraph.spans) }]);
    match paragraph.style {
        Style::Checklist { done } => json!({ "style": "checklist", "done": done, "runs": runs }),
        _ => json!({ "style": "body", "runs": runs }),
    }
}

/// The number at the end of a script id.
fn row_of(id: &Value) -> i64 {
    let (_, row) = id.as_str().unwrap().rsplit_once("/p").unwrap();
    row.parse().unwrap()
}

/// The identifier of an object's row, which is added if the object is new.
fn identifier(store: &StoreWriter, entity: i64, object: &Value) -> fixture::Result<String> {
    let row = row_of(&object["id"]);
    let sql = "SELECT ZIDENTIFIER FROM ZICCLOUDSYNCINGOBJECT WHERE Z_PK = ?1";
    let known = store.database.query_row(sql, [row], |row| row.get(0));
    if let Some(known) = known.optional()? {
        return Ok(known);
    }
    let identifier = format!("NEW-{row}");
    store.insert(entity, &identifier, &[("Z_PK", &row)])?;
    store
        .database
        .execute("INSERT INTO ZICNOTEDATA (ZNOTE) VALUES (?1)", [row])?;
    Ok(identifier)
}

fn save_folder(store: &StoreWriter, folder: &Value, account: i64) -> fixture::Result<()> {
    let parent = Some(row_of(&folder["parent"])).filter(|parent| *parent != account);
    store.set(
        &identifier(store, FOLDER_ENTITY, folder)?,
        &[
            ("ZTITLE2", &folder["name"].as_str()),
            ("ZPARENT", &parent),
            ("ZOWNER", &account),
        ],
    )?;
    Ok(())
}

fn save_note(store: &StoreWriter, note: &Value) -> fixture::Result<()> {
    let id = identifier(store, NOTE_ENTITY, note)?;
    let date = |name: &str| note[name].as_i64().unwrap() - CORE_DATA_EPOCH;
    store.set(
        &id,
        &[
            ("ZFOLDER", &row_of(&note["folder"])),
            ("ZCREATIONDATE3", &date("created")),
            ("ZMODIFICATIONDATE1", &date("modified")),
        ],
    )?;
    if note["edits"] != 0 {
        let text = StandIn::text_of(note);
        store.set(&id, &[("ZTITLE1", &text.trim().lines().next())])?;
        store.set_blob(&id, &fixture::pack(&stored_text(note)))?;
    }
    Ok(())
}

fn mark_the_rest_deleted(store: &StoreWriter, state: &Value) -> fixture::Result<usize> {
    let objects = list(&state["folders"]).chain(list(&state["notes"]));
    let kept = objects.map(|object| row_of(&object["id"])).join(",");
    let sql = format!(
        "UPDATE ZICCLOUDSYNCINGOBJECT SET ZMARKEDFORDELETION = 1
         WHERE Z_ENT IN ({NOTE_ENTITY}, {FOLDER_ENTITY}) AND Z_PK NOT IN ({kept})"
    );
    Ok(store.database.execute(&sql, [])?)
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
