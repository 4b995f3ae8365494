use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::deadline;
use crate::harness::{Home, Server, output};

fn setup(home: &Home, arguments: &[&str]) -> Value {
    serde_json::from_str(&output(home.isolated(&["setup", "--json"]).args(arguments))).unwrap()
}

#[test]
fn each_client_is_set_up_once_and_removed_again() {
    let home = Home::with(&[]);
    let changes = |result: Value| {
        result["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| file["change"].clone())
            .collect::<Vec<_>>()
    };
    for client in [
        "claude-code",
        "claude-desktop",
        "cursor",
        "codex",
        "vscode",
        "windsurf",
    ] {
        let is_registered = || {
            setup(&home, &[])["clients"]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["name"] == client && it["registered"] == true)
        };
        setup(&home, &[client, "--dry-run"]);
        assert!(!is_registered());
        assert!(
            changes(setup(&home, &[client]))
                .iter()
                .all(|change| change == "created")
                && is_registered(),
            "{client}"
        );
        assert!(
            changes(setup(&home, &[client]))
                .iter()
                .all(|change| change == "unchanged"),
            "{client}"
        );
        setup(&home, &[client, "--remove"]);
        assert!(!is_registered());
    }
    assert!(!home.path("home/.codex/AGENTS.md").exists());
}

#[test]
fn a_client_whose_file_we_do_not_edit_gets_a_snippet() {
    let home = Home::with(&[]);
    assert!(
        setup(&home, &["Hermes"])["snippet"]["text"]
            .as_str()
            .unwrap()
            .starts_with("mcp_servers:")
    );
    assert!(!home.path("home/.hermes").exists());
}

