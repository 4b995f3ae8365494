/**
 * The one note that a folder has gained with this title. Notes may have cut a long title short.
 * @param {NotesApp} app
 * @param {{folder: string, known: string[], title: string}} request
 */
function newNote(app, { folder, known, title }) {
  const old = new Set(known);
  const ids = new Set(app.folders.byId(folder).notes.id());
  const fresh = [...ids].filter((id) => !old.has(id)).map((id) => app.notes.byId(id));
  const titled = fresh.filter((note) => note.plaintext().trimStart().startsWith(title));
  if (titled.length !== 1) return null;
  const [note] = titled;
  return written(note);
}
