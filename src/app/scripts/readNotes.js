/**
 * @param {NotesApp} app
 * @param {{ids: string[]}} request
 */
function readNotes(app, { ids }) {
  return ids.map((id) =>
    attempt(() => {
      const note = app.notes.byId(id);
      if (note.passwordProtected()) refuse("locked");
      // Images come inline as base64, and can be a hundred megabytes.
      const html = note.body().replace(/<img\b[^>]*>/g, "");
      return { html, text: note.plaintext(), modified: seconds(note.modificationDate()) };
    }),
  );
}
