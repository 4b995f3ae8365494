// What each version of macOS has, and the side that the stand-in takes where published reports disagree.

const SINCE_26 = [
  "PinNotesLinkAction",
  "CreateTagLinkAction",
  "AddTagsToNotesLinkAction",
  "RemoveTagsFromNotesLinkAction",
  "AddFileAttachmentLinkAction",
  "CreateChecklistItemLinkAction",
];
const ALWAYS = ["AppendToNoteLinkAction", "CreateNoteLinkAction"];

// Nothing is reported of 15 but that it appends, so it is given nothing else.
const SYSTEMS = {
  15: { intents: ALWAYS },
  26: { intents: [...ALWAYS, ...SINCE_26, "AppendMarkdownToNoteLinkAction", "CreateNoteFromMarkdownLinkAction"] },
  27: { intents: [...ALWAYS, ...SINCE_26], hasMarkdownFlag: true, hasDividers: true },
};

export const systemOf = (state) => SYSTEMS[parseInt(state.system)];

/** The switches that are not off at first. README.md explains them all. */
export const USUAL = { system: "26.0", finds: "parts", findsTrash: true, keepsBlankLines: true, dropsJson: true, ignores: [] };
