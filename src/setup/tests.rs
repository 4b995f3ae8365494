use itertools::Itertools;

use super::Client;
use super::entry::{Entry, Syntax, edited, registered};
use super::guidance::Form;
use crate::testing::assert_generated;
use crate::tools::Toolbox;

fn entry() -> Entry {
    Entry {
        command: "/a \"b\"\\c".into(),
        args: vec!["mcp".into()],
    }
}

fn command(text: &str, syntax: Syntax) -> Option<String> {
    registered(text, syntax)?.command
}

#[test]
fn the_generated_integrations_are_those_that_setup_writes() {
    assert_generated("integrations/cursor/apple-notes.mdc", &Form::Rule.text());
    assert_generated("integrations/AGENTS.md", &Form::Section.text());
    let entry = Entry {
        command: "/absolute/path/to/applenotes".into(),
        args: vec!["mcp".into()],
    };
    for client in Client::all() {
        let file = client.places(client == Client::ClaudeCode).unwrap().config;
        let name = file.file_name().unwrap().to_string_lossy();
        assert_generated(
            &format!(
                "integrations/{}/{}",
                client.name(),
                name.trim_start_matches('.')
            ),
            &entry.snippet(client.syntax()),
        );
    }
}

#[test]
fn the_guidance_names_only_tools_and_fields_that_exist() {
    let (guidance, toolbox) = (Form::Skill.text(), Toolbox::everything());
    for point in guidance.split("\n- ").skip(1) {
        let names = point.split('`').skip(1).step_by(2).collect_vec();
        let (tools, fields): (Vec<&str>, Vec<&str>) =
            names.iter().partition(|name| toolbox.has(name));
        // A field belongs to a tool that the same point names, or if it names none, to any.
        let owners = toolbox
            .tools()
            .iter()
            .filter(|tool| tools.is_empty() || tools.contains(&tool.name()))
            .collect_vec();
        for field in fields {
            let has = |tool: &&&dyn crate::tools::AnyTool| {
                [tool.input_schema(), tool.output_schema()]
                    .iter()
                    .any(|schema| schema.property(field).is_some())
            };
            assert!(owners.iter().any(has), "{field}");
        }
    }
}

#[test]
fn other_entries_and_comments_survive_adding_and_removing() {
    let json = "// mine\n{\n  \"mcpServers\": {\n    /* keep */\n    \"other\": { \"command\": \"x\" }\n  },\n  \"n\": 1.50\n}\n";
    let toml = "# mine\nmodel = 'x' # keep\n\n[mcp_servers.other]\ncommand = \"x\"\n";
    for (text, syntax) in [(json, Syntax::Json("mcpServers")), (toml, Syntax::Toml)] {
        let added = edited(text, syntax, Some(&entry())).unwrap();
        assert_eq!(command(&added, syntax), Some(entry().command));
        assert_eq!(edited(&added, syntax, Some(&entry())).unwrap(), added);
        assert_eq!(edited(&added, syntax, None).unwrap(), text);
    }
}

#[test]
fn an_inline_table_of_servers_takes_the_entry() {
    let inline = edited(
        "mcp_servers = { other = { command = 'x' } }",
        Syntax::Toml,
        Some(&entry()),
    )
    .unwrap();
    assert_eq!(command(&inline, Syntax::Toml), Some(entry().command));
}

#[test]
fn keys_that_the_user_added_to_the_entry_stay() {
    let own_keys = r#"{"mcpServers": {"apple-notes": {"command": "old", "env": {"A": "b"}}}}"#;
    assert!(
        edited(own_keys, Syntax::Json("mcpServers"), Some(&entry()))
            .unwrap()
            .contains(r#"{"A": "b"}"#)
    );
}

#[test]
fn a_section_is_added_once_and_leaves_no_trace() {
    let added = Form::Section.edited("Mine.\n", true).unwrap();
    assert_eq!(
        [true, false].map(|wanted| Form::Section.edited(&added, wanted).unwrap()),
        [added.as_str(), "Mine.\n"]
    );
}