#[test]
fn what_setup_registers_starts_with_the_permissions_given() {
    let home = Home::with(&[]);
    let printed = output(&mut home.isolated(&[
        "setup",
        "cursor",
        "--project",
        "--allow",
        "list-tags",
        "--write-folder=-In",
    ]));
    assert!(
        printed.contains("Full Disk Access to Cursor") && printed.contains("exclude_folders"),
        "{printed}"
    );
    assert!(
        home.path("home/project/.cursor/rules/apple-notes.mdc")
            .exists()
    );
    let file: Value =
        serde_json::from_slice(&fs::read(home.path("home/project/.cursor/mcp.json")).unwrap())
            .unwrap();
    let entry = &file["mcpServers"]["apple-notes"];
    let mut command = Command::new(entry["command"].as_str().unwrap());
    command
        .args(
            entry["args"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(Value::as_str),
        )
        .current_dir("/");
    let mut server = Server::start(command);
    server.initialize();
    assert_eq!(
        server.request("tools/list", json!({}))["result"]["tools"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(server.call("list-tags", json!({}))["tags"], json!([]));
}

#[test]
fn a_second_setup_keeps_the_limits_of_the_first() {
    let home = Home::with(&[]);
    setup(
        &home,
        &["codex", "--read-folder", "Work", "--write-folder=-In"],
    );
    let arguments =
        |flags: &[&str]| setup(&home, &[&["codex"], flags].concat())["args"].to_string();
    assert!(
        arguments(&["--allow", "write"])
            .ends_with(r#""write","--read-folder","Work","--write-folder=-In"]"#)
    );
    assert!(!arguments(&["--read-folder", "Home"]).contains("Work"));
}

#[test]
fn another_server_or_skill_of_our_name_is_not_lost() {
    let home = Home::with(&[]);
    let files = [
        (
            "home/.cursor/mcp.json",
            r#"{"mcpServers": {"apple-notes": {"command": "npx", "args": ["other"]}}}"#,
        ),
        ("home/.cursor/skills/apple-notes/SKILL.md", "Mine"),
    ];
    for (name, text) in files {
        fs::create_dir_all(home.path(name).parent().unwrap())
            .and_then(|()| fs::write(home.path(name), text))
            .unwrap();
    }
    for (arguments, ending) in [(&["cursor", "--remove"][..], ""), (&["cursor"], ".1.bak")] {
        setup(&home, arguments);
        for (name, text) in files {
            assert_eq!(
                fs::read_to_string(home.path(&format!("{name}{ending}"))).unwrap(),
                text
            );
        }
    }
}

/// Makes Cursor's settings a link, as a folder of dotfiles does. Returns the link and its target.
fn linked_settings(home: &Home) -> (PathBuf, PathBuf) {
    let (file, real) = (home.path("home/.cursor/mcp.json"), home.path("dotfile"));
    fs::create_dir_all(file.parent().unwrap())
        .and_then(|()| std::os::unix::fs::symlink(&real, &file))
        .unwrap();
    (file, real)
}

#[test]
fn a_broken_file_is_left_alone() {
    let home = Home::with(&[]);
    let (_, real) = linked_settings(&home);
    fs::write(&real, "{\n  \"a\": 1\n  \"b\": 2\n}").unwrap();
    let refused = deadline::run(&mut home.isolated(&["setup", "cursor"]));
    assert!(
        !refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("line ")
    );
    assert!(
        fs::read_to_string(&real).unwrap().ends_with("2\n}")
            && !home.path("home/.cursor/skills").exists()
    );
}

#[test]
fn a_file_keeps_its_form() {
    let home = Home::with(&[]);
    let (file, real) = linked_settings(&home);
    fs::write(&real, "\u{feff}{\r\n  \"a\": 1\r\n}\r\n").unwrap();
    setup(&home, &["cursor"]);
    let text = fs::read_to_string(&real).unwrap();
    assert!(
        file.is_symlink()
            && text.starts_with('\u{feff}')
            && text.contains("apple-notes")
            && !text.replace("\r\n", "").contains('\n')
    );
}

#[test]
fn config_says_where_each_value_came_from() {
    let home = Home::with(&[]);
    home.configure("list_limit = 7\nallow = 'all'");
    let settings = home.json(&["config", "--allow", "read"])["settings"].take();
    let origins =
        ["list_limit", "allow", "store", "port"].map(|key| settings[key]["origin"].clone());
    assert_eq!(
        (json!(origins), &settings["list_limit"]["value"]),
        (json!(["file", "flag", "variable", "default"]), &json!(7))
    );
}

#[test]
fn every_setting_is_in_the_manual() {
    let settings = Home::with(&[]).json(&["config"])["settings"].take();
    let manual = include_str!("../../docs/settings.md");
    assert!(
        settings
            .as_object()
            .unwrap()
            .keys()
            .all(|key| manual.contains(&format!("| `{key}` |")))
    );
}

#[test]
fn completions_are_printed() {
    let home = Home::with(&[]);
    assert!(
        home.text(&["completions", "zsh"])
            .starts_with("#compdef applenotes")
    );
}

#[test]
fn doctor_gives_no_note_text() {
    let home = Home::with(&["Zebra\nzebra"]);
    home.store.set_blob("Zebra", b"\x1f\x8bzebra").unwrap();
    home.server().catch_up();
    let report = output(&mut home.isolated(&["doctor"]));
    assert!(
        report.contains("1 skipped")
            && report.contains("could read the store")
            && !report.to_lowercase().contains("zebra"),
        "{report}"
    );
}

#[test]
fn doctor_fails_with_a_fix() {
    let home = Home::with(&[]);
    let arguments = ["doctor", "--json", "--store", "/nowhere/NoteStore.sqlite"];
    let failed = deadline::run(&mut home.isolated(&arguments));
    let report: Value = serde_json::from_slice(&failed.stdout).unwrap();
    assert!(
        !failed.status.success()
            && report["healthy"] == false
            && report["checks"][0]["fix"].is_string()
    );
}

#[test]
fn every_manifest_has_the_crates_version() {
    for manifest in [
        include_str!("../../packaging/manifest.json"),
        include_str!("../../plugin/.claude-plugin/plugin.json"),
        include_str!("../../plugin/.codex-plugin/plugin.json"),
    ] {
        assert_eq!(
            serde_json::from_str::<Value>(manifest).unwrap()["version"],
            env!("CARGO_PKG_VERSION")
        );
    }
}

#[test]
fn newer_versions_of_antigravity_and_windsurf_get_their_own_files() {
    let home = Home::with(&[]);
    let set_up = |client| crate::harness::output(&mut home.isolated(&["setup", client]));
    assert!(set_up("antigravity").contains(".gemini/antigravity/mcp_config.json"));
    std::fs::create_dir_all(home.path("home/.gemini/config")).unwrap();
    assert!(set_up("antigravity").contains(".gemini/config/mcp_config.json"));
    set_up("devin");
    assert!(home.path("home/.config/devin/mcp_config.json").is_file());
}

#[test]
fn setup_changes_no_permission_that_it_was_not_asked_to() {
    let home = Home::with(&[]);
    home.store.folder("Work").unwrap();
    let arguments_after = |flags: &[&str]| {
        let mut command = home.isolated(&[&["setup", "cursor", "--json"], flags].concat());
        let report: serde_json::Value =
            serde_json::from_str(&crate::harness::output(&mut command)).unwrap();
        report["args"].to_string().replace("\",\"", " ")
    };
    arguments_after(&["--read-folder", "Work", "--allow", "write"]);
    for flags in [&["--connect"][..], &[]] {
        let arguments = arguments_after(flags);
        let kept = ["--connect", "--read-folder Work", "--allow write"];
        assert!(
            kept.iter().all(|flag| arguments.contains(flag)),
            "{arguments}"
        );
    }
    let arguments = arguments_after(&["--allow", "read"]);
    assert!(
        arguments.contains("--allow read") && !arguments.contains("write"),
        "{arguments}"
    );
}
