//! What the Shortcut does: it reads a request, finds exactly one note, and runs one operation on it.

use serde::Serialize;
use serde_json::{Value, json};

use super::actions::Condition::{Contains, Is};
use super::actions::{Actions, Reference, descriptor};

pub const BY_PHRASE: &str = "phrase";
/// For a note with no plain words below its title.
pub const BY_NAME: &str = "name";
pub const REFUSED: &str = "refused";
const DONE: &str = "done";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Operation {
    AppendText,
    /// Markdown, by the flag of the action for text.
    AppendByFlag,
    /// Markdown, by an action of its own.
    AppendByAction,
    /// A note in the default folder. Its text starts with the title.
    CreateByFlag,
    /// The same, with the text below the title.
    CreateByAction,
    /// One unticked checklist item.
    Item,
    Tag,
    Untag,
    Pin,
    Unpin,
    File,
}

impl Operation {
    pub const ALL: [Self; 11] = [
        Self::AppendText,
        Self::AppendByFlag,
        Self::AppendByAction,
        Self::CreateByFlag,
        Self::CreateByAction,
        Self::Item,
        Self::Tag,
        Self::Untag,
        Self::Pin,
        Self::Unpin,
        Self::File,
    ];

    /// The action of Notes that it needs, unless every system has that.
    pub(super) fn intent(self) -> Option<&'static str> {
        Some(match self {
            Self::AppendText | Self::AppendByFlag | Self::CreateByFlag => return None,
            Self::AppendByAction => "AppendMarkdownToNoteLinkAction",
            Self::CreateByAction => "CreateNoteFromMarkdownLinkAction",
            Self::Item => "CreateChecklistItemLinkAction",
            Self::Tag => "AddTagsToNotesLinkAction",
            Self::Untag => "RemoveTagsFromNotesLinkAction",
            Self::Pin | Self::Unpin => "PinNotesLinkAction",
            Self::File => "AddFileAttachmentLinkAction",
        })
    }

    fn creates(self) -> bool {
        matches!(self, Self::CreateByFlag | Self::CreateByAction)
    }
}

/// The keys of the request, as the Shortcut has read them.
struct Request {
    operation: Reference,
    guard: Reference,
    title: Reference,
    phrase: Reference,
    text: Reference,
    whole: Reference,
}

pub fn of(operations: &[Operation]) -> Value {
    let mut actions = Actions::default();
    let request = read_request(&mut actions);
    let (creations, changes): (Vec<Operation>, _) =
        operations.iter().partition(|own| own.creates());
    choose(&mut actions, &request, &creations, create);
    for guard in [BY_PHRASE, BY_NAME] {
        actions.when(&request.guard, Is, guard, |actions| {
            with_the_note(actions, &request, guard, |actions, note| {
                choose(
                    actions,
                    &request,
                    &changes,
                    |actions, request, operation| change(actions, request, operation, note),
                )
            })
        });
    }
    actions.stop_with(REFUSED);
    json!({
        "WFWorkflowActions": actions.0,
        "WFWorkflowClientVersion": "3100.0.4.2",
        "WFWorkflowMinimumClientVersion": 900,
        "WFWorkflowIcon": { "WFWorkflowIconStartColor": 4_274_264_319_u32, "WFWorkflowIconGlyphNumber": 61440 },
        // By one report, an empty list is not imported.
        "WFWorkflowTypes": ["NCWidget"],
        "WFWorkflowImportQuestions": [],
        "WFWorkflowHasShortcutInputVariables": true,
        "WFWorkflowInputContentItemClasses": ["WFStringContentItem", "WFDictionaryContentItem", "WFGenericFileContentItem"],
        "WFWorkflowHasOutputAction": true,
        "WFWorkflowOutputContentItemClasses": ["WFStringContentItem"],
    })
}

fn read_request(actions: &mut Actions) -> Request {
    let whole = actions.item_of(&Reference::input(), "First Item");
    let mut text_of = |key| {
        let value = actions.value_of(&whole, key);
        actions.as_text(&value)
    };
    Request {
        operation: text_of("operation"),
        guard: text_of("guard"),
        title: text_of("title"),
        phrase: text_of("phrase"),
        text: text_of("text"),
        whole,
    }
}

