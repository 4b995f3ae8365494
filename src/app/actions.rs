//! Writes the actions of a Shortcut, one after another, and the references between them.
//!
//! A wrong parameter name or form is no error: Shortcuts asks the user, and a background run hangs.
//! So every one here is one that a working Shortcut is known to have.

use serde_json::{Value, json};

const STANDARD: &str = "is.workflow.actions";

#[derive(Clone, Copy)]
pub enum Condition {
    Is = 4,
    Contains = 99,
}

/// The output of an action, the Shortcut's input, or the item of a Repeat.
#[derive(Clone)]
pub struct Reference(Value);

impl Reference {
    pub fn input() -> Self {
        Self(json!({ "Type": "ExtensionInput" }))
    }

    /// For notes, tags, files and lists.
    pub fn whole(&self) -> Value {
        json!({ "WFSerializationType": "WFTextTokenAttachment", "Value": self.0 })
    }

    /// A text field that holds it, and nothing else.
    pub fn text(&self) -> Value {
        let value = json!({ "string": "\u{fffc}", "attachmentsByRange": { "{0, 1}": self.0 } });
        json!({ "WFSerializationType": "WFTextTokenString", "Value": value })
    }

    pub fn property(&self, name: &str) -> Self {
        let mut own = self.0.clone();
        own["Aggrandizements"] =
            json!([{ "Type": "WFPropertyVariableAggrandizement", "PropertyName": name }]);
        Self(own)
    }
}

#[derive(Default)]
pub struct Actions(pub Vec<Value>);

impl Actions {
    pub fn add(&mut self, identifier: &str, mut parameters: Value) -> Reference {
        let id = self.next_id(0);
        parameters["UUID"] = id.clone().into();
        self.0.push(
            json!({ "WFWorkflowActionIdentifier": identifier, "WFWorkflowActionParameters": parameters }),
        );
        Reference(json!({ "Type": "ActionOutput", "OutputUUID": id, "OutputName": "Result" }))
    }

    pub fn standard(&mut self, name: &str, parameters: Value) -> Reference {
        self.add(&format!("{STANDARD}.{name}"), parameters)
    }

    pub fn of_notes(&mut self, intent: &str, mut parameters: Value) -> Reference {
        parameters["AppIntentDescriptor"] = descriptor("com.apple.Notes", intent);
        parameters["ShowWhenRun"] = false.into();
        self.add(&format!("com.apple.Notes.{intent}"), parameters)
    }

    /// Conditions and Append take only what has passed through Text.
    pub fn as_text(&mut self, source: &Reference) -> Reference {
        self.standard("gettext", json!({ "WFTextActionText": source.text() }))
    }

    pub fn item_of(&mut self, list: &Reference, which: &str) -> Reference {
        let parameters = json!({ "WFInput": list.whole(), "WFItemSpecifier": which });
        self.standard("getitemfromlist", parameters)
    }

    /// Get Dictionary from Input fails on some Macs, and this action does without it.
    pub fn value_of(&mut self, dictionary: &Reference, key: &str) -> Reference {
        let parameters = json!({
            "WFInput": dictionary.whole(), "WFDictionaryKey": key, "WFGetDictionaryValueType": "Value",
        });
        self.standard("getvalueforkey", parameters)
    }

    pub fn stop_with(&mut self, word: &str) {
        let text = self.standard("gettext", json!({ "WFTextActionText": word }));
        self.standard("output", json!({ "WFOutput": text.text() }));
    }

    pub fn when(
        &mut self,
        text: &Reference,
        condition: Condition,
        wanted: impl Into<Value>,
        then: impl FnOnce(&mut Self),
    ) {
        let parameters = json!({
            "WFInput": { "Type": "Variable", "Variable": text.whole() },
            "WFCondition": condition as u32,
            "WFConditionalActionString": wanted.into(),
        });
        self.group("conditional", parameters, then);
    }

    pub fn for_each(&mut self, list: &Reference, then: impl FnOnce(&mut Self, Reference)) {
        let item = Reference(json!({ "Type": "Variable", "VariableName": "Repeat Item" }));
        let parameters = json!({ "WFInput": list.whole() });
        self.group("repeat.each", parameters, |inner| then(inner, item));
    }

    fn group(&mut self, name: &str, mut start: Value, inside: impl FnOnce(&mut Self)) {
        let group = self.next_id(1);
        start["GroupingIdentifier"] = group.clone().into();
        start["WFControlFlowMode"] = 0.into();
        self.standard(name, start);
        inside(self);
        self.standard(
            name,
            json!({ "GroupingIdentifier": group, "WFControlFlowMode": 2 }),
        );
    }

    /// Not random, so that the same actions give the same file.
    fn next_id(&self, series: u16) -> String {
        format!("A991E407-{series:04X}-4000-8000-{:012X}", self.0.len())
    }
}

/// Without it, an action of Notes opens a picker.
pub fn descriptor(bundle: &str, intent: &str) -> Value {
    json!({ "BundleIdentifier": bundle, "AppIntentIdentifier": intent, "Name": "Notes", "TeamIdentifier": "0000000000" })
}
