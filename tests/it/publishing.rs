//! `packaging/publish`, with stand-ins for `gh` and `npm` that keep what is published in folders.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::deadline;

/// Both refuse the file that `REFUSE` names.
const GH: &str = r#"#!/bin/sh
case "$2 $*" in
    create*) mkdir release && touch draft ;;
    upload*) [ "${4##*/}" != "$REFUSE" ] && cp "$4" release ;;
    edit*) rm -f draft ;;
    download*) cp release/*.tar.xz "$7" ;;
    view*isDraft*) [ -e draft ] && echo true || echo false ;;
    view*) ls release ;;
esac
"#;
const NPM: &str = r#"#!/bin/sh
case $1 in
    view) [ -e "npm/${2%@*}-${2#*@}.tgz" ] && echo "${2#*@}" ;;
    publish) [ "${2##*/}" != "$REFUSE" ] && [ ! -e "npm/${2##*/}" ] && cp "$2" npm ;;
esac
"#;
const LAUNCHER: &str = "applenotes-recall-1.2.3.tgz";

struct Release(TempDir);

impl Release {
    fn new() -> Self {
        let release = Self(tempfile::tempdir().unwrap());
        for folder in ["bin", "dist", "npm"] {
            fs::create_dir(release.path(folder)).unwrap();
        }
        for (name, script) in [("bin/gh", GH), ("bin/npm", NPM)] {
            fs::write(release.path(name), script).unwrap();
            fs::set_permissions(release.path(name), Permissions::from_mode(0o755)).unwrap();
        }
        let tap = "git init --quiet --bare tap.git && git clone --quiet tap.git tap && cd tap \
            && git config user.name Test && git config user.email test@example.com";
        assert!(release.succeeds(Command::new("sh").args(["-c", tap])));
        release
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn succeeds(&self, command: &mut Command) -> bool {
        deadline::run(command.current_dir(&self.0)).status.success()
    }

    fn build(&self, cpu: &str, content: &str) {
        let archive = format!("applenotes-darwin-{cpu}.tar.xz");
        let package = format!("applenotes-recall-darwin-{cpu}-1.2.3.tgz");
        for name in [&archive, &package, LAUNCHER] {
            fs::write(self.path("dist").join(name), content).unwrap();
        }
    }

    fn publishes(&self, place: &str, refused_file: &str) -> bool {
        let path = std::env::var("PATH").unwrap();
        self.succeeds(
            Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/publish"))
                .args([place, "1.2.3"])
                .env("PATH", format!("{}:{path}", self.path("bin").display()))
                .env("GITHUB_SERVER_URL", "https://example.com")
                .env("GITHUB_REPOSITORY", "owner/name")
                .env("REFUSE", refused_file),
        )
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

#[test]
fn a_second_run_adds_what_the_first_left_out_and_replaces_nothing() {
    let release = Release::new();
    release.build("arm64", "first");
    assert!(!release.publishes("github", LAUNCHER) && !release.publishes("npm", LAUNCHER));
    assert!(release.path("draft").exists());

    release.build("arm64", "second");
    assert!(release.publishes("github", "") && release.publishes("npm", ""));
    assert!(!release.path("draft").exists());
    let read = |name: &str| release.read(name);
    assert_eq!(read("release/applenotes-darwin-arm64.tar.xz"), "first");
    assert_eq!(
        read("npm/applenotes-recall-darwin-arm64-1.2.3.tgz"),
        "first"
    );
    assert_eq!(read(&format!("release/{LAUNCHER}")), "second");
    assert_eq!(read(&format!("npm/{LAUNCHER}")), "second");
}

#[test]
fn the_tap_waits_for_a_public_release_and_names_only_its_archives() {
    const DIGEST_OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let release = Release::new();
    release.build("arm64", "abc");
    assert!(!release.publishes("github", LAUNCHER) && !release.publishes("tap", ""));

    release.build("arm64", "other bytes");
    assert!(release.publishes("github", "") && release.publishes("tap", ""));
    let formula = release.read("tap/Formula/applenotes.rb");
    assert!(formula.contains(DIGEST_OF_ABC) && formula.contains("depends_on arch: :arm64"));
    assert!(release.publishes("tap", ""));

    release.build("x64", "intel");
    assert!(release.publishes("github", "") && release.publishes("tap", ""));
    let formula = release.read("tap/Formula/applenotes.rb");
    assert!(formula.contains("/v1.2.3/applenotes-darwin-x64.tar.xz") && !formula.contains("arch:"));
}
