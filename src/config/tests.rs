use serde_json::json;
use tempfile::NamedTempFile;

use super::*;

/// The file lasts as long as the first value.
fn resolve_with(source: &str, flags: Flags) -> (NamedTempFile, Result<Settings>) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let config = Some(file.path().into());
    (file, Settings::resolve(Flags { config, ..flags }))
}

fn resolve(source: &str) -> Result<Settings> {
    resolve_with(source, Flags::default()).1
}

fn index_settings(source: &str) -> IndexSettings {
    let (_file, settings) = resolve_with(source, Flags::default());
    settings.unwrap().file.index_settings().unwrap()
}

#[test]
fn a_file_as_editors_save_it_reads_like_a_clean_one() {
    let saved = "\u{feff}\r\nlanguages = [\"DE\", \"English\"]\r\n\r\ndata_dir = \"~/n\"\r\n";
    assert_eq!(
        index_settings(saved).languages,
        index_settings("languages = ['de', 'en']").languages
    );
    assert_eq!(
        resolve(saved).unwrap().data_dir,
        dirs::home_dir().unwrap().join("n")
    );
}

#[test]
fn flags_outrank_the_file() {
    let flags = Flags {
        read_folder: vec![r"A,B\, C".into()],
        ..Flags::default()
    };
    let (_file, settings) = resolve_with("read_folders = ['Z']", flags);
    assert_eq!(
        settings.unwrap().read_folders,
        ["A", "B, C"].map(FolderPath::parse)
    );
}

#[test]
fn a_mistake_is_named() {
    for (source, word) in [
        ("\nexclude_folder = []", "line 2"),
        ("Alow-Loss = true", "Did you mean allow_loss?"),
        ("model = 'big'", "multilingual"),
        ("model = “english”", "curly"),
        ("exclude_folders = ['']", "empty"),
        ("version = 2", "Update"),
        ("llm_url = 'localhost:11434'", "not a web address"),
        (
            "llm_url = 'http://localhost'\nllm_key_variable = 'sk-1'",
            "not the key itself",
        ),
    ] {
        let message = resolve(source).unwrap_err().to_string();
        assert!(message.contains(word), "{source}: {message}");
    }
}

#[test]
fn the_cause_of_a_mistake_does_not_quote_the_file() {
    let error = resolve("llm_url = http://me:secret@localhost").unwrap_err();
    let cause = std::error::Error::source(&error).unwrap().to_string();
    assert!(!cause.contains("secret"), "{cause}");
}

#[test]
fn an_edit_is_obeyed_although_size_and_date_stay_the_same() {
    let excluding = |name: &str| format!("exclude_folders = ['{name}']");
    let (file, settings) = resolve_with(&excluding("A"), Flags::default());
    let settings = settings.unwrap();
    let date = file.as_file().metadata().unwrap().modified().unwrap();
    for name in ["B", "C", "A"] {
        std::fs::write(&file, excluding(name)).unwrap();
        file.as_file().set_modified(date).unwrap();
        let now = settings.file.index_settings().unwrap();
        assert_eq!(now.exclude_folders, [FolderPath::parse(name)]);
    }
}

#[test]
fn an_llm_address_is_completed_and_shown_without_secrets() {
    for address in [
        "http://localhost:1",
        "http://localhost:1/v1/",
        "http://me:secret@localhost:1/v1/chat/completions?key=secret",
    ] {
        let llm = resolve(&format!("llm_url = '{address}'"))
            .unwrap()
            .llm
            .unwrap();
        assert_eq!(llm.shown_url(), "http://localhost:1/v1/chat/completions");
    }
}

#[test]
fn the_report_gives_each_value_with_its_origin() {
    let flags = Flags {
        log: Some("info".into()),
        ..Flags::default()
    };
    let (_file, settings) = resolve_with("port = 9\nlog_level = 'off'", flags);
    let given = |flag: &str| (flag == "log").then_some(Origin::Variable);
    let report = settings.unwrap().described(&given).unwrap();
    let report = serde_json::to_value(report).unwrap();
    for (key, wanted) in [
        ("port", json!({ "value": 9, "origin": "file" })),
        (
            "log_level",
            json!({ "value": "info", "origin": "variable" }),
        ),
        (
            "allow",
            json!({ "value": ["read", "app"], "origin": "default" }),
        ),
        ("llm_url", json!({ "value": null, "origin": "default" })),
    ] {
        assert_eq!(report["settings"][key], wanted, "{key}");
    }
}
