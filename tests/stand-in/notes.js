// A stand-in for Notes.app, with the traps that the real one is known for. Its state is plain JSON.
import { objectLine, textOf, titleOf } from "./lines.js";

const fail = (errorNumber) => {
  throw Object.assign(new Error("Eine lokalisierte Meldung"), { errorNumber });
};

const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };
const decode = (text) => text.replace(/&(\w+);/g, (all, name) => ENTITIES[name] ?? all);
// Notes leaves the semicolon off some entities.
const encode = (text) => text.replace(/&/g, "&amp").replace(/</g, "&lt").replace(/>/g, "&gt").replace(/"/g, "&quot");

const HEADING_SIZES = { h1: 24, h2: 18, h3: 14.04 };

/** As Notes imports HTML: headings become bold text with a size, and quotes, checkboxes and scripts are ignored. */
function importHtml(state, html) {
  const tableOf = (markup) => {
    const inside = (name, markup) => [...markup.matchAll(new RegExp(`<${name}>(.*?)</${name}>`, "gs"))].map((found) => found[1]);
    const rows = inside("tr", markup).map((row) => inside("td", row).map((cell) => importLines(cell).flatMap((line) => line.runs)));
    return state.dropsScriptTables ? [] : [objectLine({ kind: "table", rows })];
  };
  return html.split(/(<table>.*?<\/table>)/s).flatMap((part) => (part.startsWith("<table>") ? tableOf(part) : importLines(part)));
}

function importLines(html) {
  const lines = [];
  const lists = [];
  const open = {};
  let runs = [];
  const end = (evenIfEmpty) => {
    if (runs.length > 0 || evenIfEmpty) {
      const style = open.li ? lists.at(-1).name : open.tt || open.pre ? "code" : "body";
      lines.push({ style, indent: Math.max(lists.length - 1, 0), start: lists.at(-1)?.start ?? 0, runs });
    }
    runs = [];
  };
  const add = (text) => {
    const size = HEADING_SIZES[Object.keys(HEADING_SIZES).find((name) => open[name])];
    const marks = { bold: Boolean(open.b || size), italic: Boolean(open.i), underline: Boolean(open.u), strike: Boolean(open.strike) };
    runs.push({ text, ...marks, size, baseline: open.sup ? 1 : open.sub ? -1 : 0, link: open.a || null });
  };
  for (const [, slash, name, attributes, text] of html.matchAll(/<(\/?)([a-z]\w*)([^>]*)>|([^<]+)/g)) {
    if (text !== undefined) {
      const folded = open.span ? text : text.replace(/[ \t\n]+/g, " ").replace(runs.length > 0 ? /^$/ : /^ /, "");
      if (folded && !open.script) add(decode(folded));
      continue;
    }
    if (name === "br" && runs.length > 0) add("\u2028");
    else if (name === "br") end(true);
    if (["div", "li", "ul", "ol", "tt"].includes(name)) end(false);
    if ((name === "ul" || name === "ol") && slash) lists.pop();
    else if (name === "ul" || name === "ol") lists.push({ name, start: Number(/start="(\d+)"/.exec(attributes)?.[1] ?? 0) });
    if (name === "a") open.a = !slash && decode(/href="([^"]*)"/.exec(attributes)[1]);
    else open[name] = !slash && (name !== "span" || attributes.includes("white-space:pre"));
  }
  end(false);
  return lines;
}

/** Link targets, ticks, tags and attachments are not in it. */
const exportHtml = (lines) =>
  lines
    .map((line) => (line.style === "checklist" ? `<ul><li>${encode(textOf(line))}</li></ul>` : `<div>${encode(textOf(line)) || "<br>"}</div>`))
    .join("\n");

export function touch(note) {
  Object.assign(note, { modified: Date.now() / 1000, edits: note.edits + 1, unsaved: true });
}

/** The gap leaves room for rows that others add to the store before the next save. */
export const newId = (state, entity) => `${state.prefix}/${entity}/p${(state.lastKey += 1000)}`;

export function addNote(state, folder, lines) {
  const note = { id: newId(state, "ICNote"), folder, lines, created: Date.now() / 1000, locked: false, edits: 0 };
  touch(note);
  state.notes.push(note);
  return note;
}

