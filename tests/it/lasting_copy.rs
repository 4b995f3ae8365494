//! `setup`, run from where a package manager has put the binary.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::attachments::attach;
use crate::fixture::pdf;
use crate::harness::{Home, Server, binary, output};

const COPY: &str = "home/.local/share/applenotes/bin/applenotes";
const UNDER_NPX: &str = "npm/_npx/1f/node_modules/applenotes-linux-x64/bin/applenotes";

/// Puts the binary at a path in the home, with empty files that mark the folders above it.
fn install(home: &Home, path: &str, marks: &[&str]) -> PathBuf {
    let program = home.path(path);
    fs::create_dir_all(program.parent().unwrap()).unwrap();
    if fs::hard_link(binary(), &program).is_err() {
        output(Command::new("cp").arg(binary()).arg(&program));
    }
    for mark in marks {
        fs::write(home.path(mark), "").unwrap();
    }
    program
}

/// The command that it registers.
fn setup(home: &Home, program: &Path, flags: &[&str]) -> PathBuf {
    let command = home.in_environment(Command::new(program), &["setup", "cursor", "--json"]);
    let mut command = home.without_clients(command);
    // The home itself lies in the system's temporary folder, which counts as a cache.
    command.env("TMPDIR", home.path("temporary")).args(flags);
    let report: Value = serde_json::from_str(&output(&mut command)).unwrap();
    report["command"].as_str().unwrap().into()
}

#[test]
fn only_a_binary_in_a_cache_is_registered_as_a_copy() {
    let home = Home::with(&[]);
    let cached: [(&str, &[&str]); 3] = [
        (UNDER_NPX, &[]),
        (
            "uv/archive/1f/bin/applenotes",
            &["uv/CACHEDIR.TAG", "uv/archive/1f/pyvenv.cfg"],
        ),
        ("temporary/bunx/node_modules/a/bin/applenotes", &[]),
    ];
    for (path, marks) in cached {
        let program = install(&home, path, marks);
        assert_eq!(setup(&home, &program, &["--dry-run"]), home.path(COPY));
        setup(&home, &program, &["--remove"]);
    }
    let lasting: [(&str, &[&str]); 2] = [
        ("lib/node_modules/a/bin/applenotes", &[]),
        (
            "tools/a/bin/applenotes",
            &["tools/a/CACHEDIR.TAG", "tools/a/pyvenv.cfg"],
        ),
    ];
    for (path, marks) in lasting {
        let program = install(&home, path, marks);
        let registered = setup(&home, &program, &[]);
        assert_eq!(
            registered.canonicalize().unwrap(),
            program.canonicalize().unwrap()
        );
    }
    assert!(!home.path(COPY).exists());
}

#[test]
fn the_copy_outlives_the_cache_and_is_replaced_under_a_running_server() {
    let home = Home::with(&["Scans\n@labs"]);
    let cached = install(&home, UNDER_NPX, &[]);
    let copy = setup(&home, &cached, &[]);
    let inode = || copy.metadata().unwrap().ino();
    let first = inode();
    setup(&home, &cached, &[]);
    assert_eq!(inode(), first);

    let mut server = Server::start(home.in_environment(Command::new(&copy), &["mcp"]));
    server.initialize();
    fs::write(home.path("older"), "another version").unwrap();
    fs::rename(home.path("older"), &copy).unwrap();
    setup(&home, &cached, &[]);
    fs::remove_dir_all(home.path("npm")).unwrap();
    assert!(output(Command::new(&copy).arg("--version")).contains(env!("CARGO_PKG_VERSION")));

    // Reading a PDF starts the binary again.
    attach(&home, "Scans", "labs", &pdf(&["glacier"]));
    server.call("index-notes", json!({}));
    let found = server.call(
        "search-notes",
        json!({ "query": "glacier", "mode": "keyword" }),
    );
    assert_eq!(found["results"][0]["title"], "Scans");
}
