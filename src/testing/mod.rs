//! A library in a temporary folder, for tests inside the crate. It uses the real model and indexes.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use jiff::ZonedDateTime;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::base::error::Result;
use crate::config::{Flags, Settings};
use crate::fixture::StoreWriter;
use crate::library::Library;
use crate::model::{Manifest, ModelCache, Source};
use crate::tools::{Assistant, Caller, Toolbox};

/// A Sunday.
pub fn now() -> ZonedDateTime {
    "2026-03-15T12:00[America/New_York]".parse().unwrap()
}

/// Shared, so that the model is fetched, checked and loaded once.
pub fn models() -> Arc<ModelCache> {
    static MODELS: LazyLock<Arc<ModelCache>> = LazyLock::new(|| {
        let models = ModelCache::new(source(), false);
        models.download(&Manifest::embedders()[0]).unwrap();
        models.download(Manifest::reranker()).unwrap();
        Arc::new(models)
    });
    MODELS.clone()
}

pub fn source() -> Source {
    Source {
        folder: None,
        marks: std::env::current_exe()
            .unwrap()
            .with_file_name("checked-models"),
    }
}

/// Copies the default model's files into a folder, as for `model_dir`.
pub fn copy_embedder(folder: &std::path::Path) {
    models();
    let files = source().local(&Manifest::embedders()[0]).unwrap();
    std::fs::create_dir_all(folder).unwrap();
    for file in [files.tokenizer, files.weights] {
        std::fs::copy(&file, folder.join(file.file_name().unwrap())).unwrap();
    }
}

pub struct World {
    pub store: StoreWriter,
    pub library: Library,
    pub folder: TempDir,
}

impl World {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("config.toml"), "").unwrap();
        let store = StoreWriter::create(&folder.path().join("NoteStore.sqlite")).unwrap();
        Self {
            store,
            library: library(&folder, "data", &[]),
            folder,
        }
    }

    /// Notes in the default folder, all equally old. Each one's id is its title.
    pub fn with(notes: &[&str]) -> Self {
        let world = Self::new();
        notes
            .iter()
            .for_each(|source| world.add("Notes", "2024-01-01", source));
        world
    }

    /// The note's id is its title, and it is written at noon UTC.
    pub fn add(&self, folder: &str, day: &str, source: &str) {
        self.store
            .add(
                source.lines().next().unwrap(),
                folder,
                format!("{day}T12:00Z").parse().unwrap(),
                source,
            )
            .unwrap();
    }

    pub fn move_to(&self, note: &str, folder: &str) {
        let folder = self.store.folder(folder).unwrap();
        self.store.set(note, &[("ZFOLDER", &folder)]).unwrap();
    }

    /// Of all that the data folder holds.
    pub fn files_with(&self, text: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path("data"))
            .into_iter()
            .flatten();
        let has_it = |path: &PathBuf| {
            let bytes = std::fs::read(path).unwrap_or_default();
            String::from_utf8_lossy(&bytes)
                .to_lowercase()
                .contains(text)
        };
        entries
            .map(|entry| entry.into_path())
            .filter(has_it)
            .collect()
    }

    /// Adds an older scan of two pages, and returns where their pictures belong.
    pub fn scan(&self, note: &str, id: &str) -> [PathBuf; 2] {
        let note_row = self.store.row(note).unwrap();
        let row = self
            .store
            .insert(
                5,
                id,
                &[
                    ("ZNOTE", &note_row),
                    ("ZTYPEUTI", &"com.apple.notes.gallery"),
                ],
            )
            .unwrap();
        ["first", "second"].map(|page| {
            let file = self
                .store
                .attach(note, page, "public.png", "page.png")
                .unwrap();
            self.store
                .set(page, &[("ZPARENTATTACHMENT", &row)])
                .map(|()| file)
                .unwrap()
        })
    }

    /// An IMAP account, Gmail, with the note "Mailed" in its folder Notes/Old.
    pub fn add_mail_account(&mut self) -> rusqlite::Connection {
        let mail = rusqlite::Connection::open(self.path("NotesV7.storedata")).unwrap();
        mail.execute_batch(
        "CREATE TABLE Z_METADATA (Z_UUID); INSERT INTO Z_METADATA VALUES ('M');
         CREATE TABLE Z_PRIMARYKEY (Z_ENT, Z_NAME); INSERT INTO Z_PRIMARYKEY VALUES (1, 'IMAPAccount'), (2, 'IMAPFolder'), (3, 'IMAPNote');
         CREATE TABLE ZACCOUNT (Z_PK, Z_ENT, ZACCOUNTDESCRIPTION, ZEMAILADDRESS, ZENABLED); INSERT INTO ZACCOUNT VALUES (1, 1, 'Gmail', NULL, 1);
         CREATE TABLE ZFOLDER (Z_PK, Z_ENT, ZNAME, ZPARENT, ZACCOUNT, ZTRASHACCOUNT);
         INSERT INTO ZFOLDER VALUES (1, 2, 'RootFolder', NULL, 1, NULL), (2, 2, 'Notes', 1, NULL, NULL), (3, 2, 'Old', 2, NULL, NULL);
         CREATE TABLE ZNOTE (Z_PK, Z_ENT, ZTITLE, ZDATECREATED, ZDATEEDITED, ZFOLDER, ZBODY); INSERT INTO ZNOTE VALUES (7, 3, 'Mailed', 1, 2, 3, 1);
         CREATE TABLE ZNOTEBODY (Z_PK, ZHTMLSTRING);
         INSERT INTO ZNOTEBODY VALUES (1, '<style>p{}</style><div>Mailed</div><ol><li><b>fish</b> &amp chips</li></ol><table><tr><td>a</td><td>b</td></tr></table>');",
    )
    .unwrap();
        self.configure(&format!(
            "mail_store = {:?}",
            self.path("NotesV7.storedata")
        ));
        self.restart();
        mail
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn configure(&self, settings: &str) {
        std::fs::write(self.path("config.toml"), settings).unwrap();
    }

    /// As a new process would open it.
    pub fn open(&self, data_dir: &str, read_folders: &[&str]) -> Library {
        library(&self.folder, data_dir, read_folders)
    }

    pub fn restart(&mut self) {
        self.library = self.open("data", &[]);
    }

    pub fn try_call(&self, tool: &str, arguments: Value) -> Result<Value> {
        call(&self.library, tool, arguments)
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).unwrap()
    }

    pub fn index(&self) -> Value {
        self.call("index-notes", json!({}))
    }

    pub fn indexed(self) -> Self {
        self.index();
        self
    }

    pub fn search(&self, query: &str) -> Value {
        self.call("search-notes", json!({ "query": query }))
    }

    pub fn ranked(&self, query: &str) -> Vec<String> {
        field(&self.search(query)["results"], "title")
    }

    pub fn by_keyword(&self, query: &str) -> Vec<String> {
        field(
            &self.call("search-notes", json!({ "query": query, "mode": "keyword" }))["results"],
            "title",
        )
    }
}

