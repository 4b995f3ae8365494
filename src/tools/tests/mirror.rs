//! An export that is run again follows the notes.

use std::path::PathBuf;

use super::*;
use crate::fixture;

fn exporting(notes: &[&str]) -> World {
    let mut world = World::with(notes);
    world.configure(&format!("save_folders = {:?}", world.path("out")));
    world.restart();
    world
}

impl World {
    fn export(&self, mut arguments: Value) -> Value {
        arguments["path"] = json!(self.path("out"));
        self.call("export-notes", arguments)
    }

    /// Every file but the ledger.
    fn exported(&self) -> Vec<String> {
        let root = self.path("out");
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name();
        let files = entries
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        let names = files.map(|entry| {
            entry
                .path()
                .strip_prefix(&root)
                .unwrap()
                .display()
                .to_string()
        });
        names
            .filter(|name| name != ".applenotes-export.jsonl")
            .collect()
    }

    fn exported_note(&self, name: &str) -> PathBuf {
        self.path("out/iCloud/Notes").join(name)
    }

    fn exported_text(&self, name: &str) -> String {
        fs::read_to_string(self.exported_note(name)).unwrap()
    }

    fn attach_picture(&self, note: &str, name: &str) {
        let file = self
            .store
            .attach(note, "picture", "public.png", name)
            .unwrap();
        fs::write(file, fixture::png(10, 10)).unwrap();
    }
}

#[test]
fn the_file_of_a_renamed_and_moved_note_follows_it_and_so_do_links() {
    let world = exporting(&["Old", "Index\n{there>Old}"]);
    world.export(json!({}));
    world.store.rewrite("Old", "New").unwrap();
    let folder = world.store.folder("Work").unwrap();
    world.store.set("Old", &[("ZFOLDER", &folder)]).unwrap();

    assert_eq!(world.export(json!({}))["moved"], 1);
    assert_eq!(
        world.exported(),
        ["iCloud/Notes/Index.md", "iCloud/Work/New.md"]
    );
    assert!(
        world
            .exported_text("Index.md")
            .contains("[there](../Work/New.md)")
    );
}

#[test]
fn files_of_notes_that_are_gone_are_counted_and_go_only_with_prune() {
    let world = exporting(&["Kept", "Deleted\n@picture", "Locked"]);
    world.attach_picture("Deleted", "a.png");
    world.add("Private", "2024-01-01", "Excluded");
    world.export(json!({}));
    world
        .store
        .set("Deleted", &[("ZMARKEDFORDELETION", &1)])
        .unwrap();
    world.store.lock("Locked", "new id", "").unwrap();
    world.configure("exclude_folders = ['Private']");

    let counted = world.export(json!({}));
    assert_eq!((&counted["stale"], world.exported().len()), (&json!(4), 5));
    assert!(counted["warnings"].to_string().contains("prune"));
    assert_eq!(world.export(json!({ "prune": true }))["pruned"], 4);
    assert_eq!(world.exported(), ["iCloud/Notes/Kept.md"]);
}

#[test]
fn files_that_the_user_edited_or_made_are_neither_moved_nor_pruned() {
    let world = exporting(&["Renamed", "Deleted"]);
    world.export(json!({}));
    let names = ["Renamed.md", "Deleted.md", "Mine.md"];
    for name in names {
        fs::write(world.exported_note(name), "my words").unwrap();
    }
    world.store.rewrite("Renamed", "Other").unwrap();
    world
        .store
        .set("Deleted", &[("ZMARKEDFORDELETION", &1)])
        .unwrap();

    world.export(json!({ "prune": true }));
    assert_eq!(names.map(|name| world.exported_text(name)), ["my words"; 3]);
}

#[test]
fn a_filter_prunes_no_note_that_merely_lies_outside_it() {
    let world = exporting(&["Other"]);
    world.add("Work", "2024-01-01", "Plan");
    world.export(json!({}));
    assert_eq!(
        world.export(json!({ "folder": "Work", "prune": true }))["pruned"],
        0
    );
}

