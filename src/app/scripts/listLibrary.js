/**
 * Every folder, with the ids and dates of its notes. A property of a whole collection is one event.
 * @param {NotesApp} app
 */
function listLibrary(app) {
  return app.accounts().map((account) => {
    /** @type {Map<string, object>} */
    const folders = new Map();
    /** @param {Folder} folder */
    const visit = (folder) => {
      const id = folder.id();
      if (folders.has(id)) return;
      const { notes } = folder;
      const ids = notes.id();
      const [titles, created, modified] = [notes.name(), notes.creationDate(), notes.modificationDate()];
      const [locked, shared] = [notes.passwordProtected(), notes.shared()];
      // The columns are read one after another, and a change in between would shift them.
      if (notes.id().join() !== ids.join()) refuse("changed");
      folders.set(id, {
        id,
        name: folder.name(),
        parent: attempt(() => folder.container().id()).ok,
        // A smart folder lists notes that live elsewhere.
        holder: ids.length > 0 ? (folderId(notes[0]) ?? folderId(notes[ids.length - 1])) : null,
        notes: ids.map((id, at) => ({
          id,
          title: titles[at],
          created: seconds(created[at]),
          modified: seconds(modified[at]),
          locked: locked[at],
          shared: shared[at],
        })),
      });
    };
    // The account's list is flat. A deleted folder can linger in it, and then throws.
    const exists = (/** @type {Folder} */ folder) => attempt(() => folder.name()).error !== -1728;
    account.folders().filter(exists).forEach(visit);
    const defaultFolder = attempt(() => account.defaultFolder().id()).ok;
    return { id: account.id(), name: account.name(), defaultFolder, folders: [...folders.values()] };
  });
}