fn library(folder: &TempDir, data_dir: &str, read_folders: &[&str]) -> Library {
    let read_folder = read_folders.iter().map(|name| name.to_string()).collect();
    library_with(settings(
        folder,
        data_dir,
        Flags {
            read_folder,
            ..Flags::default()
        },
    ))
}

pub fn settings(folder: &TempDir, data_dir: &str, flags: Flags) -> Settings {
    let path = |name: &str| Some(folder.path().join(name));
    let settings = Settings::resolve(Flags {
        store: path("NoteStore.sqlite"),
        data_dir: path(data_dir),
        config: path("config.toml"),
        deep: flags.deep.or(Some(false)),
        ..flags
    });
    Settings {
        // It needs the child process, which tests/it has.
        recognise_text: false,
        // The stand-in saves at once, or when a test says so.
        save_time: std::time::Duration::from_millis(50),
        ..settings.unwrap()
    }
}

pub fn library_with(settings: Settings) -> Library {
    Library::new(settings, 1)
        .with_models(models())
        .with_clock(now)
}

pub fn call(library: &Library, tool: &str, arguments: Value) -> Result<Value> {
    let toolbox = &Toolbox::everything();
    Assistant {
        name: "tests",
        library,
        toolbox,
    }
    .call(Caller::PROGRAM, tool, arguments)
    .and_then(|reply| reply.to_json())
    .inspect(|result| assert_conforms(tool, result))
}

/// One string field of each item of a list.
pub fn field(list: &Value, name: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[name].as_str().unwrap().to_owned())
        .collect()
}

/// Checks a committed file against its source. `make generate` rewrites it instead.
pub fn assert_generated(path: &str, wanted: &str) {
    let file = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("APPLENOTES_GENERATE").is_some() {
        std::fs::create_dir_all(file.parent().unwrap())
            .and_then(|()| std::fs::write(&file, wanted))
            .unwrap();
    }
    assert!(
        std::fs::read_to_string(file).is_ok_and(|text| text == wanted),
        "{path} is out of date: run `make generate`"
    );
}

/// Clients discard a result that contradicts its schema, so every call in every test is checked.
fn assert_conforms(tool: &str, result: &Value) {
    let schema = Toolbox::everything().find(tool).unwrap().output_schema();
    for (name, property) in schema.properties {
        let kind = match &result[&name] {
            Value::Null => continue,
            Value::Bool(_) => "boolean",
            Value::Number(number) if number.is_f64() => "number",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        assert_eq!(json!(property.kind), kind, "{tool}.{name}");
    }
}
