/**
 * Sets the body alone: with a name as well, the title would show twice.
 * @param {NotesApp} app
 * @param {{folder: string, html: string}} request
 */
function createNote(app, { folder, html }) {
  const note = app.Note({ body: html });
  app.folders.byId(folder).notes.push(note);
  return written(note);
}
