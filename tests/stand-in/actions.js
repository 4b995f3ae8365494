// The actions of Shortcuts and of Notes. Each gets its parameters by `get(name, ...forms)`.
import assert from "node:assert";
import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { belowTitle, objectLine, objectRun, plainLine, tagOf, titleOf } from "./lines.js";
import { importMarkdown } from "./markdown.js";
import { addNote, touch } from "./notes.js";
import { systemOf } from "./systems.js";

export const HANGS = Symbol("It waits for the user");

export function wait() {
  throw HANGS;
}

export const asText = (value) => String(value?.entry ?? value ?? "");
export const propertyOf = (notes, name) => notes.map({ Name: titleOf, Body: belowTitle }[name]).join("\n");

const folderOf = (state, note) => state.folders.find((folder) => folder.id === note.folder);
const sameTag = (a, b) => a?.toUpperCase() === b.toUpperCase();

/** Consent is asked by the first run that reaches Notes. */
function consent({ state, shortcut }) {
  if (!shortcut.isAllowed && state.userIsAway) wait();
  shortcut.isAllowed = true;
}

/** Changes the notes of a parameter. Without any, or without its descriptor, a picker opens, and the user picks the first note. */
function change(action, parameter, name, changeOne) {
  const { state, own, resolved } = action;
  consent(action);
  if (state.ignores.includes(name)) return;
  const found = own.AppIntentDescriptor ? (resolved(own[parameter]) ?? []) : [];
  if (found.length === 0) state.changes.push("picker");
  state.changes.push(name);
  for (const note of found.length > 0 ? found : state.notes.slice(0, 1)) {
    changeOne(note);
    if (name === "pin") note.unsaved = true;
    else touch(note);
  }
}

function linesOf(state, text, folder, isMarkdown) {
  const { isInCloud } = state.accounts.find(({ id }) => id === folder.account);
  return isMarkdown && isInCloud ? importMarkdown(state, text) : text.split("\n").map(plainLine);
}

const hasFlag = ({ state, own }) => own.interpretAsMarkdown === true && systemOf(state).hasMarkdownFlag;

function append(action, parameter, text, isMarkdown) {
  const { state } = action;
  change(action, parameter, "append", (note) => note.lines.push(...linesOf(state, text, folderOf(state, note), isMarkdown)));
}

function create(action, firstLines, text, isMarkdown) {
  const { state } = action;
  consent(action);
  state.changes.push("shortcut create");
  const folder = state.folders.find((folder) => folder.default && folder.account === state.accounts[0].id);
  addNote(state, folder.id, [...firstLines, ...linesOf(state, text, folder, isMarkdown)]);
}

const wordsOf = (text) => text.toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean);
const MATCHES = {
  parts: (text, wanted) => text.toLowerCase().includes(wanted.toLowerCase()),
  words: (text, wanted) => wordsOf(wanted).every((word) => wordsOf(text).includes(word)),
  fuzzy: (text, wanted) => wordsOf(wanted).every((word) => text.toLowerCase().includes(word)),
};

function findNotes(action) {
  const { state, own, get, resolved } = action;
  consent(action);
  if (own.WFContentItemInputParameter || state.missedFinds-- > 0) return [];
  const rows = get("WFContentItemFilter", "bare").Value.WFActionParameterFilterTemplates;
  // Any other operator finds nothing, and gives no error.
  const meets = (note) => (row) => row.Operator === 99 && MATCHES[state.finds](propertyOf([note], row.Property), resolved(row.Values.String));
  return state.notes.filter((note) => (state.findsTrash || !folderOf(state, note).trash) && rows.every(meets(note)));
}

/** Notes chooses the place: with the tags that end the note, or on a new line. */
function addTag(note, name) {
  if (note.lines.some((line) => line.runs.some((run) => sameTag(tagOf(run), name)))) return;
  const { runs } = note.lines.at(-1);
  const endsInTags = runs.some(tagOf) && runs.every((run) => tagOf(run) || !run.text.trim());
  if (endsInTags) runs.push({ text: " " }, objectRun({ kind: "tag", name }));
  else note.lines.push(objectLine({ kind: "tag", name }));
}

function removeTag(note, name) {
  note.lines = note.lines.flatMap((line) => {
    const runs = line.runs.filter((run) => !sameTag(tagOf(run), name));
    const isEmptied = runs.length < line.runs.length && runs.every((run) => !run.text.trim());
    return isEmptied ? [] : [{ ...line, runs }];
  });
}

const STANDARD = {
  getitemfromlist({ get }) {
    const place = { "First Item": 0, "Last Item": -1 }[get("WFItemSpecifier", "bare")];
    return get("WFInput", "whole").at(place ?? get("WFItemIndex", "whole") - 1);
  },
  "detect.dictionary": ({ state, get }) => JSON.parse(state.dictionaryFails ? "" : get("WFInput", "whole")),
  getvalueforkey({ get }) {
    const input = get("WFInput", "whole");
    const entry = (typeof input === "string" ? JSON.parse(input) : input)[get("WFDictionaryKey", "bare")] ?? wait();
    return Array.isArray(entry) ? entry : { entry };
  },
  gettext: ({ get }) => get("WFTextActionText", "text", "bare"),
  count: ({ get }) => get("Input", "whole").length,
  "filter.notes": findNotes,
  appendnote: (action) => append(action, "WFNote", action.get("WFInput", "text"), hasFlag(action)),
};

const NOTES = {
  AppendMarkdownToNoteLinkAction: (action) => append(action, "entity", action.get("markdownText", "text"), true),
  CreateNoteFromMarkdownLinkAction(action) {
    const title = { ...plainLine(action.get("name", "text")), style: "title" };
    create(action, [title], action.get("markdownContents", "text"), true);
  },
  CreateChecklistItemLinkAction(action) {
    const item = { ...plainLine(action.get("name", "text")), style: "checklist" };
    change(action, "noteEntity", "item", ({ lines }) => {
      const lastItem = action.state.itemsJoinEarlierList ? lines.findLastIndex((line) => line.style === "checklist") : -1;
      lines.splice(lastItem < 0 ? lines.length : lastItem + 1, 0, item);
    });
  },
  PinNotesLinkAction(action) {
    const pinned = { add: true, remove: false }[action.get("operation", "bare")];
    change(action, "entities", "pin", (note) => (note.pinned = pinned));
  },
  CreateTagLinkAction: ({ get, isRepeated }) => ({ name: get("name", "text"), isRepeated }),
  AddTagsToNotesLinkAction(action) {
    const { name, isRepeated } = action.get("tags", "whole");
    // A tag that was not made inside a Repeat is not added.
    if (isRepeated) change(action, "notes", "tag", (note) => addTag(note, name));
  },
  RemoveTagsFromNotesLinkAction: (action) => change(action, "notes", "untag", (note) => removeTag(note, action.get("tags", "whole").name)),
  AddFileAttachmentLinkAction(action) {
    const { path } = action.get("file", "whole");
    assert(path, "Only a file that is an input can be attached");
    const file = { kind: "file", name: basename(path), bytes: readFileSync(path).toString("base64") };
    change(action, "note", "file", (note) => note.lines.push(objectLine(file)));
  },
};

const prefixed = (prefix, actions) => Object.fromEntries(Object.entries(actions).map(([name, action]) => [prefix + name, action]));

export const ACTIONS = {
  ...prefixed("is.workflow.actions.", STANDARD),
  ...prefixed("com.apple.Notes.", NOTES),
  "com.apple.mobilenotes.SharingExtension": (action) => create(action, [], action.get("WFCreateNoteInput", "text"), hasFlag(action)),
};
