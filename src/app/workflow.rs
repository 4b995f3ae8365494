//! The Shortcut's actions, as the property list that `shortcuts sign` takes.
//!
//! A wrong parameter name is no error: Shortcuts asks the user, and a background run hangs. So every
//! name here is one that a working Shortcut is known to have.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::base::digest;

const IS: u32 = 4;
const STANDARD: &str = "is.workflow.actions";

/// Its input is `{"operation", "title", "text"}`. It touches a note only if just one has the title.
pub fn property_list(has_checklist_action: bool) -> String {
    let mut changes = when("operation", "append", vec![append_to_note()]);
    if has_checklist_action {
        changes.extend(when("operation", "item", vec![append_checklist_item()]));
    }
    let mut actions = read_request();
    actions.extend(when("operation", "create", vec![create_note()]));
    actions.extend(find_notes());
    actions.extend(when("count", "1", changes));
    let workflow = json!({
        "WFWorkflowActions": actions,
        "WFWorkflowClientVersion": "3100.0.4.2",
        "WFWorkflowMinimumClientVersion": 900,
        "WFWorkflowIcon": { "WFWorkflowIconStartColor": 4_274_264_319_u32, "WFWorkflowIconGlyphNumber": 61440 },
        "WFWorkflowTypes": [],
        "WFWorkflowImportQuestions": [],
        "WFWorkflowHasShortcutInputVariables": true,
        "WFWorkflowInputContentItemClasses": ["WFStringContentItem", "WFRichTextContentItem"],
    });
    let mut xml =
        String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\">\n");
    write_value(&mut xml, &workflow);
    xml + "</plist>\n"
}

fn read_request() -> Vec<Value> {
    let input = json!({ "WFInput": whole(json!({ "Type": "ExtensionInput" })) });
    let mut actions = vec![standard("detect.dictionary", "request", input)];
    for key in ["operation", "title", "text"] {
        let value = format!("{key} value");
        let parameters = json!({ "WFInput": whole(output("request")), "WFDictionaryKey": key });
        actions.push(standard("getvalueforkey", &value, parameters));
        actions.push(as_text(key, &value));
    }
    actions
}

/// A condition compares only what is known to be text.
fn as_text(name: &str, source: &str) -> Value {
    standard(
        "gettext",
        name,
        json!({ "WFTextActionText": text_of(source) }),
    )
}

fn find_notes() -> [Value; 3] {
    let by_name = json!({
        "Property": "Name", "Operator": IS, "Removable": true, "Values": { "String": text_of("title"), "Unit": 4 },
    });
    let filter = json!({
        "WFSerializationType": "WFContentPredicateTableTemplate",
        "Value": {
            "WFActionParameterFilterPrefix": 1,
            "WFContentPredicateBoundedDate": false,
            "WFActionParameterFilterTemplates": [by_name],
        },
    });
    let find = json!({ "WFContentItemFilter": filter, "AppIntentDescriptor": intent("com.apple.Notes", "NoteEntity") });
    let count = json!({ "Input": whole(output("notes")), "WFCountType": "Items" });
    [
        standard("filter.notes", "notes", find),
        standard("count", "number", count),
        as_text("count", "number"),
    ]
}

fn append_to_note() -> Value {
    let parameters = json!({
        "WFNote": whole(output("notes")),
        "WFInput": text_of("text"),
        "interpretAsMarkdown": true,
        "AppIntentDescriptor": intent("com.apple.mobilenotes", "AppendToNoteLinkAction"),
    });
    standard("appendnote", "appended", parameters)
}

fn append_checklist_item() -> Value {
    let parameters = json!({
        "noteEntity": whole(output("notes")),
        "name": text_of("text"),
        "OpenWhenRun": false,
        "AppIntentDescriptor": intent("com.apple.Notes", "CreateChecklistItemLinkAction"),
    });
    action(
        "com.apple.Notes.CreateChecklistItemLinkAction",
        "item",
        parameters,
    )
}

/// macOS 27 has renamed `WFCreateNoteInput` to `contents`.
fn create_note() -> Value {
    let parameters = json!({
        "WFCreateNoteInput": text_of("text"),
        "contents": text_of("text"),
        "interpretAsMarkdown": true,
        "OpenWhenRun": false,
        "AppIntentDescriptor": intent("com.apple.mobilenotes", "CreateNoteLinkAction"),
    });
    action(
        "com.apple.mobilenotes.SharingExtension",
        "created",
        parameters,
    )
}

/// The actions run only if an earlier one gave this text.
fn when(source: &str, text: &str, actions: Vec<Value>) -> Vec<Value> {
    let name = format!("if {source} {text}");
    let group = uuid(&format!("group {name}"));
    let start = json!({
        "GroupingIdentifier": group,
        "WFControlFlowMode": 0,
        "WFInput": { "Type": "Variable", "Variable": whole(output(source)) },
        "WFCondition": IS,
        "WFConditionalActionString": text,
    });
    let end = json!({ "GroupingIdentifier": group, "WFControlFlowMode": 2 });
    let (start, end) = (
        standard("conditional", &name, start),
        standard("conditional", &format!("end {name}"), end),
    );
    [vec![start], actions, vec![end]].concat()
}

fn standard(identifier: &str, name: &str, parameters: Value) -> Value {
    action(&format!("{STANDARD}.{identifier}"), name, parameters)
}

/// Later actions refer to its output by `name`.
fn action(identifier: &str, name: &str, mut parameters: Value) -> Value {
    parameters["UUID"] = uuid(name).into();
    json!({ "WFWorkflowActionIdentifier": identifier, "WFWorkflowActionParameters": parameters })
}

fn intent(bundle: &str, name: &str) -> Value {
    json!({ "BundleIdentifier": bundle, "AppIntentIdentifier": name, "Name": "Notes", "TeamIdentifier": "0000000000" })
}

fn output(name: &str) -> Value {
    json!({ "Type": "ActionOutput", "OutputUUID": uuid(name), "OutputName": name })
}

fn whole(value: Value) -> Value {
    json!({ "WFSerializationType": "WFTextTokenAttachment", "Value": value })
}

/// A text field that holds an action's output, and nothing else.
fn text_of(name: &str) -> Value {
    let value = json!({ "string": "\u{fffc}", "attachmentsByRange": { "{0, 1}": output(name) } });
    json!({ "WFSerializationType": "WFTextTokenString", "Value": value })
}

fn uuid(name: &str) -> String {
    format!(
        "A991E407-0000-4000-8000-{:012X}",
        digest::of_bytes(name.as_bytes()) >> 16
    )
}

fn write_value(xml: &mut String, value: &Value) {
    let _ = match value {
        Value::Null => Ok(()),
        Value::Bool(flag) => writeln!(xml, "<{flag}/>"),
        Value::Number(number) => writeln!(xml, "<integer>{number}</integer>"),
        Value::String(text) => writeln!(xml, "<string>{}</string>", html_escape::encode_text(text)),
        Value::Array(items) => {
            xml.push_str("<array>\n");
            items.iter().for_each(|item| write_value(xml, item));
            writeln!(xml, "</array>")
        }
        Value::Object(fields) => {
            xml.push_str("<dict>\n");
            for (key, field) in fields {
                let _ = writeln!(xml, "<key>{key}</key>");
                write_value(xml, field);
            }
            writeln!(xml, "</dict>")
        }
    };
}
