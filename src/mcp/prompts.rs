//! Prompts that a user can pick in their client.

use jiff::ZonedDateTime;
use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, Prompt, PromptArgument, PromptMessage, Role};
use serde_json::{Map, Value};

struct Template {
    name: &'static str,
    description: &'static str,
    arguments: &'static [Argument],
    /// The arguments follow it, each on a line of its own.
    request: &'static str,
}

struct Argument {
    name: &'static str,
    description: &'static str,
    /// Without one it is required.
    default: Option<&'static str>,
}

const TEMPLATES: [Template; 3] = [
    Template {
        name: "find-note",
        description: "Find what my notes say about a topic",
        arguments: &[Argument {
            name: "topic",
            description: "What the note is about",
            default: None,
        }],
        request: "Find my notes about the topic below with search-notes. Pass other wordings as also. Read the best hits with get-note, \
            compare their dates, then tell me what they say, citing each with its citation link. If nothing fits, say so.",
    },
    Template {
        name: "weekly-review",
        description: "Review a period: what changed, its themes, and what is still open",
        arguments: &[
            Argument {
                name: "period",
                description: "Such as \"last week\" or \"March\"",
                default: Some("the past 7 days"),
            },
            Argument {
                name: "folder",
                description: "Only this folder",
                default: Some("any"),
            },
        ],
        request: "Review my notes of the period below. Call list-notes with modifiedAfter and modifiedBefore, and read the notes that matter with \
            get-note. Call list-checklist-items with done=false and the same modifiedAfter. Then tell me what changed, the themes that recur, \
            and what is still open, citing each note.",
    },
    Template {
        name: "new-meeting-note",
        description: "Draft a meeting note, with what my notes already say about it",
        arguments: &[
            Argument {
                name: "subject",
                description: "What the meeting is about",
                default: None,
            },
            Argument {
                name: "attendees",
                description: "Who takes part",
                default: Some("not given"),
            },
            Argument {
                name: "folder",
                description: "Where the note belongs",
                default: Some("the default folder"),
            },
        ],
        request: "Draft a note for the meeting below. First look for earlier notes on its subject and attendees with search-notes, and carry over \
            what is still open. Give it a title with today's date, and the sections Attendees, Agenda, Notes, Decisions and Actions. \
            If you have a tool that creates notes, save it in the folder; otherwise give me the text to paste into Notes.",
    },
];

pub fn list() -> Vec<Prompt> {
    let prompt = |template: &Template| {
        let arguments = template.arguments.iter().map(|argument| {
            PromptArgument::new(argument.name)
                .with_description(argument.description)
                .with_required(argument.default.is_none())
        });
        Prompt::new(
            template.name,
            Some(template.description),
            Some(arguments.collect()),
        )
    };
    TEMPLATES.iter().map(prompt).collect()
}

pub fn get(
    name: &str,
    given: &Map<String, Value>,
    now: &ZonedDateTime,
) -> Result<GetPromptResult, ErrorData> {
    let template = TEMPLATES.iter().find(|template| template.name == name);
    let template = template.ok_or_else(|| {
        ErrorData::invalid_params(
            "There is no such prompt. List them with prompts/list.",
            None,
        )
    })?;
    let mut text = format!("{}\n\ntoday: {}", template.request, now.strftime("%A %F"));
    for Argument { name, default, .. } in template.arguments {
        let value = given
            .get(*name)
            .and_then(Value::as_str)
            .filter(|value| !value.trim().is_empty())
            .or(*default);
        text.extend([
            "\n",
            name,
            ": ",
            value.ok_or_else(|| {
                ErrorData::invalid_params(format!("The argument {name} is missing."), None)
            })?,
        ]);
    }
    Ok(
        GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)])
            .with_description(template.description),
    )
}
