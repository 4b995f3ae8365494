//! Acting on the rows of a list.

use crate::deadline;
use crate::harness::{Home, output};

fn failure(home: &Home, arguments: &[&str]) -> String {
    let output = deadline::run(&mut home.command(arguments));
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_number_means_a_row_of_the_last_list() {
    let home = Home::with(&["Apples\nfruit", "Bread\ndough", "Cherries\nfruit\n[ ] pick"]);
    for (listing, row, title) in [
        (&["list"][..], "2", "Bread"),
        (&["find", "fruit"], "2", "Cherries"),
        (&["search", "dough"], "1", "Bread"),
        (&["todos"], "1", "Cherries"),
    ] {
        assert!(home.text(listing).contains(&format!(" {row}. ")));
        assert!(home.text(&["get", row]).starts_with(&format!("# {title}")));
    }
    assert!(failure(&home, &["get", "2"]).contains("no such row"));
    assert!(failure(&home, &["open", "2"]).contains("no such row"));
    assert!(failure(&home, &["open", "1"]).contains("app_unavailable"));
}

#[test]
fn a_note_that_has_a_number_as_its_title_wins() {
    let home = Home::with(&["Apples", "Bread"]);
    home.store
        .add(
            "id",
            "Notes",
            "2020-01-01T00:00Z".parse().unwrap(),
            "2\nthe title",
        )
        .unwrap();
    home.text(&["list"]);
    assert_eq!(home.text(&["get", "2"]), "# 2\nthe title\n");
}

#[test]
fn an_ambiguous_title_lists_numbered_candidates() {
    let home = Home::with(&["Plan\nfirst"]);
    home.store
        .add(
            "other",
            "Work",
            "2020-01-01T00:00Z".parse().unwrap(),
            "Plan\nsecond",
        )
        .unwrap();
    let message = failure(&home, &["get", "PLAN!"]);
    assert!(message.contains(" 2.  iCloud/Work"), "{message}");
    assert!(home.text(&["get", "2"]).contains("second"));
}

#[test]
fn titles_are_links_on_a_terminal() {
    let home = Home::with(&["Apples\n[ ] pick"]);
    for listing in [&["list"][..], &["search", "apples"], &["todos"]] {
        let printed = output(
            home.command(listing)
                .env("CLICOLOR_FORCE", "1")
                .env_remove("NO_COLOR"),
        );
        assert!(
            printed.contains("\x1b]8;;notes://showNote?identifier=Apples\x1b\\"),
            "{printed:?}"
        );
    }
}

#[test]
fn todos_are_shown_by_note() {
    let home = Home::with(&["Garden\n[x] dig\n[ ] sow\nTODO: water"]);
    assert_eq!(
        home.text(&["todos"]),
        " 1. Garden  Notes · 1 of 3 done\n    [ ] sow\n    [ ] water  typed\n"
    );
}

#[test]
fn the_line_that_answers_is_never_cut_off() {
    let line = format!(
        "the locker{} has the code 7731",
        " at the far end of the pool".repeat(9)
    );
    let home = Home::with(&[&format!(
        "stuff\nbuy tape\nring Sam\n{line}\nbook the van\npay rent"
    )]);
    let shown = home.text(&["search", "--mode", "keyword", "locker"]);
    let words: Vec<&str> = shown.split_whitespace().collect();
    assert!(words.join(" ").contains(&line), "{shown}");
}
