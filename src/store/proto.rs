//! The protobuf messages of Notes, cut down to the fields that we read.

use std::borrow::Cow;
use std::io::Read;

use flate2::bufread::{GzDecoder, ZlibDecoder};
use prost::Message;

use crate::base::limits::BODY_BYTES;

/// Why a blob cannot be read. It never holds any of the blob's content.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Damage {
    #[error("its data cannot be decompressed")]
    Compression,
    #[error("its data is not in the format of Notes")]
    Format,
    #[error("it is larger than the limit of {} MB", BODY_BYTES >> 20)]
    TooLarge,
}

impl From<prost::DecodeError> for Damage {
    fn from(_: prost::DecodeError) -> Self {
        Self::Format
    }
}

/// The message inside a stored blob. Notes writes gzip, and iCloud's web client zlib.
pub fn unpack<M: Message + Default>(blob: &[u8]) -> Result<M, Damage> {
    let bytes = match blob {
        [0x1f, 0x8b, ..] => Cow::Owned(inflate(GzDecoder::new(blob))?),
        [0x78, ..] => Cow::Owned(inflate(ZlibDecoder::new(blob))?),
        _ if blob.len() > BODY_BYTES => return Err(Damage::TooLarge),
        _ => Cow::Borrowed(blob),
    };
    let content = Wrapper::decode(&*bytes)?
        .version
        .and_then(|version| version.content)
        .ok_or(Damage::Format)?;
    Ok(M::decode(&*content)?)
}

