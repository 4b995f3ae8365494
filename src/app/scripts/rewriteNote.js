/**
 * Compares and writes in one script, which leaves the least time for an edit in between.
 * @param {NotesApp} app
 * @param {{id: string, modified: number, html: string}} request
 */
function rewriteNote(app, { id, modified, html }) {
  const note = app.notes.byId(id);
  if (note.passwordProtected()) refuse("locked");
  if (seconds(note.modificationDate()) !== modified) refuse("changed");
  note.body = html;
  return written(note);
}
