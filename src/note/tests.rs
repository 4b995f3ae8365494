use serde_json::json;

use super::*;
use crate::testing::World;

fn body(source: &str) -> Body {
    World::with(&[source])
        .store_note(source.lines().next().unwrap())
        .body()
        .unwrap()
}

impl World {
    pub fn store_note(&self, id: &str) -> crate::store::StoredNote {
        self.library.store().note(id).unwrap().unwrap()
    }
}

const RICH: &str = "Plan\n## Steps\n1. one\n  1. inner\n1. two\n[x] done\n  [ ] open\n> said\n$ a < b\n$ ```\n\
    | A | B |\n| 1 |  |\nSome **bold** and _slanted_ [text](https://example.com/a) {#trip} {@Sam}";

#[test]
fn a_body_renders_as_markdown() {
    let wanted = "# Plan\n## Steps\n1. one\n    1. inner\n2. two\n- [x] done\n    - [ ] open\n\n> said\n\n````\na < b\n```\n````\n\n\
        | A | B |\n| --- | --- |\n| 1 |  |\n\nSome **bold** and *slanted* [text](https://example.com/a) #trip @Sam";
    assert_eq!(body(RICH).to_markdown(), wanted);
}

#[test]
fn a_body_renders_as_text() {
    assert!(
        body(RICH).to_text().starts_with(
            "Plan\nSteps\n1. one\n  1. inner\n2. two\n- [x] done\n  - [ ] open\nsaid\n"
        )
    );
}

#[test]
fn searchable_text_has_the_addresses_behind_links() {
    assert!(
        body(RICH)
            .searchable()
            .text
            .ends_with("text (https://example.com/a) #trip @Sam\n")
    );
}

#[test]
fn a_body_renders_as_html() {
    let html = body(RICH).to_html();
    for part in [
        "<h1>Plan</h1>",
        "<ol>\n<li value=\"1\">one</li>\n<ol>",
        "disabled checked> done",
        "<pre>\na &lt; b\n",
        "<td>A</td>",
        "<b>bold</b>",
    ] {
        assert!(html.contains(part), "{part} in {html}");
    }
}

#[test]
fn typed_markup_never_becomes_live() {
    let mut body = body(
        "T\n<script>x</script> \\<img src=x> [click](javascript:evil) [q](https://e.com/\"onclick=\"x)",
    );
    body.blocks.push(Block::Paragraph(Paragraph {
        spans: vec![Span::plain("![](https://e.com/pixel)")],
        ..Paragraph::default()
    }));
    let html = body.to_html();
    assert!(
        !html.contains("<script")
            && !html.contains("<img")
            && !html.contains("javascript")
            && !html.contains("\"onclick"),
        "{html}"
    );
    let markdown = body.to_markdown();
    assert!(
        markdown.contains(r"\<script>x\</script> \\\<img src=x> click")
            && markdown.ends_with(r"![\](https://e.com/pixel)"),
        "{markdown}"
    );
}

#[test]
fn typed_tags_and_links_count_outside_code_addresses_and_colours() {
    let body = body(
        "T\n#Idea {#idea} #to-do #1234 #fff #a1b2c3 #cafe a#b https://e.com/#part `x #inline`\n$ #code [[no]]\n```\n#fenced\n```\n[[Other note|see]]",
    );
    assert_eq!(body.tags(), ["idea", "to-do", "cafe"]);
    assert_eq!(
        body.links(),
        [
            LinkTarget::Url("https://e.com/#part".into()),
            LinkTarget::Title("Other note".into())
        ]
    );
}

#[test]
fn typed_tables_need_two_lines_that_agree() {
    let body =
        body("T\nName | Age\n--- | ---\nAl\\|x | 3\n\na\tb\nc\td\n\nls | wc\n\n$ a | b\n$ c | d");
    let tables: Vec<_> = body.tables().iter().map(Table::strings).collect();
    assert_eq!(
        json!(tables),
        json!([[["Name", "Age"], ["Al|x", "3"]], [["a", "b"], ["c", "d"]]])
    );
}

#[test]
fn folder_paths_keep_slashes_and_match_from_the_root() {
    let path = FolderPath(vec!["Work".into(), "Q1/Q2".into()]);
    assert_eq!(path.to_string(), r"Work/Q1\/Q2");
    assert_eq!(FolderPath::parse(r"/Work/ Q1\/Q2/"), path);
    assert!(path.is_in_scope(&[FolderPath::parse("WORK")]));
    assert!(!FolderPath::parse("Private/Work").is_in_scope(&[FolderPath::parse("Work")]));
}

#[test]
fn html_keeps_dashes_indents_and_alignment() {
    let html = body("T\n- dashed\n    deep\n^ middle").to_html();
    for line in [
        r#"<li class="dash">dashed"#,
        r#"<div data-indent="2">deep"#,
        r#"<div align="center">middle"#,
    ] {
        assert!(html.contains(line), "{html}");
    }
}
