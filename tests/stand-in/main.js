// Plays the programs of macOS that reach Notes: node main.js FOLDER PROGRAM ARGUMENTS...
import assert from "node:assert";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmdirSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";

import { HANGS } from "./actions.js";
import { plainLine, textOf, titleOf } from "./lines.js";
import { application, newId, touch } from "./notes.js";
import { install, shortcuts } from "./shortcuts.js";
import { USUAL, systemOf } from "./systems.js";

const [folder, program, ...rest] = process.argv.slice(2);
const statePath = join(folder, "state.json");
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

function start([store, option, delay = "0"]) {
  assert(option === undefined || option === "--delay");
  const path = statSync(store).isDirectory() ? join(store, "NoteStore.sqlite") : store;
  const lists = ["accounts", "folders", "notes", "gone", "lingering", "selection", "changes", "scripts", "bodiesRead", "failures", "shortcuts"];
  const empty = Object.fromEntries(lists.map((name) => [name, []]));
  // A version manager's `python3` is a slow script, so the program behind it is looked up once.
  const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
  return { ...empty, ...USUAL, store: resolve(path), python, delay: delay === "never" ? null : Number(delay) };
}

/** Differs once anyone has written to the store. */
function signature({ store }) {
  const of = (path) => statSync(path, { throwIfNoEntry: false, bigint: true });
  return [of(store), of(`${store}-wal`)].map((file) => `${file?.mtimeNs} ${file?.size}`).join();
}

function withStore(state, job) {
  state.notes.filter((note) => note.unsaved).forEach((note) => (note.title = titleOf(note)));
  const options = { input: JSON.stringify(state), maxBuffer: Infinity };
  const next = JSON.parse(execFileSync(state.python, ["-B", beside("store.py"), job], options));
  return { ...next, signature: signature(next) };
}

function osascript(state, [language, name, option, script, ...more]) {
  assert.deepEqual([language, name, option, more], ["-l", "JavaScript", "-e", []]);
  state.scripts.push(/answer\((\w+)\); }$/.exec(script)[1]);
  const failure = state.failures.shift();
  if (failure) {
    console.error(`execution error: Fehler (${failure})`);
    process.exitCode = 1;
    return "";
  }
  // The user types between our look at a note and our write.
  if (state.typesMeanwhile && state.scripts.at(-1) === "rewriteNote") state.notes.forEach((note) => (note.modified += 5));
  return runInNewContext(`${script}\nrun()`, {
    Application: (id) => (assert.equal(id, "com.apple.Notes"), application(state)),
    delay: () => {},
    ObjC: { import: () => {}, unwrap: (text) => text },
    $: {
      NSFileHandle: { fileHandleWithStandardInput: { readDataToEndOfFile: readFileSync(0) } },
      NSString: { alloc: { initWithDataEncoding: (bytes, encoding) => bytes.toString(encoding) } },
      NSUTF8StringEncoding: "utf8",
    },
  });
}

function user(state, [action, id, text, replacement]) {
  if (action === "set") return void (state[id] = JSON.parse(text));
  const note = state.notes.find((note) => note.id === id || note.identifier === id);
  assert(note, `There is no note ${id}`);
  state.changes.push(`user ${action}`);
  if (action === "lock") {
    // Locking makes a new row with the same dates.
    state.gone.push(note.id);
    return void Object.assign(note, { id: newId(state, "ICNote"), identifier: null, locked: true, unsaved: true });
  }
  if (action === "rename") note.lines[0] = plainLine(text);
  else if (action === "retype") note.lines = note.lines.map((line) => (textOf(line) === text ? plainLine(replacement) : line));
  else note.lines.push(plainLine(text));
  touch(note);
}

function listActions(state) {
  const actions = Object.fromEntries(systemOf(state).intents.map((name) => [name, {}]));
  writeFileSync(join(folder, "extract.actionsdata"), JSON.stringify({ actions }));
}

const PROGRAMS = {
  osascript,
  shortcuts,
  user,
  open: install,
  sw_vers: (state, [option]) => ({ "-productVersion": state.system, "-buildVersion": `B${state.system}` })[option],
  start() {},
  save() {},
  "save-later"() {},
};

/** Notes works through one event at a time. */
async function inTurn(work) {
  const lock = join(folder, "lock");
  for (;;) {
    try {
      mkdirSync(lock);
      break;
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
      await sleep(5);
    }
  }
  try {
    return work();
  } finally {
    rmdirSync(lock);
  }
}

function play() {
  let state = program === "start" ? start(rest) : JSON.parse(readFileSync(statePath, "utf8"));
  if (state.signature !== signature(state)) state = withStore(state, "load");
  const before = state.changes.length;
  const output = PROGRAMS[program](state, rest);
  const hasChanged = state.changes.length > before;
  if (program.startsWith("save") || (hasChanged && state.delay === 0)) state = withStore(state, "save");
  else if (hasChanged && state.delay !== null) {
    const later = [beside("main.js"), folder, "save-later", String(state.delay)];
    spawn(process.execPath, later, { detached: true, stdio: "ignore" }).unref();
  }
  if (program === "start" || program === "user") listActions(state);
  const killsCaller = hasChanged && program !== "user" && state.killsAfter-- === 1;
  writeFileSync(`${statePath}.new`, JSON.stringify(state));
  renameSync(`${statePath}.new`, statePath);
  if (killsCaller) process.kill(process.ppid, "SIGKILL");
  return state.hangs === "always" || (state.hangs === "afterChange" && hasChanged) ? HANGS : output;
}

if (program === "save-later") await sleep(1000 * Number(rest[0]));
const output = await inTurn(play);
if (output === HANGS) await sleep(60_000);
else if (output !== undefined) console.log(output);
