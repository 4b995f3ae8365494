//! What becomes of a caller's content.

use itertools::Itertools;
use serde_json::json;

use super::{warns, world};
use crate::app::stand_in::StandIn;

#[test]
fn markdown_becomes_what_notes_keeps_and_the_rest_is_named() {
    let (world, notes) = world(&[]);
    let content = "# Plan\r\none\r\ntwo #trip\r\n\r\n- [ ] pack\r\n    1. [map](https://example.com/?a=1&b=2)\r\n\r\n> said\r\n\r\n```\r\n  x < y\r\n```\r\n\
        [bad](javascript:alert(1)) <script>x</script>\r\n\r\n| a | b |\r\n|---|---|\r\n| 1 | 2 |";
    let made = world.call(
        "create-note",
        json!({ "title": "Plan", "content": content }),
    );
    assert_eq!(
        notes.newest()["html"],
        "<div><h1>Plan</h1></div><div>one</div><div>two #trip</div><div><br></div><ul><li>[ ] pack</li>\
         <ol><li><a href=\"https://example.com/?a=1&amp;b=2\">map</a></li></ol></ul><div><br></div><div>&gt; said</div><div><br></div>\
         <div><tt><span style=\"white-space:pre-wrap\">  x &lt; y</span></tt></div><div>bad &lt;script&gt;x&lt;/script&gt;</div><div><br></div>\
         <table><tr><td>a</td><td>b</td></tr><tr><td>1</td><td>2</td></tr></table>"
    );
    assert!(
        ["checklists", "#tag", "block quotes", "plain text"]
            .iter()
            .all(|words| warns(&made, words))
            && !warns(&made, "differs"),
        "{made}"
    );
}

#[test]
fn html_loses_its_scripts_styles_and_images_and_says_so() {
    let (world, notes) = world(&[]);
    let html = "<p style='font-size:9px' onclick='x()'>a <b>b</b><script>x()</script><img src=//example.com/x><a href='file:///etc'>c</a>";
    assert!(warns(
        &world.call(
            "create-note",
            json!({ "title": "H", "content": html, "format": "html" })
        ),
        "left out"
    ));
    assert_eq!(
        notes.newest()["html"],
        "<div><h1>H</h1></div><div>a <b>b</b>c</div>"
    );
}

#[test]
fn markdown_drops_no_words() {
    let (world, notes) = world(&[]);
    let content = "[TODO]: call\n\n[TODO]: write\n\n- [x1]: done\n\n[a][1]\n\n[1]: https://example.com/\n\n| h | i |\n|---|---|\n| short |\n| 1 | 2 | extra | more |";
    world.call("create-note", json!({ "title": "T", "content": content }));
    let html = notes.newest()["html"].take();
    for kept in [
        "[TODO]: call",
        "[TODO]: write",
        "<li>[x1]: done",
        "example.com/\">a<",
        "short</td><td><br>",
        "2 | extra | more",
    ] {
        assert!(html.as_str().unwrap().contains(kept), "{kept}: {html}");
    }
}

#[test]
fn any_text_arrives_unchanged() {
    let (world, notes) = world(&[]);
    let pieces = [
        "\"", "'", "\\", "$(id)", "`id`", "<script>", "</div>", "&amp;", "-e", "--", "🎉", "שלום",
        "\u{202e}", "e\u{301}", "  ", " ", "\t", "*", "#", "%s", "${x}", "\u{a0}", "a",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let mut text = |breaks: bool| -> String {
        let piece = |random: &mut fastrand::Rng| {
            if breaks && random.u8(..5) == 0 {
                "\n"
            } else {
                pieces[random.usize(..pieces.len())]
            }
        };
        format!("-{}.", (0..12).map(|_| piece(&mut random)).join(""))
    };
    for _ in 0..12 {
        let (title, content, name) = (text(false), text(true), text(false));
        let folder = name.replace('/', "\\/");
        world.call("create-folder", json!({ "folder": folder }));
        assert_eq!(
            notes.state()["folders"].as_array().unwrap().last().unwrap()["name"],
            name
        );
        world.call(
            "create-note",
            json!({ "title": title, "content": content, "format": "text", "folder": folder }),
        );
        assert_eq!(
            StandIn::text_of(&notes.newest()),
            format!("{title}\n{content}")
        );
    }
}

#[test]
fn what_cannot_be_written_is_refused_by_name_before_any_script() {
    let (world, notes) = world(&[]);
    for (tool, arguments, words) in [
        ("create-note", json!({ "title": "a\0b" }), "NUL"),
        (
            "create-note",
            json!({ "title": "a", "content": "\u{1b}" }),
            "U+001B",
        ),
        ("create-note", json!({ "title": "a\nb" }), "line break"),
        (
            "create-note",
            json!({ "title": "a", "content": "x".repeat((2 << 20) + 1) }),
            "2 MB",
        ),
        ("create-folder", json!({ "folder": "a/\0" }), "NUL"),
        ("delete-notes", json!({ "ids": vec!["a"; 501] }), "501"),
    ] {
        assert!(
            world.refusal(tool, arguments).cause.contains(words),
            "{words}"
        );
    }
    assert_eq!(notes.state()["scripts"], json!([]));
}