export function application(state) {
  const event = (value) => (state.denied ? fail(-1743) : value);
  const change = (name) => {
    event();
    state.changes.push(name);
  };
  const lookUp = (list, id) => event(state[list].find((object) => object.id === id)) ?? fail(-1728);
  const folderOf = (own) => lookUp("folders", own.folder);
  // An account gets its trash at its first delete.
  const trashOf = (own) => {
    const { account } = folderOf(own);
    const isIt = (folder) => folder.trash && folder.account === account;
    const made = () => ({ id: newId(state, "ICFolder"), name: "Recently Deleted", account, parent: account, trash: true, unsaved: true });
    if (!state.folders.some(isIt)) state.folders.push(made());
    return state.folders.find(isIt).id;
  };

  const elements = (list, wrap, filter = () => true, push = undefined, ghosts = []) => {
    const all = () => event([...state[list], ...ghosts].filter(filter).map((object) => wrap(object.id)));
    const own = { byId: wrap, push };
    // A property of a collection is that of each element.
    const get = (_, key) => own[key] ?? (/^\d+$/.test(key) ? all()[key] : () => all().map((one) => one[key]()));
    return new Proxy(all, { get });
  };

  const note = (id) => {
    const own = () => lookUp("notes", id);
    return {
      id: () => own().id,
      name: () => titleOf(own()),
      get body() {
        return () => (state.bodiesRead.push(id), own().locked ? "" : exportHtml(own().lines));
      },
      set body(html) {
        change("rewrite");
        Object.assign(own(), { html, lines: importHtml(state, html) });
        touch(own());
      },
      plaintext: () => own().lines.map(textOf).join("\n"),
      creationDate: () => new Date(own().created * 1000),
      modificationDate: () => new Date(own().modified * 1000),
      passwordProtected: () => own().locked,
      shared: () => false,
      container: () => (folderOf(own()).trash ? fail(-1728) : folder(own().folder)),
    };
  };

  // What is made answers with a provisional id at first.
  const adopt = (made, wrapped) => {
    let asked = 0;
    Object.defineProperties(made, Object.getOwnPropertyDescriptors(wrapped));
    made.id = () => (asked++ === 0 ? "x-coredata:///ICNote/t0000" : wrapped.id());
  };

  const addFolder = (parent) => (made) => {
    change("create folder");
    const id = newId(state, "ICFolder");
    const account = state.folders.find((it) => it.id === parent)?.account ?? parent;
    state.folders.push({ id, name: made.properties.name, parent, account, unsaved: true });
    adopt(made, folder(id));
  };

  const folder = (id) => {
    const own = () => lookUp("folders", id);
    const push = (made) => {
      change("create");
      const { body: html } = made.properties;
      const added = Object.assign(addNote(state, own().id, importHtml(state, html)), { html });
      adopt(made, note(added.id));
    };
    return {
      id: () => own().id,
      name: () => own().name,
      container: () => ({ id: () => own().parent }),
      notes: elements("notes", note, (it) => it.folder === id || (own().smart && !folderOf(it).trash), push),
      folders: elements("folders", folder, (it) => it.parent === id, addFolder(id), state.lingering),
    };
  };

  const account = (id) => ({
    id: () => lookUp("accounts", id).id,
    name: () => lookUp("accounts", id).name,
    defaultFolder: () => folder(state.folders.find((it) => it.default && it.account === id).id),
    folders: elements("folders", folder, (it) => it.account === id, addFolder(id)),
  });

  return {
    notes: elements("notes", note),
    folders: elements("folders", folder),
    accounts: elements("accounts", account),
    attachments: { byId: (id) => ({ id: () => id }) },
    defaultAccount: () => account(state.accounts[0].id),
    selection: () => event(state.selection.map(note)),
    Note: (properties) => ({ properties }),
    Folder: (properties) => ({ properties }),
    move(moved, { to }) {
      const [own, target] = [lookUp("notes", moved.id()), lookUp("folders", to.id())];
      if (own.folder === target.id) fail(-1728);
      change("move");
      Object.assign(own, { folder: target.smart ? trashOf(own) : target.id, unsaved: true });
      if (state.moveThrows) fail(-10000);
    },
    delete(object) {
      const id = object.id();
      change("delete");
      if (state.ignoresDeletes) return;
      const own = state.notes.find((it) => it.id === id);
      if (own && !folderOf(own).trash) return void Object.assign(own, { folder: trashOf(own), unsaved: true });
      // A second delete is final.
      const isGone = (it) => it.id === id || it.folder === id;
      state.gone.push(...[...state.notes, ...state.folders].filter(isGone).map((it) => it.id));
      state.lingering.push(...state.folders.filter(isGone));
      state.notes = state.notes.filter((it) => !isGone(it));
      state.folders = state.folders.filter((it) => !isGone(it));
    },
    show(object, { separately }) {
      state.shown = [object.id(), separately];
      state.selection = state.notes.map((it) => it.id).filter((id) => id === object.id());
    },
    activate: () => event(),
  };
}
