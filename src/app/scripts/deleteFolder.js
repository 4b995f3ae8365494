/**
 * A folder can go on listing a deleted subfolder, and then throws. So its subfolders are looked for
 * in the flat list of all folders.
 * @param {NotesApp} app
 * @param {{id: string}} request
 */
function deleteFolder(app, { id }) {
  const folder = app.folders.byId(id);
  const isInside = (/** @type {Folder} */ other) => attempt(() => other.container().id()).ok === id;
  if (folder.notes.id().length > 0 || app.folders().some(isInside)) refuse("notEmpty");
  app.delete(folder);
}
