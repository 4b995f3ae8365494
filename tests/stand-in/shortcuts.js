// Plays the Shortcuts app. It runs the installed property list, action by action.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";

import { addNote, plainLine, titleOf, touch } from "./notes.js";

export const HANGS = Symbol("It waits for the user");

export function shortcuts(state, [command, ...rest]) {
  if (command === "list") return ["Other", state.shortcut?.name ?? ""].join("\n");
  const option = (name) => rest[rest.indexOf(name) + 1];
  if (command === "sign") {
    assert(option("--mode") === "anyone" && extname(option("-i")) === ".shortcut");
    const toJson = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
    const workflow = JSON.parse(execFileSync(state.python, ["-c", toJson, option("-i")]));
    return writeFileSync(option("-o"), JSON.stringify({ signed: workflow }));
  }
  assert(command === "run" && rest[0] === state.shortcut?.name);
  const isText = [".txt", ".md"].includes(extname(option("-i")));
  if (!isText || state.refusesShortcut) return undefined;
  try {
    return run(state, readFileSync(option("-i"), "utf8"));
  } catch (error) {
    if (error === HANGS) return HANGS;
    throw error;
  }
}

export function install(state, [path]) {
  const { signed } = JSON.parse(readFileSync(path, "utf8"));
  if (!state.userIsAway) state.shortcut = { name: basename(path, ".shortcut"), actions: signed.WFWorkflowActions };
}

function run(state, input) {
  const outputs = new Map();
  const source = ({ Type, OutputUUID }) => (Type === "ExtensionInput" ? input : outputs.get(OutputUUID));
  const resolved = (parameter) => {
    if (parameter?.WFSerializationType === "WFTextTokenAttachment") return source(parameter.Value);
    if (parameter?.WFSerializationType === "WFTextTokenString") return String(source(parameter.Value.attachmentsByRange["{0, 1}"]));
    return parameter;
  };
  let skipped = null;
  for (const { WFWorkflowActionIdentifier: identifier, WFWorkflowActionParameters: parameters } of state.shortcut.actions) {
    if (skipped) {
      if (parameters.GroupingIdentifier === skipped) skipped = null;
    } else if (identifier === "is.workflow.actions.conditional") {
      const opens = parameters.WFControlFlowMode === 0;
      if (opens && resolved(parameters.WFInput.Variable) !== parameters.WFConditionalActionString) skipped = parameters.GroupingIdentifier;
    } else {
      // Shortcuts asks the user for a parameter that it lacks.
      const get = (name) => resolved(parameters[name]) ?? wait();
      outputs.set(parameters.UUID, ACTIONS[identifier](state, get, resolved));
    }
  }
}

function wait() {
  throw HANGS;
}

function consent(state) {
  if (!state.shortcut.isAllowed && state.userIsAway) wait();
  state.shortcut.isAllowed = true;
}

function append(state, notes, lines) {
  state.changes.push("shortcut");
  for (const note of notes) {
    note.lines.push(...lines(note));
    touch(note);
  }
}

const isInCloud = (state, folderId) => {
  const { account } = state.folders.find((folder) => folder.id === folderId);
  return state.accounts.find(({ id }) => id === account).isInCloud;
};
const hasMarkdown = (state) => parseInt(state.system) >= 26;

function linesOf(state, text, folderId, interpretAsMarkdown) {
  const isMarkdown = interpretAsMarkdown && hasMarkdown(state) && isInCloud(state, folderId);
  return text.split("\n").map(isMarkdown ? markdownLine : plainLine);
}

function markdownLine(source) {
  const [, quote, indent, marker = "", text] = /^(> )?( *)(#{1,3} |- \[[ x]\] |- |\d+\. )?(.*?) *$/.exec(source);
  const styles = { "# ": "title", "## ": "heading", "### ": "subheading", "- ": "ul", "": "body" };
  const runs = text.split(/(?<!\\)\*\*/).map((piece, at) => ({ text: piece.replace(/\\(\W|_)/g, "$1"), bold: at % 2 === 1 }));
  return {
    style: styles[marker] ?? (marker.includes("[") ? "checklist" : "ol"),
    done: marker.includes("x"),
    quote: quote ? 1 : 0,
    indent: Math.floor(indent.length / 4),
    runs: runs.filter((run) => run.text),
  };
}

const ACTIONS = {
  "is.workflow.actions.detect.dictionary": (_, get) => JSON.parse(get("WFInput")),
  "is.workflow.actions.getvalueforkey": (_, get) => get("WFInput")[get("WFDictionaryKey")],
  "is.workflow.actions.gettext": (_, get) => get("WFTextActionText"),
  "is.workflow.actions.count": (_, get) => get("Input").length,
  "is.workflow.actions.filter.notes"(state, get, resolved) {
    consent(state);
    const [{ Property, Operator, Values }] = get("WFContentItemFilter").Value.WFActionParameterFilterTemplates;
    assert(Property === "Name" && Operator === 4);
    const name = resolved(Values.String).toLowerCase();
    return state.notes.filter((note) => titleOf(note).toLowerCase() === name);
  },
  "is.workflow.actions.appendnote"(state, get) {
    const asMade = (line) => (state.appendsBullets && line.style === "checklist" ? { ...line, style: "ul", done: false } : line);
    append(state, get("WFNote"), (note) => linesOf(state, get("WFInput"), note.folder, get("interpretAsMarkdown")).map(asMade));
  },
  "com.apple.Notes.CreateChecklistItemLinkAction"(state, get) {
    assert(hasMarkdown(state));
    append(state, get("noteEntity"), () => [{ ...plainLine(get("name")), style: "checklist" }]);
  },
  "com.apple.mobilenotes.SharingExtension"(state, get) {
    consent(state);
    state.changes.push("shortcut create");
    const { id } = state.folders.find((folder) => folder.default && folder.account === state.accounts[0].id);
    addNote(state, id, linesOf(state, get("WFCreateNoteInput"), id, get("interpretAsMarkdown")));
  },
};
