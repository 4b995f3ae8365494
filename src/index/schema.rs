//! The tantivy schema: one document for each note, with the position of every word.

use std::path::Path;

use tantivy::schema::{
    Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use crate::base::error::{Code, Error, Source};
use crate::text::words::{self, Words};

pub const ID: Field = Field::from_field_id(0);
pub const RECORD: Field = Field::from_field_id(1);
pub const PASSAGES: Field = Field::from_field_id(2);
pub const TEXT: Field = Field::from_field_id(3);
pub const LINES: Field = Field::from_field_id(4);
pub const ANALYZER: &str = "words";

pub fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(ANALYZER)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema.add_text_field("id", STRING);
    schema.add_bytes_field("record", STORED);
    schema.add_bytes_field("passages", STORED);
    schema.add_text_field(
        "text",
        TextOptions::default()
            .set_indexing_options(indexing)
            .set_stored(),
    );
    schema.add_bytes_field("lines", STORED);
    schema.build()
}

pub fn damaged(source: impl Into<Source>) -> Error {
    let source = source.into();
    Error::new(
        Code::IndexDamaged,
        format!("The index cannot be read: {source}."),
        "Run `applenotes index`, which repairs it.",
    )
    .with_source(source)
}

pub fn open(folder: &Path) -> tantivy::Result<tantivy::Index> {
    let index = tantivy::Index::open_in_dir(folder)?;
    if index.schema() != schema() {
        return Err(tantivy::TantivyError::SchemaError("not our schema".into()));
    }
    index.tokenizers().register(ANALYZER, Analyzer);
    Ok(index)
}

#[derive(Clone)]
struct Analyzer;

struct Stream<'a> {
    text: &'a str,
    words: Words<'a>,
    /// Those of the last word that are still to come.
    parts: Vec<String>,
    token: Token,
}

impl Tokenizer for Analyzer {
    type TokenStream<'a> = Stream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Stream<'a> {
        Stream {
            text,
            words: Words::new(text),
            parts: Vec::new(),
            token: Token::default(),
        }
    }
}

impl TokenStream for Stream<'_> {
    fn advance(&mut self) -> bool {
        if let Some(part) = self.parts.pop() {
            self.token.text = part;
            return true;
        }
        let Some(word) = self.words.advance() else {
            return false;
        };
        self.token.text.clone_from(&word.text);
        self.token.position = word.position as usize;
        self.parts = words::parts(&self.text[word.span.clone()]);
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
