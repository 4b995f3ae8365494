//! For tests: the real scripts run against tests/stand-in, which saves only when a test says so.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use itertools::Itertools;
use serde_json::Value;

use crate::base::files;
use crate::base::process::{self, Exit, Input, Limits};
use crate::config::{Flags, Settings};
use crate::library::Library;
use crate::testing::{self, World};
use crate::write::{Installed, install_shortcut};

pub const SYSTEMS: [&str; 3] = ["15.6", "26.0", "27.0"];

pub struct StandIn {
    folder: PathBuf,
}

impl StandIn {
    /// Starts with the notes that the world has now, and becomes its Notes.app.
    pub fn of(world: &mut World) -> Self {
        let stand_in = Self {
            folder: world.path("stand-in"),
        };
        let mut start =
            Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stand-in/start"));
        start
            .arg(&world.store.path)
            .arg(&stand_in.folder)
            .args(["--delay", "never"]);
        run(start);
        world.library = stand_in.library(world, Flags::default());
        stand_in
    }

    /// As a new process would open it.
    pub fn library(&self, world: &World, flags: Flags) -> Library {
        self.library_with(testing::settings(&world.folder, "data", flags))
    }

    pub fn library_with(&self, settings: Settings) -> Library {
        testing::library_with(Settings {
            app_programs: Some(self.folder.clone()),
            ..settings
        })
    }

    /// It gives up on Notes after a few seconds.
    pub fn impatient(&self, world: &World) -> Library {
        let mut settings = testing::settings(&world.folder, "data", Flags::default());
        settings.app_timeout = Duration::from_secs(3);
        self.library_with(settings)
    }

    pub fn state(&self) -> Value {
        files::read_json(&self.folder.join("state.json")).unwrap()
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
        files::write_json(&self.folder.join("state.json"), &state).unwrap();
    }

    pub fn select(&self, titles: &[&str]) {
        let notes = self.state()["notes"].take();
        let is_wanted = |note: &&Value| {
            titles
                .iter()
                .any(|start| Self::text_of(note).starts_with(start))
        };
        let ids = list(&notes)
            .filter(is_wanted)
            .map(|note| note["id"].clone());
        self.set("selection", ids.collect::<Value>());
    }

    /// Makes Notes save at once, runs `applenotes setup shortcut`, and forgets what that changed.
    pub fn set_up_shortcut(&self, world: &World) -> Installed {
        self.set("delay", 0);
        let installed = install_shortcut(&world.library, |_| {}).unwrap();
        self.set("changes", Value::Array(Vec::new()));
        installed
    }

    /// As `setup shortcut` leaves it, and Notes saves at once. Each system is tried once for all tests.
    pub fn add_shortcut(&self, to: &World, system: &str) {
        const PROOF: &str = "data/shortcut/abilities.json";
        static TRIED: [OnceLock<(Value, Value)>; SYSTEMS.len()] =
            [const { OnceLock::new() }; SYSTEMS.len()];
        let place = SYSTEMS.iter().position(|own| *own == system).unwrap();
        let (shortcuts, proof) = TRIED[place].get_or_init(|| {
            let mut world = World::new();
            let notes = Self::of(&mut world);
            notes.upgrade_to(system);
            notes.set_up_shortcut(&world);
            (
                notes.state()["shortcuts"].take(),
                files::read_json(&world.path(PROOF)).unwrap(),
            )
        });
        self.upgrade_to(system);
        self.set("delay", 0);
        self.set("shortcuts", shortcuts.clone());
        files::private_folder(&to.path("data/shortcut")).unwrap();
        files::write_json(&to.path(PROOF), proof).unwrap();
    }

    /// Every event so far that changed something.
    pub fn changes(&self) -> Vec<String> {
        serde_json::from_value(self.state()["changes"].take()).unwrap()
    }

    pub fn newest(&self) -> Value {
        list(&self.state()["notes"]).last().unwrap().clone()
    }

    pub fn text_of(note: &Value) -> String {
        let text = |line: &Value| {
            list(&line["runs"])
                .map(|run| run["text"].as_str().unwrap())
                .join("")
        };
        list(&note["lines"]).map(text).join("\n")
    }

    pub fn lock(&self, id: &str) {
        self.user(&["lock", id]);
    }

    pub fn type_line(&self, id: &str, line: &str) {
        self.user(&["type", id, line]);
    }

    /// Acts as its user would.
    pub fn user(&self, arguments: &[&str]) {
        let mut user = Command::new(self.folder.join("user"));
        user.args(arguments);
        run(user);
    }

    pub fn upgrade_to(&self, system: &str) {
        self.user(&["set", "system", &format!("{system:?}")]);
    }

    pub fn save(&self) {
        run(Command::new(self.folder.join("save")));
    }
}

fn run(command: Command) {
    match process::run(
        command,
        Input::Nothing,
        Limits::of_time(Duration::from_secs(120)),
    )
    .unwrap()
    {
        Exit::Succeeded { .. } => {}
        Exit::Failed { stderr, .. } => panic!("{}", String::from_utf8_lossy(&stderr)),
        Exit::Stopped(_) => panic!("the stand-in hangs"),
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}
