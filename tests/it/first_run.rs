//! `applenotes` alone.

use std::fs::{self, File};
use std::process::Command;

use crate::deadline;
use crate::harness::{Home, binary};

/// What it prints in a terminal in which these answers are typed.
fn in_a_terminal(home: &Home, answers: &str) -> String {
    fs::write(home.path("answers"), answers).unwrap();
    let models = std::env::var_os("HF_HOME").map_or_else(
        || dirs::home_dir().unwrap().join(".cache/huggingface"),
        Into::into,
    );
    let mut python = Command::new("python3");
    python
        .args(["-c", "import pty, sys; pty.spawn(sys.argv[1])"])
        .arg(binary());
    let mut python = home.without_clients(home.in_environment(python, &[]));
    python
        .env("HF_HOME", models)
        .stdin(File::open(home.path("answers")).unwrap());
    let printed = File::create(home.path("printed")).unwrap();
    deadline::finish(python.stdout(printed).spawn().unwrap());
    fs::read_to_string(home.path("printed")).unwrap()
}

#[test]
fn a_first_run_registers_the_chosen_clients_indexes_and_is_not_repeated() {
    let home = Home::with(&["Bread\nflour"]);
    for folder in [".cursor", ".codex"] {
        fs::create_dir_all(home.path("home").join(folder)).unwrap();
    }
    home.store
        .add("Diary", "Private", jiff::Timestamp::UNIX_EPOCH, "Diary")
        .unwrap();
    let printed = in_a_terminal(&home, "Privat\nprivate\n\nno\nY\n\n");
    assert_eq!(printed.matches("to its provider").count(), 1, "{printed}");
    assert!(
        printed.contains("There is no folder \"Privat\""),
        "{printed}"
    );
    assert_eq!(
        home.json(&["config"])["settings"]["exclude_folders"]["value"][0],
        "Private"
    );
    assert!(
        printed.contains("Indexed 1 note") && printed.contains("applenotes search"),
        "{printed}"
    );
    assert!(
        fs::read_to_string(home.path("home/.cursor/mcp.json"))
            .unwrap()
            .contains("write")
    );
    assert!(!home.path("home/.codex/config.toml").exists());
    assert!(in_a_terminal(&home, "").contains("Usage:"));
}

#[test]
fn a_first_run_gives_each_next_step_once_and_after_the_index() {
    let home = Home::with(&["Bread\nflour"]);
    for folder in [".cursor", ".codex"] {
        fs::create_dir_all(home.path("home").join(folder)).unwrap();
    }
    let printed = in_a_terminal(&home, "\ny\ny\nn\ny\n");
    let (_, after) = printed.split_once("Indexed 1 note").expect(&printed);
    for step in ["Give Full Disk Access", "may control Notes", "Restart "] {
        assert_eq!(printed.matches(step).count(), 1, "{printed}");
        assert!(after.contains(step), "{printed}");
    }
    assert!(
        after.contains("Cursor") && after.contains("Codex"),
        "{printed}"
    );
    assert!(!printed.contains("index my notes"), "{printed}");
}

#[test]
fn a_first_run_offers_the_shortcut_only_if_writing_is_allowed() {
    for (answers, is_offered) in [("\ny\ny\ny\nn\n", true), ("\ny\nn\nn\n", false)] {
        let home = Home::with(&["Bread"]);
        home.start_stand_in("0", "");
        fs::create_dir_all(home.path("home/.cursor")).unwrap();
        let printed = in_a_terminal(&home, answers);
        assert_eq!(
            printed.contains("It works for: appending"),
            is_offered,
            "{printed}"
        );
        assert!(printed.contains("When you are ready"), "{printed}");
    }
}

#[test]
fn a_first_run_stops_at_a_store_that_it_cannot_read() {
    let home = Home::with(&[]);
    fs::remove_file(&home.store.path).unwrap();
    assert!(in_a_terminal(&home, "").contains("store_missing"));
}

#[test]
fn without_a_terminal_it_prints_help() {
    let output = deadline::run(&mut Home::with(&[]).isolated(&[]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Usage:"));
}
