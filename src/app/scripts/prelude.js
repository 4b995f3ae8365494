// Goes before every script. The request is JSON on standard input, so no text of it is ever source.

/** @returns {any} */
function readRequest() {
  ObjC.import("Foundation");
  const bytes = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
  return JSON.parse(ObjC.unwrap($.NSString.alloc.initWithDataEncoding(bytes, $.NSUTF8StringEncoding)));
}

/**
 * Gives `{ok}`, or `{error}` with the number alone: the message is localised, and can quote a note.
 * @param {() => unknown} work
 */
function attempt(work) {
  try {
    return { ok: work() ?? null };
  } catch (error) {
    return { error: /** @type {{errorNumber?: number}} */ (error).errorNumber ?? 0 };
  }
}

/**
 * Stops before anything has changed. Our numbers are positive, and those of macOS negative.
 * @param {"changed" | "locked" | "misplaced" | "ignored" | "notEmpty"} reason
 * @returns {never}
 */
function refuse(reason) {
  throw { errorNumber: { changed: 1, locked: 2, misplaced: 3, ignored: 4, notEmpty: 5 }[reason] };
}

/** @param {Date} date */
function seconds(date) {
  return Math.floor(date.getTime() / 1000);
}

/**
 * A note in Recently Deleted may name no folder at all.
 * @param {Note} note
 */
function folderId(note) {
  return attempt(() => note.container().id()).ok;
}

/**
 * The id of something just made is provisional for a moment.
 * @param {{id(): string}} object
 */
function settledId(object) {
  for (let tries = 0; tries < 15 && !/\/p\d+$/.test(object.id()); tries++) delay(0.1);
  return object.id();
}

/**
 * What Notes says of a note that it has just written.
 * @param {Note} note
 */
function written(note) {
  const id = settledId(note);
  const [created, modified] = [note.creationDate(), note.modificationDate()].map(seconds);
  return { id, name: note.name(), text: note.plaintext(), created, modified };
}

/**
 * Runs a script. The reply is ASCII, so that it does not depend on the locale.
 * @param {(app: NotesApp, request: any) => unknown} script
 */
function answer(script) {
  const reply = attempt(() => script(Application("com.apple.Notes"), readRequest()));
  const whole = JSON.stringify(reply, (_, value) =>
    typeof value === "string" ? value.replace(/[\ud800-\udfff]/gu, "\ufffd") : value,
  );
  return whole.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
