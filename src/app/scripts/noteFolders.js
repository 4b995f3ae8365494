/**
 * @param {NotesApp} app
 * @param {{ids: string[]}} request
 */
function noteFolders(app, { ids }) {
  return ids.map((id) => folderId(app.notes.byId(id)) ?? null);
}