/// Runs the one of the operations that was asked for, and stops.
fn choose(
    actions: &mut Actions,
    request: &Request,
    operations: &[Operation],
    run: impl Fn(&mut Actions, &Request, Operation),
) {
    for operation in operations {
        actions.when(&request.operation, Is, json!(operation), |actions| {
            run(actions, request, *operation);
            actions.stop_with(DONE);
        });
    }
}

/// Find Notes matches loosely, and an action that gets no note lets the user pick one. So `then`
/// runs only if one note is found, with exactly the name and the phrase.
fn with_the_note(
    actions: &mut Actions,
    request: &Request,
    guard: &str,
    then: impl FnOnce(&mut Actions, &Reference),
) {
    let row = |property: &str, wanted: &Reference| json!({ "Property": property, "Operator": Contains as u32, "Removable": true, "Values": { "String": wanted.text() } });
    let mut rows = vec![row("Name", &request.title)];
    rows.extend((guard == BY_PHRASE).then(|| row("Body", &request.phrase)));
    let filter = json!({
        "WFSerializationType": "WFContentPredicateTableTemplate",
        "Value": {
            "WFActionParameterFilterPrefix": 1,
            "WFContentPredicateBoundedDate": false,
            "WFActionParameterFilterTemplates": rows,
        },
    });
    let find = json!({ "WFContentItemLimitEnabled": false, "WFContentItemFilter": filter });
    let found = actions.standard("filter.notes", find);
    let count = actions.standard(
        "count",
        json!({ "Input": found.whole(), "WFCountType": "Items" }),
    );
    let count = actions.as_text(&count);
    actions.when(&count, Is, "1", |actions| {
        let name = actions.as_text(&found.property("Name"));
        actions.when(&name, Is, request.title.text(), |actions| {
            if guard == BY_NAME {
                return then(actions, &found);
            }
            let body = actions.as_text(&found.property("Body"));
            actions.when(&body, Contains, request.phrase.text(), |actions| {
                then(actions, &found)
            });
        });
    });
}

fn create(actions: &mut Actions, request: &Request, operation: Operation) {
    let text = request.text.text();
    if let Some(intent) = operation.intent() {
        actions.of_notes(
            intent,
            json!({ "name": request.title.text(), "markdownContents": text }),
        );
        return;
    }
    let parameters = json!({
        "WFCreateNoteInput": text,
        "interpretAsMarkdown": true,
        "OpenWhenRun": false,
        "AppIntentDescriptor": descriptor("com.apple.mobilenotes", "CreateNoteLinkAction"),
    });
    actions.add("com.apple.mobilenotes.SharingExtension", parameters);
}

fn change(actions: &mut Actions, request: &Request, operation: Operation, note: &Reference) {
    let (note, text) = (note.whole(), request.text.text());
    let Some(intent) = operation.intent() else {
        let parameters = json!({
            "WFNote": note,
            "WFInput": text,
            "interpretAsMarkdown": operation == Operation::AppendByFlag,
            "AppIntentDescriptor": descriptor("com.apple.mobilenotes", "AppendToNoteLinkAction"),
        });
        actions.standard("appendnote", parameters);
        return;
    };
    let parameters = match operation {
        // A tag is added only if it was made inside a Repeat.
        Operation::Tag | Operation::Untag => {
            let names = actions.value_of(&request.whole, "tags");
            return actions.for_each(&names, |actions, name| {
                let lookup = json!({ "name": name.text(), "OpenWhenRun": false });
                let tag = actions.of_notes("CreateTagLinkAction", lookup);
                actions.of_notes(intent, json!({ "notes": note, "tags": tag.whole() }));
            });
        }
        Operation::Pin => json!({ "entities": note, "operation": "add" }),
        Operation::Unpin => json!({ "entities": note, "operation": "remove" }),
        Operation::Item => json!({ "noteEntity": note, "name": text, "OpenWhenRun": false }),
        Operation::File => {
            let file = actions.item_of(&Reference::input(), "Last Item");
            json!({ "note": note, "file": file.whole() })
        }
        _ => json!({ "entity": note, "markdownText": text }),
    };
    actions.of_notes(intent, parameters);
}
