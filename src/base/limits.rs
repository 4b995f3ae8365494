//! Limits on input, far above real use. docs/limits.md lists them for users.

/// A note body or a table, once inflated.
pub const BODY_BYTES: usize = 32 << 20;
pub const TABLE_CELLS: usize = 250_000;
pub const FOLDER_DEPTH: usize = 64;
/// Deeper list items and quotes are shown at this depth.
pub const INDENT: u32 = 16;
/// Any one text argument of a tool, a query included.
pub const ARGUMENT_CHARS: usize = 4_096;
/// One MCP message.
pub const MESSAGE_BYTES: usize = 16 << 20;
/// Items in one page of a list.
pub const PAGE: usize = 500;
/// The content of a note to write.
pub const CONTENT_BYTES: usize = 2 << 20;
/// A file whose text or picture is read.
pub const ATTACHMENT_BYTES: u64 = 256 << 20;
/// Attached by one call. Each takes a run of the Shortcut.
pub const FILES_AT_ONCE: usize = 20;
/// The XML of an office document, once inflated.
pub const INFLATED_BYTES: u64 = 128 << 20;
/// Pages of one PDF that go through text recognition.
pub const RECOGNISED_PAGES: usize = 500;
/// Passages of one attachment that get a vector: of a sheet or a text file, such as a log, and of any other.
pub const EMBEDDED_DATA_PASSAGES: usize = 500;
pub const EMBEDDED_PASSAGES: usize = 5_000;
/// Text taken from one attachment.
pub const ATTACHMENT_TEXT_BYTES: usize = 8 << 20;
