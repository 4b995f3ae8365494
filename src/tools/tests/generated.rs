//! The files that `make generate` writes from the tools' types.

use std::fmt::Write;

use schemars::generate::SchemaSettings;

use super::*;
use crate::testing::assert_generated;
use crate::tools::schema::{ObjectSchema, Property};

#[test]
fn the_tool_reference_is_current() {
    let mut page = "# Tool reference\n\n`make generate` writes this page from the schemas. \
        [commands.md](commands.md) has what the tools share.\n"
        .to_owned();
    for tool in TOOLS {
        let (name, group) = (tool.name(), tool.group().name());
        writeln!(
            page,
            "\n## `{name}`\n\nGroup `{group}`. {}\n",
            tool.description()
        )
        .unwrap();
        page += &argument_table(&tool.input_schema());
        let fields = tool.output_schema().properties;
        let fields = fields
            .iter()
            .map(|(name, _)| format!("`{name}`"))
            .join(", ");
        writeln!(page, "Main fields of the result: {fields}.").unwrap();
    }
    assert_generated("docs/tools.md", &page);
}

fn argument_table(schema: &ObjectSchema) -> String {
    if schema.properties.is_empty() {
        return String::new();
    }
    let row = |(name, property): &(String, Property)| {
        let mut kind = property.choices.clone();
        if kind.is_empty() {
            kind.push(json!(property.kind).as_str().unwrap().to_owned());
        }
        if schema.required.contains(name) {
            kind.push("required".into());
        }
        format!(
            "| `{name}` | {} | {} |\n",
            kind.join(", "),
            property.description.as_ref().unwrap()
        )
    };
    let rows: String = schema.properties.iter().map(row).collect();
    format!("| Argument | Type | Meaning |\n|---|---|---|\n{rows}\n")
}

#[test]
fn the_web_apps_types_are_current() {
    let mut generator = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator();
    let mut file =
        "// `make generate` writes this file from the tools' types.\n\n/**\n * @typedef {{\n"
            .to_owned();
    let mut add_tool = |name: &str, args: ObjectSchema, output: schemars::Schema| {
        let mut args = json!(args);
        // A menu gives any string, and the server checks it.
        for property in args["properties"].as_object_mut().unwrap().values_mut() {
            property.as_object_mut().unwrap().remove("enum");
        }
        let (args, output) = (type_of(&args), type_of(output.as_value()));
        writeln!(file, " *   {name:?}: {{ args: {args}, output: {output} }},").unwrap();
    };
    for tool in TOOLS.iter().filter(|tool| tool.group() == Group::Read) {
        add_tool(
            tool.name(),
            tool.input_schema(),
            tool.full_output_schema(&mut generator),
        );
    }
    add_tool(
        "vote",
        ObjectSchema::of_input::<discover::feed::Ballot>(),
        generator.subschema_for::<discover::feed::Receipt>(),
    );
    add_tool(
        "overlay",
        ObjectSchema::of_input::<read::overlay::Args>(),
        generator.subschema_for::<read::overlay::Overlay>(),
    );
    add_tool(
        "sources",
        ObjectSchema::of_input::<discover::synthesize::Args>(),
        generator.subschema_for::<discover::synthesize::Sources>(),
    );
    file += " * }} Tools\n */\n\n";
    generator.subschema_for::<shared::summary::Summary>();
    for (name, schema) in generator.definitions() {
        writeln!(file, "/** @typedef {{{}}} {name} */", type_of(schema)).unwrap();
    }
    assert_generated("src/web/app/types.js", &(file + "\nexport {};\n"));
}

/// A JSON Schema as a type in JSDoc. Results leave out what is null, so that becomes optional.
fn type_of(schema: &Value) -> String {
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.rsplit('/').next().unwrap().to_owned();
    }
    if let Some(word) = schema.get("const") {
        return word.to_string();
    }
    if let Some(words) = schema["enum"].as_array() {
        return words.iter().filter(|word| !word.is_null()).join(" | ");
    }
    let kind = schema["type"].as_str().or(schema["type"][0].as_str());
    match kind {
        Some("object") => object_type(schema),
        Some("array") => format!("Array<{}>", type_of(&schema["items"])),
        Some("integer") => "number".into(),
        Some(plain) => plain.into(),
        None => {
            let choices = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
            let choices = choices.unwrap_or_else(|| panic!("no type for {schema}"));
            choices
                .iter()
                .map(type_of)
                .filter(|kind| kind != "null")
                .join(" | ")
        }
    }
}

fn object_type(schema: &Value) -> String {
    let Some(properties) = schema["properties"].as_object() else {
        return format!(
            "Record<string, {}>",
            type_of(&schema["additionalProperties"])
        );
    };
    let field = |(name, property): (&String, &Value)| {
        let is_listed = schema["required"]
            .as_array()
            .is_some_and(|names| names.contains(&json!(name)));
        let may_be_null = property["type"][1] == "null" || property["anyOf"][1]["type"] == "null";
        let mark = if is_listed && !may_be_null { "" } else { "?" };
        format!("{name}{mark}: {}", type_of(property))
    };
    format!("{{ {} }}", properties.iter().map(field).join(", "))
}
