/**
 * @param {NotesApp} app
 * @param {{folder: string}} request
 */
function noteIds(app, { folder }) {
  return app.folders.byId(folder).notes.id();
}
