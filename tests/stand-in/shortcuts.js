// Plays the Shortcuts app: it signs, imports and runs a property list, action by action.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";

import { ACTIONS, HANGS, asText, propertyOf, wait } from "./actions.js";
import { systemOf } from "./systems.js";

const STANDARD = "is.workflow.actions.";

export function shortcuts(state, [command, ...rest]) {
  const options = (name) => rest.filter((_, at) => rest[at - 1] === name);
  if (command === "list") return ["Other", ...state.shortcuts.map(({ name }) => name)].join("\n");
  if (command === "sign") return sign(state, options("--mode")[0], options("-i")[0], options("-o")[0]);
  assert(command === "run");
  const named = state.shortcuts.filter(({ name }) => name === rest[0]);
  if (named.length !== 1) return fail();
  const [request, ...files] = options("-i");
  const arrives = [".txt", ".md", ...(state.dropsJson ? [] : [".json"])].includes(extname(request));
  if (!arrives || state.refusesShortcut || state.runsLeft === 0) return undefined;
  if (state.runsLeft > 0) state.runsLeft--;
  try {
    const output = run(state, named[0], [readFileSync(request, "utf8"), ...files.map((path) => ({ path }))]);
    if (output && !state.givesNoOutput) options("-o").forEach((path) => writeFileSync(path, output));
    return undefined;
  } catch (error) {
    if (error === HANGS) return HANGS;
    if (error instanceof SyntaxError) return fail();
    throw error;
  }
}

function fail() {
  process.exitCode = 1;
}

const identifiers = (actions) => actions.map((action) => action.WFWorkflowActionIdentifier);

function sign(state, mode, from, to) {
  assert(mode === "anyone" && extname(from) === ".shortcut");
  const toJson = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  const workflow = JSON.parse(execFileSync(state.python, ["-c", toJson, from]));
  const hasMarkdownAction = identifiers(workflow.WFWorkflowActions).some((name) => name.includes("Markdown"));
  if (state.signingFailures-- > 0 || (state.signsNoMarkdownAction && hasMarkdownAction)) return fail();
  return writeFileSync(to, JSON.stringify({ signed: workflow }));
}

export function install(state, [path]) {
  const { WFWorkflowActions: actions, WFWorkflowTypes: types } = JSON.parse(readFileSync(path, "utf8")).signed;
  const isKnown = (name) => !name.startsWith("com.apple.Notes.") || systemOf(state).intents.includes(name.split(".").at(-1));
  const madeBy = (parameter) => {
    const { OutputUUID } = parameter.Value.attachmentsByRange?.["{0, 1}"] ?? {};
    return actions.find((action) => action.WFWorkflowActionParameters.UUID === OutputUUID)?.WFWorkflowActionIdentifier;
  };
  const appendsNoText = ({ WFWorkflowActionIdentifier: name, WFWorkflowActionParameters: own }) =>
    name === `${STANDARD}appendnote` && madeBy(own.WFInput) !== `${STANDARD}gettext`;
  const isRefused =
    !identifiers(actions).every(isKnown) ||
    (state.needsWorkflowTypes && types.length === 0) ||
    (state.needsTextBeforeAppend && actions.some(appendsNoText));
  if (!state.userIsAway && !isRefused) state.shortcuts.push({ name: basename(path, ".shortcut"), actions });
}

/** Gives the Shortcut's output. */
function run(state, shortcut, inputs) {
  const outputs = new Map();
  let repeatItem;
  const source = ({ Type, OutputUUID, Aggrandizements }) => {
    const value = { ExtensionInput: inputs, Variable: repeatItem, ActionOutput: outputs.get(OutputUUID) }[Type];
    return Aggrandizements ? propertyOf(value, Aggrandizements[0].PropertyName) : value;
  };
  const formOf = (parameter) => ({ WFTextTokenAttachment: "whole", WFTextTokenString: "text" })[parameter?.WFSerializationType] ?? "bare";
  const resolved = (parameter) => {
    if (formOf(parameter) === "whole") return source(parameter.Value);
    if (formOf(parameter) === "bare") return parameter;
    return asText(source(parameter.Value.attachmentsByRange["{0, 1}"]));
  };

  /** Gives the output, once an action has stopped the run. */
  function perform(actions) {
    for (let at = 0; at < actions.length; at++) {
      const { WFWorkflowActionIdentifier: identifier, WFWorkflowActionParameters: own } = actions[at];
      // Shortcuts asks the user for a parameter that is missing, or is in another form than it wants.
      const get = (name, ...forms) => (forms.includes(formOf(own[name])) ? (resolved(own[name]) ?? wait()) : wait());
      if (identifier === `${STANDARD}output`) return asText(get("WFOutput", "text", "whole"));
      if (own.WFControlFlowMode === undefined) {
        outputs.set(own.UUID, ACTIONS[identifier]({ state, shortcut, get, own, resolved, isRepeated: repeatItem !== undefined }));
        continue;
      }
      const isEnd = ({ WFWorkflowActionParameters: other }) => other.GroupingIdentifier === own.GroupingIdentifier && other.WFControlFlowMode === 2;
      const end = actions.findIndex(isEnd);
      const inner = actions.slice(at + 1, end);
      at = end;
      if (identifier === `${STANDARD}repeat.each`) {
        for (repeatItem of get("WFInput", "whole")) perform(inner);
        repeatItem = undefined;
        continue;
      }
      // A number or a dictionary's value meets no condition until it has passed through Text.
      const [value, wanted] = [resolved(own.WFInput.Variable), get("WFConditionalActionString", "bare", "text")];
      const holds = typeof value === "string" && { 4: value === wanted, 99: value.includes(wanted) }[own.WFCondition];
      const output = holds ? perform(inner) : undefined;
      if (output !== undefined) return output;
    }
    return undefined;
  }
  return perform(shortcut.actions);
}
