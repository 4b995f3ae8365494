/**
 * @param {NotesApp} app
 * @param {{notes: {id: string, folder: string | null}[], to: string}} request `folder` is null for the trash.
 */
function moveNotes(app, { notes, to }) {
  return notes.map(({ id, folder }) =>
    attempt(() => {
      const note = app.notes.byId(id);
      const current = folderId(note);
      // Moving a note to its own folder is an error.
      if (current === to) return;
      if (folder !== null && current !== folder) refuse("misplaced");
      // A move can throw and yet be made, so the note's folder decides.
      const { error } = attempt(() => app.move(note, { to: app.folders.byId(to) }));
      if (folderId(note) === to) return;
      if (error !== undefined) throw { errorNumber: error };
      refuse("ignored");
    }),
  );
}
