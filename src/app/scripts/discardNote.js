/**
 * Empties a scratch note and deletes it, so that Recently Deleted keeps no copy of its text.
 * @param {NotesApp} app
 * @param {{id: string, name: string, folder: string, html: string}} request
 */
function discardNote(app, { id, name, folder, html }) {
  const note = app.notes.byId(id);
  if (note.name() !== name) refuse("changed");
  if (folderId(note) !== folder) refuse("misplaced");
  note.body = html;
  const emptied = written(note);
  app.delete(note);
  return emptied;
}
