//! For tests: reads everything in an index's files, deleted documents and unreferenced rows included.
//! Compression hides text from a byte search, so only this can show that something is gone.

use std::collections::BTreeSet;
use std::path::Path;

use tantivy::schema::Value;
use tantivy::{SegmentReader, TantivyDocument};

use super::schema::{self, ID, TEXT};
use super::table::Database;
use crate::base::files::children;
use crate::model::Manifest;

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
    audit.read_text_index(&folder.join("text"));
    for name in ["extracts", "cache"] {
        for path in children(&folder.join(name)) {
            audit.text += &std::fs::read_to_string(path).unwrap();
        }
    }
    let mut models = children(&folder.join("vectors"));
    for deep in models.extract_if(.., |path| path.ends_with(Manifest::deep().id())) {
        audit.read_vectors(&deep, Manifest::deep().dimensions);
    }
    audit
        .strays
        .extend(models.iter().skip(1).map(|path| file_name(path)));
    for model in &models {
        audit.read_vectors(model, 384);
    }
    audit
}

impl Audit {
    fn read_text_index(&mut self, folder: &Path) {
        let index = schema::open(folder).unwrap();
        let metas = index.load_metas().unwrap();
        self.text += metas.payload.as_deref().unwrap();
        for meta in &metas.segments {
            self.read_segment(&SegmentReader::open(&index.segment(meta.clone())).unwrap());
        }
        let in_use = metas.list_segment_files();
        for path in children(folder) {
            let name = file_name(&path);
            let is_bookkeeping = name.ends_with(".json") || name.ends_with(".lock");
            if !is_bookkeeping && !in_use.contains(Path::new(&name)) {
                self.strays.push(name);
            }
        }
    }

    fn read_segment(&mut self, segment: &SegmentReader) {
        for field in [ID, TEXT] {
            let words = segment.inverted_index(field).unwrap();
            let mut terms = words.terms().stream().unwrap();
            while terms.advance() {
                self.text += &String::from_utf8_lossy(terms.key());
                self.text.push('\n');
            }
        }
        let store = segment.get_store_reader(1).unwrap();
        for number in 0..segment.max_doc() {
            let document: TantivyDocument = store.get(number).unwrap();
            for (_, value) in document.field_values() {
                let bytes = value.as_bytes().or(value.as_str().map(str::as_bytes));
                self.text += &String::from_utf8_lossy(bytes.unwrap());
            }
        }
    }

    /// This looks at LanceDB's own files, since its API cannot show what it has left behind.
    fn read_vectors(&mut self, folder: &Path, dimensions: usize) {
        let database = Database::connect(folder, dimensions).unwrap();
        let names = database.table_names().unwrap();
        let mut paths = children(folder);
        paths.retain(|path| file_name(path) != "head.json");
        for path in paths {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let table = database.open(name).unwrap();
            let count = table.count().unwrap();
            if count > 0 {
                let keys = table.read(0..count).unwrap().keys;
                self.vector_keys.extend(keys);
            }
            // Rows are never deleted from a table, so one can hide only in a data file outside its fragments.
            let data_files = children(&path.join("data")).len();
            let is_the_table = name == names[0] && data_files <= table.fragments();
            if !is_the_table {
                self.strays.push(name.to_owned());
            }
        }
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap().to_string_lossy().into_owned()
}
