use super::*;

#[test]
fn every_argument_has_a_description() {
    for tool in TOOLS {
        for (name, property) in tool.input_schema().properties {
            assert!(property.description.is_some(), "{}.{name}", tool.name());
        }
    }
}

#[test]
fn schemas_are_flat_and_open() {
    for tool in TOOLS {
        let schemas = json!([tool.input_schema(), tool.output_schema()]).to_string();
        for word in [
            "$ref",
            "$schema",
            "anyOf",
            "\"null\"",
            "additionalProperties",
        ] {
            assert!(!schemas.contains(word), "{schemas}");
        }
    }
}