#[test]
fn a_file_has_its_notes_date() {
    let world = exporting(&["Dated"]);
    world.export(json!({}));
    let modified = world
        .exported_note("Dated.md")
        .metadata()
        .unwrap()
        .modified()
        .unwrap();
    assert_eq!(
        jiff::Timestamp::try_from(modified).unwrap().to_string(),
        "2024-01-01T12:00:00Z"
    );
}

#[test]
fn a_picture_is_embedded_under_the_extension_of_its_type() {
    let world = exporting(&["Photo\n@picture"]);
    world.attach_picture("Photo", "Pasted Graphic");
    let address = "../../Attachments/Pasted%20Graphic.png";

    world.export(json!({}));
    assert!(
        world
            .exported_text("Photo.md")
            .contains(&format!("![Pasted Graphic]({address})"))
    );
    world.export(json!({ "format": "html" }));
    assert!(
        world
            .exported_text("Photo.html")
            .contains(&format!("<img src=\"{address}\""))
    );
    assert!(world.path("out/Attachments/Pasted Graphic.png").is_file());
}

#[test]
fn links_to_other_apps_are_kept_and_none_that_runs_code_is_live() {
    let urls = [
        "things:///show?id=1",
        "obsidian://open?file=a",
        "file:///a.pdf",
        "x-devonthink-item://1",
    ];
    let lines = urls.iter().map(|url| format!("[app]({url})")).join("\n");
    let world = exporting(&[&format!("Links\n{lines}\n[trap](javascript:x)")]);
    for format in ["markdown", "json", "html"] {
        world.export(json!({ "format": format }));
    }

    let json = fs::read_to_string(world.path("out/notes.json")).unwrap();
    let page = world.exported_text("Links.html");
    for text in [&world.exported_text("Links.md"), &json, &page] {
        assert!(urls.iter().all(|url| text.contains(url)), "{text}");
    }
    assert!(!page.contains("\"javascript:"));
}

#[test]
fn a_title_that_notes_cut_short_is_found_whole_and_names_its_file() {
    let whole = format!("Minutes {}end", "word ".repeat(17));
    let cut = format!("{}…", &whole[..80]);
    let world = exporting(&[&whole]);
    world.store.set(&whole, &[("ZTITLE1", &cut)]).unwrap();

    for title in [&whole, &cut] {
        assert_eq!(
            world.call("get-note", json!({ "title": title }))["id"],
            whole
        );
    }
    world.export(json!({}));
    assert_eq!(world.exported(), [format!("iCloud/Notes/{whole}.md")]);
}

#[test]
fn an_export_that_was_cut_short_leaves_no_strays() {
    let world = exporting(&["First", "Second", "Third"]);
    let stop_before_the_last = |progress: crate::library::Progress| {
        assert!(progress.done < 2);
        true
    };
    let caller = Caller {
        progress: &stop_before_the_last,
        ..Caller::PROGRAM
    };
    let arguments = json!({ "path": world.path("out") });
    let stopped = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        Toolbox::everything().find("export-notes")?.call_with_json(
            &world.library,
            caller,
            arguments,
        )
    }));
    assert!(!matches!(stopped, Ok(Ok(_))) && world.exported().len() == 2);
    fs::write(world.path("out/.applenotes-export.partial"), "half a file").unwrap();

    world.export(json!({}));
    assert_eq!(
        world.exported(),
        ["First", "Second", "Third"].map(|title| format!("iCloud/Notes/{title}.md"))
    );
}

#[test]
fn a_path_too_long_for_the_disk_skips_that_note_alone() {
    let world = exporting(&["Shallow"]);
    world.add(&vec!["a".repeat(100); 50].join("/"), "2023-01-01", "Deep");
    let exported = world.export(json!({}));
    assert_eq!(field(&exported["skipped"], "title"), ["Deep"]);
    assert_eq!(world.exported(), ["iCloud/Notes/Shallow.md"]);
}

#[test]
fn an_attachment_whose_row_is_missing_is_a_warning_that_names_its_note() {
    let world = exporting(&["Receipts\n@lost"]);
    for format in ["markdown", "json"] {
        let exported = world.export(json!({ "format": format }));
        assert!(
            exported["warnings"].to_string().contains("Receipts"),
            "{format}"
        );
    }
}
