//! Writes from the real binary, through the stand-in for Notes.app.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::deadline;
use crate::harness::{Home, Server, output};

impl Home {
    /// `delay` is how late Notes saves, in seconds, or `never`.
    pub fn start_stand_in(&self, delay: &str, settings: &str) {
        let mut start =
            Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stand-in/start"));
        output(
            start
                .arg(&self.store.path)
                .arg(self.path("app"))
                .args(["--delay", delay]),
        );
        self.configure(&format!(
            "app_programs = {:?}\n{settings}",
            self.path("app")
        ));
    }

    pub fn in_app(&self, program: &str, arguments: &[&str]) {
        output(Command::new(self.path("app").join(program)).args(arguments));
    }

    pub fn writing_server(&self) -> Server {
        let mut server = Server::start(self.command(&["mcp", "--allow", "all"]));
        server.initialize();
        server
    }
}

#[test]
fn a_new_note_waits_for_its_lasting_id() {
    let home = Home::with(&[]);
    home.start_stand_in("1", "");
    let made = home
        .writing_server()
        .call("create-note", json!({ "title": "Late" }));
    assert!(
        made["pending"].is_null() && made["link"].is_string(),
        "{made}"
    );
}

#[test]
fn the_shortcut_is_set_up_and_then_keeps_ticks() {
    let home = Home::with(&["Shopping\n[x] eggs"]);
    home.start_stand_in("0", "");
    assert!(
        home.text(&["setup", "shortcut"])
            .contains("real checklists")
    );
    let mut server = home.writing_server();
    server.call(
        "append-note",
        json!({ "title": "Shopping", "content": "milk" }),
    );
    assert_eq!(
        server.call("get-note", json!({ "id": "Shopping" }))["content"],
        "# Shopping\n- [x] eggs\n- [ ] milk"
    );
}

#[test]
fn doctor_names_the_stand_in() {
    let home = Home::with(&[]);
    home.start_stand_in("0", "");
    let printed = deadline::run(&mut home.isolated(&["doctor"])).stdout;
    assert!(String::from_utf8(printed).unwrap().contains("app_programs"));
}

#[test]
fn the_stand_in_is_refused_with_apples_own_store() {
    let home = Home::with(&[]);
    home.start_stand_in("0", "");
    let apples = home.path("home/Library/Group Containers/group.com.apple.notes");
    fs::create_dir_all(&apples).unwrap();
    fs::write(apples.join("NoteStore.sqlite"), "").unwrap();
    std::os::unix::fs::symlink(&apples, home.path("link")).unwrap();
    for store in [apples, home.path("link")] {
        let refused = deadline::run(home.isolated(&["list", "--store"]).arg(store));
        assert!(
            String::from_utf8(refused.stderr)
                .unwrap()
                .contains("app_programs is set")
        );
    }
}

#[test]
fn an_exclusion_holds_until_the_file_that_set_it_lifts_it() {
    let home = Home::with(&["Open\nquokka"]);
    home.store
        .add(
            "Diary",
            "İşler",
            "2024-01-01T00:00Z".parse().unwrap(),
            "Diary\nquokka",
        )
        .unwrap();
    let strict = home.path("strict.toml");
    let found_with =
        |flags: &[&str]| home.json(&[&["find", "quokka"], flags].concat())["total"].clone();
    let with_strict = ["--config", strict.to_str().unwrap()];

    fs::write(&strict, "exclude_folders = ['işler']").unwrap();
    assert_eq!([found_with(&with_strict), found_with(&[])], [1, 1]);
    fs::write(&strict, "").unwrap();
    assert_eq!([found_with(&with_strict), found_with(&[])], [2, 2]);
}

#[test]
fn an_exclusion_that_matches_nothing_stops_the_start_and_lists_the_folders() {
    let home = Home::with(&["Open"]);
    home.configure("exclude_folders = ['Privat']");
    for command in ["status", "folders", "index"] {
        let ended = deadline::run(&mut home.isolated(&[command]));
        let said = String::from_utf8(ended.stderr).unwrap();
        assert!(!ended.status.success(), "{command}");
        assert!(
            said.contains("matches no folder") && said.contains("The folders are: Notes"),
            "{command}: {said}"
        );
    }
    // `doctor` goes on to its other checks.
    let ended = deadline::run(&mut home.isolated(&["doctor"]));
    let report = String::from_utf8(ended.stdout).unwrap();
    assert!(!ended.status.success());
    assert!(report.contains("matches no folder"), "{report}");
}
