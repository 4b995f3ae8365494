//! For tests: reads everything in an index's files, deleted documents and unreferenced rows included.
//! Compression hides text from a byte search, so only this can show that something is gone.

use std::collections::BTreeSet;
use std::path::Path;

use tantivy::schema::Value;
use tantivy::{SegmentReader, TantivyDocument};

use super::schema::{self, ID, TEXT};
use super::table::Table;
use crate::base::files::children;

#[derive(Default)]
pub struct Audit {
    /// Every term, stored field and cached extract.
    pub text: String,
    pub vector_keys: BTreeSet<u64>,
    /// Files that the latest commit and the latest table do not account for.
    pub strays: Vec<String>,
}

pub fn audit(folder: &Path) -> Audit {
    let mut audit = Audit::default();
    let name = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
    let index = schema::open(&folder.join("text")).unwrap();
    let metas = index.load_metas().unwrap();
    audit.text.push_str(metas.payload.as_deref().unwrap());
    for meta in &metas.segments {
        let segment = SegmentReader::open(&index.segment(meta.clone())).unwrap();
        for words in [ID, TEXT].map(|field| segment.inverted_index(field).unwrap()) {
            let mut terms = words.terms().stream().unwrap();
            while terms.advance() {
                audit
                    .text
                    .extend([&String::from_utf8_lossy(terms.key()), "\n"]);
            }
        }
        for number in 0..segment.max_doc() {
            let document: TantivyDocument =
                segment.get_store_reader(1).unwrap().get(number).unwrap();
            for (_, value) in document.field_values() {
                audit.text.push_str(&String::from_utf8_lossy(
                    value
                        .as_bytes()
                        .or(value.as_str().map(str::as_bytes))
                        .unwrap(),
                ));
            }
        }
    }
    let in_use = metas.list_segment_files();
    let is_stray = |name: &String| {
        !in_use.contains(Path::new(name)) && !name.ends_with(".json") && !name.ends_with(".lock")
    };
    audit.strays.extend(
        children(&folder.join("text"))
            .iter()
            .map(|path| name(path))
            .filter(is_stray),
    );
    audit.text.extend(
        ["extracts", "cache"]
            .iter()
            .flat_map(|name| children(&folder.join(name)))
            .map(|path| std::fs::read_to_string(path).unwrap()),
    );

    let tables = children(&folder.join("vectors"))
        .into_iter()
        .flat_map(|model| children(&model))
        .filter(|path| name(path) != "head.json");
    for (number, path) in tables.enumerate() {
        let table = Table::open(
            path.parent().unwrap(),
            name(&path).trim_end_matches(".lance"),
            384,
        )
        .unwrap();
        let count = table.count().unwrap();
        audit.vector_keys.extend(
            (count > 0)
                .then(|| table.read(0..count).unwrap().keys)
                .into_iter()
                .flatten()
                .flatten(),
        );
        // Rows are never deleted from a table, so a data file outside its fragments is the only place for one to hide.
        if number > 0 || children(&path.join("data")).len() > table.fragments() {
            audit.strays.push(name(&path));
        }
    }
    audit
}
