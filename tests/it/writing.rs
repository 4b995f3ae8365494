//! Writes from the real binary, through the stand-in for Notes.app.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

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
            .contains("checklists with ticks")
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

/// What the command prints, and whether it succeeded.
fn piped(home: &Home, arguments: &[&str], input: &str) -> (String, bool) {
    fs::write(home.path("input"), input).unwrap();
    let mut command = home.command(arguments);
    let child = command
        .stdin(fs::File::open(home.path("input")).unwrap())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let ended = deadline::or_kill(child.id(), || child.wait_with_output()).unwrap();
    let said = String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap();
    (said, ended.status.success())
}

fn text_of(home: &Home, title: &str) -> Value {
    home.json(&["get", title, "--format", "text"])["content"].take()
}

#[test]
fn a_person_captures_without_allow_and_with_notes_hidden() {
    let home = Home::with(&["Shopping\n[x] eggs", "Diary\n#noai"]);
    home.start_stand_in("0", "");
    home.text(&["setup", "shortcut"]);
    let added = piped(&home, &["add", "shopping"], "milk\r\n\r\n2*3*4 <b>\r\n");
    assert_eq!(added, ("Added to Shopping in Notes.\n".into(), true));
    assert_eq!(
        text_of(&home, "Shopping"),
        "Shopping\n- [x] eggs\n- [ ] milk\n- [ ] 2*3*4 <b>"
    );

    for line in ["called the bank", "paid"] {
        output(
            home.command(&["add", "--today", line])
                .env("APPLENOTES_NOW", "2026-03-15T12:00:00Z")
                .env("TZ", "UTC"),
        );
    }
    assert_eq!(
        text_of(&home, "2026-03-15"),
        "2026-03-15\ncalled the bank\npaid"
    );
    assert!(piped(&home, &["new", "Big", "idea"], "- [ ] sketch it").1);
    assert_eq!(text_of(&home, "Big idea"), "Big idea\n- [ ] sketch it");

    for (arguments, advice) in [
        (["add", "Shoping", "tea"], "--create"),
        (["add", "Shopping", " "], "no text"),
    ] {
        let (said, has_succeeded) = piped(&home, &arguments, "");
        assert!(!has_succeeded && said.contains(advice), "{said}");
    }
}

#[test]
fn capture_obeys_the_write_folders() {
    let home = Home::with(&["Shopping"]);
    home.start_stand_in("0", "write_folders = ['Inbox']");
    let (said, has_succeeded) = piped(&home, &["add", "Shopping"], "milk");
    assert!(!has_succeeded && said.contains("not_allowed"), "{said}");
    assert_eq!(
        piped(&home, &["new", "Idea"], "").0,
        "Made Idea in Inbox.\n"
    );
}

#[test]
fn undo_shows_its_plan_and_does_nothing_without_a_yes() {
    let home = Home::with(&["Plan"]);
    home.start_stand_in("0", "");
    assert_eq!(
        piped(&home, &["undo"], "y\n").0,
        "There is nothing to undo.\n"
    );
    home.text(&["add", "Plan", "step"]);
    for answer in ["", "\n", "no\n"] {
        let (said, _) = piped(&home, &["undo"], answer);
        assert!(
            said.contains("Added to Plan\n    + step\n")
                && said.ends_with("Nothing was changed.\n"),
            "{said}"
        );
    }
    assert_eq!(home.json(&["undo"])["dryRun"], true);
    assert_eq!(text_of(&home, "Plan"), "Plan\nstep");
    assert!(piped(&home, &["undo"], "y\n").0.ends_with("Undone: 1.\n"));
    assert_eq!(text_of(&home, "Plan"), "Plan");
}