fn inflate(decoder: impl Read) -> Result<Vec<u8>, Damage> {
    let mut bytes = Vec::with_capacity(4096);
    decoder
        .take(BODY_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|_| Damage::Compression)?;
    if bytes.len() > BODY_BYTES {
        Err(Damage::TooLarge)
    } else {
        Ok(bytes)
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct Wrapper {
    #[prost(message, optional, tag = "2")]
    pub version: Option<Version>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Version {
    /// A `Text` for a note, a `Graph` for a table.
    #[prost(bytes = "vec", optional, tag = "3")]
    pub content: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Text {
    /// Bytes, so that one broken character does not cost the note.
    #[prost(bytes = "vec", tag = "2")]
    pub string: Vec<u8>,
    #[prost(message, repeated, tag = "5")]
    pub runs: Vec<Run>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Run {
    /// In UTF-16 code units.
    #[prost(uint32, tag = "1")]
    pub length: u32,
    #[prost(message, optional, boxed, tag = "2")]
    pub paragraph: Option<Box<ParagraphStyle>>,
    #[prost(message, optional, tag = "3")]
    pub font: Option<Font>,
    /// 1 is bold, 2 italic, 3 both.
    #[prost(uint32, tag = "5")]
    pub emphasis: u32,
    #[prost(bool, tag = "6")]
    pub underline: bool,
    #[prost(bool, tag = "7")]
    pub strikethrough: bool,
    /// 1 is superscript, -1 subscript.
    #[prost(int32, tag = "8")]
    pub baseline: i32,
    #[prost(string, optional, tag = "9")]
    pub link: Option<String>,
    #[prost(message, optional, tag = "10")]
    pub colour: Option<Colour>,
    #[prost(message, optional, boxed, tag = "12")]
    pub attachment: Option<Box<AttachmentReference>>,
    #[prost(bool, tag = "14")]
    pub highlight: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Font {
    #[prost(bytes = "vec", tag = "1")]
    pub name: Vec<u8>,
    #[prost(float, tag = "2")]
    pub size: f32,
}

impl Font {
    /// A font may also hold only hints, which repeat the run's emphasis.
    pub fn is_chosen(&self) -> bool {
        !self.name.is_empty() || self.size > 0.0
    }
}

/// Each from 0 to 1.
#[derive(Clone, PartialEq, Message)]
pub struct Colour {
    #[prost(float, tag = "1")]
    pub red: f32,
    #[prost(float, tag = "2")]
    pub green: f32,
    #[prost(float, tag = "3")]
    pub blue: f32,
}

pub mod style {
    pub const TITLE: i32 = 0;
    pub const HEADING: i32 = 1;
    pub const SUBHEADING: i32 = 2;
    pub const CODE: i32 = 4;
    pub const BULLET: i32 = 100;
    pub const DASH: i32 = 101;
    pub const NUMBERED: i32 = 102;
    pub const CHECKLIST: i32 = 103;
}

#[derive(Clone, PartialEq, Message)]
pub struct ParagraphStyle {
    /// Absent means body text, while 0 means the title.
    #[prost(int32, optional, tag = "1")]
    pub style: Option<i32>,
    /// 0 is left, 4 natural.
    #[prost(uint32, tag = "2")]
    pub alignment: u32,
    #[prost(int32, tag = "4")]
    pub indent: i32,
    #[prost(message, optional, tag = "5")]
    pub checklist: Option<Checklist>,
    #[prost(uint32, tag = "7")]
    pub first_number: u32,
    #[prost(uint32, tag = "8")]
    pub quote: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Checklist {
    #[prost(bool, tag = "2")]
    pub done: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct AttachmentReference {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub uti: String,
}

/// Objects that refer to each other by index: a table, or a recording's transcript.
#[derive(Clone, PartialEq, Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "3")]
    pub objects: Vec<Object>,
    #[prost(string, repeated, tag = "4")]
    pub key_names: Vec<String>,
    #[prost(string, repeated, tag = "5")]
    pub type_names: Vec<String>,
    #[prost(bytes = "vec", repeated, tag = "6")]
    pub uuids: Vec<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Object {
    #[prost(oneof = "Content", tags = "1, 5, 6, 10, 13, 15, 16")]
    pub content: Option<Content>,
}

#[derive(Clone, PartialEq, prost::Oneof)]
pub enum Content {
    #[prost(message, tag = "1")]
    Register(Register),
    #[prost(message, tag = "5")]
    List(List),
    #[prost(message, tag = "6")]
    Dictionary(Dictionary),
    #[prost(message, tag = "10")]
    Text(Text),
    #[prost(message, tag = "13")]
    Map(Map),
    #[prost(message, tag = "15")]
    Sequence(Ordering),
    #[prost(message, tag = "16")]
    OrderedSet(OrderedSet),
}

#[derive(Clone, PartialEq, Message)]
pub struct Value {
    #[prost(oneof = "Scalar", tags = "2, 3, 4, 6")]
    pub scalar: Option<Scalar>,
}

#[derive(Clone, PartialEq, prost::Oneof)]
pub enum Scalar {
    #[prost(uint64, tag = "2")]
    Integer(u64),
    #[prost(double, tag = "3")]
    Double(f64),
    #[prost(string, tag = "4")]
    String(String),
    #[prost(uint32, tag = "6")]
    Object(u32),
}

#[derive(Clone, PartialEq, Message)]
pub struct Register {
    #[prost(message, required, tag = "2")]
    pub value: Value,
}

#[derive(Clone, PartialEq, Message)]
pub struct Dictionary {
    #[prost(message, repeated, tag = "1")]
    pub elements: Vec<Element>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Element {
    #[prost(message, required, tag = "1")]
    pub key: Value,
    #[prost(message, required, tag = "2")]
    pub value: Value,
}

#[derive(Clone, PartialEq, Message)]
pub struct Map {
    #[prost(uint32, tag = "1")]
    pub type_name: u32,
    #[prost(message, repeated, tag = "3")]
    pub entries: Vec<Entry>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Entry {
    #[prost(uint32, tag = "1")]
    pub key_name: u32,
    #[prost(message, required, tag = "2")]
    pub value: Value,
}

#[derive(Clone, PartialEq, Message)]
pub struct OrderedSet {
    #[prost(message, required, tag = "1")]
    pub ordering: Ordering,
    /// Its keys are the slots that have not been deleted.
    #[prost(message, optional, tag = "2")]
    pub live: Option<Dictionary>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Ordering {
    #[prost(message, required, tag = "1")]
    pub array: Array,
    /// From a slot to the identity of the row or column in it.
    #[prost(message, required, tag = "2")]
    pub identities: Dictionary,
}

#[derive(Clone, PartialEq, Message)]
pub struct Array {
    #[prost(message, repeated, tag = "2")]
    pub slots: Vec<Slot>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Slot {
    #[prost(uint32, tag = "1")]
    pub position: u32,
    #[prost(bytes = "vec", tag = "2")]
    pub uuid: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct List {
    #[prost(message, repeated, tag = "1")]
    pub items: Vec<Register>,
}
